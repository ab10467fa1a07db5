"""Counting words in a compiled hash table, which numbers them in order of appearance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Bytes, Ids, Longs, frozen, spans
from gramvec._native.intrinsics import prefetch_item
from gramvec._native.jit import kernel
from gramvec._native.wide_reads import eight_bytes
from gramvec._tables.strings import Strings, take_strings
from gramvec._tables.vocabulary import holds, mix, scale_hash
from gramvec._text.splitting import SEPARATORS, is_separator

LINE_BREAK = -1
TOO_LONG = -2
MAX_TOKEN_CHARACTERS = 256

_NEWLINE = ord("\n")
_HIGHEST_SEPARATOR = max(SEPARATORS)
# A load from memory takes about as long as counting this many words.
_WAIT = 8
_WORDS_AT_ONCE = 1 << 16


class HashedWords(NamedTuple):
    """Words that are ready to be counted, which any thread can prepare.

    Word i is `text[starts[i]:ends[i]]`, and counting sets `ids[i]` unless it is negative.
    """

    text: Bytes
    starts: Longs
    ends: Longs
    hashes: NDArray[np.uint64]
    ids: Ids


class Counts(NamedTuple):
    """Distinct words, and how often each occurs."""

    words: Strings
    counts: Longs

    def select(self, chosen: Longs) -> "Counts":
        return Counts(take_strings(self.words, chosen), frozen(self.counts[chosen]))

    def partition_numbers(self, partitions: int) -> Ids:
        """A number below `partitions` for each word, the same in every process."""
        # The lower half, because the upper half chooses the slot.
        return (_hash_words(self.words).hashes.astype(np.uint32) % partitions).astype(np.int32)


class _CountTable(NamedTuple):
    """A hash table with linear probing and room to spare. `size[0]` entries are in use."""

    text: Bytes
    offsets: Longs
    slots: Ids
    counts: Longs
    size: Longs


class WordCounter:
    """Counts words, on one thread at a time. Its table grows as needed."""

    def __init__(self) -> None:
        self._counted = _empty_table(0, 0)

    def __len__(self) -> int:
        return int(self._counted.size[0])

    @property
    def text_bytes(self) -> int:
        return int(self._counted.offsets[len(self)])

    def add_tokens(self, tokens: HashedWords) -> Ids:
        """Count the tokens. Return their numbers, with `LINE_BREAK` and `TOO_LONG` among them."""
        self._reserve(len(tokens.ids), len(tokens.text))
        _count(self._counted, tokens, frozen(np.ones(len(tokens.ids), np.int64)))
        return tokens.ids

    def add_counts(self, part: Counts) -> None:
        self._reserve(len(part.counts), len(part.words.text))
        for start, stop in spans(len(part.counts), _WORDS_AT_ONCE):
            words = Strings(part.words.text, part.words.offsets[start : stop + 1])
            _count(self._counted, _hash_words(words), frozen(part.counts[start:stop]))

    def counts(self) -> Counts:
        """A view of the words so far, in the order of their numbers."""
        table, size = self._counted, len(self)
        words = Strings(frozen(table.text[: self.text_bytes]), frozen(table.offsets[: size + 1]))
        return Counts(words, frozen(self._counted.counts[:size]))

    def _reserve(self, words: int, text_bytes: int) -> None:
        words, text_bytes = len(self) + words, self.text_bytes + text_bytes
        if words > len(self._counted.counts) or text_bytes > len(self._counted.text):
            so_far = self.counts()
            # Text has plenty to spare, because pages take no memory until they are written.
            self._counted = _empty_table(2 * words, 4 * text_bytes + 16 * words)
            self.add_counts(so_far)


def hash_tokens(segmented: bytes) -> HashedWords:
    """Split a text into its tokens and line breaks, and hash them."""
    text = np.frombuffer(segmented, np.uint8)
    # NumPy finds these without a branch for each byte.
    gaps = np.append(np.flatnonzero(text <= _HIGHEST_SEPARATOR), len(text))
    room = len(gaps) + np.count_nonzero(text == _NEWLINE)
    starts, ends, ids = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int32)
    count = _split(text, gaps, starts, ends, ids)
    return _hash_spans(text, starts[:count], ends[:count], ids[:count])


def merge_counts(parts: Iterable[Counts]) -> Counts:
    counter = WordCounter()
    for part in parts:
        counter.add_counts(part)
    return counter.counts()


def _hash_words(words: Strings) -> HashedWords:
    ids = np.zeros(len(words.offsets) - 1, np.int32)
    return _hash_spans(words.text, words.offsets[:-1], words.offsets[1:], ids)


def _hash_spans(text: Bytes, starts: Longs, ends: Longs, ids: Ids) -> HashedWords:
    hashes = np.empty(len(ids), np.uint64)
    _fill_hashes(words := HashedWords(frozen(text), frozen(starts), frozen(ends), hashes, ids))
    return words


def _empty_table(words: int, text_bytes: int) -> _CountTable:
    slots = np.full(2 * words + 1, ABSENT, np.int32)
    text, offsets = np.empty(text_bytes, np.uint8), np.zeros(words + 1, np.int64)
    return _CountTable(text, offsets, slots, np.zeros(words, np.int64), np.zeros(1, np.int64))


@kernel
def _split(text: Bytes, gaps: Longs, starts: Longs, ends: Longs, ids: Ids) -> int:
    """List the tokens and line breaks, and return their number. Tokens end only at `gaps`."""
    count = start = 0
    for end in gaps:
        gap = text[end] if end < len(text) else np.uint8(0)
        if not is_separator(gap):
            continue
        starts[count], ends[count], ids[count] = start, end, 0
        if end - start > MAX_TOKEN_CHARACTERS:
            characters = 0
            for position in range(start, end):
                characters += text[position] & 0xC0 != 0x80
            ids[count] = TOO_LONG if characters > MAX_TOKEN_CHARACTERS else 0
        count += start < end
        if gap == _NEWLINE:
            starts[count], ends[count], ids[count] = end, end, LINE_BREAK
            count += 1
        start = end + 1
    return count


@kernel
def _fill_hashes(words: HashedWords) -> None:
    """Hash eight bytes at a time, so that most words take one step and no branch on length."""
    for index in range(len(words.ids)):
        start, end, hashed = words.starts[index], words.ends[index], np.uint64(0)
        while start < end:
            hashed = mix(hashed ^ eight_bytes(words.text, start, end))
            start += 8
        words.hashes[index] = hashed


@kernel
def _count(table: _CountTable, words: HashedWords, counts: Longs) -> None:
    """Add to the words' counts, and set their `ids` to their numbers."""
    slots, last = table.slots, len(counts) - 1
    for index in range(len(counts)):
        # A lookup waits for memory twice, so each starts those loads for later words.
        prefetch_item(slots, scale_hash(words.hashes[min(index + 2 * _WAIT, last)], len(slots)))
        later = slots[scale_hash(words.hashes[min(index + _WAIT, last)], len(slots))]
        prefetch_item(table.offsets, later)
        if words.ids[index] < 0:
            continue
        start, end = words.starts[index], words.ends[index]
        slot = scale_hash(words.hashes[index], len(slots))
        while slots[slot] != ABSENT and not holds(table, slots[slot], words.text, start, end):
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if slots[slot] == ABSENT:
            entry = slots[slot] = table.size[0]
            stored = table.offsets[entry]
            for position in range(end - start):
                table.text[stored + position] = words.text[start + position]
            table.offsets[entry + 1] = stored + end - start
            table.size[0] += 1
        table.counts[slots[slot]] += counts[index]
        words.ids[index] = slots[slot]
