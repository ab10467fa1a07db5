"""JSON lines on standard error. A thread writes them, so a stalled reader stalls no request."""

import contextlib
import logging
import os
import select
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime

import orjson

_PID = os.getpid()  # workers are spawned, not forked
_STANDARD_ERROR = 2
_FLUSH_SECONDS = 0.1
_waiting: deque[bytes] = deque(maxlen=20_000)


def log(event: str, level: str = "info", **fields: object) -> None:
    """Queue a line for the log. `fields` must not hold users' text."""
    line = {"time": datetime.now(UTC), "level": level, "event": event, "pid": _PID, **fields}
    _waiting.append(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))


def describe_crash(error: BaseException) -> dict[str, object]:
    """Say where an exception came from, without its message, which may quote a request."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    return {"exception": type(error).__name__, "traceback": places}


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        details = describe_crash(error) if error else {}
        log(record.name, record.levelname.lower(), message=record.getMessage().strip(), **details)


@contextlib.contextmanager
def writing_logs() -> Iterator[None]:
    """Write this process's log, with the warnings of uvicorn and other libraries."""
    finished = threading.Event()

    def keep_writing() -> None:
        while not finished.wait(_FLUSH_SECONDS):
            _flush()
        _flush()

    writer = threading.Thread(target=keep_writing, name="log", daemon=True)
    handler = _LibraryHandler(logging.WARNING)
    logging.root.addHandler(handler)
    logging.captureWarnings(True)
    writer.start()
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.root.removeHandler(handler)
        finished.set()
        writer.join(timeout=2)


def _flush() -> None:
    while _waiting:
        # Writes up to this size are atomic, so the lines of several workers never interleave.
        lines = bytearray(_waiting.popleft())
        while _waiting and len(lines) + len(_waiting[0]) <= select.PIPE_BUF:
            lines += _waiting.popleft()
        with contextlib.suppress(OSError):
            os.write(_STANDARD_ERROR, lines)
