"""JSON Lines, and JSON arrays or runs of indented objects, an object at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from gramvec._base.errors import InputError
from gramvec._io.tables.record import LONGEST_RECORD, Record
from gramvec._io.textfiles import line_batches

has_json_name = re.compile(r"\.(jsonl|ndjson|json)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE).search
has_json_lines_name = re.compile(r"\.(jsonl|ndjson)(\.\w+)?$", re.IGNORECASE).search
# A title above a table may well open with a bracket, as in "[Draft] Prices".
starts_like_json = re.compile(r'\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|\})|\s*\[\s*\]\s*$').match
spans_lines = re.compile(r"\s*(\[|\{[ \t\r]*\n)").match

_skip_space = re.compile(r"[^ \t\n]|\Z").search
_parse_at = json.JSONDecoder().raw_decode
# A parser that stops further than this from the end did not stop for lack of text.
_LONGEST_LITERAL = 16
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_TOO_LARGE = "a value is too long or too deeply nested"


def read_json_lines(pieces: Iterable[str], name: str) -> Iterator[list[Record]]:
    done = 0
    for lines in line_batches(pieces):
        is_plain = not _has_long_number("".join(lines))
        yield [
            parse_record(line, "line", number, name, is_plain)
            for number, line in enumerate(lines, done + 1)
            if line and not line.isspace()
        ]
        done += len(lines)


def _has_long_number(text: str) -> bool:
    """Tell whether a text has enough digits in a row to exceed 64 bits."""
    return b"0" * 19 in text.encode(errors="ignore").translate(_DIGITS_TO_ZERO)


def parse_record(text: str, unit: str, number: int, source: str, is_plain: bool = False) -> Record:
    """Parse a record. orjson is faster, but rounds long integers, which `is_plain` text lacks."""
    if is_plain or not _has_long_number(text):
        try:
            return as_record(orjson.loads(text), unit, number, source)
        except orjson.JSONDecodeError:
            pass  # Python's writer, unlike the standard, allows NaN and half of a surrogate pair.
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        place = Record({}, unit, number, source).place
        raise InputError(f"{place} is not a JSON object ({_cause(error)}); correct it") from None
    return as_record(value, unit, number, source)


def as_record(value: Any, unit: str, number: int, source: str) -> Record:
    record = Record(value, unit, number, source)
    if type(value) is not dict and not isinstance(value, Mapping):
        raise InputError(f"{record.place} is not a JSON object, so it has no fields; correct it")
    return record


def read_json_values(pieces: Iterable[str], name: str) -> Iterator[list[Record]]:
    """Read objects that stand in arrays or follow one another, without holding an array whole.

    ijson is no substitute: it refuses the NaN that Python writes, and ids of over 64 bits.
    """
    pieces = iter(pieces)
    text, at, line, done, is_in_array = "", 0, 1, 0, False
    while True:
        # The unread text doubles, so that a long record is parsed only a few times.
        line += text.count("\n", 0, at)
        text, at, unread = text[at:], 0, len(text) - at
        while len(text) <= 2 * unread and (piece := next(pieces, None)) is not None:
            text += piece
        is_last, values = len(text) == unread, []
        try:
            while (found := _skip_space(text, at)) and (mark := found[0]):
                at = found.start()
                if mark in (",]" if is_in_array else "["):
                    at, is_in_array = at + 1, mark != "]"
                else:
                    value, at = _parse_at(text, at)
                    values.append(value)
            if is_last and is_in_array:
                raise json.JSONDecodeError("a comma or ] is missing", text, len(text))
        except (ValueError, RecursionError) as error:
            position, cause = getattr(error, "pos", at), _cause(error)
            may_go_on = len(text) - position < _LONGEST_LITERAL or cause.startswith("Unterminated")
            if is_last or not may_go_on or len(text) - at > LONGEST_RECORD:
                line += text.count("\n", 0, position)
                raise InputError(
                    f"line {line:,} of {name} cannot be read as JSON "
                    f"({_TOO_LARGE if may_go_on and not is_last else cause}); correct it, or copy "
                    "the file again if it is cut off"
                ) from None
        yield [as_record(value, "record", at, name) for at, value in enumerate(values, done + 1)]
        done += len(values)
        if is_last:
            return


def refusing_a_whole_table(
    batches: Iterator[list[Record]], fields: Sequence[str]
) -> Iterator[list[Record]]:
    """Pass records on, unless the file is one object that has the rows inside it."""
    batches = filter(None, batches)
    first = next(batches, [])
    if len(first) == 1 and (shape := _table_shape(first[0].fields, fields)):
        if not (second := next(batches, [])):
            raise InputError(
                f"{first[0].source} is one JSON object with {shape}; save the records as an array "
                "or as JSON Lines, as pandas does with orient='records'"
            )
        first += second
    yield first
    yield from batches


def _table_shape(whole: Mapping[str, Any], fields: Sequence[str]) -> str | None:
    for key, value in whole.items():
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, list) and key == "data" and "columns" in whole:
            return "its rows under 'data'"
        if isinstance(first, dict) and not first.keys().isdisjoint(fields):
            return f"its records under {key!r:.60}"
    kinds = set(map(type, whole.values()))
    if kinds == {dict} or (kinds == {list} and len(whole) > 1):
        return "a whole column or record under each key"
    return None


def _cause(error: Exception) -> str:
    return getattr(error, "msg", _TOO_LARGE).removesuffix(" at")
