"""Noticing records and markup in what is about to be read as plain text."""

import contextlib
import re

from gramvec._base.errors import InputError
from gramvec._io.tables import json_records
from gramvec._io.tables.csv_header import HEAD_LINES, has_table_name, likely_columns
from gramvec._io.tables.record import choose_field

_HEAD_CHARACTERS = 1 << 14
_LEAST_TABLE_LINES = 4
_DOCUMENT_START = re.compile(r"\s*<(\?xml|!doctype|html|mediawiki|doc\s+id=)", re.IGNORECASE)
# Not <unk>, <s> or </s>, which prepared corpora use as words.
_MARKUP = re.compile(
    r"""</(?!s>)\w[\w:-]*> | <\w[\w:-]*\s+[\w:-]+=["'] | <br\s*/?>
        | &(?:amp|lt|gt|quot|nbsp|\#\d+|\#x[\da-f]+);""",
    re.VERBOSE | re.IGNORECASE,
)
_LEAST_MARKUP = 5
_MOST_CHARACTERS_TO_A_TAG = 1000
_COLUMN_NAME = re.compile(r"(?![\d.-]+$)\S{1,40}( \S{1,20}){0,3}(?<![.!?。])")
# Cells, as opposed to clauses: no space follows the separator.
_HEADER_SHAPE = re.compile(r"[^\t,;|]{0,40}([\t,;|](?! )[^\t,;|]{0,40})+")


def records_in(head: str, name: str, path: str, argument: str) -> str | None:
    """Say so if a file that starts with `head` is certain to hold records."""
    head = head[:_HEAD_CHARACTERS]
    if json_records.has_json_name(path) or _is_json(head):
        return f"{name} is JSON; {choose_field(_json_fields(head), argument)}"
    columns = likely_columns(_whole_lines(head)) if has_table_name(path) else []
    # A file without a header has no field to name, so `table_in` only warns of it.
    if columns and all(map(_COLUMN_NAME.fullmatch, columns)):
        advice = _choose_column(columns, argument)
        return f"{name} is a table; {advice}. For whole lines, rename it .txt"
    return None


def table_in(head: str, name: str, path: str, argument: str) -> str | None:
    """Say so if a file that starts with `head` may be a table."""
    lines = _whole_lines(head[:_HEAD_CHARACTERS])
    if has_table_name(path):
        columns = likely_columns(lines) or lines[:1]
    elif len(set(lines)) >= _LEAST_TABLE_LINES and _HEADER_SHAPE.fullmatch(lines[0]):
        columns = likely_columns(lines, least_share=0.95)
    else:
        return None
    if not columns:
        return None
    return (
        f"{name} looks like a table, but is read as plain text, with any header and ids; to read "
        f"one column, {_choose_column(columns, argument)}"
    )


def markup_in(head: str, name: str) -> str | None:
    """Say so if text that starts with `head` is HTML or XML."""
    head = head[:_HEAD_CHARACTERS]
    found = _MARKUP.findall(head)
    is_dense = len(found) >= max(_LEAST_MARKUP, len(head) // _MOST_CHARACTERS_TO_A_TAG)
    if not (start := _DOCUMENT_START.match(head)) and not is_dense:
        return None
    example = start[0].strip() if start else found[0]
    remedy = "extract the text first"
    if example.startswith("<doc"):
        remedy = "run WikiExtractor with its JSON output, and pass `field='text'`"
    return f"{name} holds markup, such as {example!r}, whose tags are read as words; {remedy}"


def _choose_column(columns: list[str], argument: str) -> str:
    # A first record that is taken for the header would go missing.
    return f"{choose_field(columns, argument)} (if these are not names, add a header row)"


def _is_json(head: str) -> bool:
    if not json_records.starts_like_json(head):
        return False
    return all(line.lstrip()[0] in '{}[]"' for line in _whole_lines(head)[:3])


def _json_fields(head: str) -> list[str]:
    names: dict[str, object] = {}
    with contextlib.suppress(InputError):  # The head ends anywhere.
        for batch in json_records.read_json_values(head.splitlines(keepends=True), ""):
            for record in batch:
                names.update(record.fields)
    return list(names)


def _whole_lines(head: str) -> list[str]:
    lines = re.split("\r\n?|\n", head, maxsplit=HEAD_LINES)
    is_cut = len(lines) > HEAD_LINES or (len(head) == _HEAD_CHARACTERS and len(lines) > 1)
    return [line for line in lines[: len(lines) - is_cut] if line.strip()]
