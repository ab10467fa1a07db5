"""A model as the bytes of a fastText .bin file of version 12."""

from collections.abc import Iterator

import numpy as np

from gramvec._base.arrays import Floats, row_spans
from gramvec._base.progress import Progress
from gramvec._convert.formats.fasttext_header import (
    LOSSES,
    MODELS,
    Header,
    dense_opening,
    opening,
    word_entry,
)
from gramvec._convert.rewriting import tracked
from gramvec._model.folder import ModelFolder
from gramvec._tables.composing import Tables, add_ngram_rows
from gramvec._tables.rows import blocks, take
from gramvec._tables.strings import Strings

_LARGEST_FIELD = 2**31 - 1
# fastText lacks two of our losses. Their scores, like those of its softmax, are log probabilities.
_NEAREST_LOSS = {"hs": "hs", "softmax": "softmax", "nce": "softmax", "sampled-softmax": "softmax"}
_CODES = {name: code for names in (LOSSES, MODELS) for code, name in names.items()}


def fasttext_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    header, tables = _header(folder), folder.tables
    yield opening(header)
    # Both readers divide by counts, so a model without any gets ones.
    for word, count in zip(folder.vocabulary, folder.vocabulary.counts, strict=True):
        yield word_entry(word, max(count, 1))

    def stored(rows: Iterator[Floats], stage: str, total: int) -> Iterator[bytes]:
        return (block.tobytes() for block in tracked(rows, stage, total, progress))

    yield dense_opening(header.words + header.buckets, header.dim)
    yield from stored(own_rows(tables), "writing words", header.words)
    yield from stored(_bucket_rows(tables, header.buckets), "writing n-grams", header.buckets)
    yield dense_opening(header.words, header.dim)
    yield from stored(output_rows(folder), "writing contexts", header.words)


def _header(folder: ModelFolder) -> Header:
    """Make the file's header. Settings that the model does not record get fastText's defaults."""
    settings, subwords = folder.manifest.settings, folder.tables.subwords
    return Header(
        dim=settings.dim,
        window=_field(settings.window, 5),
        epochs=_field(settings.epochs, 5),
        min_count=_field(settings.min_count, 1),
        negatives=_field(settings.negatives, 5),
        word_ngrams=1,
        loss=_CODES[_NEAREST_LOSS.get(settings.loss or "", "ns")],
        model=_CODES["cbow" if settings.model == "cbow" else "skipgram"],
        buckets=subwords.buckets if subwords.maxn else 0,
        minn=subwords.minn,
        maxn=subwords.maxn,
        lr_update_rate=100,
        sample=1e-4 if settings.sample is None else settings.sample,
        entries=len(folder.vocabulary),
        words=len(folder.vocabulary),
        labels=0,
        tokens=folder.manifest.tokens,
    )


def _field(value: int | None, default: int) -> int:
    return default if value is None else min(value, _LARGEST_FIELD)


def own_rows(tables: Tables) -> Iterator[Floats]:
    """Yield a row for each word, such that its mean with the word's n-gram rows is its vector."""
    for start, vectors in blocks(tables.vectors):
        words = Strings(tables.words.text, tables.words.offsets[start : start + len(vectors) + 1])
        sums = np.zeros(vectors.shape, np.float32)
        ngrams, _ = add_ngram_rows(
            words, tables.subwords, tables.ngram_index, tables.ngram_vectors, sums
        )
        yield vectors * (1 + ngrams[:, None]).astype(np.float32) - sums


def _bucket_rows(tables: Tables, count: int) -> Iterator[Floats]:
    """Yield a row for every bucket, with zeros for those that the model has none for."""
    buckets, dim = tables.ngram_index.buckets(), tables.vectors.dim
    for start, stop in row_spans(count, dim):
        first, last = np.searchsorted(buckets, [start, stop])
        block = np.zeros((stop - start, dim), np.float32)
        block[buckets[first:last] - start] = take(tables.ngram_vectors, np.arange(first, last))
        yield block


def output_rows(folder: ModelFolder) -> Iterator[Floats]:
    count, dim = len(folder.vocabulary), folder.tables.vectors.dim
    if rows := folder.context_rows():
        return (block for _, block in blocks(rows))
    return (np.zeros((stop - start, dim), np.float32) for start, stop in row_spans(count, dim))
