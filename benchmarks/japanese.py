"""Which tokeniser and n-gram lengths suit Japanese: train on a raw corpus with each.

python -m benchmarks.japanese RAW_CORPUS --pairs FILE...
"""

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
from gramvec._base.threads import do_behind
from gramvec._io.textfiles import line_batches
from gramvec._text.tokenizers import get_tokenizer
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.corpus.segmenting import text_blocks
from gramvec_trainer._training.corpus.sources import read_corpus

_CHOICES = [
    ("words", 1, 3),
    ("sudachi", 1, 3),
    ("sudachi-normalized", 1, 3),
    ("sudachi", 3, 6),
]


def write_segmented(corpus: Path, output: Path, lines: int | None = None) -> Path:
    """Write the tokens that `--tokenizer sudachi` trains on, with single spaces between them."""
    pieces = read_corpus(corpus, TrainConfig(), silent)
    all_lines = itertools.chain.from_iterable(line_batches(pieces))
    text = (line + "\n" for line in itertools.islice(all_lines, lines) if line)
    tokenizer = get_tokenizer("sudachi")
    with output.open("wb") as file:
        do_behind(
            lambda block: file.write(_single_spaced(block)),
            text_blocks(text, tokenizer),
            available_cpus(),
            tokenizer.segment,
            ahead=2 * available_cpus(),
        )
    return output


def _single_spaced(block: bytes) -> bytes:
    joined = b"\n".join(b" ".join(line.split()) for line in block.split(b"\n"))
    # A long line goes on in the next block.
    return joined if joined.endswith(b"\n") else joined + b" "


def measure(corpus: Path, pairs: Sequence[Path]) -> str:
    """A table of Spearman × 100 on each pair file, after five epochs."""
    rows = []
    for tokenizer, minn, maxn in _CHOICES:
        with tempfile.TemporaryDirectory() as folder:
            config = TrainConfig(tokenizer=tokenizer, minn=minn, maxn=maxn, epochs=5)
            model = gramvec_trainer.train(corpus, Path(folder, "model"), config)
            scores = [gramvec.evaluate_pairs(model, path).spearman for path in pairs]
            figures = [f"{score:.1f}" for score in (*scores, statistics.mean(scores))]
            rows.append([f"`{tokenizer}`", f"{minn} to {maxn}", f"{len(model.words):,}", *figures])
    return table(["Tokeniser", "N-grams", "Words", *(path.stem for path in pairs), "Mean"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="raw Japanese text")
    parser.add_argument("--pairs", type=Path, nargs="+", required=True, help="word pair files")
    options = parser.parse_args()
    print(environment(), end="\n\n")
    print(measure(options.corpus, options.pairs))


if __name__ == "__main__":
    main()
