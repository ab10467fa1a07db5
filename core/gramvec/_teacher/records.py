"""Encoding a collection's records with the teacher of its model."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from gramvec._base.arrays import Floats, unit
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._model.folder import ModelFolder
from gramvec._model.model import Model
from gramvec._teacher.answers import open_answers
from gramvec._teacher.files import TransformerFiles
from gramvec._teacher.loading import TRANSFORMER, LoadedTeacher
from gramvec._teacher.transformer import Transformer

# An array of a taught model. It takes the teacher's unit vectors, each followed by a 1, into the
# model's space.
TEACHER_MAP = "teacher_map"


@contextlib.contextmanager
def record_encoder(
    model: ModelFolder,
    cache: Path | None = None,
    progress: Progress = silent,
    total: int | None = None,
) -> Iterator[Callable[[list[str]], Floats]]:
    """Yield a function from texts to unit vectors in the model's space, or zeros for a blank text.

    If the block fails, the teacher's answers stay in the folder `cache` for the next attempt.
    Progress counts the texts of all calls, of which there will be `total`.
    """
    teacher = _teacher_of(model)
    to_model = model.arrays.get(TEACHER_MAP, np.float32, None, model.manifest.settings.dim)
    steps = [x for x in model.manifest.history if x["step"] == "teach" or x.get("epochs")]
    is_tuned, done = steps[-1]["step"] == "tune", 0
    lookups = Model(model).embed

    def encode(texts: list[str]) -> Floats:
        nonlocal done
        rows = [row for row, text in enumerate(texts) if text.strip()]
        vectors, first = np.zeros((len(texts), to_model.shape[1]), np.float32), 0
        skipped = done + len(texts) - len(rows)

        def report(count: int) -> None:
            progress(ProgressEvent("asking the teacher", skipped + count, total, "records"))

        for block in answers.vectors([texts[row] for row in rows], report):
            vectors[rows[first : first + len(block)]] = unit(block @ to_model[:-1] + to_model[-1])
            first += len(block)
        done += len(texts)
        # The map lacks what tuning did to each word, which queries have.
        return unit(vectors + unit(lookups(texts))) if is_tuned else vectors

    with open_answers(teacher, cache, keep=False) as answers:
        yield encode


def _teacher_of(model: ModelFolder) -> LoadedTeacher:
    steps = [step for step in model.manifest.history if step["step"] == "teach"]
    if not steps or steps[-1]["kind"] != TRANSFORMER:
        raise InputError(
            "`teacher` needs a model that a transformer taught, by its name or folder; make one "
            "with `gramvec teach`"
        )
    if TEACHER_MAP not in model.arrays:
        raise InputError(
            "`teacher` needs a model that was taught by gramvec 0.4 or later; teach it again"
        )
    return _load(steps[-1]["teacher"], steps[-1]["revision"], steps[-1].get("folder"))


@functools.lru_cache(maxsize=2)  # A server encodes a few records at a time.
def _load(name: str, revision: str, folder: str | None) -> LoadedTeacher:
    files = None
    if folder is None:
        files = TransformerFiles(name, revision)
    elif Path(folder).is_dir():
        files = TransformerFiles(Path(folder))
    if files is None or files.revision != revision:
        raise InputError(
            f"the model's teacher {folder} has {'changed' if files else 'gone'}; put back the "
            "folder that taught it, or teach and index again"
        )
    return LoadedTeacher("documents", name, revision, Transformer(files).encode_documents)
