"""The index of the values in a segment's fields, which serves filters and finds ids.

Records are stored in blocks. A block has a sorted key for each cell: 48 bits of a hash of the
field and the value, and then 16 bits for the record's place in the block.
"""

import contextlib
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Longs
from gramvec._collection.records.values import Batch, value_text
from gramvec._io.tables.record import ROWS_AT_ONCE
from gramvec._native.jit import inline, kernel
from gramvec._spelling.spelling_index import bisect_left
from gramvec._store.arrays import Arrays
from gramvec._store.draft import Draft
from gramvec._tables.strings import Strings, pack_words, string_at
from gramvec._tables.vocabulary import hash_word, mix

Filter = Mapping[str, Any]
Keys = NDArray[np.uint64]

_BLOCK_ROWS = 1 << 16
_PLACE = np.uint64(_BLOCK_ROWS - 1)
_MOST_BLOCK_KEYS = 1 << 22
# A longer one is a vector, which would take longer to index than all the rest.
_LONGEST_FLOAT_LIST = 64


def spellings_of(value: object) -> list[str]:
    """The texts by which a JSON value is found, so that 7 matches "7" and True matches "TRUE"."""
    if isinstance(value, str):
        return [value.strip()]
    if isinstance(value, list):
        if len(value) > _LONGEST_FLOAT_LIST:
            value = [item for item in value if not isinstance(item, float)]
        return [text for item in value for text in spellings_of(item)]
    if isinstance(value, bool):
        return [str(value), str(value).lower(), str(value).upper()]
    if isinstance(value, float) and value.is_integer():
        return [value_text(value), str(value)]
    return [] if isinstance(value, dict) else [value_text(value)]


def _hash_cells(layout: list[str], cells: Longs, texts: list[str]) -> Keys:
    """Hash each text with the field of its cell. The cells' fields are `layout`, over and over."""
    keys = np.empty(len(texts), np.uint64)
    _hash_pairs(pack_words(layout), cells, pack_words(texts), keys)
    return keys


@kernel
def _hash_pairs(layout: Strings, cells: Longs, texts: Strings, keys: Keys) -> None:
    for index in range(len(keys)):
        field = hash_word(string_at(layout, cells[index] % (len(layout.offsets) - 1)))
        keys[index] = (mix(field) ^ hash_word(string_at(texts, index))) & ~_PLACE


class FilterWriter:
    """Writes the keys, and for each block the first record and the first key after it."""

    def __init__(self, draft: Draft, files: contextlib.ExitStack) -> None:
        self._append_keys = files.enter_context(draft.appending("filter_keys", np.uint64))
        self._append_blocks = files.enter_context(draft.appending("filter_blocks", np.int64, 2))
        self._waiting: list[Keys] = []
        self._rows = self._rows_written = self._keys_written = 0
        self._append_blocks([[0, 0]])

    def add(self, batch: Batch) -> None:
        rows = np.arange(self._rows, self._rows + len(batch.rows), dtype=np.uint64)
        places = np.repeat(rows, np.fromiter(map(len, batch.rows), np.int64))
        if batch.types <= {str}:
            texts, cells = list(map(str.strip, batch.values)), np.arange(len(places))
        else:
            spelt = list(map(spellings_of, batch.values))
            texts = list(chain.from_iterable(spelt))
            cells = np.repeat(np.arange(len(places)), np.fromiter(map(len, spelt), np.int64))
        self._waiting.append(_hash_cells(batch.layout, cells, texts) | places[cells])
        self._rows += len(rows)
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

    def rows(self) -> Longs:
        rows = (8 * np.flatnonzero(self.bits)[:, None] + np.arange(8)).ravel()
        return rows[self.holds(rows)]


@inline
def is_selected(bits: Bytes, row: int) -> bool:
    """Test a `Selection`'s bits, where none at all stand for every record."""
    return len(bits) == 0 or bool(bits[row >> 3] >> (row & 7) & 1)


class ValueIndex:
    """Finds the records of one segment, of which the first is the collection's row `start`."""

    def __init__(self, arrays: Arrays, start: int, rows: int) -> None:
        self._keys = arrays.get("filter_keys", np.uint64, None)
        self._blocks = arrays.get("filter_blocks", np.int64, None, 2)
        self._start, self._rows = start, rows

    def mark(self, wanted: Keys, bits: Bytes) -> None:
        """Set the bits of the rows that have any of the cells that `cell_keys` returned."""
        _mark(self._keys, self._blocks, wanted, self._start, self._rows, bits)


def cell_keys(field: str, texts: set[str]) -> Keys:
    return np.sort(_hash_cells([field], np.arange(len(texts)), list(texts)))


@kernel
def _mark(keys: Keys, blocks: Longs, wanted: Keys, start: int, size: int, bits: Bytes) -> None:
    for block in range(len(blocks) - 1):
        cells = keys[blocks[block, 1] : blocks[block + 1, 1]]
        for key in wanted:
            for cell in cells[bisect_left(cells, key) :]:
                row = blocks[block, 0] + np.int64(cell & _PLACE)
                if cell & ~_PLACE != key or not 0 <= row < size:
                    break
                bits[(start + row) >> 3] |= 1 << ((start + row) & 7)
