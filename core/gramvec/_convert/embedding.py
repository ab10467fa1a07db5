"""Embedding the lines or records of a source into a NumPy or Parquet file."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gramvec._base.arrays import Floats
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._base.results import Pooling
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.outputs import staged_outputs
from gramvec._io.sources import Input, classify
from gramvec._io.tables.parquet import import_pyarrow, writing_parquet
from gramvec._io.tables.record import ReadOptions
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import text_batches
from gramvec._model.model import Model, load
from gramvec._store.arrays import appending_array


@dataclass(frozen=True)
class EmbeddingReport:
    """What `embed_to_file` wrote: `rows` vectors of `dim` values, `empty` of them all zeros."""

    rows: int
    dim: int
    empty: int
    bytes: int


def embed_to_file(
    model: Model | FilePath,
    source: Input,
    output: FilePath,
    *,
    field: str | Sequence[str] | None = None,
    sheet: str | None = None,
    pooling: Pooling | None = None,
    repair: bool = False,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    force: bool = False,
    progress: Progress | None = None,
) -> EmbeddingReport:
    """Write a vector for each line or record, in order. The file appears whole or not at all.

    Args:
        model: A model, or its folder.
        source: As for `read_texts`. A record without text gets a row of zeros.
        output: A .npy file, or a .parquet file with the columns `text` and `vector`.
        field: The field of each record that holds its text, or several.
        sheet: The sheet to read, if several of a workbook have these fields.
        pooling: As for `Model.embed`.
        repair: As for `Model.embed`.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        force: Replace the file if it exists.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.embed_to_file(model, "products.csv", "products.npy", field="title")
    """
    path = Path(output)
    if path.suffix.lower() not in (".npy", ".parquet"):
        raise InputError(f"cannot tell what to write to {path}; end its name in .npy or .parquet")
    paths, items = classify(source)
    model = model if isinstance(model, Model) else load(model)
    reading = ReadOptions(field_names(field), encoding, encoding_errors, sheet, row_by_row=True)
    rows = empty = 0
    with staged_outputs([path], paths, force) as [staged]:
        with _writing(staged, model.dim) as write:
            for texts in text_batches(paths, items, reading):
                vectors = model.embed(texts, pooling, repair)
                write(texts, vectors)
                rows += len(texts)
                empty += int(np.count_nonzero(~vectors.any(axis=1)))
                (progress or silent)(ProgressEvent("embedding", rows, None, "texts"))
        if not rows:
            raise InputError("there is nothing to embed: the input holds no lines or records")
    return EmbeddingReport(rows, model.dim, empty, path.stat().st_size)


@contextlib.contextmanager
def _writing(path: Path, dim: int) -> Iterator[Callable[[list[str], Floats], None]]:
    """Yield a function that appends texts and their vectors to a .npy or .parquet file."""
    if path.suffix.lower() == ".npy":
        with appending_array(path, np.float32, dim) as append_rows:
            yield lambda _, vectors: append_rows(vectors)
        return
    arrow = import_pyarrow(path.name)
    schema = arrow.schema({"text": arrow.string(), "vector": arrow.list_(arrow.float32(), dim)})
    as_lists = arrow.FixedSizeListArray.from_arrays
    with writing_parquet(path, schema) as append:
        yield lambda texts, vectors: append([texts, as_lists(vectors.ravel(), dim)])
