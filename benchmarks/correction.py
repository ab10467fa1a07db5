"""`correct` beside symspellpy, which is given the same words and counts.

    python -m benchmarks.correction FOLDER TEXT WORD_LIST [--misspellings FILE] [--speed]

FOLDER is a model or a collection, and TEXT is text that it has not seen. Queries are cut from
the text, and get synthetic errors.
WORD_LIST has a real word on each line. Without a file of real misspellings, synthetic ones are made
of the text's words. It needs the `bench` extra.
"""

import argparse
import functools
import itertools
import random
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from symspellpy import SymSpell, Verbosity
from symspellpy.editdistance import DistanceAlgorithm, EditDistance

import gramvec
from benchmarks.report import environment, table
from benchmarks.typist import SHORTEST_MISSPELT, Typist, phrases
from gramvec._base.results import MIN_CONFIDENCE
from gramvec._collection.live_words import LiveLexicon
from gramvec._evaluation.datasets import MISSPELLINGS, read_items

KINDS = ("No error", "A typo", "Two typos", "A space put in", "A space left out")
# A confidence can hold only at some rate of errors. This is near the one that the weights expect.
_ONE_IN_SEVEN = ("No error",) * 48 + ("A typo",) * 6 + KINDS[3:]
_THRESHOLDS = sorted({MIN_CONFIDENCE, 0.5, 0.7, 0.9})
_BINS = (0.05, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0)
_MOST_WORDS, _QUERIES = 30_000, 5000
_TIMED, _TIMED_IN_A_TURN = 3000, 250

Folder = gramvec.Model | gramvec.Collection
Corrects = Callable[[str], str]
Changes = Callable[[str], list[gramvec.Change]]


class Case(NamedTuple):
    typed: str
    meant: str
    kind: str = ""


class Peer:
    """symspellpy at its defaults, but with the compiled edit distance of editdistpy."""

    def __init__(
        self,
        counts: dict[str, int],
        distance: DistanceAlgorithm = DistanceAlgorithm.DAMERAU_OSA_FAST,
    ) -> None:
        self._speller = SymSpell(distance_comparer=EditDistance(distance))
        for word, count in counts.items():
            self._speller.create_dictionary_entry(word, count)

    def word(self, word: str) -> str:
        return self._speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term

    def word_by_word(self, text: str) -> str:
        return " ".join(map(self.word, text.split()))

    def compound(self, text: str) -> str:
        return self._speller.lookup_compound(text, 2)[0].term


def queries(lines: list[str], typist: Typist, kinds: Sequence[str], most: int) -> list[Case]:
    """Distinct queries of 2 to 6 words, whose errors are of each of `kinds` in turn."""
    chance, cases = random.Random(1), []
    cuts = (phrases(lines, range(2, 7), seed) for seed in range(1, 1 + most // _QUERIES))
    distinct = list(dict.fromkeys(map(tuple, itertools.chain(*cuts))))
    chance.shuffle(distinct)
    for meant in distinct:
        kind, typed = kinds[len(cases) % len(kinds)], list(meant)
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
    return cases[:most]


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


def _word_table(folder: Folder, changes: Changes, peer: Peer, sets: dict[str, list[Case]]) -> str:
    """The first set has misspellings, and the others real words."""

    def at(least: float) -> Corrects:
        # A lone word has at most one change, which a threshold keeps or drops.
        return lambda word: next(
            (c.replacement for c in changes(word) if c.confidence >= least), word
        )

    contenders = {f"`correct` at {least}": at(least) for least in _THRESHOLDS}
    if isinstance(folder, gramvec.Model):
        contenders["`repair`"] = lambda word: folder.lookup(word, repair=True).spelling or word
    contenders["symspellpy `lookup`"] = peer.word
    rows = []
    for name, corrects in contenders.items():
        mended, *kept = (percent_right(corrects, cases) for cases in sets.values())
        rows.append([name, f"{mended:.1f}", *(f"{100 - share:.1f}" for share in kept)])
    return table(["%", *(f"{len(cases):,} {name}" for name, cases in sets.items())], rows)


def _is_right(case: Case, change: gramvec.Change) -> bool:
    """Whether the meant text has the replacement there, counting words from either end."""
    before, after = case.typed[: change.start].split(), case.typed[change.end :].split()
    words, meant = change.replacement.split(), case.meant.split()
    if len(before + words + after) == len(meant):
        return meant[len(before) : len(before) + len(words)] == words
    # The text has a further error of spacing, so one side must be whole.
    return (
        meant[: len(before + words)] == before + words
        or meant[-len(words + after) :] == words + after
    )


def _calibration_table(changes_to: Changes, sets: dict[str, list[Case]]) -> str:
    ranges = list(itertools.pairwise(_BINS))
    header, rows = ["Confidence"], [[f"{low} to {high}"] for low, high in ranges]
    for name, cases in sets.items():
        header += f"Changes to {len(cases):,} {name}", "Mean confidence", "Share right"
        changes = [
            (change.confidence, _is_right(case, change))
            for case in cases
            for change in changes_to(case.typed)
        ]
        for row, (low, high) in zip(rows, ranges, strict=True):
            binned = [change for change in changes if low < change[0] <= high]
            row += f"{len(binned):,}", *(f"{mean:.2f}" for mean in np.mean(binned or [[0, 0]], 0))
    return table(header, rows)


def _microseconds(contenders: Sequence[Callable[[str], object]], cases: list[Case]) -> list[str]:
    """Each contender's mean time. They take turns, so that a busy machine slows all alike."""
    texts, seconds = [case.typed for case in cases[:_TIMED]], np.zeros(len(contenders))
    for start in range(0, len(texts), _TIMED_IN_A_TURN):
        for place, corrects in enumerate(contenders):
            started = time.perf_counter()
            for text in texts[start : start + _TIMED_IN_A_TURN]:
                corrects(text)
            seconds[place] += time.perf_counter() - started
    return [f"{1e6 * total / len(texts):,.0f}" for total in seconds]


def _speed_table(path: Path, counts: dict[str, int], typos: list[Case], cases: list[Case]) -> str:
    folder, started = _load(path), time.perf_counter()
    folder.correct("")
    ready = time.perf_counter()
    peer = Peer(counts)
    ours, theirs = f"{ready - started:.2f}", f"{time.perf_counter() - ready:.2f}"
    plain = Peer(counts, DistanceAlgorithm.DAMERAU_OSA)
    folder.correct(cases[1].typed)  # A collection loads the code of its search.
    contenders = {
        "`correct`": folder.correct,
        "symspellpy `lookup_compound`": peer.compound,
        "symspellpy `lookup`, word by word": peer.word_by_word,
        "The same, without editdistpy": plain.word_by_word,
    }
    times = (_microseconds(list(contenders.values()), texts) for texts in (typos, cases))
    rows = zip(contenders, *times, (ours, theirs, theirs, theirs), strict=True)
    return table(["One thread", "µs a misspelt word", "µs a query", "Seconds to set up"], rows)


def _load(path: Path) -> Folder:
    return gramvec.load_collection(path) if gramvec.is_collection(path) else gramvec.load(path)


def _sample(cases: Iterable[Case]) -> list[Case]:
    distinct = sorted(set(cases))
    return random.Random(1).sample(distinct, min(len(distinct), _MOST_WORDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a model or a collection")
    parser.add_argument("text", type=Path)
    parser.add_argument("word_list", type=Path)
    parser.add_argument("--misspellings", type=Path, help="lines of `wrong right`")
    parser.add_argument("--speed", action="store_true", help="measure speed, and nothing else")
    options = parser.parse_args()
    folder, lines = _load(options.folder), options.text.read_text("utf-8").splitlines()
    is_model = isinstance(folder, gramvec.Model)
    vocabulary = folder.words if is_model else LiveLexicon(folder._version.snapshot).vocabulary
    counts = dict(zip(vocabulary, vocabulary.counts.tolist(), strict=True))
    typist = Typist(vocabulary[:5000], seed=1)
    cases = queries(lines, typist, KINDS, _QUERIES)
    if options.misspellings:
        pairs = [item.words for item in read_items(options.misspellings, MISSPELLINGS, "utf-8")]
    else:
        words = sorted({word for [word] in phrases(lines, range(1, 2), seed=1) if len(word) > 3})
        pairs = [(typist.misspell(word), word) for word in words]
    typos = _sample(Case(*pair) for pair in pairs if pair[0] not in counts and pair[1] in counts)
    print(environment(), end="\n\n")
    if options.speed:
        print(_speed_table(options.folder, counts, typos, cases))
        return
    entries = options.word_list.read_text("utf-8").lower().split()
    real = _sample(Case(word, word) for word in entries if word.isalpha() and word not in counts)
    peer = Peer(counts)
    name = f"{'real' if options.misspellings else 'synthetic'} misspellings corrected"
    changes = functools.cache(lambda text: folder.correct(text, min_confidence=0).changes)
    print(_word_table(folder, changes, peer, {name: typos, "real unknown words changed": real}))
    contenders = {
        "`correct`": lambda text: folder.correct(text).text,
        "symspellpy `lookup_compound`": peer.compound,
        "symspellpy `lookup`, word by word": peer.word_by_word,
    }
    print(query_table(cases, contenders))
    half = min(len(typos), len(real))
    usual = queries(lines, typist, _ONE_IN_SEVEN, 4 * _QUERIES)
    print(_calibration_table(changes, {"words": typos[:half] + real[:half], "queries": usual}))


if __name__ == "__main__":
    main()
