"""Train one peer in a process of its own, and report the cost before it saves."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measured import peak_mb

Save = Callable[[str], None]


def train_fasttext(options: argparse.Namespace) -> Save:
    import fasttext

    model = fasttext.train_unsupervised(
        options.corpus,
        model=options.model,
        loss=options.loss,
        dim=options.dim,
        epoch=options.epochs,
        minn=options.minn,
        maxn=options.maxn,
        thread=options.threads,
        verbose=0,
    )
    save: Save = model.save_model
    return save


def train_gensim(options: argparse.Namespace) -> Save:
    from gensim.models.fasttext import FastText, save_facebook_model

    # `corpus_file` is gensim's fast path; the other values are fastText's defaults.
    model = FastText(
        corpus_file=options.corpus,
        sg=options.model == "skipgram",
        hs=options.loss == "hs",
        negative=5 if options.loss == "ns" else 0,
        vector_size=options.dim,
        epochs=options.epochs,
        min_n=options.minn,
        max_n=options.maxn,
        workers=options.threads,
        alpha=0.05,
        min_alpha=0.0,
        sample=1e-4,
        ns_exponent=0.5,
    )
    return lambda path: save_facebook_model(model, path)


TRAINERS = {"fasttext": train_fasttext, "gensim": train_gensim}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=TRAINERS)
    parser.add_argument("corpus")
    parser.add_argument("output", type=Path, help="the .bin to write; the cost goes beside it")
    parser.add_argument("--model", default="skipgram")
    parser.add_argument("--loss", default="ns")
    for name, default in {"dim": 100, "epochs": 5, "minn": 3, "maxn": 6, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    started = time.perf_counter()
    save = TRAINERS[options.peer](options)
    cost = {"seconds": time.perf_counter() - started, "peak_mb": peak_mb()}
    save(str(options.output))
    options.output.with_suffix(".json").write_text(json.dumps(cost))


if __name__ == "__main__":
    main()
