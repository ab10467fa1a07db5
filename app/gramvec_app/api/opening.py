"""Getting a model ready to serve: every byte verified, and the event loop's code loaded."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import gramvec
from gramvec._folder import Folder
from gramvec._resources import available_cpus


def open_for_serving(path: Path) -> gramvec.Model:
    """The tables of vectors, which are nearly all of a model, are verified during the warm-up."""
    folder = Folder(path)
    files = set(folder.manifest.files)
    tables = files & {f"{name}.npy" for name in folder.manifest.encodings}
    # Kernels follow the offsets in the other files unchecked. A damaged table only gives nonsense.
    folder.verify(*files - tables)
    with ThreadPoolExecutor(available_cpus(), "verify") as threads:
        checks = [threads.submit(folder.verify, name) for name in sorted(tables)]
        try:
            model = gramvec.Model(folder)
            with np.errstate(all="ignore"):
                _warm_up(model)
        finally:
            for check in checks:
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
