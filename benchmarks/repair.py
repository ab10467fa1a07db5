"""Typo repair: what it gains on misspellings, what it costs on real rare words, and its speed.

    python -m benchmarks.repair MODEL MISSPELLINGS RARE_WORD_PAIRS

Without repair, a word's vector is the one that fastText would compose.
"""

import argparse
import random
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import gramvec
from benchmarks.report import environment, table
from gramvec._evaluation.datasets import MISSPELLINGS, read_items

_QUICK_MISSPELLINGS = 2000
_TIMED_WORDS = 5000


@dataclass(frozen=True)
class Result:
    misspellings: gramvec.MisspellingResult
    rare_words: gramvec.PairResult
    microseconds: float


def measure(
    folder: Path, misspellings: Path, rare_words: Path, quick: bool = False
) -> tuple[Result, Result]:
    """The results without repair and with it."""
    model = gramvec.load(folder)
    pairs = [item.words for item in read_items(misspellings, MISSPELLINGS, "utf-8")]
    random.Random(0).shuffle(pairs)
    pairs = pairs[: _QUICK_MISSPELLINGS if quick else None]
    unknown = [wrong for wrong, _ in pairs if wrong not in model][:_TIMED_WORDS]
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Path(scratch, "misspellings.tsv")
        chosen.write_text("".join("\t".join(pair) + "\n" for pair in pairs), encoding="utf-8")
        plain, repaired = (
            Result(
                gramvec.evaluate_misspellings(model, chosen, repair),
                gramvec.evaluate_pairs(model, rare_words, repair),
                _microseconds_a_word(model, unknown, repair),
            )
            for repair in (False, True)
        )
    return plain, repaired


def _microseconds_a_word(model: gramvec.Model, words: list[str], repair: bool) -> float:
    model.lookup(words[0], repair)
    started = time.perf_counter()
    for word in words:
        model.lookup(word, repair)
    return 1e6 * (time.perf_counter() - started) / len(words)


def render(plain: Result, repaired: Result) -> str:
    rows = [
        ("Correction first, %", plain.misspellings.first, repaired.misspellings.first),
        ("Correction in the top 10, %", plain.misspellings.top_10, repaired.misspellings.top_10),
        (
            "Rare-word pairs, Spearman × 100",
            plain.rare_words.spearman,
            repaired.rare_words.spearman,
        ),
        ("µs a misspelt word, one a call", plain.microseconds, repaired.microseconds),
    ]
    return table(
        [f"{plain.misspellings.evaluated:,} misspellings", "N-grams alone", "Repair", "Change"],
        [(name, f"{old:.1f}", f"{new:.1f}", f"{new - old:+.1f}") for name, old, new in rows],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("misspellings", type=Path, help="lines of `wrong right`")
    parser.add_argument("rare_words", type=Path, help="lines of `word word score`")
    parser.add_argument("--quick", action="store_true", help="score a sample of the misspellings")
    options = parser.parse_args()
    results = measure(options.model, options.misspellings, options.rare_words, options.quick)
    print(environment(), render(*results), sep="\n\n")


if __name__ == "__main__":
    main()
