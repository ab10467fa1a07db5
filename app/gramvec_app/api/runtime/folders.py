"""The models and collections being served, and following their changes on disk."""

import asyncio
import gc
import os
import threading
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import gramvec
from gramvec_app.api.errors import ApiError
from gramvec_app.api.runtime import metrics
from gramvec_app.api.runtime.file_states import FolderState, state_of, was_overwritten
from gramvec_app.api.runtime.logs import describe_crash, log
from gramvec_app.api.runtime.served import Served, ServedCollection, ServedModel

_Served = TypeVar("_Served", bound=Served)

# Clients such as LangChain send one of OpenAI's names unless they are told otherwise.
_OPENAI_PREFIX = "text-embedding-"


class Versions(Generic[_Served]):
    """The current version of each folder of one kind, by name, out of all that are served."""

    def __init__(
        self, kind: type[_Served], folders: Mapping[str, tuple[type[Served], Path]]
    ) -> None:
        self.kind, self._folders = kind, folders
        paths = {name: path for name, (its_kind, path) in folders.items() if its_kind is kind}
        self.current = {name: kind(name, path, state_of(path)) for name, path in paths.items()}
        self.only_name = next(iter(paths)) if len(paths) == 1 else None

    def __iter__(self) -> Iterator[_Served]:
        return iter(self.current.values())

    def choose(self, name: str | None) -> _Served:
        """Find the one that a request names, or refuse the request."""
        if not name or (name not in self.current and name.startswith(_OPENAI_PREFIX)):
            name = self.only_name or name
        if (served := self.current.get(name or "")) is None:
            raise self._explain_absence(name)
        if served.overwritten:
            noun = served.noun
            message = f"the files of the {noun} {name} were overwritten; see the server's log"
            raise ApiError(503, f"{noun}_unavailable", message, noun)
        return served

    def _explain_absence(self, name: str | None) -> ApiError:
        noun, choices = self.kind.noun, ", ".join(self.current)
        remedy = f"choose {choices}" if choices else "the server was started without one"
        if not name:
            problem = f"{noun} is required"
        elif name in self._folders:
            problem = f"{name} is a {self._folders[name][0].noun}, not a {noun}"
        else:
            problem = f"no such {noun}"
        status, code = (
            (400, "invalid_request") if choices and not name else (404, f"{noun}_not_found")
        )
        return ApiError(status, code, f"{problem}; {remedy}", noun)


class Folders:
    """All that a worker serves. A name keeps the kind that its folder had at the start."""

    def __init__(self, paths: Mapping[str, Path], writable: bool = False) -> None:
        self._paths, self.writable = paths, writable
        self._locks = {name: threading.Lock() for name in paths}
        folders = {
            name: (ServedCollection if gramvec.is_collection(path) else ServedModel, path)
            for name, path in paths.items()
        }
        self.models = Versions(ServedModel, folders)
        self.collections = Versions(ServedCollection, folders)
        self._kinds: list[Versions[Any]] = [self.models, self.collections]
        self._examined: dict[str, FolderState] = {}
        self._retired: list[weakref.ref[Served]] = []
        for served in (*self.models, *self.collections):
            self._examined[served.name] = served.files
            metrics.serving_workers.labels(served.name, served.origin).inc()
        for name in self.collections.current if writable else ():
            if not os.access(paths[name], os.W_OK):
                raise gramvec.InputError(
                    f"--writable was given, but this user may not write to {paths[name]}"
                )

    def check_ready(self) -> None:
        """Refuse the request unless every model and collection can answer."""
        for versions in self._kinds:
            for name in versions.current:
                versions.choose(name)

    def refresh(self) -> None:
        """Swap in the folders that changed on disk, and free the versions no longer in use."""
        for versions in self._kinds:
            for name in versions.current:
                self._refresh(versions, name)
        self._free_retired()

    async def catch_up(self, name: str | None) -> None:
        """On a writable server, take in the writes to a collection that any worker has made."""
        if self.writable:
            served = self.collections.current.get(name or self.collections.only_name or "")
            if served and served.is_behind():
                name = served.name
                if not await asyncio.to_thread(self._refresh, self.collections, name):
                    message = f"the last writes to {name} could not be read; see the server's log"
                    raise ApiError(503, "collection_unavailable", message, "collection")

    def _refresh(self, versions: Versions[Any], name: str) -> bool:
        """Take in a folder's changes. Return False if writes were missed, to be tried again."""
        path = self._paths[name]
        with self._locks[name]:
            if (files := state_of(path)) == self._examined[name]:
                return True
            old = versions.current[name]
            try:
                self._swap(versions, old, files)
            except Exception as error:
                _report_refusal(old, files, error)
                if old.takes_as_writes(files):
                    return False
            # A folder that changed again while it was being read is examined once more.
            self._examined[name] = files if files == state_of(path) else {}
            return True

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

    def _swap(self, versions: Versions[Any], old: Served, files: FolderState) -> None:
        name = old.name
        if isinstance(old, ServedCollection) and old.takes_as_writes(files):
            written = old.after_writes(files)
            if written.origin == old.origin:
                versions.current[name] = written
                return
        new = versions.kind(name, self._paths[name], files)
        for feature in old.warm.copy():
            new.warm_up(feature)
        versions.current[name] = new
        self._retired.append(weakref.ref(old))
        metrics.serving_workers.labels(name, new.origin).inc()
        metrics.serving_workers.labels(name, old.origin).dec()
        metrics.reloads.labels(name, "swapped").inc()
        log("model_swapped", model=name, fingerprint=new.fingerprint, previous=old.fingerprint)


def _report_refusal(old: Served, files: FolderState, error: Exception) -> None:
    metrics.reloads.labels(old.name, "refused").inc()
    expected = isinstance(error, gramvec.GramvecError)
    details = {"message": str(error)} if expected else describe_crash(error)
    log("model_refused", "error", model=old.name, fingerprint=old.fingerprint, **details)
    if was_overwritten(old.files, files):
        old.overwritten = True
        advice = (
            f"files were written in place; replace a {old.noun} by renaming its folder or a link"
        )
        log("model_overwritten", "error", model=old.name, message=advice)
