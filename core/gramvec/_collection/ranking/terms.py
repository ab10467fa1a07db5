"""A query's words, and the other spellings that may stand for each in a record."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from gramvec._collection.lexical.folding import Folding
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.ranking import forms, prefixes, written
from gramvec._collection.ranking.boundaries import word_spans
from gramvec._spelling.corrector import Corrector
from gramvec._text.words.boundaries import word_breaks

# A longer query is ranked by its n-grams, so its later words would add time and little else.
_MOST_TERMS, _LONGEST_RUN = 64, 256
_MOST_MENDED = 8
# A word in so few records may be a typo there too. It is mended only in a short query, and
# only to a word that is this many times commoner.
_RARE, _SHORT_QUERY, _COMMONER = 2, 4, 5
# What a spelling counts for, where the word as typed counts 1. All are set by judgement.
JOINED_CREDIT, COMPLETION_CREDIT, _TYPO_CREDIT = 0.95, 0.9, 0.8
_SWAP_CREDIT, _SHORTEST_SWAPPED = 0.75, 4
_LEAST_PROBABILITY = 0.2
# Any few letters are one typo away from some word. So such a word is mended only to a real one, to
# its own letters in another order, or to one that is in this share of the records.
_SHORT_WORD, _COMMON_SHARE = 4, 0.001
# Among words that are all unknown, a shorter one that can be mended is likely chance.
_SHORTEST_MENDED_ALONE = 7
_OTHER_POINT = str.maketrans(".,", ",.")
_SPELT_OUT_UMLAUT = re.compile("(?<=[aou])e(?=.)")
_SPELL_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe"})
_is_decimal = re.compile(r"\d+[.,]\d+").match


class Term(NamedTuple):
    """A word of a query: `typed` is `text[start:end]`, and `word` is `folded[first:last]`."""

    typed: str
    start: int
    end: int
    word: str
    first: int
    last: int
    is_unspaced: bool
    signs: str
    any_language: bool  # whether to ask all stemmers for its forms

    def credit_of(self, word: str, corrector: Callable[[], Corrector]) -> float:
        """What `word` counts for as a form. Only English may tie English words: carpet, carp."""
        credit = forms.form_credit(self.word, word, False)
        if self.any_language and (other := forms.form_credit(self.word, word, True)) > credit:
            real = corrector().lexicon.real_words
            return credit if real.language == "en" and self.word in real and word in real else other
        return credit


class Variant(NamedTuple):
    """Another folded spelling of a term. It has a `correction` if it mends a typo."""

    term: int
    word: str
    credit: float
    correction: str | None = None
    is_prefix: bool = False
    has_accent: bool = False  # which folding drops, as from the Müller that `mueller` stands for


def cut_terms(text: str, folded: bytes, folding: Folding) -> list[Term]:
    """Cut a query into words. ICU cuts the runs of scripts without spaces."""
    origins, runs, terms = folding.origins(text), word_spans(folded, _MOST_TERMS), []
    # Asking every stemmer takes time, and changes little where n-grams weigh most.
    any_language = len(runs) <= _SHORT_QUERY or not text.isascii()
    has_signs = written.has_sign(text)
    for run_first, run_last, is_run in runs:
        cuts = [run_first, run_last]
        if is_run:
            start, end = origins.span(run_first, run_last)
            breaks = word_breaks(text[start : min(end, start + _LONGEST_RUN)])
            places = (origins.folded_place(start + at) for at in breaks)
            cuts = sorted({run_first, *(min(at, run_last) for at in places if at > run_first)})
        for first, last in pairwise(cuts):
            start, end = origins.span(first, last)
            typed, word = text[start:end], folded[first:last].decode(errors="replace")
            signs = written.signs(text, start, end) if has_signs else ""
            terms.append(Term(typed, start, end, word, first, last, is_run, signs, any_language))
    return terms[:_MOST_TERMS]


def plain_variants(terms: list[Term], folding: Folding, is_typing: bool) -> Iterator[Variant]:
    """Yield irregular forms, other ways to write a decimal or an umlaut, and the last prefix."""
    for number, term in enumerate(terms):
        if form := forms.irregular_forms().get(term.word):
            yield Variant(number, form, forms.AS_IRREGULAR)
        elif _is_decimal(term.word):
            yield Variant(number, term.word.translate(_OTHER_POINT), JOINED_CREDIT)
        elif term.signs == "." and term.word[0].isdigit():
            yield Variant(number, f"0.{term.word}", JOINED_CREDIT)
        elif not (term.typed.isascii() or term.is_unspaced):
            typed = written.plain(term.typed)
            if (spelt := typed.translate(_SPELL_OUT)) != typed:
                yield Variant(number, folding.fold(spelt).decode(), JOINED_CREDIT)
    if is_typing:
        word = terms[-1].word
        # Patterns are found by their first byte, which a half-typed syllable may yet change.
        steps = prefixes.next_steps(word) if terms[-1].is_unspaced and len(word) == 1 else []
        for each in {step.encode()[0]: step for step in [*steps, word]}.values():
            yield Variant(len(terms) - 1, each, COMPLETION_CREDIT, is_prefix=True)


def rare_variants(
    terms: list[Term],
    frequencies: list[int],
    is_typing: bool,
    corrector: Callable[[], Corrector],
    index: LexicalIndex,
) -> list[Variant]:
    """For each word that few records have or none, list the stems and mendings that more do."""
    rare = _RARE if len(terms) <= _SHORT_QUERY else 0
    doubtful = [number for number, frequency in enumerate(frequencies) if frequency <= rare]
    found = [
        variant
        for number in doubtful[:_MOST_MENDED]
        if len(terms[number].word) <= forms.LONGEST_WORD
        for variant in _stand_ins(number, terms[number], frequencies[number], corrector(), index)
    ]
    finished = enumerate(terms[:-1] if is_typing else terms)
    unmended = {n for n, term in finished if term.word.isalpha()} - {each.term for each in found}
    if any(frequencies) or not unmended:
        return found
    return [x for x in found if not x.correction or len(x.word) >= _SHORTEST_MENDED_ALONE]


def _stand_ins(
    number: int, term: Term, frequency: int, corrector: Corrector, index: LexicalIndex
) -> list[Variant]:
    word, real_words = term.word, corrector.lexicon.real_words
    found = list(_mendings(number, term, corrector.suggest(term.typed), index.folding))
    # Beside a mending, a stem that is far off is likely chance. So is one of another language, if
    # the mending is a word of the records' own.
    is_typo = any(each.correction in real_words for each in found if each.correction)
    stems = () if frequency else forms.stems(word, term.any_language and not is_typo)
    shortest = len(word) - forms.USUAL_ENDING if found else 1
    for stem in dict.fromkeys(stem for stem in stems if len(stem) >= shortest):
        found.append(Variant(number, stem, term.credit_of(stem, lambda: corrector)))
    if "ا" <= word[0] <= "ي":  # Arabic writes its article on to the word.
        found.append(Variant(number, f"ال{word}", forms.BY_FIRST_STEMMER))
    if term.any_language and not frequency:
        found += _swaps(number, term, {each.word for each in found})
    found = [x for x in found if x.credit and x.word[:1].isalnum() and x.word != word]
    counts = index.word_frequencies([each.word for each in found]) if found else []
    floor = _COMMON_SHARE * index.size if len(word) <= _SHORT_WORD else 0
    found = [
        each
        for each, count in zip(found, counts, strict=True)
        if count > _COMMONER * frequency
        and (count > floor or each.word in real_words or sorted(each.word) == sorted(word))
    ]
    # A word of which the records have another form is no typo.
    if any(each.credit >= forms.AS_BARE_STEM and not each.correction for each in found):
        found = [each for each in found if not each.correction]
    if term.any_language and (unspelt := _SPELT_OUT_UMLAUT.sub("", word)) != word:
        found = [each for each in found if each.word != unspelt]
        found.append(Variant(number, unspelt, JOINED_CREDIT, has_accent=True))
    return found


def _swaps(number: int, term: Term, known: set[str]) -> Iterator[Variant]:
    """Swap neighbouring letters. `suggest` leaves real words alone, but `slat` may be `salt`."""
    word, typed = term.word, term.typed.lower()
    if word.isalpha() and not term.is_unspaced and len(word) == len(typed) >= _SHORTEST_SWAPPED:
        for at in range(1, len(word) - 1):
            folded, meant = (s[:at] + s[at + 1] + s[at] + s[at + 2 :] for s in (word, typed))
            if folded not in known:
                yield Variant(number, folded, _SWAP_CREDIT, meant)


def _mendings(
    number: int, term: Term, suggestions: list[tuple[str, float]], folding: Folding
) -> Iterator[Variant]:
    for meant, probability in suggestions:
        if probability >= _LEAST_PROBABILITY:
            word = folding.fold(meant).decode()
            credit = _TYPO_CREDIT * (probability / suggestions[0][1]) ** 0.25
            as_form = forms.form_credit(term.word, word, False)
            is_typo = as_form < forms.BY_FIRST_STEMMER
            yield Variant(number, word, max(credit, as_form), meant if is_typo else None)
