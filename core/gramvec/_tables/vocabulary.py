"""The words of a model, kept in flat arrays so that no Python object is built per word."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Floats, Ids, Longs, frozen
from gramvec._native.intrinsics import prefetch_item
from gramvec._native.jit import inline, kernel
from gramvec._native.wide_reads import eight_bytes
from gramvec._tables.strings import HoldsStrings, Strings, pack, string_at

# A load from memory takes about as long as finding this many words.
_WAIT = 6
FINDING_LEAD = 3 * _WAIT

HASH_START = np.uint64(14695981039346656037)
_HASH_PRIME = np.uint64(1099511628211)


class WordTable(NamedTuple):
    """A hash table with linear probing. A slot holds a word's id, or `ABSENT`."""

    text: Bytes
    offsets: Longs
    slots: Ids


@inline
def extend_hash(state: np.uint64, byte: np.uint8) -> np.uint64:
    """One step of 64-bit FNV-1a."""
    return (state ^ np.uint64(byte)) * _HASH_PRIME


@inline
def mix(state: np.uint64) -> np.uint64:
    """Spread every bit over the whole word (SplitMix64's finaliser)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inline
def hash_word(word: Bytes) -> np.uint64:
    state = HASH_START
    for byte in word:
        state = extend_hash(state, byte)
    return mix(state)


@inline
def scale_hash(hashed: np.uint64, size: int) -> int:
    """Map a hash's upper half onto `range(size)` without dividing."""
    return int(np.int64(((hashed >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32)))


@inline
def _same_bytes(first: Bytes, second: Bytes) -> bool:
    if len(first) != len(second):
        return False
    position = 0
    while position < len(first) and first[position] == second[position]:
        position += 1
    return position == len(first)


@inline
def find_slot(table: WordTable, word: Bytes) -> int:
    """The slot that holds `word`, or else the free one where it belongs."""
    return probe(table, word, scale_hash(hash_word(word), len(table.slots)))


@inline
def probe(table: WordTable, word: Bytes, slot: int) -> int:
    # The bounds keep a damaged table from hanging or crashing the process.
    for _ in range(len(table.slots)):
        entry = table.slots[slot]
        if not 0 <= entry < len(table.offsets) - 1:
            break
        if _same_bytes(string_at(table, entry), word):
            break
        slot = slot + 1 if slot + 1 < len(table.slots) else 0
    return slot


@inline
def find_word(table: WordTable, word: Bytes) -> int:
    return entry_at(table, find_slot(table, word))


@inline
def holds(table: HoldsStrings, entry: int, text: Bytes, start: int, end: int) -> bool:
    """Tell whether an entry's word is `text[start:end]`."""
    stored, stored_end = table.offsets[np.uint64(entry)], table.offsets[np.uint64(entry + 1)]
    if stored_end - stored != end - start:
        return False
    while start < end:
        if eight_bytes(table.text, stored, stored_end) != eight_bytes(text, start, end):
            return False
        start, stored = start + 8, stored + 8
    return True


@inline
def entry_at(table: WordTable, slot: int) -> int:
    entry = int(table.slots[np.uint64(slot)])
    return entry if 0 <= entry < len(table.offsets) - 1 else ABSENT


@kernel
def _fill_slots(table: WordTable) -> None:
    for entry in range(len(table.offsets) - 1):
        slot = find_slot(table, string_at(table, entry))
        if table.slots[slot] == ABSENT:
            table.slots[slot] = entry


@inline
def find_in_turn(table: WordTable, words: Strings, ids: Ids, index: int) -> None:
    """Set `ids[index]`. Call this for every index from `-FINDING_LEAD` on.

    A lookup waits for memory three times, so each call also starts one of those loads for each of
    three later words. Until a word's turn, `ids` holds its first slot.
    """
    first, second, third = index + FINDING_LEAD, index + 2 * _WAIT, index + _WAIT
    if 0 <= first < len(ids):
        ids[first] = scale_hash(hash_word(string_at(words, first)), len(table.slots))
        prefetch_item(table.slots, ids[first])
    if 0 <= second < len(ids):
        prefetch_item(table.offsets, table.slots[ids[second]])
    if 0 <= third < len(ids):
        prefetch_item(table.text, table.offsets[max(entry_at(table, ids[third]), 0)])
    if 0 <= index < len(ids):
        ids[index] = entry_at(table, probe(table, string_at(words, index), ids[index]))


@kernel
def _find_words(table: WordTable, words: Strings, ids: Ids) -> None:
    for index in range(-FINDING_LEAD, len(ids)):
        find_in_turn(table, words, ids, index)


class Vocabulary(Sequence[str]):
    """Distinct words, most frequent first. Counts are all 0 if the source file had none."""

    def __init__(self, table: WordTable, counts: Longs) -> None:
        self.table = table
        self.counts = counts
        self.strings = Strings(table.text, table.offsets)
        # Memory views index several times faster than arrays.
        self._text = table.text.data
        self._offsets = table.offsets.data

    @classmethod
    def build(cls, words: Sequence[bytes], counts: Longs) -> "Vocabulary":
        """Index `words`, which are valid UTF-8, distinct and in order already."""
        text, offsets = pack(words)
        slots = np.full(2 * len(words) + 1, ABSENT, np.int32)
        _fill_slots(WordTable(text, offsets, slots))
        return cls(WordTable(text, offsets, frozen(slots)), frozen(counts.astype(np.int64)))

    def __reduce__(self) -> tuple[object, ...]:
        return _thaw, (*self.table, self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        ids = range(len(self))
        return self.spell(ids[index]) if isinstance(index, slice) else self.spell([ids[index]])[0]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 4096):
            yield from self[start : start + 4096]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._id_of(word) != ABSENT

    def __repr__(self) -> str:
        return f"<{len(self):,} words: {', '.join(map(repr, self[:5]))}, ...>"

    def index(self, value: str, start: int = 0, stop: int | None = None) -> int:
        if (found := self._id_of(value)) not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not in the vocabulary")
        return found

    def spell(self, ids: Iterable[int]) -> list[str]:
        text, offsets = self._text, self._offsets
        return [str(text[offsets[id_] : offsets[id_ + 1]], "utf-8", "replace") for id_ in ids]

    def find(self, words: Strings) -> Ids:
        """Each word's id, or `ABSENT`."""
        ids = np.empty(len(words.offsets) - 1, np.int32)
        _find_words(self.table, words, ids)
        return ids

    @property
    def has_counts(self) -> bool:
        return bool(self.counts[0] > 0)

    @cached_property
    def frequencies(self) -> Floats:
        """Each word's share of the corpus. Without counts, Zipf's law estimates it from rank."""
        weights = self.counts if self.has_counts else 1 / np.arange(1, len(self) + 1)
        return frozen((weights / weights.sum()).astype(np.float32))

    def _id_of(self, word: str) -> int:
        return int(self.find(pack([word.encode(errors="surrogatepass")]))[0])


def _thaw(text: Bytes, offsets: Longs, slots: Ids, counts: Longs) -> Vocabulary:
    """Rebuild a vocabulary that was sent to another process."""
    return Vocabulary(WordTable(frozen(text), frozen(offsets), frozen(slots)), frozen(counts))
