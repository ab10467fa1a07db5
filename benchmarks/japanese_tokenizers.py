"""Which tokeniser suits Japanese: train on a raw corpus with each, at the same n-gram lengths."""

import argparse
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import gramvec
import gramvec_trainer
from benchmarks.report import environment, table
from gramvec_trainer import TrainConfig


def measure(corpus: Path, pairs: Sequence[Path]) -> str:
    """A table of Spearman × 100 on each pair file."""
    rows = []
    for tokenizer in ("words", "sudachi", "sudachi-normalized"):
        with tempfile.TemporaryDirectory() as folder:
            config = TrainConfig(tokenizer=tokenizer, minn=1, maxn=3)
            model = gramvec_trainer.train(corpus, Path(folder, "model"), config)
            scores = [gramvec.evaluate_pairs(model, path).spearman for path in pairs]
            figures = [f"{score:.1f}" for score in (*scores, statistics.mean(scores))]
            rows.append([f"`{tokenizer}`", f"{len(model.words):,}", *figures])
    return table(["Tokeniser", "Words", *(path.stem for path in pairs), "Mean"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="raw Japanese text")
    parser.add_argument("--pairs", type=Path, nargs="+", required=True, help="word pair files")
    options = parser.parse_args()
    print(environment(), end="\n\n")
    print(measure(options.corpus, options.pairs))


if __name__ == "__main__":
    main()
