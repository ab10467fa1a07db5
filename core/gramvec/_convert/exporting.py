"""Writing a model as files that fastText, gensim, word2vec or the Embedding Projector reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
from xopen import xopen

from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, silent
from gramvec._convert.formats.endings import (
    ExportFormat,
    compression_named_by,
    format_named_by,
    metadata_beside,
)
from gramvec._convert.formats.fasttext_writer import fasttext_chunks
from gramvec._convert.formats.vectors_writer import metadata_chunks, vector_chunks
from gramvec._io.outputs import staged_outputs
from gramvec._io.tables.record import warn
from gramvec._io.textfiles import FilePath, open_binary
from gramvec._model.folder import ModelFolder
from gramvec._model.model import Model, verified_folder

# The bytes that would end a key early for the format's readers.
_FORBIDDEN = {"fasttext": rb"\0", "vec": rb"[\0 \t\n\v\f\r]", "word2vec": rb"[ \n]"}


@dataclass(frozen=True)
class ExportReport:
    """What `export_model` wrote.

    `has_ngrams` says whether the file gives vectors for unknown words too. `metadata_file` is the
    second file of the tsv format, which holds the words and counts towards `bytes`.
    """

    format: str
    words: int
    dim: int
    has_ngrams: bool
    bytes: int
    metadata_file: str | None = None


def export_model(
    model: Model | FilePath,
    file: FilePath,
    format: ExportFormat | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> ExportReport:
    """Write a model as a file for other tools. It appears whole or not at all.

    Args:
        model: A model, or its folder.
        file: The file to write. A last ending of .gz, .bz2, .xz or .zst compresses it.
        format: By default the one that the ending names: vec for .vec or .txt, word2vec for .w2v,
            tsv for .tsv, and otherwise fasttext. An ending such as .csv or .npy is refused. tsv is
            for the Embedding Projector, and puts the words of v.tsv into v.metadata.tsv.
        force: Replace the file if it exists, and for tsv the second file too.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.export_model("my-model", "my-model.bin")
    """
    path = Path(file)
    format = format or format_named_by(path)
    if format not in (formats := get_args(ExportFormat)):
        raise InputError(f"`format` must be one of {', '.join(formats)}, not {format!r}")
    folder, progress = verified_folder(model), progress or silent
    _check_fit(folder, format)
    if folder.manifest.labels:
        warn("only the vectors are exported, so keep the model itself to classify")
    if format == "fasttext":
        contents = {path: fasttext_chunks(folder, progress)}
    else:
        contents = {path: vector_chunks(folder, format, progress)}
    if metadata := metadata_beside(path) if format == "tsv" else None:
        contents[metadata] = metadata_chunks(folder)
    with staged_outputs(list(contents), [], force) as staged:
        if metadata:
            _check_is_labels(metadata, path)
        for name, chunks in zip(staged, contents.values(), strict=True):
            with xopen(name, "wb", threads=0, format=compression_named_by(path)) as stream:
                stream.writelines(chunks)
    return ExportReport(
        format=format,
        words=len(folder.vocabulary),
        dim=folder.manifest.settings.dim,
        has_ngrams=format == "fasttext" and folder.tables.subwords.maxn > 0,
        bytes=sum(name.stat().st_size for name in contents),
        metadata_file=str(metadata) if metadata else None,
    )


def _check_is_labels(metadata: Path, vectors: Path) -> None:
    """Refuse to replace a file that the user did not name, unless an export could have made it."""
    if not metadata.exists():
        return
    with open_binary(metadata) as lines:
        has_columns = b"\t" in lines.readline()
    if has_columns or not vectors.exists():
        raise InputError(
            f"the words would replace {metadata}, which is no part of an earlier export; move it "
            "away, or choose another name"
        )


def _check_fit(folder: ModelFolder, format: str) -> None:
    """Refuse a model that the format's readers would misread or turn down."""
    text, offsets = folder.vocabulary.strings
    if format == "tsv":
        if folder.manifest.settings.dim < 2:
            raise InputError("the Embedding Projector needs two dimensions; use `format='vec'`")
    elif found := re.search(_FORBIDDEN[format], text.data):
        word = folder.vocabulary[int(np.searchsorted(offsets, found.start(), "right")) - 1]
        others = [name for name, bad in _FORBIDDEN.items() if not re.search(bad, text.data)]
        remedy = f"use `format={others[0]!r}`" if others else "import the model without such words"
        raise InputError(
            f"the {format} format cannot hold the word {word[:60]!r}, because its readers end a "
            f"word at {found[0].decode()!r}; {remedy}"
        )
