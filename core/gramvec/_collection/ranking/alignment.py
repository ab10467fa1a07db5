"""Finding a query's words in the folded texts of records, and measuring how well they cover it."""

import numpy as np

from gramvec._base.arrays import ABSENT, Bytes, Doubles, Longs
from gramvec._collection.lexical.folding import END_OF_FIELDS, NEXT_FIELD
from gramvec._collection.ranking.boundaries import (
    SPACE,
    ZERO,
    is_digit_at,
    is_unspaced,
    is_within_number,
    run_end,
    word_end,
)
from gramvec._native.jit import allocating_kernel, inline
from gramvec._native.utf8 import read_character
from gramvec._tables.strings import Strings, string_at

# A pattern is a span of bytes that stands for a word of the query, its term. The typed words come
# first, in order. A word that starts with STEM_BYTES of a pattern may be another form of it. With
# FORM_BYTES a pattern may end anywhere, and its forms are cut to that size.
START, END, TERM, STEM_BYTES, FORM_BYTES = range(5)
# A match is a span of a record that answers the terms from TERM up to STOP_TERM. Its KIND is
# JOINED, or its pattern counted from 1, or for a possible form a hash of the term and the word.
STOP_TERM, RECORD, FIELD, FIELD_BYTES, KIND = range(3, 8)
MATCH_COLUMNS = 8
JOINED = 0
FORM_BIT = 1 << 62

_NEXT_FIELD, _END_OF_FIELDS = NEXT_FIELD + END_OF_FIELDS
_HEADS = 256
# This keeps time and memory in proportion to the records, whatever they repeat.
_MOST_MATCHES_IN_FIELD = 32
# "1 2" is not 12, but "555 0199" is 5550199. "2.5" is not 25, but 01.23.45.67 is a number too.
_SHORTEST_WITH_GROUPS, _SHORTEST_WITH_POINTS = 5, 8
_WIDEST_GAP = 2
# Two words this many bytes apart count as half adjacent.
_HALF_ADJACENT_BYTES = 12


@inline
def _shortest_across(text: Bytes, start: int, end: int) -> int:
    """How long a match must be to ignore the gap `text[start:end]`."""
    if not (is_digit_at(text, start - 1) and is_digit_at(text, end)):
        return 0
    return _SHORTEST_WITH_POINTS if is_within_number(text, start) else _SHORTEST_WITH_GROUPS


@inline
def _skip_gap(text: Bytes, position: int) -> int:
    """Find the next letter, if only a little punctuation and no line break comes before it."""
    for end in range(position, min(position + _WIDEST_GAP + 1, len(text))):
        if text[end] >= ZERO:
            return end
        if text[end] < SPACE:
            break
    return position


@inline
def _follow(
    query: Bytes, patterns: Longs, terms: int, pattern: int, text: Bytes, start: int
) -> tuple[int, int, bool]:
    """Read a pattern and a text side by side, past the gaps in either, until both end a word.

    Return the last pattern read or `ABSENT`, the end in the text, and whether a gap was ignored.
    """
    place, position, shortest, joined = patterns[pattern, START], start, 0, False
    while True:
        end = patterns[pattern, END]
        while place < end and position < len(text) and query[place] == text[position]:
            place, position = place + 1, position + 1
        if place < end:
            resumed = _skip_gap(text, position)
            if resumed == position:
                return ABSENT, position, joined
            shortest, position = max(shortest, _shortest_across(text, position, resumed)), resumed
        elif word_end(text, position) == position or patterns[pattern, FORM_BYTES]:
            size = max(position - start, place - patterns[pattern, START])
            return pattern if size >= shortest else ABSENT, position, joined
        elif pattern + 1 < terms and _skip_gap(query, end) == patterns[pattern + 1, START]:
            pattern += 1
            place = patterns[pattern, START]
            shortest = max(shortest, _shortest_across(query, end, place))
        else:
            return ABSENT, position, joined
        joined = True


@inline
def _form_end(query: Bytes, pattern: Longs, text: Bytes, start: int) -> int:
    """The end of the word at `start` if it may be a form of the pattern, and otherwise 0."""
    stem = pattern[STEM_BYTES]
    if stem == ABSENT or start + stem > len(text):
        return 0
    for place in range(stem):
        if text[start + place] != query[pattern[START] + place]:
            return 0
    if pattern[FORM_BYTES]:
        return run_end(text, start, start + pattern[FORM_BYTES])
    return word_end(text, start)


@inline
def _form_kind(term: int, word: Bytes) -> int:
    digest = np.uint64(term + 1)
    for byte in word:
        digest = (digest * np.uint64(0x9E3779B97F4A7C15)) ^ np.uint64(byte)
    return int(np.int64(digest >> np.uint64(2))) | FORM_BIT


@inline
def _match(
    query: Bytes, patterns: Longs, terms: int, pattern: int, text: Bytes, start: int, match: Longs
) -> bool:
    """Try a pattern at one place of a text, and describe in `match` what it finds."""
    term = patterns[pattern, TERM]
    last, end, joined = _follow(query, patterns, terms, pattern, text, start)
    match[START], match[TERM], match[STOP_TERM] = start, term, term + 1
    if last != ABSENT:
        match[END], match[STOP_TERM] = end, patterns[last, TERM] + 1
        match[KIND] = JOINED if joined and pattern < terms else 1 + pattern
        return True
    match[END] = _form_end(query, patterns[pattern], text, start)
    match[KIND] = _form_kind(term, text[start : match[END]])
    return bool(match[END] > start)


@inline
def _chain_by_head(query: Bytes, patterns: Longs, heads: Longs, others: Longs) -> None:
    """Link the patterns that start with the same byte."""
    heads[:] = ABSENT
    for pattern in range(len(patterns) - 1, -1, -1):
        head = query[patterns[pattern, START]]
        others[pattern], heads[head] = heads[head], pattern


@allocating_kernel
def find_matches(query: Bytes, patterns: Longs, terms: int, texts: Strings, matches: Longs) -> int:
    """Fill `matches` in the order of the texts, and count them. Any past its last row are lost."""
    heads, others = np.empty(_HEADS, np.int64), np.empty(len(patterns), np.int64)
    _chain_by_head(query, patterns, heads, others)
    uses, count, spare = np.zeros((len(patterns), 2), np.int64), 0, len(matches) - 1
    for record in range(len(texts.offsets) - 1):
        text, position = string_at(texts, record), 0
        field, field_start, first = 0, 0, count
        while position <= len(text):
            head = text[position] if position < len(text) else _END_OF_FIELDS
            if head == _NEXT_FIELD or head == _END_OF_FIELDS:  # noqa: SIM109
                matches[first:count, FIELD_BYTES] = position - field_start
                field, field_start, first, uses[:] = field + 1, position + 1, count, 0
            if head < ZERO:
                position = position + 1 if head != _END_OF_FIELDS else len(text) + 1
                continue
            pattern = heads[head]
            while pattern != ABSENT:
                match = matches[min(count, spare)]
                if _match(query, patterns, terms, pattern, text, position, match):
                    match[RECORD], match[FIELD] = record, field
                    is_form = int(match[KIND] >= FORM_BIT)
                    uses[pattern, is_form] += 1
                    count += uses[pattern, is_form] <= _MOST_MATCHES_IN_FIELD
                pattern = others[pattern]
            point, following = read_character(text, position)
            position = min(following, len(text))
            position = position if is_unspaced(point) else word_end(text, position)
    return count


@inline
def _note_order(match: Longs, credit: float, ends: Longs, order: Doubles) -> None:
    """Note how closely each term of a match follows the term before it."""
    term = match[TERM]
    if term and ends[term - 1] != ABSENT and ends[term - 1] <= match[START]:
        gap = max(match[START] - ends[term - 1] - _WIDEST_GAP, 0)
        order[term] = max(order[term], credit * _HALF_ADJACENT_BYTES / (_HALF_ADJACENT_BYTES + gap))
    order[term + 1 : match[STOP_TERM]] = 1
    ends[match[STOP_TERM] - 1] = match[END]


@allocating_kernel
def measure_matches(
    matches: Longs, credits: Doubles, weights: Doubles, field_weights: Doubles, records: int
) -> Doubles:
    """Measure each record from 0 to 1, given each match's credit and each term's share of 1.

    The rows are: the share of the query that it covers; the weight of the fields that do so; how
    many terms follow one another as typed; and the most of any one field that the query fills.
    """
    measures, terms = np.zeros((4, records)), len(weights)
    best, placed, order = np.empty(terms), np.empty(terms), np.empty(terms)
    ends, index = np.empty(terms, np.int64), 0
    while index < len(matches):
        record, field, filled, reached = matches[index, RECORD], ABSENT, 0.0, 0
        best[:], placed[:], order[:] = 0, 0, 0
        while index < len(matches) and matches[index, RECORD] == record:
            match, credit = matches[index], credits[index]
            index += 1
            if not credit:
                continue
            if match[FIELD] != field:
                field, filled, ends[:] = match[FIELD], -1.0, ABSENT
            weight = field_weights[min(field, len(field_weights) - 1)]
            for term in range(match[TERM], match[STOP_TERM]):
                best[term] = max(best[term], credit)
                placed[term] = max(placed[term], credit * weight)
            _note_order(match, credit, ends, order)
            if match[START] >= reached:
                filled, reached = filled + credit * (match[END] - match[START] + 1), match[END]
            measures[3, record] = max(measures[3, record], min(filled / match[FIELD_BYTES], 1))
        for term in range(terms):
            measures[0, record] += weights[term] * best[term]
            measures[1, record] += weights[term] * placed[term]
            measures[2, record] += order[term] / (terms - 1) if terms > 1 else 1.0
        measures[1, record] /= max(measures[0, record], 1e-9)
    return measures


@inline
def _has_same_letters(first: Bytes, second: Bytes) -> bool:
    position = 0
    for byte in second:
        if byte == _END_OF_FIELDS:
            break
        while position < len(first) and first[position] < ZERO:
            position += 1
        if byte >= ZERO and (position == len(first) or first[position] != byte):
            return False
        position += byte >= ZERO
    while position < len(first) and first[position] < ZERO:
        position += 1
    return position == len(first)


@allocating_kernel
def find_same_letters(query: Bytes, texts: Strings) -> Bytes:
    """Flag the texts that are the query but for spaces and punctuation."""
    flags = np.empty(len(texts.offsets) - 1, np.uint8)
    for record in range(len(flags)):
        flags[record] = _has_same_letters(query, string_at(texts, record))
    return flags
