"""Teach millions of invented words, with a teacher that takes no time, and report peak memory."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import gramvec
import gramvec_trainer
from benchmarks.measured import peak_mb
from benchmarks.report import environment, table
from gramvec_trainer._teaching import vocabulary

_TEACHER_DIM, _TOPICS, _TOPIC_DIM = 384, 2000, 24
_SYLLABLES = np.array([first + second for first in "bcdfghjklmnprstvwyz" for second in "aeiou"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=2_000_000)
    parser.add_argument("--dim", type=int, default=100)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    topics = random.standard_normal((_TOPICS, _TOPIC_DIM), np.float32)
    mixing = random.standard_normal((_TOPIC_DIM, _TEACHER_DIM), np.float32)

    def teacher(texts: list[str]) -> gramvec.Floats:
        points = topics[random.integers(_TOPICS, size=len(texts))]
        return (points + 0.3 * random.standard_normal(points.shape, np.float32)) @ mixing

    stages: dict[str, tuple[float, float]] = {}

    def note(event: gramvec.ProgressEvent) -> None:
        stages.setdefault(event.stage, (time.process_time(), peak_mb()))

    lines = (
        " ".join(map("".join, random.choice(_SYLLABLES, (10, 5))))
        for _ in range(options.words // 10)
    )
    # Each invented word occurs once.
    vocabulary._SMALL_CORPUS_TOKENS = options.words
    with tempfile.TemporaryDirectory() as folder:
        model = gramvec_trainer.teach(
            None,
            Path(folder, "model"),
            teacher=teacher,
            corpus=gramvec.Lines(lines),
            dim=options.dim,
            progress=note,
        )
    note(gramvec.ProgressEvent("done"))
    marks = list(stages.values())
    rows = [
        [stage, f"{end - start:.0f}", f"{peak:,.0f}"]
        for stage, (start, _), (end, peak) in zip(stages, marks, marks[1:], strict=False)
    ]
    print(environment(), end="\n\n")
    size = f"{len(model.words):,} words, dim {model.dim}"
    print(table([size, "Processor seconds", "Peak MB so far"], rows))


if __name__ == "__main__":
    main()
