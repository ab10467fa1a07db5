"""The demo's corpus: the docstrings and comments of the Python installation."""

import importlib.util
import os
import random
import re
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_PACKAGES = ("numpy", "numba", "pydantic")
_SKIPPED_FOLDERS = {"site-packages", "dist-packages", "encodings", "test", "tests", "idle_test"}
# Far faster than parsing, and right nearly always.
_PROSE = re.compile(r'"""((?:[^"]++|"(?!""))*+)"""|#( .*(?:\n[ \t]*# .*)*)')
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_WORD = re.compile(r"[a-z]+")
_LEAST_WORDS = 4


def source_folders() -> list[Path]:
    """The standard library, and the dependencies that are richest in prose."""
    specs = filter(None, map(importlib.util.find_spec, _PACKAGES))
    packages = [Path(spec.origin).parent for spec in specs if spec.origin]
    return [Path(sysconfig.get_path("stdlib")), *packages]


def gather_paragraphs(folders: Iterable[Path]) -> list[str]:
    """Distinct paragraphs, shuffled so that no topic has the last word."""
    distinct = {paragraph for path in _sources(folders) for paragraph in _paragraphs(path)}
    paragraphs = sorted(distinct)
    random.Random(0).shuffle(paragraphs)
    return paragraphs


def _sources(folders: Iterable[Path]) -> Iterator[Path]:
    for top in folders:
        for folder, children, names in os.walk(top):
            children[:] = set(children) - _SKIPPED_FOLDERS
            yield from (Path(folder, name) for name in names if name.endswith(".py"))


def _paragraphs(path: Path) -> Iterator[str]:
    try:
        source = path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return
    for docstring, comment in _PROSE.findall(source):
        for paragraph in _PARAGRAPH_BREAK.split((docstring or comment).lower()):
            if len(words := _WORD.findall(paragraph)) >= _LEAST_WORDS:
                yield " ".join(words)
