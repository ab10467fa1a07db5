"""Which n-gram lengths suit Japanese: segment a raw corpus once, then train with each setting."""

import argparse
import itertools
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import gramvec
import gramvec_trainer
from benchmarks.report import environment, table
from gramvec._base.progress import silent
from gramvec._base.resources import available_cpus
from gramvec._base.textfiles import split_lines
from gramvec._evaluation.datasets import PAIRS, read_items
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import TrainConfig
from gramvec_trainer._corpus.segmenting import process_blocks, text_blocks
from gramvec_trainer._corpus.sources import read_corpus

LENGTHS = [(0, 0), (1, 1), (1, 2), (1, 3), (2, 3), (2, 4), (3, 6)]
QUICK_LENGTHS = [(1, 2), (3, 6)]


def write_segmented(corpus: Path, output: Path, lines: int | None = None) -> Path:
    """Write the tokens that `--tokenizer sudachi` trains on, with single spaces between them."""
    pieces = read_corpus(corpus, TrainConfig(), silent)
    text = (line + "\n" for line in itertools.islice(split_lines(pieces), lines) if line)
    tokenizer = get_tokenizer("sudachi")
    with output.open("wb") as file:
        process_blocks(
            text_blocks(text, tokenizer),
            available_cpus(),
            tokenizer.segment,
            lambda block: file.write(_single_spaced(block)),
        )
    return output


def _single_spaced(block: bytes) -> bytes:
    joined = b"\n".join(b" ".join(line.split()) for line in block.split(b"\n"))
    # A long line goes on in the next block.
    return joined if joined.endswith(b"\n") else joined + b" "


def measure(
    segmented: Path, pairs: Sequence[Path], lengths: Sequence[tuple[int, int]], epochs: int = 5
) -> str:
    """A table of Spearman × 100 on each pair file, and how many of their words get no vector."""
    words = sorted({word for path in pairs for word in _words_in(path)})
    rows = []
    for minn, maxn in lengths:
        with tempfile.TemporaryDirectory() as folder:
            # The `unicode` tokeniser normalises as `sudachi` does, and leaves these tokens whole.
            config = TrainConfig(
                recipe="fasttext", tokenizer="unicode", minn=minn, maxn=maxn, epochs=epochs
            )
            model = gramvec_trainer.train(segmented, Path(folder, "model"), config)
            scores = [gramvec.evaluate_pairs(model, path).spearman for path in pairs]
            empty = statistics.mean(model.lookup(word).status == "empty" for word in words)
        figures = [f"{score:.1f}" for score in (*scores, statistics.mean(scores))]
        rows.append([f"{minn} to {maxn}" if maxn else "none", *figures, f"{empty:.1%}"])
    return table(["N-gram lengths", *(path.stem for path in pairs), "Mean", "`empty` words"], rows)


def _words_in(path: Path) -> list[str]:
    return [word for item in read_items(path, PAIRS, "utf-8") for word in item.words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="raw Japanese text")
    parser.add_argument("--pairs", type=Path, nargs="+", required=True, help="word pair files")
    parser.add_argument("--segmented", type=Path, help="keep the tokens here, or reuse this file")
    parser.add_argument("--quick", action="store_true", help="20,000 lines and two settings")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        segmented = options.segmented or Path(folder, "segmented.txt")
        if not segmented.exists():
            write_segmented(options.corpus, segmented, 20_000 if options.quick else None)
        print(environment(), end="\n\n")
        print(measure(segmented, options.pairs, QUICK_LENGTHS if options.quick else LENGTHS))


if __name__ == "__main__":
    main()
