"""Writing a smaller copy of a model, and measuring what that lost."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from gramvec._base.arrays import Floats, Longs, spans, unit
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._base.results import Neighbor
from gramvec._convert.quantizing import write_compressed
from gramvec._convert.rewriting import after_step
from gramvec._io.arguments import check_whole
from gramvec._io.textfiles import FilePath
from gramvec._model.folder import ModelFolder
from gramvec._model.invented_words import invented_words
from gramvec._model.model import Model, load
from gramvec._model.writer import draft_model
from gramvec._tables.ngram_index import build_ngram_index
from gramvec._tables.rows import blocks
from gramvec._tables.strings import Strings
from gramvec._tables.subwords import list_buckets

CompressionMethod = Literal["pq", "int8", "float16"]

_ROWS_AT_ONCE = 8192
_WORDS_FOR_COSINE = 2000
_WORDS_FOR_OVERLAP = 300


@dataclass(frozen=True)
class CompressionReport:
    """What `compress` saved, and what it lost.

    Sizes are those of whole folders. The other figures come from samples of words.

    The cosines are means, between a word's vectors before and after; `unknown_cosine` is None
    for a model without n-grams. `neighbor_overlap` is the share of a known word's 10 exact
    neighbours in the original that the compressed model's index returns.
    """

    bytes_before: int
    bytes_after: int
    ngram_rows_before: int
    ngram_rows_after: int
    known_cosine: float
    unknown_cosine: float | None
    neighbor_overlap: float


def compress(
    model: Model | FilePath,
    output: FilePath,
    method: CompressionMethod = "pq",
    *,
    dsub: int = 1,
    ngram_dsub: int = 5,
    max_ngrams: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> CompressionReport:
    """Write a smaller copy of a model, and measure what it lost.

    Args:
        model: A model, or its folder.
        output: The folder to write.
        method: `pq` is the smallest, and leaves the context vectors out.
        dsub: For `pq`, how many of a word's values share one byte.
        ngram_dsub: The same for an n-gram.
        max_ngrams: Keep only this many n-gram rows, the most used.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.compress("my-model", "small").neighbor_overlap
    """
    if method not in get_args(CompressionMethod):
        raise InputError(f"unknown method {method!r}: choose pq, int8 or float16")
    check_whole(1, dsub=dsub, ngram_dsub=ngram_dsub)
    check_whole(0, max_ngrams=max_ngrams, optional=True)
    original = model if isinstance(model, Model) else load(model)
    folder, progress = original._folder, progress or silent
    if Path(output).exists() and folder.location.exists() and folder.location.samefile(output):
        raise InputError(f"compressing cannot be undone, so {output} is kept; name another output")
    step: dict[str, object] = {"step": "compress", "method": method, "max_ngrams": max_ngrams}
    if method == "pq":
        step |= {"dsub": dsub, "ngram_dsub": ngram_dsub}

    with draft_model(output, force) as draft:
        # Damage would otherwise get fresh checksums.
        progress(ProgressEvent("checking the model"))
        folder.verify()
        ngrams = _ngram_rows_to_keep(folder, max_ngrams)
        index = folder.tables.ngram_index
        if len(ngrams) < folder.manifest.ngram_rows:
            words, subwords = folder.vocabulary.strings, folder.tables.subwords
            index = build_ngram_index(words, subwords, index.buckets()[ngrams])
        draft.write_vocabulary(folder.vocabulary)
        draft.write_ngram_index(index)
        for name, rows in folder.all_rows().items():
            if (method, name) != ("pq", "context_vectors"):
                ids, width = (ngrams, ngram_dsub) if name == "ngram_vectors" else (None, dsub)
                write_compressed(draft, name, rows, method, progress, width, ids)
        for name, extra in folder.extra_rows().items():
            draft.write_array(name, extra)
        draft.publish(after_step(folder, step), progress, compact_index=method == "pq")
    progress(ProgressEvent("measuring the loss"))
    compressed = load(output)
    return CompressionReport(
        folder_bytes(original),
        folder_bytes(compressed),
        folder.manifest.ngram_rows,
        len(ngrams),
        *measure_loss(original, compressed, compressed.neighbors),
    )


def _ngram_rows_to_keep(folder: ModelFolder, most: int | None) -> Longs:
    """The rows that add most to the vocabulary's vectors, in their stored order."""
    rows = folder.tables.ngram_vectors
    uses = _uses_of_ngram_rows(folder)
    # The rows of a pruned model also serve the training words that pruning dropped.
    uses += folder.tables.pruned
    lengths, is_trained = np.zeros(len(uses), np.float32), uses > 0
    for start, block in blocks(rows):
        lengths[start : start + len(block)] = np.linalg.norm(block, axis=1)
        # fastText's files also hold the buckets that training never reached, with the random
        # values within ±1 / dim that they started from.
        is_trained[start : start + len(block)] |= np.abs(block).max(axis=1) > 1 / rows.dim
    ranked = np.lexsort((-lengths, -lengths * uses))
    return np.sort(ranked[is_trained[ranked]][:most])


def _uses_of_ngram_rows(folder: ModelFolder) -> Longs:
    """For each row, how many n-grams of vocabulary words fall on it."""
    buckets = folder.tables.ngram_index.buckets()
    uses = np.zeros(len(buckets), np.int64)
    text, offsets = folder.vocabulary.strings
    for start, stop in spans(len(offsets) - 1 if len(buckets) else 0, _ROWS_AT_ONCE):
        listed = list_buckets(Strings(text, offsets[start : stop + 1]), folder.tables.subwords)[1]
        used, counts = np.unique(listed, return_counts=True)
        rows = np.searchsorted(buckets, used).clip(max=len(buckets) - 1)
        has_row = buckets[rows] == used
        uses[rows[has_row]] += counts[has_row]
    return uses


def unknown_words(model: Model) -> list[str]:
    return [word for word in invented_words(model._folder.vocabulary) if word not in model]


def measure_loss(
    original: Model, copy: Model, neighbors_in_copy: Callable[[str], list[Neighbor]]
) -> tuple[float, float | None, float]:
    """Return the mean cosines of known and unknown words, and the overlap of neighbours."""
    known = random.Random(0).sample(original.words, min(len(original.words), _WORDS_FOR_COSINE))
    known_cosine, unknown_cosine = (
        _mean_cosine(original.vectors(words), copy.vectors(words))
        for words in (known, unknown_words(original))
    )
    kept = wanted = 0
    for word in known[:_WORDS_FOR_OVERLAP]:
        before = {neighbor.word for neighbor in original.neighbors(word, exact=True)}
        kept += sum(neighbor.word in before for neighbor in neighbors_in_copy(word))
        wanted += len(before)
    overlap = kept / wanted if wanted else 1.0
    return 1.0 if known_cosine is None else known_cosine, unknown_cosine, overlap


def _mean_cosine(before: Floats, after: Floats) -> float | None:
    """Average the cosines of the words that had a vector. One that lost it counts as 0."""
    cosines = np.einsum("ij,ij->i", unit(before), unit(after))[before.any(axis=1)]
    return min(float(cosines.mean()), 1.0) if len(cosines) else None


def folder_bytes(model: Model) -> int:
    manifest = model._folder.manifest
    return len(manifest.to_json()) + sum(file.bytes for file in manifest.files.values())
