"""Scoring records for one query by its n-grams, its words and its meaning, and ordering them."""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from gramvec._base.arrays import Bytes, Doubles, Longs
from gramvec._base.results import Hit
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.ranking import prefixes
from gramvec._collection.ranking.aligner import Aligner, Alignment, Inspection
from gramvec._collection.ranking.alignment import find_same_letters
from gramvec._collection.ranking.terms import (
    COMPLETION_CREDIT,
    cut_terms,
    plain_variants,
    rare_variants,
)
from gramvec._collection.ranking.written import Fields, is_same_text
from gramvec._collection.records.filters import Selection
from gramvec._collection.records.values import Row
from gramvec._collection.snapshot import Snapshot
from gramvec._spelling.corrector import Corrector
from gramvec._tables.strings import take_strings

if TYPE_CHECKING:
    from gramvec._collection.dense.index import DenseIndex, DenseQuery

_Score = TypeVar("_Score", float, Doubles)
Found = tuple[int, Hit, Inspection]  # with its row

# Between these numbers of terms a query goes from keywords, all of which a user wants to see, to
# a description. The weights below were chosen on the sets of benchmarks/search_quality.py.
_KEYWORDS, _DESCRIPTION = 3, 7
# The weight of words against n-grams: for one term, less for each further one, and at least.
_FIRST_WORD_WEIGHT, _WORD_WEIGHT_STEP, _LEAST_WORD_WEIGHT = 0.75, 0.1, 0.15
# The part of a query that is shared evenly among keywords. The rest goes by their squared IDF.
_EVEN_SHARE = 0.3
# What the words' order counts for, and their filling a whole field.
_ORDER_WEIGHT = _FILL_WEIGHT = 0.1
# Keywords get this much of the collection's weight of meaning, but at most double spelling's.
_MEANING_OF_KEYWORDS = 0.4
# A record without a word of the query is a hit if it has this share of its n-grams, or this cosine.
_LEAST_SHARE, _LEAST_COSINE = 0.4, 0.2
# Only the same text scores 1.
_BEST_OTHER_SPELLING, _BEST_OTHER_MEANING = 0.99, 0.999
# The most records to read beyond the hits.
_MOST_WAITING = 100
# Rounding errors stay below this, so that equal records tie.
_DECIMALS = 6


class Scores(NamedTuple):
    """What some records score before they are read. Reading one can only lower its `bound`."""

    rows: Longs
    bounds: Doubles  # 0 for a record that is no hit
    spellings: Doubles
    meanings: Doubles
    same_letters: Bytes
    alignment: Alignment


class Ranker:
    """Ranks the records of a snapshot for one query.

    Attributes:
        meaning: The weight of meaning, which is 0 until `add_meaning`.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        lexical: LexicalIndex,
        text: str,
        corrector: Callable[[], Corrector],
        mends_typos: bool,
        prefix: bool = False,
    ) -> None:
        text = prefixes.without_pending_keys(text) if prefix else text
        self._snapshot, self._lexical, self._text = snapshot, lexical, text
        self._folded = folded = lexical.folding.fold(text)
        self._terms = terms = cut_terms(text, folded, lexical.folding)
        self._frequencies = frequencies = lexical.word_frequencies([term.word for term in terms])
        self._is_typing = prefix and bool(terms) and not text[terms[-1].end :]
        self._variants = list(plain_variants(terms, lexical.folding, self._is_typing))
        if mends_typos:
            self._variants += rare_variants(terms, frequencies, self._is_typing, corrector, lexical)
        others = [(each.word, each.credit) for each in self._variants if not each.is_prefix]
        if self._is_typing:
            others.append(("\n".join(prefixes.next_steps(terms[-1].word)), COMPLETION_CREDIT))
        self._ngrams = lexical.query(folded, others)

        self._keywords = min(max((_DESCRIPTION - len(terms)) / (_DESCRIPTION - _KEYWORDS), 0), 1)
        self._is_description = self._keywords <= 0.5
        squares = [(math.log((lexical.size + 1) / (each + 1)) + 1) ** 2 for each in frequencies]
        even, total = _EVEN_SHARE * self._keywords, sum(squares)
        self._shares = [(1 - even) * each / total + even / len(terms) for each in squares]
        self.aligner = Aligner(text, folded, terms, self._variants, self._shares, corrector)
        self._dense: tuple[DenseIndex, DenseQuery] | None = None
        self.meaning = 0.0

    def likeliest_text(self) -> str:
        """The query with each word that no record has replaced by its likeliest correction."""
        mended = [each for each in self._variants[::-1] if not self._frequencies[each.term]]
        return self.aligner.respelt({each.term: each.correction for each in mended})

    def add_meaning(self, index: "DenseIndex", query: "DenseQuery", weight: float | None) -> None:
        """Score by meaning too, with `weight` or else with the query's part of the usual one."""
        self._dense = index, query
        if weight is None and (weight := index.info.weight) is None:
            usual = index.info.chosen_weight
            less = min((1 - _MEANING_OF_KEYWORDS) * usual, 1 - usual) * self._keywords
            weight = round((usual - less) * query.understood, 3)
        self.meaning = float(weight) if query.understood else 0.0

    def candidates(self, count: int, wanted: int, selection: Selection | None) -> Longs:
        """Propose `count` rows by their n-grams, and `wanted` each by words and by meaning."""
        spellings = [term.word for term in self._terms] + [each.word for each in self._variants]
        found = [self._lexical.candidates(self._ngrams, spellings, count, selection)]
        if self._terms and not self._is_description and len(found[0]) == count:
            shares = self._shares
            words = [(term.word, share) for term, share in zip(self._terms, shares, strict=True)]
            words += [(each.word, each.credit * shares[each.term]) for each in self._variants]
            found.append(self._lexical.holders(words, wanted, selection))
        if self._dense is not None and self.meaning:
            index, query = self._dense
            found.append(index.candidates(query, wanted, selection))
        return np.sort(found[0]) if len(found) == 1 else np.unique(np.concatenate(found))

    def score(self, rows: Longs, most: int | None = None) -> Scores:
        """Score rows that are in order. For a description, keep only the `most` promising."""
        texts, meanings = self._snapshot.folded(rows), np.zeros(len(rows))
        by_ngrams, shares = self._lexical.scores(self._ngrams, texts)
        if self._dense is not None:
            index, query = self._dense
            meanings = np.minimum(index.cosines(query, rows), _BEST_OTHER_MEANING, dtype=float)
        further = len(self._terms) - 1
        weight = max(_FIRST_WORD_WEIGHT - _WORD_WEIGHT_STEP * further, _LEAST_WORD_WEIGHT)
        by_ngrams *= 1 - weight
        if most is not None and most < len(rows) and self._is_description:
            # The share of the n-grams stands in for that of the words, which take longer to find.
            rough = self._blend(by_ngrams + weight * shares * shares, meanings)
            kept = np.sort((-rough).argsort(kind="stable")[:most])
            rows, texts = rows[kept], take_strings(texts, kept)
            by_ngrams, shares, meanings = by_ngrams[kept], shares[kept], meanings[kept]
        heaviest = max(weights := self._snapshot.manifest.weights)
        alignment = self.aligner.align(texts, np.array([(x / heaviest) ** 0.5 for x in weights]))
        covered, placed, ordered, filled = alignment.measures
        arranged = 1 - _ORDER_WEIGHT * (1 - ordered) - _FILL_WEIGHT * (1 - filled)
        spellings = _BEST_OTHER_SPELLING * (weight * covered**2 * placed * arranged + by_ngrams)
        is_hit = (covered > 0) | (shares >= _LEAST_SHARE)
        if self.meaning:
            is_hit |= meanings >= _LEAST_COSINE
        same_letters = find_same_letters(np.frombuffer(self._folded, np.uint8), texts)
        bounds = np.maximum(self._blend(spellings, meanings), same_letters) * is_hit
        return Scores(rows, bounds.round(_DECIMALS), spellings, meanings, same_letters, alignment)

    def in_order(
        self, scores: Scores, min_score: float, is_wanted: Callable[[Row], bool]
    ) -> Iterator[Found]:
        """Yield hits best first, reading no more records than that takes. Ties go by row."""
        waiting: list[tuple[float, int, Hit, Inspection]] = []
        order = np.argsort(-scores.bounds, kind="stable")
        bounds = [*scores.bounds[order].tolist(), 0.0]
        for turn, place in enumerate(order.tolist()):
            if not bounds[turn] or bounds[turn] < min_score:
                break
            if is_wanted(record := self._snapshot.read(row := scores.rows.item(place))):
                hit, inspection = self._inspect(row, record, scores, place)
                if hit.score >= min_score:
                    heapq.heappush(waiting, (-hit.score, row, hit, inspection))
            while waiting and (
                -waiting[0][0] > bounds[turn + 1]
                or (-waiting[0][0] == bounds[turn + 1] and waiting[0][1] == row)
                or len(waiting) > _MOST_WAITING
            ):
                yield heapq.heappop(waiting)[1:]
        yield from (each[1:] for each in sorted(waiting))

    def _inspect(self, row: int, record: Row, scores: Scores, place: int) -> tuple[Hit, Inspection]:
        fields = Fields(record, self._snapshot.manifest.fields, self._lexical.folding)
        inspection = self.aligner.inspect(scores.alignment, place, fields)
        spelling = scores.spellings.item(place) * inspection.likeness
        meaning = scores.meanings.item(place)
        if scores.same_letters[place] and is_same_text(self._text, "\n".join(fields.texts)):
            spelling = meaning = 1.0
        hit = Hit(
            self._snapshot.id_of(row, record),
            round(self._blend(spelling, meaning), _DECIMALS),
            round(spelling, _DECIMALS),
            None if self._dense is None else round(meaning, _DECIMALS),
            record,
            inspection.matches,
        )
        return hit, inspection

    def _blend(self, spelling: _Score, meaning: _Score) -> _Score:
        return (1 - self.meaning) * spelling + self.meaning * meaning if self.meaning else spelling
