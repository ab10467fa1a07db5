"""The speed of `embed` beside model2vec, on the same threads and turn about.

    python -m benchmarks.embedding SENTENCES MODEL...

Both libraries use every CPU that the process has, so run it under `taskset -c 0` for one thread.
It needs the `bench` extra.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from model2vec import StaticModel
from tokenizers import Tokenizer

import gramvec
from benchmarks.report import environment, table

_PEER_TOKENIZER = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH_SIZES = (3000, 1000, 100, 1)
_TURNS = 25
_WARMING_SECONDS = 0.02

Encode = Callable[[list[str]], object]


def peer(dim: int) -> Encode:
    """model2vec with a float32 table, its fastest. The table's values do not affect the time."""
    tokenizer = Tokenizer.from_pretrained(_PEER_TOKENIZER)
    tokenizer.no_padding()
    rows = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), dim), np.float32)
    return StaticModel(rows, tokenizer, normalize=False).encode


def microseconds(encoders: dict[str, Encode], texts: list[str], size: int) -> dict[str, float]:
    """Each encoder's median time for a text, in batches of `size`."""
    batches = [texts[start : start + size] for start in range(0, len(texts), size)]
    times: dict[str, list[float]] = {name: [] for name in encoders}
    for _ in range(_TURNS):
        for name, encode in encoders.items():
            # Only the last pass counts. By then the last library's threads have stopped spinning.
            warm, start = time.perf_counter() + _WARMING_SECONDS, 0.0
            while start < warm:
                start = time.perf_counter()
                for batch in batches:
                    encode(batch)
            times[name].append(1e6 * (time.perf_counter() - start) / len(texts))
    return {name: statistics.median(each) for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="two sentences and a score on each line")
    parser.add_argument("models", type=Path, nargs="+", help="models of one dimension")
    options = parser.parse_args()
    lines = options.sentences.read_text(encoding="utf-8").splitlines()
    texts = [text for line in lines for text in line.split("\t")[:-1]]
    models = [gramvec.load(path) for path in options.models]
    encoders = {model.path.name: model.embed for model in models}
    encoders["model2vec"] = peer(models[0].dim)
    columns = [microseconds(encoders, texts, size) for size in _BATCH_SIZES]
    rows = [
        [name, *(f"{each[name]:.2f} ({each['model2vec'] / each[name]:.1f}×)" for each in columns)]
        for name in encoders
    ]
    header = ["µs a text, in batches of", *(f"{size:,}" for size in _BATCH_SIZES)]
    print(environment(), f"{gramvec.available_cpus()} threads", table(header, rows), sep="\n\n")


if __name__ == "__main__":
    main()
