"""Asking the teacher, and keeping each answer on disk, so that no text is encoded twice."""

import contextlib
import sqlite3
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError, ResourceError
from gramvec._io.own_files import TEACHER_CACHE
from gramvec._store.atomic import explain_write_errors
from gramvec._teacher.loading import LoadedTeacher

# Answers have length 1, so half precision keeps their cosines to three places.
Halves = NDArray[np.float16]

# An interruption loses at most one call of the teacher.
_TEXTS_IN_A_CALL = 512
_TEXTS_SORTED_TOGETHER = 1 << 15
_TEXTS_ASKED_AGAIN = 4
# The distance between two answers of one teacher: well above rounding, and below any retraining.
_MOST_DRIFT = 0.02
_SECONDS_TO_WAIT_FOR_LOCK = 600
# SQLite does not notice a changed byte in a value, so each row has a checksum. Release 0.3.0 kept
# its rows without one, in the table `answers`.
_SET_UP = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS checked_answers (text BLOB PRIMARY KEY, vector BLOB, checksum BLOB);
CREATE TABLE IF NOT EXISTS answers (text, vector);
INSERT OR IGNORE INTO checked_answers SELECT text, vector, checksum(text, vector) FROM answers;
DROP TABLE answers;
COMMIT
"""


class Answers:
    """One teacher's vectors by text, in a SQLite file that several runs may share."""

    def __init__(self, teacher: LoadedTeacher, database: sqlite3.Connection) -> None:
        self._teacher, self._database = teacher, database
        self._dim: int | None = None
        self.is_empty = True
        database.create_function("checksum", 2, _checksum)
        try:
            if teacher.revision is None:
                _keep_to_oneself(database)
            database.executescript(_SET_UP)
        except UnicodeDecodeError:  # SQLite's own message quotes the damaged bytes.
            raise sqlite3.DatabaseError("malformed database schema") from None
        self._forget_if_teacher_changed()

    def dim(self, text: str) -> int:
        """Find the length of the teacher's vectors, asking it about `text` if need be."""
        return self._dim or self._ask([text]).shape[1]

    def vectors(self, texts: Sequence[str], report: Callable[[int], None]) -> Iterator[Halves]:
        """Yield the texts' vectors in blocks, in order, and `report` how many are done."""
        for start, stop in spans(len(texts), _TEXTS_SORTED_TOGETHER):
            block = texts[start:stop]
            found = {text: self._find(text) for text in block}
            # A teacher pads each batch to its longest text.
            new = sorted((text for text, stored in found.items() if not stored), key=len)
            while new:
                report(stop - len(new))
                new, asked = new[:-_TEXTS_IN_A_CALL], new[-_TEXTS_IN_A_CALL:]
                found.update(zip(asked, self._ask_and_keep(asked), strict=True))
            report(stop)
            yield _unpack([found[text] for text in block])

    def _find(self, text: str) -> bytes:
        """Return the stored vector, or nothing if there is none or it is damaged."""
        query, key = "SELECT vector, checksum FROM checked_answers WHERE text = ?", text.encode()
        row = self._database.execute(query, [key]).fetchone()
        if row and row[1] != _checksum(key, row[0]):
            warnings.warn("a damaged answer in the teacher's `cache` is asked again", stacklevel=1)
            return b""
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
        keys = list(map(str.encode, texts))
        with self._database:
            self._database.executemany(
                "INSERT OR REPLACE INTO checked_answers VALUES (?, ?, ?)",
                zip(keys, vectors, map(_checksum, keys, vectors), strict=True),
            )
        self.is_empty = False
        return vectors

    def _forget_if_teacher_changed(self) -> None:
        """Ask about a few texts again: a function may have been edited and kept its name."""
        query = (
            "SELECT text, vector FROM checked_answers WHERE checksum = checksum(text, vector) "
            "ORDER BY rowid {} LIMIT ?"
        )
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
                self._database.execute("DELETE FROM checked_answers")


@contextlib.contextmanager
def open_answers(teacher: LoadedTeacher, folder: Path | None, keep: bool) -> Iterator[Answers]:
    """Open the teacher's file in `folder`, or with None a temporary one.

    Without `keep` the folder is then deleted, unless the block failed and there are answers in it.
    """
    if folder is None:
        with contextlib.closing(sqlite3.connect("")) as database:
            yield Answers(teacher, database)
        return
    identity = repr((teacher.kind, teacher.name, teacher.revision))
    path = folder / (xxhash.xxh3_64_hexdigest(identity.encode()) + TEACHER_CACHE)
    with explain_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    answers, is_done = None, False
    try:
        with contextlib.closing(sqlite3.connect(path, _SECONDS_TO_WAIT_FOR_LOCK)) as database:
            yield (answers := Answers(teacher, database))
        is_done = True
    except sqlite3.DatabaseError as error:
        # A plain SQLITE_ERROR, such as "no such column", means that the file's schema has changed.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
            problem = f"cannot keep the teacher's answers in {path}: {error}"
            raise ResourceError(f"{problem}; check the disk, or choose another `cache`") from error
        raise InputError(f"{path} is damaged ({error}); delete it, and run this again") from error
    finally:
        if not keep and (is_done or (answers and answers.is_empty)):
            for each in folder.glob(f"*{TEACHER_CACHE}*") if is_done else [path]:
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


def _checksum(text: object, vector: object) -> bytes:
    """Digest a row. Damage can turn its values into any of SQLite's types."""
    if not (isinstance(text, bytes) and isinstance(vector, bytes)):
        return b"not bytes"
    return xxhash.xxh3_64_digest(text + vector)


def _unpack(vectors: list[bytes]) -> Halves:
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1)
