"""Deciding whether an output may be replaced: nothing that gramvec did not write ever is."""

import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gramvec._base.errors import InputError
from gramvec._store.folder import MANIFEST, Kind

# The Finder's notes on how it shows a folder, which it writes unasked.
FINDER_NOTES = ".DS_Store"
# What a folder holds while it is being changed in place.
LOCK, SCRATCH = ".gramvec-lock", ".gramvec-partial"


def check_output(path: Path, kind: Kind[Any], force: bool) -> None:
    """Refuse to replace a folder of this kind without `force`, and anything else at all."""
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path} is a file, and a {kind.noun} is a folder; choose another output")
    if names := entry_names(path):
        if (own := _own_files(path, kind, names)) is None:
            raise InputError(
                f"{path} holds {min(names)!r}, and is not a gramvec {kind.noun}, so it will not "
                "be replaced; choose another output, or delete it yourself"
            )
        check_only_holds(path, {MANIFEST, *own, *filter(kind.is_leftover, names)}, kind.noun)
        if not force:
            raise InputError(f"the {kind.noun} {path} exists; pass `force=True` to replace it")
    if os.path.ismount(path) or path.samefile(Path.cwd()):
        raise InputError(f"{path} is a mount point or the current folder; name a folder inside it")


def check_only_holds(folder: Path, files: Collection[str], noun: str) -> None:
    """Refuse a folder with anything in it but these files."""
    for name in sorted(entry_names(folder)):
        if name not in files or (folder / name).is_dir():
            raise InputError(
                f"{folder} holds {name!r}, which is no part of a {noun}, so it will not be "
                "replaced; move that away, or choose another output"
            )


def entry_names(folder: Path) -> set[str]:
    return {entry.name for entry in folder.iterdir()} - {FINDER_NOTES, LOCK, SCRATCH}


def _own_files(path: Path, kind: Kind[Any], names: set[str]) -> Collection[str] | None:
    """The files that gramvec wrote in a folder, even a damaged one. None if it is not ours."""
    if not (path / MANIFEST).is_file():
        return None
    try:
        fields = json.loads((path / MANIFEST).read_bytes())
    except (ValueError, RecursionError):
        return names if kind.is_unmistakable(names - {MANIFEST}) else None
    own_format = kind.manifest.model_fields["format"].default
    if not isinstance(fields, dict) or fields.get("format") != own_format:
        return None
    return files if isinstance(files := fields.get("files"), dict) else None
