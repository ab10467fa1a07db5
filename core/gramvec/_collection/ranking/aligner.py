"""Scoring records by the words of one query, and saying which of their words matched."""

import itertools
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import ABSENT, Doubles, Longs
from gramvec._base.results import Match
from gramvec._collection.ranking import alignment, forms, prefixes, written
from gramvec._collection.ranking.alignment import FIELD, FORM_BIT, KIND, RECORD
from gramvec._collection.ranking.terms import COMPLETION_CREDIT, JOINED_CREDIT, Term, Variant
from gramvec._collection.ranking.written import Fields
from gramvec._spelling.corrector import Corrector
from gramvec._spelling.typed_words import in_case_of
from gramvec._tables.strings import Strings

_SYLLABLE_BYTES, _MOST_FORM_BYTES = 3, 4 * (forms.LONGEST_WORD + 1)
_MOST_MATCHES_SHOWN = 100
_is_plain = re.compile("[A-Za-z][A-Za-z0-9]*").fullmatch
# A stem that a typo shares with a word counts for less than its mending: infinate, infinity.
_FORM_OF_TYPO = 0.6
_NO_MATCH = (0.0, 0.0, 0)
_USUAL_MATCHES = 8  # in a record


class Alignment(NamedTuple):
    """What the words of some records are worth."""

    measures: Doubles  # see `measure_matches`
    matches: Longs
    credits: Doubles  # of each match
    bounds: list[int]  # where each record's matches start


class Inspection(NamedTuple):
    """What one record's matches are as it writes them."""

    likeness: float  # 1 if it writes them as they were typed
    matches: tuple[Match, ...]
    corrections: dict[int, str | None]  # for each term found, the mended word if it took one


class Aligner:
    """Lines up a query's terms, whose `weights` add up to 1, with the words of records."""

    def __init__(
        self,
        text: str,
        folded: bytes,
        terms: list[Term],
        variants: list[Variant],
        weights: list[float],
        corrector: Callable[[], Corrector],
    ) -> None:
        self._text, self._terms, self._corrector = text, terms, corrector
        self._weights, self._shares = np.array(weights), weights
        self._corrections = {
            kind: variant.correction
            for kind, variant in enumerate(variants, 1 + len(terms))
            if variant.correction
        }
        self._mended = {each.term for each in variants if each.correction}
        self._accented = {n for n, each in enumerate(variants, 1 + len(terms)) if each.has_accent}
        # The other terms are written as typed wherever they match in ASCII text.
        self._watched = {each.term for each in variants if each.correction or each.has_accent} | {
            number
            for number, term in enumerate(terms)
            if _may_have_signs(term) or not _is_plain(term.typed)
        }
        self._typing = {variant.term for variant in variants if variant.is_prefix}
        patterns = [(term.first, term.last, n, *_form_sizes(term)) for n, term in enumerate(terms)]
        for variant in variants:
            word, stem, size = variant.word.encode(), ABSENT, int(variant.is_prefix)
            if variant.is_prefix and terms[variant.term].is_unspaced:
                stem, size = len(variant.word[:-1].encode()), len(word) + _SYLLABLE_BYTES
            patterns.append(
                (len(folded) + 1, len(folded) + 1 + len(word), variant.term, stem, size)
            )
            folded += b"\n" + word
        self._query = np.frombuffer(folded, np.uint8)
        self._patterns = np.array(patterns, np.int64).reshape(-1, 5)
        credits = [1.0] * len(terms) + [variant.credit for variant in variants]
        self._credits = np.array([JOINED_CREDIT, *credits])

    def align(self, texts: Strings, field_weights: Doubles) -> Alignment:
        """Find the matches in folded texts, and measure each text by them."""
        records = len(texts.offsets) - 1
        count = _USUAL_MATCHES * records + len(texts.text) // 32
        matches = np.empty((0, 0), np.int64)
        while count >= len(matches):
            matches = np.empty((count + 1, alignment.MATCH_COLUMNS), np.int64)
            count = alignment.find_matches(
                self._query, self._patterns, len(self._terms), texts, matches
            )
        matches = matches[:count]
        credits = self._credits.take(matches[:, KIND], mode="clip")
        if len(unsure := np.flatnonzero(matches[:, KIND] >= FORM_BIT)):
            credits[unsure] = self._form_credits(matches[unsure], texts)
            kept = credits.nonzero()[0]
            matches, credits = matches[kept], credits[kept]
        measures = alignment.measure_matches(
            matches, credits, self._weights, field_weights, records
        )
        bounds = matches[:, RECORD].searchsorted(np.arange(records + 1)).tolist()
        return Alignment(measures, matches, credits, bounds)

    def _form_credits(self, matches: Longs, texts: Strings) -> list[float]:
        """Ask the stemmers about each distinct word that may be a form of a term."""
        kinds, text, offsets = matches[:, KIND].tolist(), texts.text.data, texts.offsets.data
        credits = {}
        for kind, row in dict(zip(kinds, itertools.count())).items():
            start, end, number, _, record = matches[row, :FIELD].tolist()
            term, first = self._terms[number], offsets[record]
            word = str(
                text[first + start : first + min(end, start + _MOST_FORM_BYTES)], errors="replace"
            )
            if number in self._typing and prefixes.completes(term.word, word):
                credits[kind] = COMPLETION_CREDIT
            elif term.is_unspaced:
                credits[kind] = forms.unspaced_credit(term.word, word)
            else:
                most = _FORM_OF_TYPO if number in self._mended else 1.0
                credits[kind] = min(term.credit_of(word, self._corrector), most)
        return list(map(credits.__getitem__, kinds))

    def inspect(self, found: Alignment, record: int, fields: Fields) -> Inspection:
        """Look at the matches of one of the aligned texts, in the fields as they were written."""
        own, terms, shown = slice(found.bounds[record], found.bounds[record + 1]), self._terms, []
        best: dict[int, tuple[float, float, int]] = {}
        watched = self._watched if fields.are_ascii else range(len(terms))
        field_end = reached = 0
        rows = zip(found.credits[own].tolist(), found.matches[own].tolist(), strict=True)
        for credit, (first, last, number, stop, _, _, _, kind) in rows:
            if first >= field_end:
                name, text, origins, field_start, field_end = fields.at(first)
            start, end = first - field_start, last - field_start
            if not fields.are_ascii:
                start, end = origins.span(start, end)
            typed = terms[number].typed
            if number in watched or stop > number + 1:
                typed = self._text[terms[number].start : terms[stop - 1].end]
                likeness = self._likeness(number, kind, text, start, end)
                for each in range(number, stop):
                    best[each] = max(best.get(each, _NO_MATCH), (credit * likeness, likeness, kind))
            if first >= reached:
                shown.append(Match(name, start, end, text[start:end], typed))
                reached = last
        lost = sum([self._shares[number] * (1 - each[1]) for number, each in best.items()])
        corrections = {number: self._corrections.get(each[2]) for number, each in best.items()}
        return Inspection(1 - lost, _first_of_each(shown), corrections)

    def _likeness(self, number: int, kind: int, text: str, start: int, end: int) -> float:
        term, likeness = self._terms[number], 1.0
        if kind == 1 + number and (word := text[start:end]) != term.typed:
            likeness = written.spelling_likeness(term.typed, word)
        elif kind in self._accented and text[start:end].isascii():
            likeness = written.IF_OTHER_ACCENTS
        if term.is_unspaced:
            likeness *= written.wholeness(text, start, end, number in self._typing)
        elif _may_have_signs(term):
            typed = term.signs if kind == 1 + number else term.signs.removesuffix(".")  # .5 is 0.5
            likeness *= written.sign_likeness(typed, written.signs(text, start, end))
        return likeness

    def corrected(self, inspections: Iterable[Inspection]) -> str | None:
        """Mend the words of the query that the first record to have them has only as mended."""
        if not self._corrections:
            return None
        text = self.respelt(ChainMap(*(each.corrections for each in inspections)))
        return None if text == self._text else text

    def respelt(self, corrections: Mapping[int, str | None]) -> str:
        """The query with some of its terms replaced, in the case in which they were typed."""
        text = self._text
        for number in sorted(corrections, reverse=True):
            if meant := corrections[number]:
                term = self._terms[number]
                text = text[: term.start] + in_case_of(term.typed, meant, False) + text[term.end :]
        return text


def _first_of_each(matches: list[Match]) -> tuple[Match, ...]:
    """Share the room among the typed words, so that a common one crowds out no rare one."""
    if len(matches) <= _MOST_MATCHES_SHOWN:
        return tuple(matches)
    turns = {match.query: itertools.count() for match in matches}
    places = sorted(range(len(matches)), key=lambda place: next(turns[matches[place].query]))
    return tuple(matches[place] for place in sorted(places[:_MOST_MATCHES_SHOWN]))


def _may_have_signs(term: Term) -> bool:
    """Tell the terms whose signs are compared. A letter among keywords may be the C of C++."""
    return bool(term.signs) or term.word[0].isdigit() or (len(term.word) == 1 and term.any_language)


def _form_sizes(term: Term) -> tuple[int, int]:
    """A typed word's STEM_BYTES and FORM_BYTES."""
    start = None
    if term.is_unspaced:
        start = forms.unspaced_start(term.word)
    elif len(term.word) <= forms.LONGEST_WORD:
        start = forms.shared_start(term.word, term.any_language)
    stem = ABSENT if start is None else len(start.encode())
    return stem, term.last - term.first if term.is_unspaced else 0
