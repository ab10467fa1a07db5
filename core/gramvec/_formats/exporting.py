"""Writing a model as a file that fastText, gensim or word2vec reads."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import orjson
from xopen import xopen

from gramvec._base.arrays import Floats
from gramvec._base.atomic import explain_write_errors, flush, scratch_beside
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._formats.fasttext_writer import fasttext_chunks
from gramvec._model import Model, verified_folder
from gramvec._store.model_folder import ModelFolder
from gramvec._tables.rows import blocks

ExportFormat = Literal["fasttext", "vec", "word2vec"]

# The bytes that would end a key early for the format's readers.
_FORBIDDEN = {"fasttext": rb"\0", "vec": rb"[\0 \t\n\v\f\r]", "word2vec": rb"[ \n]"}
_TEXT_NAME = re.compile(r"\.(vec|txt)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


@dataclass(frozen=True)
class ExportReport:
    """What `export_model` wrote.

    `has_ngrams` says whether the file gives vectors for unknown words too.
    """

    format: str
    words: int
    dim: int
    has_ngrams: bool
    bytes: int


def export_model(
    model: Model | str | os.PathLike[str],
    file: str | os.PathLike[str],
    format: ExportFormat | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> ExportReport:
    """Write a model as a file for fastText, gensim or word2vec. It appears whole or not at all.

    Args:
        model: A model, or its folder.
        file: The file to write. A last ending of .gz, .bz2, .xz or .zst compresses it.
        format: By default vec for a name ending in .vec or .txt, and otherwise fasttext.
        force: Replace the file if it exists.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.export_model("my-model", "my-model.bin")
    """
    path = Path(file)
    format = format or ("vec" if _TEXT_NAME.search(path.name) else "fasttext")
    if format not in _FORBIDDEN:
        raise InputError(f"`format` must be one of {', '.join(_FORBIDDEN)}, not {format!r}")
    _check_target(path, force)
    folder = verified_folder(model)
    _check_keys(folder, format)

    target = path.resolve()
    with scratch_beside(target) as scratch, explain_write_errors(path):
        staged = scratch / path.name
        with xopen(staged, "wb", threads=0) as stream:
            stream.writelines(_chunks(folder, format, progress or silent))
        flush(staged)
        _check_target(path, force)
        staged.replace(target)
        flush(target.parent)
    return ExportReport(
        format=format,
        words=len(folder.vocabulary),
        dim=folder.manifest.settings.dim,
        has_ngrams=format == "fasttext" and folder.tables.subwords.maxn > 0,
        bytes=target.stat().st_size,
    )


def _check_target(path: Path, force: bool) -> None:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is a folder, a device or a pipe; name a file to write")
    if path.exists() and not force:
        raise InputError(f"the file {path} exists; pass `force=True` to replace it")


def _check_keys(folder: ModelFolder, format: str) -> None:
    text, offsets = folder.vocabulary.strings
    if found := re.search(_FORBIDDEN[format], text.data):
        word = folder.vocabulary[int(np.searchsorted(offsets, found.start(), "right")) - 1]
        others = [name for name, bad in _FORBIDDEN.items() if not re.search(bad, text.data)]
        remedy = f"use `format={others[0]!r}`" if others else "import the model without such words"
        raise InputError(
            f"the {format} format cannot hold the word {word[:60]!r}, because its readers end a "
            f"word at {found[0].decode()!r}; {remedy}"
        )


def _chunks(folder: ModelFolder, format: str, progress: Progress) -> Iterator[bytes]:
    if format == "fasttext":
        return fasttext_chunks(folder, progress)
    return _word_chunks(folder, _as_text if format == "vec" else np.ndarray.tobytes, progress)


def _word_chunks(
    folder: ModelFolder, encode: Callable[[Floats], bytes], progress: Progress
) -> Iterator[bytes]:
    vocabulary, vectors = folder.vocabulary, folder.tables.vectors
    yield b"%d %d\n" % (len(vocabulary), vectors.dim)
    for start, block in blocks(vectors):
        records = zip(vocabulary[start : start + len(block)], block, strict=True)
        yield b"".join(b"%b %b\n" % (word.encode(), encode(row)) for word, row in records)
        progress(ProgressEvent("writing words", start + len(block), len(vocabulary)))


def _as_text(vector: Floats) -> bytes:
    """Print a vector's values with spaces between them.

    orjson prints the shortest digits that read back as the same float32, and does so fast.
    """
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", b" ")
