"""The time that reading a corpus takes, and the memory that counting many distinct tokens does."""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measured import peak_mb
from benchmarks.report import environment, table
from gramvec._base.progress import silent
from gramvec._base.resources import available_cpus
from gramvec_trainer import TrainConfig
from gramvec_trainer._training.corpus.encoding import EncodedCorpus, encode_corpus
from gramvec_trainer._training.corpus.sources import Corpus

_LINE_TOKENS = 1000


def measure_speed(corpus: Path) -> str:
    rows = []
    for tokenizer in ("whitespace", "unicode", "words"):
        config = TrainConfig(tokenizer=tokenizer)
        _encode(["load the kérnels"] * 5, config)
        started = time.perf_counter()
        tokens = _encode(corpus, config).tokens
        seconds = time.perf_counter() - started
        rows.append([config.tokenizer, f"{tokens:,}", f"{seconds:.1f}"])
    return table(["Tokeniser", "Tokens", "Seconds to read, count and encode"], rows)


def measure_memory(sizes: tuple[int, ...] = (1_000, 10_000_000, 40_000_000)) -> str:
    """Each size runs in a new process, so that the peak is its own."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        rows = [pool.submit(_count_distinct, size).result() for size in sizes]
    return table(["Distinct tokens", "Peak memory of the process, MB"], rows)


def _count_distinct(size: int) -> list[str]:
    encoded = _encode(_distinct_lines(size), TrainConfig(min_count=2))
    if (encoded.tokens, encoded.words) != (size + _LINE_TOKENS, 2 * _LINE_TOKENS):
        raise RuntimeError("the counts are not exact")
    return [f"{size:,}", f"{peak_mb():.0f}"]


def _distinct_lines(size: int) -> Iterator[str]:
    """Only the first line's tokens occur twice, and as far apart as can be."""
    line = " ".join(f"#word{number:03}" for number in range(_LINE_TOKENS))
    for number in (*range(size // _LINE_TOKENS), 0):
        yield line.replace("#", f"{number:08}")


def _encode(corpus: Corpus, config: TrainConfig) -> EncodedCorpus:
    with tempfile.TemporaryDirectory() as scratch:
        return encode_corpus(corpus, config, Path(scratch), available_cpus(), silent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--quick", action="store_true", help="leave out the memory table")
    options = parser.parse_args()
    print(environment(), end="\n\n")
    print(measure_speed(options.corpus))
    if not options.quick:
        print(measure_memory())


if __name__ == "__main__":
    main()
