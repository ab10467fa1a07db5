"""What is known of the request being answered, for its route and for the layers around it."""

import math
import time
from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends
from starlette.types import Receive

from gramvec_app.api.errors import ApiError, disconnected
from gramvec_app.api.runtime.folders import Folders
from gramvec_app.api.runtime.served import ServedCollection, ServedModel

if TYPE_CHECKING:
    from gramvec_app.api.transport.capacity import Capacity

# Enough text to make a call into the library worth its cost, and little enough to end in moments.
_CHUNK_CHARACTERS, _REPAIRED_CHUNK_CHARACTERS = 200_000, 5000


class RequestContext:
    """A route gets this by declaring a parameter `context: Context`."""

    # When the work must end, by `time.monotonic`. Only work on a thread has a deadline.
    deadline = math.inf
    # Whether nobody waits for the answer any longer.
    abandoned = False
    # How much of the reply `json_list` has encoded.
    reply_bytes = 0
    # The list being worked through, and how many of its items are done.
    _progress = ("", 0)

    def __init__(self, folders: Folders, capacity: "Capacity", receive: Receive) -> None:
        self.folders, self.capacity, self.receive = folders, capacity, receive
        self.limits = capacity.limits
        # The versions that were chosen, by how the request named them.
        self.used: dict[Hashable, Any] = {}

    def model(self, name: str | None) -> ServedModel:
        """Choose a model, in one version for the whole request. The reply and the log name it."""
        served: ServedModel | None = self.used.get(name)
        if served is None:
            served = self.used[name] = self.folders.models.choose(name)
        return served

    def collection(self, name: str | None) -> ServedCollection:
        """Choose a collection, as `model` chooses a model."""
        served: ServedCollection | None = self.used.get(key := (ServedCollection, name))
        if served is None:
            served = self.used[key] = self.folders.collections.choose(name)
        return served

    def check(self, param: str | None = None, done: int = 0) -> None:
        """Stop the work if the client has left or the time is up.

        `done` items of the request's list `param` are finished, if sending fewer would be in time.
        """
        if param:
            self._progress = param, done
        if self.abandoned or time.monotonic() > self.deadline:
            raise self.interruption()

    def chunks(
        self,
        texts: list[str],
        param: str | None = None,
        most: float = math.inf,
        repair: bool = False,
    ) -> Iterator[list[str]]:
        """Cut words or texts into runs of bounded size, and `check` before each run.

        `most` bounds a run's number of texts, for work that takes long on short ones too.
        """
        characters = _REPAIRED_CHUNK_CHARACTERS if repair else _CHUNK_CHARACTERS
        for start, end in _runs(texts, most, characters):
            self.check(param, start)
            yield texts[start:end]

    def interruption(self) -> ApiError:
        """Explain why the work was stopped."""
        if self.abandoned:
            return disconnected()
        (param, done), limit = self._progress, self.limits.describe("max_seconds")
        problem = "the request needs too many seconds"
        if done:
            items = "texts" if param == "input" else param
            problem = f"{items} need too many seconds, so send at most {done:,} at once"
        return ApiError(400, "limit_exceeded", f"{problem}; {limit}", param or None)


def _runs(texts: list[str], most: float, characters: int) -> Iterator[tuple[int, int]]:
    start = size = 0
    if len(texts) > most or sum(map(len, texts)) > characters:
        for index, text in enumerate(texts):
            if index - start >= most or (size and size + len(text) > characters):
                yield start, index
                start, size = index, 0
            size += len(text)
    yield start, len(texts)


current_context: ContextVar[RequestContext] = ContextVar("current_context")


async def _get_context() -> RequestContext:
    return current_context.get()


Context = Annotated[RequestContext, Depends(_get_context)]
