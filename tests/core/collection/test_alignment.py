"""The kernels that line up words, against the same in plain Python."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, strategies as st

from gramvec._collection.lexical.folding import folding_of
from gramvec._collection.ranking.aligner import Aligner
from gramvec._collection.ranking.alignment import FIELD
from gramvec._collection.ranking.terms import cut_terms
from gramvec._tables.strings import pack

FIELD_WEIGHTS = np.array([1.0, 0.5])
# Words this short have no other forms.
PHRASES = st.lists(st.text("bc", min_size=1, max_size=2), min_size=1, max_size=5).map(" ".join)


def plain_matches(terms, fields):
    """For each word and term, the fewest words and terms from there on that have equal letters."""
    offset = 0
    for field, text in enumerate(fields):
        words = list(re.finditer(r"\w+", text))
        for first, term in itertools.product(range(len(words)), range(len(terms))):
            stops = itertools.product(
                range(first + 1, len(words) + 1), range(term + 1, len(terms) + 1)
            )
            for stop, stop_term in stops:
                if "".join(word[0] for word in words[first:stop]) == "".join(terms[term:stop_term]):
                    credit = 1 if (stop - first, stop_term - term) == (1, 1) else 0.95
                    span = offset + words[first].start(), offset + words[stop - 1].end()
                    yield *span, term, stop_term, field, credit
                    break
        offset += len(text) + 1


def plain_measures(matches, weights, fields):
    best, placed, order = np.zeros((3, len(weights)))
    filled = 0
    for field, found in itertools.groupby(matches, lambda match: match[4]):
        ends, size, reached = {}, -1, 0
        for start, end, term, stop, _, credit in found:
            best[term:stop] = np.maximum(best[term:stop], credit)
            placed[term:stop] = np.maximum(placed[term:stop], credit * FIELD_WEIGHTS[field])
            if ends.get(term - 1, np.inf) <= start:
                gap = max(start - ends[term - 1] - 2, 0)
                order[term] = max(order[term], credit * 12 / (12 + gap))
            order[term + 1 : stop], ends[stop - 1] = 1, end
            if start >= reached:
                size, reached = size + credit * (end - start + 1), end
        filled = max(filled, size / len(fields[field]))
    if not matches:
        return [0] * 4
    ordered = order[1:].mean() if len(weights) > 1 else 1
    return [weights @ best, weights @ placed / (weights @ best), ordered, filled]


@given(PHRASES, st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=3))
def test_the_kernels_find_and_measure_what_plain_python_does(query, records):
    terms = cut_terms(query, query.encode(), folding_of(2))
    weights = np.arange(1, len(terms) + 1) / sum(range(len(terms) + 1))
    texts = pack(["\x1f".join(fields).encode() for fields in records])
    found = Aligner(query, query.encode(), terms, [], list(weights), None).align(
        texts, FIELD_WEIGHTS
    )
    for record, fields in enumerate(records):
        expected, own = (
            list(plain_matches(query.split(), fields)),
            slice(*found.bounds[record:][:2]),
        )
        columns = [*found.matches[own][:, [0, 1, 2, 3, FIELD]].T.tolist(), found.credits[own]]
        assert list(zip(*columns, strict=True)) == expected
        assert found.measures[:, record] == pytest.approx(plain_measures(expected, weights, fields))
