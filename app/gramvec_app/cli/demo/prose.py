"""The demo's corpus: the docstrings and comments of the Python installation."""

import contextlib
import importlib.util
import os
import random
import re
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_PACKAGES = ("numpy", "numba", "pydantic")
_SKIPPED_FOLDERS = {"site-packages", "dist-packages", "encodings", "test", "tests", "idle_test"}
# Far faster than parsing, and right nearly always.
_PROSE = re.compile(r'"""((?:[^"]++|"(?!""))*+)"""|#( .*(?:\n[ \t]*# .*)*)')
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_WORD = re.compile(r"[a-z]+")
_LEAST_WORDS = 4


class Module(NamedTuple):
    name: str
    source: str


def source_folders() -> list[Path]:
    """The standard library, and the dependencies that are richest in prose."""
    specs = filter(None, map(importlib.util.find_spec, _PACKAGES))
    packages = [Path(spec.origin).parent for spec in specs if spec.origin]
    return [Path(sysconfig.get_path("stdlib")), *packages]


def read_modules(folders: Iterable[Path]) -> Iterator[Module]:
    """Read the source files in folders, of which each is a package or holds top-level modules."""
    for top in folders:
        root = top.parent if (top / "__init__.py").exists() else top
        for folder, children, names in os.walk(top):
            children[:] = set(children) - _SKIPPED_FOLDERS
            for path in (Path(folder, name) for name in names if name.endswith(".py")):
                name = ".".join(path.relative_to(root).with_suffix("").parts)
                with contextlib.suppress(OSError):
                    source = path.read_text(encoding="utf-8", errors="replace")
                    yield Module(name.removesuffix(".__init__"), source)


def gather_paragraphs(modules: Iterable[Module]) -> list[str]:
    """Distinct paragraphs, shuffled so that no topic has the last word."""
    paragraphs = sorted({each for module in modules for each in _paragraphs(module.source)})
    random.Random(0).shuffle(paragraphs)
    return paragraphs


def _paragraphs(source: str) -> Iterator[str]:
    for docstring, comment in _PROSE.findall(source):
        for paragraph in _PARAGRAPH_BREAK.split((docstring or comment).lower()):
            if len(words := _WORD.findall(paragraph)) >= _LEAST_WORDS:
                yield " ".join(words)
