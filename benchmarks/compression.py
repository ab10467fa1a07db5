"""Each compression setting's size and loss, beside compress-fasttext at the default's size.

    python -m benchmarks.compression MODEL --pairs FILE... --analogies FILE [--peer-python PYTHON]

PYTHON belongs to a virtual environment with `compress-fasttext[full]` installed.
"""

import argparse
import functools
import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gramvec
from benchmarks.report import environment, table
from gramvec._convert.compression import folder_bytes, measure_loss, unknown_words
from gramvec._evaluation.datasets import PAIRS, read_items

_DEFAULT = "`pq`, the default"
_SETTINGS: dict[str, dict[str, Any]] = {
    "`--method float16`": {"method": "float16"},
    "`--method int8`": {"method": "int8"},
    "`--ngram-dsub 3 --max-ngrams 200000`": {"ngram_dsub": 3, "max_ngrams": 200_000},
    "`--dsub 2 --max-ngrams 100000`": {"dsub": 2, "max_ngrams": 100_000},
    _DEFAULT: {},
}
_ANALOGY_WORDS = 30_000


@dataclass(frozen=True)
class Result:
    name: str
    bytes: int
    seconds: float | None
    known_cosine: float
    unknown_cosine: float | None
    neighbor_overlap: float
    scores: dict[str, float]


@dataclass(frozen=True)
class _Exam:
    original: gramvec.Model
    pairs: Sequence[Path]
    analogies: Path

    def scores(self, model: gramvec.Model) -> dict[str, float]:
        top_words = min(_ANALOGY_WORDS, len(self.original.words))
        analogies = gramvec.evaluate_analogies(model, self.analogies, top_words)
        return {path.stem: gramvec.evaluate_pairs(model, path).spearman for path in self.pairs} | {
            "Semantic": analogies.semantic.accuracy,
            "Syntactic": analogies.syntactic.accuracy,
        }

    def unknown_words(self) -> list[str]:
        items = (item for path in self.pairs for item in read_items(path, PAIRS, "utf-8"))
        asked = {form for item in items for word in item.words for form in (word, word.lower())}
        asked.update(unknown_words(self.original))
        return sorted(word for word in asked if word and word not in self.original)


def measure(
    folder: Path,
    pairs: Sequence[Path],
    analogies: Path,
    peer_python: Path | None = None,
    quick: bool = False,
) -> list[Result]:
    """The original comes first. `quick` tries only the default setting."""
    exam = _Exam(gramvec.load(folder), pairs, analogies)
    size = folder_bytes(exam.original)
    results = [Result("Original", size, None, 1, 1, 1, exam.scores(exam.original))]
    results += [_compress(exam, name) for name in ([_DEFAULT] if quick else _SETTINGS)]
    if peer_python:
        results.append(_compress_with_peer(exam, peer_python, results[-1].bytes))
    return results


def _compress(exam: _Exam, name: str) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        output, started = Path(scratch, "model"), time.process_time()
        report = gramvec.compress(exam.original, output, **_SETTINGS[name])
        seconds = time.process_time() - started
        loss = report.known_cosine, report.unknown_cosine, report.neighbor_overlap
        return Result(name, report.bytes_after, seconds, *loss, exam.scores(gramvec.load(output)))


def _compress_with_peer(exam: _Exam, python: Path, size: int) -> Result:
    """The peer's vectors for every word that is asked about are scored as a model of ours."""
    unknown = exam.unknown_words()
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "original.bin")
        gramvec.export_model(exam.original, binary)
        Path(scratch, "words.json").write_text(json.dumps([*exam.original.words, *unknown]))
        script = Path(__file__).with_name("peer_compression.py")
        # -P keeps this folder's module names from hiding the standard library's.
        subprocess.run([python, "-P", script, binary, str(size), scratch], check=True)
        cost = json.loads(Path(scratch, "cost.json").read_text())
        gramvec.import_model(Path(scratch, "vectors.w2v"), Path(scratch, "model"))
        copy = gramvec.load(Path(scratch, "model"))
        neighbors = functools.partial(copy.neighbors, exact=True, exclude=unknown)
        loss = measure_loss(exam.original, copy, neighbors)
        return Result("compress-fasttext", cost["bytes"], cost["seconds"], *loss, exam.scores(copy))


def render(results: Sequence[Result]) -> str:
    header = ["Setting", "MB", "CPU s", "Cosine, known", "Cosine, unknown", "Overlap, %"]
    rows = (
        [
            result.name,
            f"{result.bytes / 1e6:.1f}",
            "" if result.seconds is None else f"{result.seconds:.0f}",
            f"{result.known_cosine:.3f}",
            "" if result.unknown_cosine is None else f"{result.unknown_cosine:.3f}",
            f"{100 * result.neighbor_overlap:.0f}",
            *(f"{score:.1f}" for score in result.scores.values()),
        ]
        for result in results
    )
    return table([*header, *results[0].scores], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--pairs", type=Path, nargs="+", required=True)
    parser.add_argument("--analogies", type=Path, required=True)
    parser.add_argument("--peer-python", type=Path)
    parser.add_argument("--quick", action="store_true", help="try only the default setting")
    options = parser.parse_args()
    results = measure(
        options.model, options.pairs, options.analogies, options.peer_python, options.quick
    )
    print(environment(), render(results), sep="\n\n")


if __name__ == "__main__":
    main()
