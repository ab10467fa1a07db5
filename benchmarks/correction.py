"""`correct` beside symspellpy, which is given the same words and counts.

    python -m benchmarks.correction MODEL TEXT WORD_LIST [--misspellings FILE] [--speed]

TEXT is text that the model was not trained on. Queries are cut from it, and get synthetic errors.
WORD_LIST has a real word on each line. Without a file of real misspellings, synthetic ones are made
of the text's words. It needs the `bench` extra.
"""

import argparse
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from symspellpy import SymSpell, Verbosity
from symspellpy.editdistance import DistanceAlgorithm, EditDistance

import gramvec
from benchmarks.report import environment, table
from benchmarks.typist import SHORTEST_MISSPELT, Typist, phrases
from gramvec._evaluation.datasets import MISSPELLINGS, read_items
from gramvec._results import MIN_CONFIDENCE

KINDS = ("No error", "A typo", "Two typos", "A space put in", "A space left out")
_THRESHOLDS = sorted({0.3, 0.5, MIN_CONFIDENCE, 0.9})
_BINS = (0.05, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0)
_MOST_WORDS, _QUERIES, _TIMED = 30_000, 5000, 1000

Corrects = Callable[[str], str]


class Case(NamedTuple):
    typed: str
    meant: str
    kind: str = ""


class Peer:
    """symspellpy at its defaults, but with its compiled edit distance."""

    def __init__(self, counts: Iterable[tuple[str, int]]) -> None:
        self._speller = SymSpell(distance_comparer=EditDistance(DistanceAlgorithm.DAMERAU_OSA_FAST))
        for word, count in counts:
            self._speller.create_dictionary_entry(word, count)

    def word(self, word: str) -> str:
        return self._speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term

    def word_by_word(self, text: str) -> str:
        return " ".join(map(self.word, text.split()))

    def compound(self, text: str) -> str:
        return self._speller.lookup_compound(text, 2)[0].term


def queries(lines: list[str], typist: Typist) -> list[Case]:
    """Queries of 2 to 6 words, as many of each kind."""
    chance, cases = random.Random(1), []
    distinct = list(dict.fromkeys(map(tuple, phrases(lines, range(2, 7), seed=1))))
    chance.shuffle(distinct)
    for meant in distinct:
        kind, typed = KINDS[len(cases) % len(KINDS)], list(meant)
        places = [place for place, word in enumerate(meant) if len(word) >= SHORTEST_MISSPELT]
        if len(places) < 2:
            continue
        first, second = chance.sample(places, 2)
        for place in {"A typo": [first], "Two typos": [first, second]}.get(kind, []):
            typed[place] = typist.misspell(meant[place])
        if kind == "A space put in":
            typed[first] = " ".join(typist.split(meant[first]))
        if kind == "A space left out":
            place = chance.randrange(len(meant) - 1)
            typed[place : place + 2] = [meant[place] + meant[place + 1]]
        cases.append(Case(" ".join(typed), " ".join(meant), kind))
    return cases[:_QUERIES]


def percent_right(corrects: Corrects, cases: list[Case]) -> float:
    return 100 * sum(corrects(case.typed) == case.meant for case in cases) / len(cases)


def query_table(cases: list[Case], contenders: dict[str, Corrects]) -> str:
    rows = []
    for name, corrects in contenders.items():
        shares = [
            percent_right(corrects, cases[first :: len(KINDS)]) for first in range(len(KINDS))
        ]
        rows.append([name, *(f"{share:.1f}" for share in (*shares, sum(shares) / len(shares)))])
    return table([f"{len(cases):,} synthetic queries, % right", *KINDS, "All"], rows)


def _word_table(model: gramvec.Model, peer: Peer, sets: dict[str, list[Case]]) -> str:
    """The first set has misspellings, and the others real words."""
    contenders: dict[str, Corrects] = {
        f"`correct` at {least}": lambda word, least=least: (
            model.correct(word, min_confidence=least).text
        )
        for least in _THRESHOLDS
    }
    contenders["`repair`"] = lambda word: model.lookup(word, repair=True).spelling or word
    contenders["symspellpy `lookup`"] = peer.word
    rows = []
    for name, corrects in contenders.items():
        mended, *kept = (percent_right(corrects, cases) for cases in sets.values())
        rows.append([name, f"{mended:.1f}", *(f"{100 - share:.1f}" for share in kept)])
    return table(["%", *(f"{len(cases):,} {name}" for name, cases in sets.items())], rows)


def _is_right(case: Case, change: gramvec.Change) -> bool:
    """Whether the meant text has the replacement in that place. Errors touch other words too."""
    before, after = (
        len(side.split()) for side in (case.typed[: change.start], case.typed[change.end :])
    )
    words, meant = change.replacement.split(), case.meant.split()
    if case.typed[change.start : change.end] == change.replacement:
        return False
    return before + len(words) + after == len(meant) and meant[before:][: len(words)] == words


def calibration_table(corrector: gramvec.Model, sets: dict[str, list[Case]]) -> str:
    columns = []
    for cases in sets.values():
        bins = defaultdict(list)
        for case in cases:
            for change in corrector.correct(case.typed, min_confidence=0).changes:
                top = next(edge for edge in _BINS[1:] if change.confidence <= edge)
                bins[top].append((change.confidence, _is_right(case, change)))
        for statistic in range(2):
            means = (
                sum(each[statistic] for each in bins[top]) / max(len(bins[top]), 1)
                for top in _BINS[1:]
            )
            columns.append([f"{mean:.2f}" for mean in means])
        columns.append([f"{len(bins[top]):,}" for top in _BINS[1:]])
    header = [title for name in sets for title in (f"{name}: stated", "right", "changes")]
    ranges = [f"{low} to {high}" for low, high in itertools.pairwise(_BINS)]
    return table(["Confidence", *header], zip(ranges, *columns, strict=True))


def _microseconds(corrects: Callable[[str], object], cases: list[Case]) -> str:
    started = time.perf_counter()
    for case in cases[:_TIMED]:
        corrects(case.typed)
    return f"{1e6 * (time.perf_counter() - started) / len(cases[:_TIMED]):,.0f}"


def _speed_table(model: gramvec.Model, typos: list[Case], cases: list[Case]) -> str:
    model.correct("")  # Loads the compiled code.
    model, started = gramvec.load(model.path), time.perf_counter()
    model.correct("")
    ready = time.perf_counter()
    peer = Peer((word, model.count(word)) for word in model.words)
    ours, theirs = f"{ready - started:.2f}", f"{time.perf_counter() - ready:.2f}"
    rows = [
        [name, _microseconds(corrects, typos), _microseconds(corrects, cases), seconds]
        for name, corrects, seconds in (
            ("`correct`", model.correct, ours),
            ("symspellpy `lookup_compound`", peer.compound, theirs),
            ("symspellpy `lookup`, word by word", peer.word_by_word, theirs),
        )
    ]
    return table(["One thread", "µs a misspelt word", "µs a query", "Seconds to set up"], rows)


def _sample(cases: Iterable[Case]) -> list[Case]:
    distinct = sorted(set(cases))
    return random.Random(1).sample(distinct, min(len(distinct), _MOST_WORDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("word_list", type=Path)
    parser.add_argument("--misspellings", type=Path, help="lines of `wrong right`")
    parser.add_argument("--speed", action="store_true", help="measure speed, and nothing else")
    options = parser.parse_args()
    model, lines = gramvec.load(options.model), options.text.read_text("utf-8").splitlines()
    typist = Typist(model.words[:5000], seed=1)
    cases = queries(lines, typist)
    if options.misspellings:
        pairs = [item.words for item in read_items(options.misspellings, MISSPELLINGS, "utf-8")]
    else:
        words = sorted({word for [word] in phrases(lines, range(1, 2), seed=1) if len(word) > 3})
        pairs = [(typist.misspell(word), word) for word in words]
    typos = _sample(Case(*pair) for pair in pairs if pair[0] not in model and pair[1] in model)
    print(environment(), end="\n\n")
    if options.speed:
        print(_speed_table(model, typos, cases))
        return
    entries = options.word_list.read_text("utf-8").split()
    real = _sample(Case(w.lower(), w.lower()) for w in entries if w.isalpha() and w not in model)
    peer = Peer((word, model.count(word)) for word in model.words)
    name = f"{'real' if options.misspellings else 'synthetic'} misspellings corrected"
    print(_word_table(model, peer, {name: typos, "real unknown words changed": real}))
    contenders = {
        "`correct`": lambda text: model.correct(text).text,
        "symspellpy `lookup_compound`": peer.compound,
        "symspellpy `lookup`, word by word": peer.word_by_word,
    }
    print(query_table(cases, contenders))
    half = min(len(typos), len(real))
    print(calibration_table(model, {"Words": typos[:half] + real[:half], "Queries": cases}))


if __name__ == "__main__":
    main()
