"""JSON Lines, and JSON arrays or runs of indented objects, an object at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from gramvec._base.errors import InputError
from gramvec._io.tables.record import LONGEST_RECORD, Record
from gramvec._io.textfiles import line_batches

_NAME = re.compile(r"\.(jsonl|ndjson|json)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_OBJECT_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_SPANS_LINES = re.compile(r"\s*(\[|\{[ \t\r]*\n)")
_SPACE = re.compile(r"[ \t\r\n]*")
# A parser that stops further than this from the end did not stop for lack of text.
_LONGEST_LITERAL = 16


def has_json_name(path: str) -> bool:
    return bool(_NAME.search(path))


def starts_like_json(head: str) -> bool:
    return bool(_OBJECT_START.match(head))


def is_json_lines(head: str) -> bool:
    """Tell from the start of a JSON file whether each line is a record."""
    return not _SPANS_LINES.match(head)


def read_json_lines(pieces: Iterable[str], name: str) -> Iterator[list[Record]]:
    done = 0
    for lines in line_batches(pieces):
        yield [
            parse_record(line, "line", number, name)
            for number, line in enumerate(lines, done + 1)
            if line and not line.isspace()
        ]
        done += len(lines)


def parse_record(text: str, unit: str, number: int, source: str) -> Record:
    try:
        value = orjson.loads(text)
    except ValueError:
        try:  # Python's writer, unlike the standard, allows NaN and half of a surrogate pair.
            value = json.loads(text)
        except (ValueError, RecursionError) as error:
            place = Record({}, unit, number, source).place
            cause = getattr(error, "msg", "a value is too long or too deeply nested")
            raise InputError(
                f"{place} is not a JSON object ({cause.removesuffix(' at')}); correct it"
            ) from None
    return as_record(value, unit, number, source)


def as_record(value: Any, unit: str, number: int, source: str) -> Record:
    record = Record(value, unit, number, source)
    if type(value) is not dict and not isinstance(value, Mapping):
        raise InputError(f"{record.place} is not a JSON object, so it has no fields; correct it")
    return record


def read_json_values(pieces: Iterable[str], name: str) -> Iterator[list[Record]]:
    """Read objects that stand in arrays or follow one another, however they are laid out."""
    text = _JsonText(iter(pieces), name)
    batch: list[Record] = []
    for number, value in enumerate(text.values(), 1):
        batch.append(as_record(value, "record", number, name))
        if text.has_moved_on:
            text.has_moved_on = False
            yield batch
            batch = []
    yield batch


class _JsonText:
    """A window that moves over JSON text, so that an array is never held whole."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self.has_moved_on = False
        self._pieces, self._name = pieces, name
        self._text, self._at, self._line = "", 0, 1
        self._parse = json.JSONDecoder().raw_decode

    def values(self) -> Iterator[Any]:
        while self._peek():
            if not self._accept("["):
                yield self._value()
            elif not self._accept("]"):
                yield self._value()
                while self._accept(","):
                    yield self._value()
                if not self._accept("]"):
                    raise self._broken("a comma or ] is missing", self._at)

    def _peek(self) -> str:
        """The next character that is not space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _accept(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self._at = self._parse(self._text, self._at)
            except json.JSONDecodeError as error:
                is_near_end = len(self._text) - error.pos < _LONGEST_LITERAL
                may_go_on = is_near_end or error.msg.startswith("Unterminated string")
                if len(self._text) - self._at > LONGEST_RECORD:
                    problem = f"a record is longer than {LONGEST_RECORD:,} characters"
                    raise self._broken(problem, self._at) from None
                if not (may_go_on and self._read_on()):
                    raise self._broken(error.msg.removesuffix(" at"), error.pos) from None
            except (ValueError, RecursionError):
                raise self._broken("a value is too long or too deeply nested", self._at) from None
            else:
                return value

    def _read_on(self) -> bool:
        """Double the unread text, so that a long record is parsed only a few times."""
        parts, added = [self._text[self._at :]], 0
        while added <= len(parts[0]) and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            added += len(piece)
        if added:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at, self.has_moved_on = "".join(parts), 0, True
        return bool(added)

    def _broken(self, problem: str, position: int) -> InputError:
        line = self._line + self._text.count("\n", 0, position)
        return InputError(
            f"line {line:,} of {self._name} cannot be read as JSON ({problem}); correct it, or "
            "copy the file again if it is cut off"
        )
