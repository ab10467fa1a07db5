"""Printing results as Markdown."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

from gramvec._base.resources import available_cpus, memory_limit

_PACKAGES = ("gramvec", "numba", "numpy", "faiss-cpu", "fastapi", "fasttext-community", "gensim")


class Section(NamedTuple):
    """Markdown, and the speed ratios in it that go into the chart, by label."""

    text: str
    ratios: tuple[tuple[str, float], ...] = ()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) + "\n"


def environment() -> str:
    """The hardware and versions that a figure belongs to."""
    features = get_host_cpu_features()
    widest = next((name for name in ("avx512f", "avx2", "neon") if features.get(name)), "no AVX2")
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return (
        f"{available_cpus()} cores of {_processor()} ({get_host_cpu_name()}, {widest}), "
        f"{memory_limit() / 2**30:.0f} GB, {platform.system()}; "
        f"Python {platform.python_version()}, {versions}"
    )


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
