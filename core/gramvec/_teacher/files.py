"""Finding a transformer's files, in a folder or on the Hugging Face Hub."""

import contextlib
import functools
import json
import os
from pathlib import Path
from typing import Any

import xxhash

from gramvec._base.errors import InputError, ResourceError
from gramvec._base.extras import import_from_extra
from gramvec._io.textfiles import FilePath
from gramvec._store.arrays import checksum, map_file

KINDS = "a sentence-transformers name or folder, or a gramvec model"

_NOT_FOUND = f"the teacher {{!r}} does not exist; `teacher` must be {KINDS}"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
# A graph of over 2 GB keeps its weights in a file whose name starts with its own.
_NEEDED = (
    *("modules.json", "*config*.json", "tokenizer.json", "*Dense/model.safetensors"),
    *(f"{graph}*" for graph in _GRAPHS),
)
# Mirrors of the Hub may keep only one format of a model's weights. These repositories, at these
# commits, hold the same weights as ONNX.
_ONNX_COPIES = {
    "sentence-transformers/all-MiniLM-L6-v2": (
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
    )
}


class TransformerFiles:
    """A transformer's settings, tokeniser and ONNX graph, which are downloaded if need be.

    `revision` is its commit on the Hub, or a digest of a folder's files.
    """

    def __init__(self, source: FilePath, revision: str | None = None) -> None:
        name, path = os.fspath(source), Path(source)
        if not revision and path.is_file():
            raise InputError(
                f"the teacher {name} is a file, but must be {KINDS}; published vectors become "
                f"one with `gramvec import {name} -o MODEL`"
            )
        self.is_on_hub = bool(revision) or not path.is_dir()
        if not name or (self.is_on_hub and not _could_be_on_hub(source)):
            raise InputError(_NOT_FOUND.format(name))
        if self.is_on_hub:
            self.folder = _download(name, revision, *_NEEDED)
            self.name, self.revision = name, self.folder.name
        else:
            self.folder = path.resolve()
            self.name, self.revision = self.folder.name, _digest(path)

    def settings(self, name: str) -> Any:
        """Read a JSON file. One that the model lacks is an empty dict."""
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}

    def graph(self) -> Path | None:
        """Find the ONNX file: that of the usual name, or else the largest, as the most precise."""
        for name in _GRAPHS:
            if (self.folder / name).exists():
                return self.folder / name
        if self.is_on_hub and self.name in _ONNX_COPIES:
            return _download(*_ONNX_COPIES[self.name], _GRAPHS[0]) / _GRAPHS[0]
        if self.is_on_hub:
            _download(self.name, self.revision, "*.onnx*")
        return max(self.folder.rglob("*.onnx"), key=os.path.getsize, default=None)


def _could_be_on_hub(source: FilePath) -> bool:
    return isinstance(source, str) and source.count("/") <= 1 and source[0] not in "./~"


def _download(name: str, revision: str | None, *patterns: str) -> Path:
    """Fetch the matching files into the Hub's cache. The folder returned is named by the commit."""
    hub = import_from_extra("huggingface_hub", f"the teacher {name}")
    fetch = functools.partial(
        hub.snapshot_download, name, revision=revision, allow_patterns=list(patterns)
    )
    try:
        with hub.utils.disable_progress_bars():
            return Path(fetch())
    except hub.errors.HFValidationError:
        raise InputError(_NOT_FOUND.format(name)) from None
    except Exception as error:  # The Hub's client, HTTP and the disk raise many kinds.
        # Without a network, the client finds a branch in its cache by itself, but not a commit.
        with contextlib.suppress(FileNotFoundError):
            if revision and not _status(error):
                return Path(fetch(local_files_only=True))
        raise _explain(name, error) from error


def _explain(name: str, error: Exception) -> InputError:
    if (status := _status(error)) in (401, 403, 404):
        return InputError(
            f"the teacher {name} is no folder, and on the Hugging Face Hub it is not allowed or "
            f"not there (HTTP {status}); check its name, or set HF_TOKEN if it is private or gated"
        )
    if isinstance(error, OSError) and error.errno:
        return ResourceError(f"cannot download the teacher {name}: {error}")
    return ResourceError(
        f"the teacher {name} is no folder and has not been downloaded, and the Hugging Face Hub "
        "cannot be reached; check the network, or name a folder that holds it"
    )


def _status(error: BaseException | None) -> int | None:
    """Find the HTTP status behind an error. The client reports most of them as a lost network."""
    while error and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(getattr(error, "response", None), "status_code", None)


def _digest(folder: Path) -> str:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size)
    shown = (path for path in files if "/." not in f"/{path.relative_to(folder)}")
    return xxhash.xxh3_64_hexdigest("".join(checksum(map_file(path)) for path in shown).encode())
