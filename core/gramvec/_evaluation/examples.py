"""Reading texts with their labels or answers, from tables or from fastText's files."""

import dataclasses
import re
from collections.abc import Container, Iterable, Iterator

from gramvec._base.errors import InputError
from gramvec._collection.matching.rows import cell_as_text
from gramvec._collection.records.values import value_text
from gramvec._io.fields import FieldTexts
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions, Record, warn
from gramvec._io.tables.values import json_safe, refusing_deep_nesting
from gramvec._io.texts import record_batches, text_batches

# A text, and its labels or the texts that answer it.
Example = tuple[str, list[str]]

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
# A list as JSON or Python writes it, which is how it ends up in a cell.
_WRITTEN_LIST = re.compile(r"""\[\s*(?:(?:"[^"]*"|'[^']*'|-?\d+\b)[,\s]*)*+\]""")
_LIST_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|(-?\d+)""")
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0")
_JOINER = re.compile(r"\s*[,;|、]\s*")


def read_examples(
    source: Input, reading: ReadOptions, label: str | None, pair: str | None = None
) -> Iterator[list[Example]]:
    """Yield batches of the examples that are complete, and then warn of the others."""
    column, lacking = label or pair, "an answer" if pair else "a label"
    if column is None and reading.fields:
        raise InputError("`field` names the texts, so also name their labels with `label`")
    if column is not None and not reading.fields:
        raise InputError("name the field that holds the texts with `field`")
    if column in reading.fields:
        raise InputError(f"{column!r} cannot hold both a text and {lacking}; name another field")
    kept = skipped = 0
    for batch in (
        _of_tables(source, reading, column, not pair) if column else _of_lines(source, reading)
    ):
        complete = [(text, right) for text, right in batch if right and text.strip()]
        kept, skipped = kept + len(complete), skipped + len(batch) - len(complete)
        yield complete
    if not kept and column:
        raise InputError(f"no record has both a text and {lacking} in {column!r}")
    if not kept:
        raise InputError(
            "no line has both a text and a label such as __label__refund; for a table, pass "
            "`field` and `label`"
        )
    if skipped:
        warn(
            f"{skipped:,} of {kept + skipped:,} examples lack a text or {lacking}, and are skipped"
        )


def parts_of(label: str, known: Container[str]) -> list[str]:
    """Take `a, b` for two labels if both are `known` ones, and otherwise for one."""
    parts = _JOINER.split(label)
    return parts if all(part in known for part in parts) else [label]


def _of_lines(source: Input, reading: ReadOptions) -> Iterator[list[Example]]:
    # A tab after the labels would make the file look like a table.
    for lines in text_batches(*classify(source), dataclasses.replace(reading, warn=lambda _: None)):
        filled = filter(str.strip, lines)
        yield [(_FASTTEXT_LABEL.sub("", line), _FASTTEXT_LABEL.findall(line)) for line in filled]


def _of_tables(
    source: Input, reading: ReadOptions, column: str, is_label: bool
) -> Iterator[list[Example]]:
    texts = FieldTexts(reading, cell_as_text)

    def example(record: Record) -> Example:
        with refusing_deep_nesting(record):
            value = json_safe(record.fields.get(column))
        cells = map(value_text, value if isinstance(value, list) else [value])
        right = [name for cell in cells for name in _labels(cell)] if is_label else cells
        return texts.text(record), list(filter(None, map(str.strip, right)))

    both = dataclasses.replace(reading, fields=(*reading.fields, column), argument="")
    for batch in record_batches(*classify(source), both):
        yield list(map(example, batch))
    texts.check_fields()


def _labels(cell: str) -> Iterable[str]:
    cell = cell.strip()
    if _WRITTEN_LIST.fullmatch(cell):
        return map("".join, _LIST_ITEM.findall(cell))
    # pandas writes 7 as 7.0 in a column with gaps.
    return _FASTTEXT_LABEL.findall(cell) or [x[1] if (x := _WHOLE_FLOAT.fullmatch(cell)) else cell]
