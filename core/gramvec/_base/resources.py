"""The CPUs and memory that this process may use, container limits included."""

import ctypes
import math
import os
import re
from pathlib import Path

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def available_cpus() -> int:
    """Count the CPUs that this process may use, which is the default number of threads."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [_numbers(folder / "cpu.max") for folder in _cgroup_folders()]
    for folder in _cgroup_folders("cpu"):
        quotas.append(
            _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        )
    limits = [math.ceil(quota[0] / quota[1]) for quota in quotas if len(quota) == 2]
    return max(1, min([cpus or 1, *limits]))


def memory_limit() -> int:
    """Find the most memory that this process may use, in bytes."""
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for folder in _cgroup_folders():
        limits += _numbers(folder / "memory.max")
    for folder in _cgroup_folders("memory"):
        limits += _numbers(folder / "memory.limit_in_bytes")
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def _cgroup_folders(controller: str = "") -> list[Path]:
    """The process's cgroup and those above it, any of which may hold the limit.

    Version 1 has a tree for each controller, and version 2 has one tree without a name.
    """
    own = Path()
    for controllers, path in re.findall(r"^\d+:([^:\n]*):/(.*)", _text(_OWN_CGROUPS), re.MULTILINE):
        if controller in controllers.split(","):
            own = Path(path)
    return [_CGROUP_ROOT / controller / path for path in (own, *own.parents)]


def _numbers(path: Path) -> list[int]:
    """The whole numbers in a cgroup file. No limit is written as `max` or -1."""
    return [int(field) for field in _text(path).split() if field.isdigit()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def release_freed_memory() -> None:
    """Give freed memory back to the system.

    glibc keeps freed buffers in its heaps, and keeps more of them the longer a job has run.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
