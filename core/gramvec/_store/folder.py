"""Opening a stored folder of any kind: every file is mapped, and none is read until needed."""

import functools
import json
import mmap
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gramvec._base.errors import ModelError
from gramvec._base.threads import map_on_threads
from gramvec._store.arrays import Arrays, checksum, map_file

MANIFEST = "manifest.json"


class ManifestPart(BaseModel):
    model_config = ConfigDict(frozen=True)


class FileInfo(ManifestPart):
    bytes: int
    xxh128: str


class FolderManifest(ManifestPart):
    """What the manifest of every kind of folder holds."""

    format: str  # Each kind gives it a default of its own, which tells the kinds apart.
    format_version: int
    gramvec_version: str
    created: int
    files: dict[str, FileInfo]
    fingerprint: str

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    def fault(self) -> str | None:
        """Say how the fields contradict each other, if they do."""
        return None


_Manifest = TypeVar("_Manifest", bound=FolderManifest)


@dataclass(frozen=True)
class Kind(Generic[_Manifest]):
    """A kind of folder: its manifest, and what messages say about it."""

    noun: str
    manifest: type[_Manifest]
    newest_version: int
    made_by: str
    advice_for_file: str  # for a path that is a file, with {path} in it
    # Whether a folder with these files is of this kind for sure, even if its manifest is damaged.
    is_unmistakable: Callable[[set[str]], bool] = lambda names: False
    # Whether an interrupted change may have left a file of this name, which no manifest lists.
    is_leftover: Callable[[str], bool] = lambda name: False
    # The nouns of the kinds that users mistake for this one, by their manifests' `format`.
    mistaken_for: Mapping[str, str] = field(default_factory=dict)

    def damaged(self, path: Path, problem: str) -> ModelError:
        return ModelError(f"the {self.noun} {path} is damaged: {problem}; copy or build it again")


class Verifiable(Protocol):
    """Stored files that can be compared with their checksums."""

    arrays: Arrays

    def verify(self, *names: str) -> None: ...


class Folder(Generic[_Manifest]):
    """An open folder. It stays whole and usable if it is replaced or deleted on disk.

    The files in `skip` are not opened, so they may be damaged or missing.
    """

    def __init__(
        self, path: str | os.PathLike[str], kind: Kind[_Manifest], skip: Collection[str] = ()
    ) -> None:
        self.path, self._kind = Path(path), kind
        self.location = self.path.absolute()  # The current folder may change.
        self.damaged = functools.partial(kind.damaged, self.path)
        self.manifest, self.maps = self._map_one_version(skip)
        self.arrays = Arrays(self.maps, self.damaged)
        self._verified: set[str] = set()

    def is_latest(self) -> bool:
        """Tell whether the manifest on disk is still the one that was opened."""
        return _read_manifest(self.location, self._kind) == self._manifest_text

    def verify(self, *names: str) -> None:
        """Compare the named files (default: all) with their checksums, each at most once."""
        unchecked = sorted(set(names or self.arrays.maps) - self._verified)
        digests = map_on_threads(checksum, [self.maps[name] for name in unchecked])
        for name, digest in zip(unchecked, digests, strict=True):
            if digest != self.manifest.files[name].xxh128:
                raise self.damaged(f"{name} does not match its checksum")
            self._verified.add(name)

    def _map_one_version(self, skip: Collection[str]) -> tuple[_Manifest, dict[str, mmap.mmap]]:
        """Map the files, and start over if the folder was replaced meanwhile."""
        while True:
            text = self._manifest_text = _read_manifest(self.path, self._kind)
            manifest = _parse_manifest(self.path, self._kind, text)
            wanted = {name: file for name, file in manifest.files.items() if name not in skip}
            try:
                maps = {name: self._map(name, file) for name, file in wanted.items()}
            except ModelError:
                if self.is_latest():
                    raise
                continue
            if self.is_latest():
                return manifest, maps

    def _map(self, name: str, listed: FileInfo) -> mmap.mmap:
        try:
            mapped = map_file(self.path / Path(name).name)
        except FileNotFoundError:
            raise self.damaged(f"{name} is missing") from None
        except ValueError:
            raise self.damaged(f"{name} is empty") from None
        except OSError as error:
            raise ModelError(f"cannot read {self.path / name}: {error.strerror}") from None
        if len(mapped) != listed.bytes:
            raise self.damaged(f"{name} has {len(mapped):,} bytes instead of {listed.bytes:,}")
        return mapped


def _read_manifest(path: Path, kind: Kind[_Manifest]) -> bytes:
    try:
        return (path / MANIFEST).read_bytes()
    except NotADirectoryError:
        advice = kind.advice_for_file.format(path=path)
        raise ModelError(
            f"{path} is a file, but a gramvec {kind.noun} is a folder; {advice}"
        ) from None
    except FileNotFoundError:
        lack = f"has no {MANIFEST}, so it is not a {kind.noun}"
        problem = lack if path.is_dir() else "does not exist"
        raise ModelError(f"{path} {problem}; name a folder made by {kind.made_by}") from None
    except OSError as error:
        raise ModelError(f"cannot read {path / MANIFEST}: {error.strerror}") from None


def _parse_manifest(path: Path, kind: Kind[_Manifest], text: bytes) -> _Manifest:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise kind.damaged(path, f"{MANIFEST} is not valid JSON") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise kind.damaged(path, f"{MANIFEST} has no format_version")
    if noun := kind.mistaken_for.get(str(fields.get("format"))):
        raise ModelError(
            f"{path} is a {noun}, not a {kind.noun}; name a folder made by {kind.made_by}"
        )
    if version > kind.newest_version:
        raise ModelError(
            f"the {kind.noun} {path} has format version {version}, newer than the version "
            f"{kind.newest_version} that this gramvec reads; upgrade gramvec"
        )
    try:
        manifest = kind.manifest.model_validate(fields)
    except ValidationError as error:
        name = ".".join(map(str, error.errors()[0]["loc"]))
        raise kind.damaged(path, f"{name} in {MANIFEST} is missing or wrong") from None
    if fault := manifest.fault():
        raise kind.damaged(path, fault)
    return manifest
