"""Finding the records that have given values in given fields.

Records are stored in blocks. A block has a sorted key for each cell: 48 bits of a hash of the
field and the value, and then 16 bits for the record's place in the block.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Longs, spans
from gramvec._base.errors import QueryError
from gramvec._collection.records.values import value_text
from gramvec._io.tables.frames import column_values, is_column
from gramvec._io.tables.record import ROWS_AT_ONCE, listed
from gramvec._io.tables.values import json_safe
from gramvec._native.jit import inline, kernel
from gramvec._store.arrays import Append, Arrays
from gramvec._tables.strings import Strings, pack_words, string_at
from gramvec._tables.vocabulary import hash_word, mix

Filter = Mapping[str, Any]
Keys = NDArray[np.uint64]

_BLOCK_ROWS = 1 << 16
_PLACE = np.uint64(_BLOCK_ROWS - 1)
_MOST_BLOCK_KEYS = 1 << 22


def _spellings(value: object) -> list[str]:
    """The texts by which a JSON value is found, so that 7 matches "7" and True matches "TRUE"."""
    if isinstance(value, str):
        return [value.strip()]
    if isinstance(value, list):
        # A list of floats is a vector, and would take more room than all the rest.
        return [text for item in value if not isinstance(item, float) for text in _spellings(item)]
    if isinstance(value, bool):
        return [str(value), str(value).lower(), str(value).upper()]
    if isinstance(value, float) and value.is_integer():
        return [value_text(value), str(value)]
    return [] if isinstance(value, dict) else [value_text(value)]


def _hash_cells(fields: list[str], texts: list[str]) -> Keys:
    keys = np.empty(len(texts), np.uint64)
    _hash_pairs(pack_words(fields), pack_words(texts), keys)
    return keys


@kernel
def _hash_pairs(fields: Strings, texts: Strings, keys: Keys) -> None:
    for cell in range(len(keys)):
        field, text = hash_word(string_at(fields, cell)), hash_word(string_at(texts, cell))
        keys[cell] = (mix(field) ^ text) & ~_PLACE


class FilterWriter:
    """Writes the keys, and for each block the first record and the first key after it."""

    def __init__(self, append_keys: Append, append_blocks: Append) -> None:
        self._append_keys, self._append_blocks = append_keys, append_blocks
        self._waiting: list[Keys] = []
        self._rows = self._rows_written = self._keys_written = 0
        append_blocks([[0, 0]])

    def add(self, fields: list[str], values: list[Any], widths: list[int], all_text: bool) -> None:
        """Add at most `ROWS_AT_ONCE` records, given as their cells and how many each has."""
        places = np.repeat(np.arange(len(widths), dtype=np.uint64), widths) + np.uint64(self._rows)
        if all_text:
            texts = list(map(str.strip, values))
        else:
            spelt = list(map(_spellings, values))
            texts = [text for spellings in spelt for text in spellings]
            fields = [name for name, each in zip(fields, spelt, strict=True) for _ in each]
            places = np.repeat(places, np.fromiter(map(len, spelt), np.int64))
        self._waiting.append(_hash_cells(fields, texts) | places)
        self._rows += len(widths)
        is_full = sum(map(len, self._waiting)) > _MOST_BLOCK_KEYS
        if is_full or self._rows + ROWS_AT_ONCE > _BLOCK_ROWS:
            self.end_block()

    def end_block(self) -> None:
        if self._waiting:
            self._append_keys(keys := np.sort(np.concatenate(self._waiting)))
            self._rows_written += self._rows
            self._keys_written += len(keys)
            self._append_blocks([[self._rows_written, self._keys_written]])
            self._waiting, self._rows = [], 0


class Selection:
    """Some of a collection's records, as one bit each."""

    def __init__(self, bits: Bytes) -> None:
        self.bits = bits
        self.count = int(np.bitwise_count(bits).sum())

    def holds(self, rows: Longs) -> NDArray[np.bool_]:
        return np.asarray(self.bits[rows >> 3] >> (rows & 7) & 1, np.bool_)

    def blocks(self) -> Iterator[Longs]:
        """Yield the rows in order, a bounded number at a time."""
        bytes_used = np.flatnonzero(self.bits)
        for start, stop in spans(len(bytes_used), _BLOCK_ROWS // 8):
            rows = (8 * bytes_used[start:stop, None] + np.arange(8)).ravel()
            yield rows[self.holds(rows)]


@inline
def is_selected(bits: Bytes, row: int) -> bool:
    """Test a `Selection`'s bits, where none at all stand for every record."""
    return len(bits) == 0 or bool(bits[row >> 3] >> (row & 7) & 1)


class FilterIndex:
    """Turns a user's filter into the records that pass it."""

    def __init__(self, arrays: Arrays, size: int, columns: Sequence[str]) -> None:
        self._keys = arrays.get("filter_keys", np.uint64, None)
        self._blocks = arrays.get("filter_blocks", np.int64, None, 2)
        self._size, self._columns = size, dict.fromkeys(columns)

    def select(self, filter: Filter | None) -> Selection | None:
        """Select the records with one of the given values in every field. None stands for all."""
        if filter is not None and not isinstance(filter, Mapping):
            raise QueryError("filter must be a dict from fields to their values", "filter")
        passed = None
        for field, values in (filter or {}).items():
            if field not in self._columns:
                problem = f"no record has the field {field!r:.80}"
                raise QueryError(f"{problem}; filter on one of: {listed(self._columns)}", "filter")
            texts = [text for value in _choices(field, values) for text in _spellings(value)]
            bits = np.zeros(-(-self._size // 8), np.uint8)
            wanted = np.unique(_hash_cells([field] * len(texts), texts))
            _mark(self._keys, self._blocks, wanted, self._size, bits)
            passed = bits if passed is None else passed & bits
        return None if passed is None else Selection(passed)


def _choices(field: str, values: Any) -> list[Any]:
    if is_column(values):
        values = column_values(values)
    is_one = isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable)
    choices = [values] if is_one else list(values)
    if any(isinstance(choice, Mapping | list | tuple) for choice in choices):
        raise QueryError(f"the filter on {field!r} must be a value or a list of values", "filter")
    return list(map(json_safe, choices))


@kernel
def _mark(keys: Keys, blocks: Longs, wanted: Keys, size: int, bits: Bytes) -> None:
    for block in range(len(blocks) - 1):
        cells = keys[blocks[block, 1] : blocks[block + 1, 1]]
        for key in wanted:
            for cell in cells[np.searchsorted(cells, key) :]:
                row = blocks[block, 0] + np.int64(cell & _PLACE)
                if cell & ~_PLACE != key or not 0 <= row < size:
                    break
                bits[row >> 3] |= 1 << (row & 7)
