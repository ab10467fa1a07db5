"""Correcting a text: reading its words, weighing the readings in context, and making changes."""

from collections.abc import Iterator
from numbers import Real
from operator import attrgetter, itemgetter

from gramvec._base.errors import QueryError
from gramvec._base.results import Change, Correction
from gramvec._io.arguments import not_strings
from gramvec._spelling.context import ContextJudge, Surroundings
from gramvec._spelling.lattice import probabilities, stretches
from gramvec._spelling.lexicon import Lexicon
from gramvec._spelling.reader import Reader
from gramvec._spelling.readings import SCORE, Reading, Words
from gramvec._spelling.typed_words import TypedWord, in_case_of, typed_words

LONGEST_TEXT = 10_000
# Every word has some far-fetched reading, which not even a threshold of 0 should bring out.
LEAST_CONFIDENCE = 0.05
_NEAR = 60  # characters of context on either side
_NEGLIGIBLE = 0.01
_is_change, _start = attrgetter("is_change"), attrgetter("start")


class Corrector:
    """Corrects texts to the words of a lexicon. Threads may share one.

    The words of a `wider` lexicon are never offered, but they are known to be real.
    """

    def __init__(self, lexicon: Lexicon, judge: ContextJudge, wider: Lexicon | None = None) -> None:
        self.lexicon, self._reader, self._judge = lexicon, Reader(lexicon, wider), judge

    def correct(self, text: str, min_confidence: float) -> Correction:
        _check(text, min_confidence)
        typed, least = typed_words(text), max(min_confidence, LEAST_CONFIDENCE)
        changes = [
            change
            for stretch in self.doubtful_stretches(text, typed)
            for change in self._choose(text, typed, stretch, least)
        ]
        pieces: list[str] = []
        position = 0
        for change in changes:
            pieces += text[position : change.start], change.replacement
            position = change.end
        return Correction("".join(pieces) + text[position:], changes)

    def doubtful_stretches(self, text: str, typed: list[TypedWord]) -> Iterator[list[Reading]]:
        """The stretches that may need a change, with their readings weighed in context."""
        readings = self._reader.read(text, typed)
        likeliest = list(map(_likeliest_alone, readings)) if len(typed) > 1 else []
        for stretch in stretches(readings):
            if len(stretch) > 1 and any(map(_is_change, stretch)):
                start, end = typed[stretch[0].start].start, typed[stretch[-1].stop - 1].end
                near = f"{text[max(start - _NEAR, 0) : start]} {text[end : end + _NEAR]}"
                self._judge(stretch, Surroundings(likeliest, near))
                yield stretch

    def suggest(self, word: str) -> list[tuple[str, float]]:
        """List what one typed word may stand for, in lower case with probabilities, best first."""
        if len(typed := typed_words(word)) != 1:
            return []
        changes = _changes(self._reader.read(word, typed)[0])
        before, after = word[: typed[0].start].lower(), word[typed[0].end :].lower()
        return [(before + key[2] + after, p) for key, p in changes if p >= LEAST_CONFIDENCE]

    def _choose(
        self, text: str, typed: list[TypedWord], stretch: list[Reading], least: float
    ) -> list[Change]:
        """Take the surest changes that do not overlap, in the order of the text."""
        chosen: list[Change] = []
        for (first, stop, meant), probability in _changes(stretch):
            start, end = typed[first].start, typed[stop - 1].end
            if (confidence := round(probability, 4)) < least:
                break
            if chosen and any(start < other.end and other.start < end for other in chosen):
                continue
            replacement = in_case_of(text[start:end], meant, len(typed) > 1 and text.istitle())
            if replacement != text[start:end]:
                chosen.append(Change(start, end, replacement, confidence))
        return sorted(chosen, key=_start)


def _changes(stretch: list[Reading]) -> list[tuple[tuple[int, int, str], float]]:
    """List each change as (start, stop, the words meant) with its probability, likeliest first."""
    found: dict[tuple[int, int, str], float] = {}
    for reading, probability in zip(stretch, probabilities(stretch), strict=True):
        if reading.is_change and probability > _NEGLIGIBLE:
            # Words that differ only in case are one change.
            words = [word.text for word in reading.words]
            # Katakana words follow each other without spaces.
            meant = ("" if "katakana" in reading.evidence else " ").join(words).lower()
            key = reading.start, reading.stop, meant
            found[key] = found.get(key, 0.0) + probability
    return sorted(found.items(), key=itemgetter(1), reverse=True)


def _likeliest_alone(readings: list[Reading]) -> Words:
    if len(readings) > 1:
        readings = [max([each for each in readings if each.stop == readings[0].stop], key=SCORE)]
    return readings[0].words


def _check(text: str, min_confidence: float) -> None:
    if not isinstance(text, str):
        raise QueryError(f"text must be one string, not {type(text).__name__}", "text")
    if len(text) > LONGEST_TEXT:
        raise QueryError(
            f"text has {len(text):,} characters, and at most {LONGEST_TEXT:,} are corrected at "
            "once; correct it a line or a sentence at a time",
            "text",
        )
    if not text.isascii() and not_strings([text], "text"):
        raise QueryError("text is not valid Unicode: it holds a lone surrogate", "text")
    if not (isinstance(min_confidence, (float, Real)) and 0 <= min_confidence <= 1):
        raise QueryError(
            f"`min_confidence` must be a number from 0 to 1, not {min_confidence!r}",
            "min_confidence",
        )
