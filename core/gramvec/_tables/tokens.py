"""Finding a segmented text's tokens and their words, with few branches and few waits for memory."""

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Bytes, Ids, Longs, frozen
from gramvec._native.intrinsics import address_of, count_bits, prefetch_item, stack_array
from gramvec._native.jit import inline
from gramvec._native.wide_reads import WINDOW, byte_finder, eight_bytes
from gramvec._tables.vocabulary import WordTable, entry_at, hash_word, holds, probe, scale_hash
from gramvec._text.splitting import END_OF_TEXT, SEPARATORS

# A row for each slot: a short word's bytes as `eight_bytes` reads them, and its id plus 1.
Shortlist = NDArray[np.uint64]

MOST_TOKENS = WINDOW
# The first words cover most of any text, and a table of this size stays in the cache.
_SHORTLIST_BITS = 14
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)
_find_gaps, _find_ends = byte_finder(SEPARATORS + END_OF_TEXT), byte_finder(END_OF_TEXT)


def build_shortlist(table: WordTable) -> Shortlist:
    """List the frequent words of up to eight bytes. Of two with one slot, the rarer is left out."""
    offsets = table.offsets[: (1 << _SHORTLIST_BITS) + 1]
    ids = np.flatnonzero((np.diff(offsets) > 0) & (np.diff(offsets) <= 8))
    places = offsets[ids + 1, None] + np.arange(-8, 0)
    is_inside = places >= offsets[ids, None]
    spellings = table.text.take(places, mode="clip") * is_inside
    # A key with a NUL would pass for a shorter one, and no token has any.
    is_kept = ((spellings > 0) == is_inside).all(axis=1)
    ids, keys = ids[is_kept], spellings[is_kept].view(np.uint64)[:, 0]
    slots, first = np.unique(keys * _GOLDEN_RATIO >> 64 - _SHORTLIST_BITS, return_index=True)
    shortlist = np.zeros((1 << _SHORTLIST_BITS, 2), np.uint64)
    shortlist[slots, 0], shortlist[slots, 1] = keys[first], ids[first] + 1
    return frozen(shortlist)


@inline
def find_bounds(text: Bytes, position: int, bounds: Longs) -> tuple[int, int]:
    """Fill `bounds` with the starts and ends of up to `MOST_TOKENS` tokens, up to the text's end.

    Return their number and the position reached. `WINDOW` bytes must follow the `END_OF_TEXT`.
    """
    count, was_inside = 0, np.uint64(0)
    while count + WINDOW <= len(bounds):
        window = address_of(text, position)
        ends = _find_ends(window)
        before_end = ~ends & (ends - _ONE)
        inside = ~_find_gaps(window) & before_end
        edges, was_inside = inside ^ (inside << _ONE | was_inside), inside >> np.uint64(WINDOW - 1)
        while edges:
            bounds[np.uint64(count)] = position + count_bits(~edges & (edges - _ONE))
            count, edges = count + 1, edges & (edges - _ONE)
        position += count_bits(before_end)
        if ends:
            break
    # An unfinished token is left for the next call.
    return count // 2, bounds[count - 1] if count % 2 else position


@inline
def find_ids(table: WordTable, shortlist: Shortlist, text: Bytes, bounds: Longs, ids: Ids) -> None:
    """Set `ids[i]` to the id of `text[bounds[2i]:bounds[2i + 1]]`, or to `ABSENT`."""
    unlisted, count = stack_array(np.uint32, MOST_TOKENS), np.uint64(0)
    for token in range(len(ids)):
        start, end = bounds[2 * token], bounds[2 * token + 1]
        key = eight_bytes(text, start, end)
        slot = key * _GOLDEN_RATIO >> np.uint64(64 - _SHORTLIST_BITS)
        ids[token], unlisted[count] = shortlist[slot, 1] - _ONE, token
        count += np.uint64((shortlist[slot, 0] != key) | (end - start > 8))
    # A full lookup waits for memory, so those loads are started for all before any is needed.
    for token in unlisted[:count]:
        hashed = hash_word(text[bounds[2 * token] : bounds[2 * token + 1]])
        ids[token] = scale_hash(hashed, len(table.slots))
        prefetch_item(table.slots, ids[token])
    for token in unlisted[:count]:
        prefetch_item(table.offsets, table.slots[ids[token]])
    for token in unlisted[:count]:
        start, end, entry = bounds[2 * token], bounds[2 * token + 1], entry_at(table, ids[token])
        if entry != ABSENT and not holds(table, entry, text, start, end):
            entry = entry_at(table, probe(table, text[start:end], ids[token]))
        ids[token] = entry
