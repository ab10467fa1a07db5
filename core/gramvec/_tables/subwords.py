"""Character n-grams and their hashes, exactly as fastText cuts and hashes them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import Bytes, Ids, Longs
from gramvec._native.jit import allocating_kernel, inline
from gramvec._tables.strings import Strings, longest, string_at
from gramvec._tables.vocabulary import HASH_START, extend_hash, mix

# One row per n-gram. The identity is a second, 64-bit hash that tells apart a bucket's n-grams.
Hashes = NDArray[np.uint64]
BUCKET, IDENTITY = 0, 1

_OPEN, _CLOSE = b"<>"
_LINE_MARKER = tuple(b"</s>")


class Subwords(NamedTuple):
    """Words are cut into n-grams of `minn` to `maxn` characters, or none if `maxn` is 0."""

    minn: int
    maxn: int
    buckets: int


NO_SUBWORDS = Subwords(0, 0, 0)


@inline
def _bracketed(word: Bytes, position: int) -> np.uint8:
    """A byte of `<word>`."""
    if position == 0:
        return np.uint8(_OPEN)
    return np.uint8(word[position - 1] if position <= len(word) else _CLOSE)


@inline
def continues_character(byte: np.uint8) -> bool:
    return bool(byte & 0xC0 == 0x80)


@inline
def _extend_fasttext_hash(state: np.uint32, byte: np.uint8) -> np.uint32:
    # fastText sign-extends each byte, unlike textbook FNV-1a. Stored models depend on it.
    return np.uint32((state ^ np.uint32(np.int8(byte))) * np.uint32(16777619))


@inline
def _is_line_marker(word: Bytes) -> bool:
    """Recognise `</s>`, to which fastText gives no n-grams."""
    return len(word) == 4 and (word[0], word[1], word[2], word[3]) == _LINE_MARKER


@inline
def most_ngrams(word_bytes: int, subwords: Subwords) -> int:
    """The most n-grams that a word of this size can have."""
    return (word_bytes + 2) * max(min(subwords.maxn, word_bytes + 2) - subwords.minn + 1, 0)


@inline
def hash_ngrams(word: Bytes, subwords: Subwords, hashes: Hashes) -> int:
    """Fill `hashes` in fastText's order, and return the number of n-grams."""
    return hash_some_ngrams(word, subwords, 0, len(word) + 2, hashes)


@inline
def hash_some_ngrams(word: Bytes, subwords: Subwords, first: int, stop: int, hashes: Hashes) -> int:
    """Hash the n-grams that start from byte `first` of `<word>` and before byte `stop`."""
    if _is_line_marker(word):
        return 0
    size = len(word) + 2
    count = 0
    for start in range(first, min(stop, size)):
        if continues_character(_bracketed(word, start)):
            continue
        hashed, identity = np.uint32(2166136261), HASH_START
        characters = 0
        for end in range(start + 1, size + 1):
            byte = _bracketed(word, end - 1)
            hashed, identity = _extend_fasttext_hash(hashed, byte), extend_hash(identity, byte)
            if end < size and continues_character(_bracketed(word, end)):
                continue
            characters += 1
            if characters > subwords.maxn:
                break
            bare_bracket = characters == 1 and (start == 0 or end == size)
            if characters >= subwords.minn and not bare_bracket:
                hashes[count, BUCKET] = hashed % np.uint32(subwords.buckets)
                hashes[count, IDENTITY] = mix(identity)
                count += 1
    return count


@allocating_kernel
def list_buckets(words: Strings, subwords: Subwords) -> tuple[Longs, Ids]:
    """Return (starts, buckets): word i's n-grams fall in `buckets[starts[i]:starts[i + 1]]`."""
    count = len(words.offsets) - 1
    room = 0
    for index in range(count):
        room += most_ngrams(words.offsets[index + 1] - words.offsets[index], subwords)
    hashes = np.empty((most_ngrams(longest(words), subwords), 2), np.uint64)
    starts, buckets = np.empty(count + 1, np.int64), np.empty(room, np.int32)
    starts[0] = 0
    for index in range(count):
        word = string_at(words, index)
        ngrams = hash_ngrams(word, subwords, hashes)
        for ngram in range(ngrams):
            buckets[starts[index] + ngram] = hashes[ngram, BUCKET]
        starts[index + 1] = starts[index] + ngrams
    return starts, buckets[: starts[count]]


def spell_ngrams(key: str, subwords: Subwords) -> list[str]:
    """The n-grams as text, in the order of `hash_ngrams`."""
    if key == "</s>":
        return []
    word = f"<{key}>"
    return [
        word[start : start + length]
        for start in range(len(word))
        for length in range(max(subwords.minn, 1), min(subwords.maxn, len(word) - start) + 1)
        if length > 1 or 0 < start < len(word) - 1
    ]
