import os

import pytest

from gramvec._base import resources
from gramvec._base.resources import available_cpus, memory_limit


@pytest.fixture
def cgroup(tmp_path, monkeypatch):
    """Writes the cgroup files of a process in `/pod/app` on a host with 64 CPUs."""
    monkeypatch.setattr(resources, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)

    def write(files):
        for name, text in {"own": "1:cpu:/other\n0::/pod/app", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "200000 100000"}, 2),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu.max": "9900000 100000"}, 64),
        ({"pod/app/cpu.max": "250000 100000"}, 3),
        ({"pod/app/cpu.max": "800000 100000", "pod/cpu.max": "400000 100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000}, 2),
        ({"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_cpus_follow_the_quota(cgroup, files, cpus):
    cgroup(files)
    assert available_cpus() == cpus


@pytest.mark.parametrize(
    "name", ["memory.max", "pod/memory.max", "pod/app/memory.max", "memory/memory.limit_in_bytes"]
)
def test_memory_follows_the_limit(cgroup, name):
    unlimited = memory_limit()
    for no_limit in ("max", 2**63 - 4096):
        cgroup({name: no_limit})
        assert memory_limit() == unlimited
    cgroup({name: 50_000_000})
    assert memory_limit() == 50_000_000


@pytest.mark.parametrize("level", ["slurm/job_7", "slurm/job_7/step_0"])
def test_nested_version_1_limits_are_followed(cgroup, level):
    own = "5:cpuset:/other\n4:cpu,cpuacct:/slurm/job_7/step_0\n3:memory:/slurm/job_7/step_0"
    cgroup({"own": own, "memory/memory.limit_in_bytes": 2**63 - 4096})
    cgroup({"own": own, f"memory/{level}/memory.limit_in_bytes": 50_000_000})
    cgroup({"own": own, f"cpu/{level}/cpu.cfs_quota_us": 3, f"cpu/{level}/cpu.cfs_period_us": 1})
    assert (available_cpus(), memory_limit()) == (3, 50_000_000)
