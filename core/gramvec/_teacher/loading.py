"""The three kinds of teacher behind one interface, and the checks on what they answer."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from gramvec._base.arrays import Floats, unit
from gramvec._base.errors import InputError
from gramvec._io.own_files import is_own_folder
from gramvec._io.textfiles import FilePath
from gramvec._model.model import Model, load
from gramvec._store.folder import MANIFEST
from gramvec._teacher.files import TransformerFiles
from gramvec._teacher.transformer import Transformer

TRANSFORMER = "sentence-transformers"

Encode = Callable[[list[str]], ArrayLike]
Teacher = FilePath | Model | Encode


@dataclass(frozen=True)
class LoadedTeacher:
    """A teacher that is ready to be asked. A function has no `revision`.

    `folder` is where a transformer that is not from the Hub can be found again.
    """

    kind: str
    name: str
    revision: str | None
    encode: Encode
    folder: str | None = None

    def ask(self, texts: list[str]) -> Floats:
        """Return a unit vector for each text, or zeros for one that the teacher does not know."""
        answer = self.encode(list(texts))
        try:
            vectors = np.asarray(answer, np.float64)
        except (TypeError, ValueError) as error:
            raise self.fault(f"returned no array of numbers ({error})") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
            raise self.fault(f"returned the shape {vectors.shape} for {len(texts):,} texts")
        if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
            raise self.fault(f"returned NaN or infinity for {texts[is_finite.argmin()]!r:.80}")
        return unit(cast(Floats, vectors)).astype(np.float32)

    def fault(self, problem: str) -> InputError:
        return InputError(
            f"the teacher {self.name} {problem}; it must give each text a row of finite numbers, "
            "all of one length, so mend it or choose another `teacher`"
        )


def load_teacher(teacher: Teacher) -> LoadedTeacher:
    """Tell which kind of teacher this is, and load it."""
    if isinstance(teacher, Model):
        return _model_teacher(teacher)
    if isinstance(teacher, str | os.PathLike):
        if _is_model(Path(teacher)):
            return _model_teacher(load(teacher))
        files = TransformerFiles(teacher)
        folder = None if files.is_on_hub else str(files.folder)
        encode = Transformer(files).encode
        return LoadedTeacher(TRANSFORMER, files.name, files.revision, encode, folder)
    # A loaded SentenceTransformer can be called too, but not with texts.
    function = getattr(teacher, "encode", teacher)
    if not callable(function):
        raise InputError(
            "`teacher` must be a sentence-transformers name or folder, a gramvec model, or a "
            f"function from a list of texts to an array, not {type(teacher).__name__}"
        )
    name = getattr(function, "__qualname__", type(function).__name__)
    return LoadedTeacher("function", name, None, function)


def _is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file() and is_own_folder({each.name for each in path.iterdir()})


def _model_teacher(model: Model) -> LoadedTeacher:
    model.verify()
    # The plain mean would teach that `the` matters as much as any other word.
    pooling = "sif" if model.pooling == "mean" else model.pooling
    name = model.path.resolve().name
    return LoadedTeacher(
        "gramvec", name, model.fingerprint, lambda texts: model.embed(texts, pooling)
    )
