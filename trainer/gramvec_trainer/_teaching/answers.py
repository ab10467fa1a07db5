"""Asking the teacher, and keeping each answer on disk, so that no text is encoded twice."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from gramvec import InputError, Progress, ProgressEvent, ResourceError
from gramvec._toolkit.arrays import spans
from gramvec._toolkit.system import explain_write_errors
from gramvec_trainer._teaching.teachers import LoadedTeacher

# Answers have length 1, so half precision keeps their cosines to three places.
Halves = NDArray[np.float16]

_ENDING = ".teacher.sqlite"
# An interruption loses at most one call of the teacher.
_TEXTS_IN_A_CALL = 512
_TEXTS_SORTED_TOGETHER = 1 << 15
_TEXTS_ASKED_AGAIN = 4
_MOST_DRIFT = 0.02
_SECONDS_TO_WAIT_FOR_LOCK = 600


class Answers:
    """One teacher's vectors by text, in a SQLite file that several runs may share."""

    def __init__(self, teacher: LoadedTeacher, database: sqlite3.Connection) -> None:
        self._teacher, self._database = teacher, database
        self._dim: int | None = None
        self.is_empty = True
        if teacher.revision is None:
            _keep_to_oneself(database)
        with database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (text BLOB PRIMARY KEY, vector BLOB)"
            )
        self._forget_if_teacher_changed()

    def dim(self, text: str) -> int:
        """Find the length of the teacher's vectors, asking it about `text` if need be."""
        return self._dim or self._ask([text]).shape[1]

    def vectors(self, texts: Sequence[str], unit: str, progress: Progress) -> Iterator[Halves]:
        """Yield the vectors of distinct texts in blocks, in order."""
        stage = f"asking the teacher about {unit}"
        for start, stop in spans(len(texts), _TEXTS_SORTED_TOGETHER):
            found = {text: self._find(text) for text in texts[start:stop]}
            # A teacher pads each batch to its longest text.
            new = sorted((text for text, stored in found.items() if not stored), key=len)
            while new:
                progress(ProgressEvent(stage, stop - len(new), len(texts), unit))
                new, asked = new[:-_TEXTS_IN_A_CALL], new[-_TEXTS_IN_A_CALL:]
                found.update(zip(asked, self._ask_and_keep(asked), strict=True))
            progress(ProgressEvent(stage, stop, len(texts), unit))
            yield _unpack(list(found.values()))

    def _find(self, text: str) -> bytes:
        query = "SELECT vector FROM answers WHERE text = ?"
        row = self._database.execute(query, [text.encode()]).fetchone()
        return bytes(row[0]) if row else b""

    def _ask(self, texts: list[str]) -> Halves:
        vectors = self._teacher.ask(texts).astype("<f2")
        self._dim = self._dim or vectors.shape[1]
        if vectors.shape[1] != self._dim:
            raise self._teacher.fault(
                f"returned rows of {self._dim} values, then of {vectors.shape[1]}"
            )
        return vectors

    def _ask_and_keep(self, texts: list[str]) -> list[bytes]:
        vectors = [row.tobytes() for row in self._ask(texts)]
        with self._database:
            rows = zip(map(str.encode, texts), vectors, strict=True)
            self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
        self.is_empty = False
        return vectors

    def _forget_if_teacher_changed(self) -> None:
        """Ask about a few texts again: a function may have been edited and kept its name."""
        query = "SELECT text, vector FROM answers ORDER BY rowid {} LIMIT ?"
        rows = [
            row
            for order in ("ASC", "DESC")
            for row in self._database.execute(query.format(order), [_TEXTS_ASKED_AGAIN])
        ]
        if not rows:
            return
        before = _unpack([vector for _, vector in rows])
        now = self._ask([text.decode() for text, _ in rows])
        if before.shape == now.shape and np.linalg.norm(before - now, axis=1).max() < _MOST_DRIFT:
            self.is_empty = False
        else:
            with self._database:
                self._database.execute("DELETE FROM answers")


@contextlib.contextmanager
def open_answers(teacher: LoadedTeacher, folder: Path, keep: bool) -> Iterator[Answers]:
    """Open the teacher's file in `folder`.

    Without `keep`, the folder outlasts the block only if that fails with answers to go on from.
    """
    identity = repr((teacher.kind, teacher.name, teacher.revision))
    path = folder / (xxhash.xxh3_64_hexdigest(identity.encode()) + _ENDING)
    with explain_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    answers, is_done = None, False
    try:
        with contextlib.closing(sqlite3.connect(path, _SECONDS_TO_WAIT_FOR_LOCK)) as database:
            yield (answers := Answers(teacher, database))
        is_done = True
    except sqlite3.OperationalError as error:
        problem = f"cannot keep the teacher's answers in {path}: {error}"
        raise ResourceError(f"{problem}; check the disk, or choose another `cache`") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}); delete it, and teach again") from error
    finally:
        if not keep and (is_done or (answers and answers.is_empty)):
            for each in folder.glob(f"*{_ENDING}*") if is_done else [path]:
                each.unlink()
            with contextlib.suppress(OSError):
                folder.rmdir()


def _keep_to_oneself(database: sqlite3.Connection) -> None:
    """Lock the file until it is closed, since two functions may have the same name."""
    try:
        database.executescript(
            "PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise ResourceError(
            "another run is using the `cache` with a function of the same name as its teacher; "
            "wait for it, or choose another `cache`"
        ) from None


def _unpack(vectors: list[bytes]) -> Halves:
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1)
