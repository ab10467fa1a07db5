"""Counting words in a compiled hash table, which numbers them in order of appearance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Ids, Longs, frozen
from gramvec._native.jit import inline, kernel
from gramvec._tables.strings import Strings, string_at
from gramvec._tables.vocabulary import WordTable, find_slot, hash_word
from gramvec._text.splitting import is_separator

LINE_BREAK = -1
TOO_LONG = -2
MAX_TOKEN_CHARACTERS = 256

_NEWLINE = ord("\n")


class Counts(NamedTuple):
    """Distinct words, and how often each occurs."""

    words: Strings
    counts: Longs

    def select(self, chosen: Longs) -> "Counts":
        offsets = np.zeros(len(chosen) + 1, np.int64)
        np.cumsum(self.words.offsets[chosen + 1] - self.words.offsets[chosen], out=offsets[1:])
        text = np.empty(offsets[-1], np.uint8)
        _copy_words(self.words, chosen, text)
        return Counts(Strings(frozen(text), frozen(offsets)), frozen(self.counts[chosen]))

    def partition_numbers(self, partitions: int) -> Ids:
        """A number below `partitions` for each word, the same in every process."""
        numbers = np.empty(len(self.counts), np.int32)
        _number_partitions(self.words, partitions, numbers)
        return numbers


class _CountTable(NamedTuple):
    """A table with room to spare, of which `size[0]` entries are in use."""

    table: WordTable
    counts: Longs
    size: Longs


class WordCounter:
    def __init__(self) -> None:
        self._counted = _empty_table(0, 0)

    def __len__(self) -> int:
        return int(self._counted.size[0])

    @property
    def text_bytes(self) -> int:
        return int(self._counted.table.offsets[len(self)])

    def add_text(self, segmented: bytes) -> Ids:
        """Count the tokens. Return their numbers, with `LINE_BREAK` and `TOO_LONG` among them."""
        self._reserve(len(segmented) // 2 + 1, len(segmented))
        ids = np.empty(len(segmented), np.int32)
        return ids[: _count_text(self._counted, np.frombuffer(segmented, np.uint8), ids)]

    def add_counts(self, part: Counts) -> None:
        self._reserve(len(part.counts), len(part.words.text))
        words = Strings(frozen(part.words.text), frozen(part.words.offsets))
        _count_words(self._counted, words, frozen(part.counts))

    def counts(self) -> Counts:
        """A view of the words so far, in the order of their numbers."""
        table, size = self._counted.table, len(self)
        words = Strings(frozen(table.text[: self.text_bytes]), frozen(table.offsets[: size + 1]))
        return Counts(words, frozen(self._counted.counts[:size]))

    def _reserve(self, words: int, text_bytes: int) -> None:
        words, text_bytes = len(self) + words, self.text_bytes + text_bytes
        if words > len(self._counted.counts) or text_bytes > len(self._counted.table.text):
            so_far = self.counts()
            # Text has plenty to spare, because pages take no memory until they are written.
            self._counted = _empty_table(2 * words, 4 * text_bytes + 16 * words)
            _count_words(self._counted, *so_far)


def merge_counts(parts: Iterable[Counts]) -> Counts:
    counter = WordCounter()
    for part in parts:
        counter.add_counts(part)
    return counter.counts()


def _empty_table(words: int, text_bytes: int) -> _CountTable:
    slots = np.full(2 * words + 1, ABSENT, np.int32)
    table = WordTable(np.empty(text_bytes, np.uint8), np.zeros(words + 1, np.int64), slots)
    return _CountTable(table, np.zeros(words, np.int64), np.zeros(1, np.int64))


@inline
def _count_word(counted: _CountTable, word: Bytes, count: int) -> int:
    """Add to a word's count, and return its number."""
    table = counted.table
    slot = find_slot(table, word)
    if table.slots[slot] == ABSENT:
        entry = counted.size[0]
        start = table.offsets[entry]
        for position in range(len(word)):
            table.text[start + position] = word[position]
        table.offsets[entry + 1] = start + len(word)
        table.slots[slot] = entry
        counted.size[0] += 1
    counted.counts[table.slots[slot]] += count
    return int(table.slots[slot])


@inline
def _is_too_long(token: Bytes) -> bool:
    if len(token) <= MAX_TOKEN_CHARACTERS:
        return False
    characters = 0
    for byte in token:
        characters += byte & 0xC0 != 0x80
    return characters > MAX_TOKEN_CHARACTERS


@kernel
def _count_text(counted: _CountTable, text: Bytes, ids: Ids) -> int:
    written = start = 0
    while start < len(text):
        end = start
        while end < len(text) and not is_separator(text[end]):
            end += 1
        if start < end:
            token = text[start:end]
            ids[written] = TOO_LONG if _is_too_long(token) else _count_word(counted, token, 1)
            written += 1
        if end < len(text) and text[end] == _NEWLINE:
            ids[written] = LINE_BREAK
            written += 1
        start = end + 1
    return written


@kernel
def _count_words(counted: _CountTable, words: Strings, counts: Longs) -> None:
    for index in range(len(counts)):
        _count_word(counted, string_at(words, index), counts[index])


@kernel
def _copy_words(words: Strings, chosen: Longs, text: Bytes) -> None:
    written = 0
    for index in chosen:
        for position in range(words.offsets[index], words.offsets[index + 1]):
            text[written] = words.text[position]
            written += 1


@kernel
def _number_partitions(words: Strings, partitions: int, numbers: Ids) -> None:
    for index in range(len(numbers)):
        hashed = hash_word(string_at(words, index))
        # The lower half, because the upper half chooses the slot.
        numbers[index] = np.uint32(hashed) % np.uint32(partitions)
