"""The models being served, and swapping in those that are replaced on disk."""

import contextlib
import gc
import os
import threading
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.logs import describe_crash, log
from gramvec_app.api.runtime.opening import open_for_serving, unknown_word

# Clients such as LangChain send one of OpenAI's names unless they are told otherwise.
_OPENAI_PREFIX = "text-embedding-"
# The one file of a model that is read once, and not mapped.
_MANIFEST = "manifest.json"


class _FileState(NamedTuple):
    name: str
    identity: tuple[int, int]  # device and inode: a link may be repointed to another volume
    size: int
    written: int
    changed: int


_FolderState = frozenset[_FileState]


@dataclass(eq=False)
class ServedModel:
    """One version of a model. A request keeps to the version that it began with."""

    name: str
    model: gramvec.Model
    files: _FolderState
    # The first repair loads code and tables, which must not happen on the event loop.
    has_repaired: bool = False
    overwritten: bool = False

    def warm_up_repair(self) -> None:
        self.model.lookup(unknown_word(self.model), repair=True)
        self.has_repaired = True


class Models:
    """The current version of each model, by name."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self._paths = paths
        self._served = {name: _open(name, path, _state_of(path)) for name, path in paths.items()}
        self._examined = {served.name: served.files for served in self}
        self._retired: list[weakref.ref[ServedModel]] = []
        self._only_name = next(iter(paths)) if len(paths) == 1 else None
        for served in self:
            metrics.serving_workers.labels(served.name, served.model.fingerprint).inc()

    def __iter__(self) -> Iterator[ServedModel]:
        return iter(self._served.values())

    def choose(self, name: str | None) -> ServedModel:
        """Find the model that a request names, or refuse the request."""
        if not name or (name not in self._served and name.startswith(_OPENAI_PREFIX)):
            name = self._only_name or name
        if (served := self._served.get(name or "")) is None:
            choices = ", ".join(self._served)
            if name:
                raise ApiError(404, "model_not_found", f"no such model; choose {choices}", "model")
            raise ApiError(400, "invalid_request", f"model is required; choose {choices}", "model")
        if served.overwritten:
            message = f"the files of the model {served.name} were overwritten; see the server's log"
            raise ApiError(503, "model_unavailable", message, "model")
        return served

    @contextlib.contextmanager
    def watching(self, seconds: float) -> Iterator[None]:
        """Look at the folders every so many seconds, or never if that is 0."""
        finished = threading.Event()

        def watch() -> None:
            while seconds and not finished.wait(seconds):
                self.refresh()

        threading.Thread(target=watch, name="reload", daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def refresh(self) -> None:
        """Swap in the models that changed on disk, and free the versions no longer in use."""
        for name, path in self._paths.items():
            if (files := _state_of(path)) != self._examined[name]:
                self._replace(self._served[name], path, files)
                # A folder that changed again while it was being read is examined once more.
                self._examined[name] = files if files == _state_of(path) else frozenset()
        self._free_retired()

    def _free_retired(self) -> None:
        """Collect what is left of the replaced versions whose last request has ended.

        A worker freezes its objects, models among them, so that collections stay short. One
        reference cycle among those would keep a model's deleted files mapped for good.
        """
        if not self._retired:
            return
        gc.collect()
        in_use = [served for served in self._retired if served() is not None]
        if len(in_use) < len(self._retired) and gc.get_freeze_count():
            gc.unfreeze()
            gc.collect()
            if not in_use:
                gc.freeze()
        self._retired = in_use

    def _replace(self, old: ServedModel, path: Path, files: _FolderState) -> None:
        try:
            new = _open(old.name, path, files)
            if old.has_repaired:
                new.warm_up_repair()
        except Exception as error:
            _report_refusal(old, files, error)
            return
        self._served[old.name] = new
        self._retired.append(weakref.ref(old))
        fingerprint, previous = new.model.fingerprint, old.model.fingerprint
        metrics.serving_workers.labels(old.name, fingerprint).inc()
        metrics.serving_workers.labels(old.name, previous).dec()
        metrics.reloads.labels(old.name, "swapped").inc()
        log("model_swapped", model=old.name, fingerprint=fingerprint, previous=previous)


def _open(name: str, path: Path, files: _FolderState) -> ServedModel:
    return ServedModel(name, open_for_serving(path), files)


def _report_refusal(old: ServedModel, files: _FolderState, error: Exception) -> None:
    metrics.reloads.labels(old.name, "refused").inc()
    expected = isinstance(error, gramvec.GramvecError)
    details = {"message": str(error)} if expected else describe_crash(error)
    log("model_refused", "error", model=old.name, fingerprint=old.model.fingerprint, **details)
    # Files that were written in place have taken the mapped model with them.
    mapped = {file.identity: file for file in old.files if file.name != _MANIFEST}
    if any(
        (before := mapped.get(file.identity))
        and (before.size, before.written) != (file.size, file.written)
        for file in files
    ):
        old.overwritten = True
        advice = "files were written in place; replace a model by renaming its folder or a link"
        log("model_overwritten", "error", model=old.name, message=advice)


def _state_of(folder: Path) -> _FolderState:
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat()) for entry in entries if entry.name[0] != "."]
    except OSError:
        return frozenset()
    return frozenset(
        _FileState(
            name, (stat.st_dev, stat.st_ino), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        )
        for name, stat in found
    )
