"""Getting a model ready to serve: every byte verified, and the event loop's code loaded."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import gramvec


def open_for_serving(path: Path) -> gramvec.Model:
    """The tables of vectors, which are nearly all of a model, are verified during the warm-up."""
    model = gramvec.load(path)
    # Kernels follow the offsets in the other files unchecked. A damaged table only gives nonsense.
    model.verify(tables=False)
    with ThreadPoolExecutor(1, "verify") as thread:
        check = thread.submit(model.verify)
        try:
            with np.errstate(all="ignore"):
                _warm_up(model)
        finally:
            check.result()
    return model


def unknown_word(model: gramvec.Model) -> str:
    return model.words[len(model.words) // 2] + "qx"


def _warm_up(model: gramvec.Model) -> None:
    words = [model.words[0], unknown_word(model)]
    model.lookups(words)
    model.embed(words, "sif")
    for word in words:
        model.compose(word)
        model.neighbors(word)
    model.neighbors([1.0] * model.dim, exclude=words)
