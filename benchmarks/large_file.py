"""A fastText .bin of the published size, grown from a real model so that it has real structure.

The words are the source's, followed by random stems of it with another word's ending, another
word's beginning, or a whole other word attached. Each word's own row and context row are its
stem's. A bucket that an n-gram of the source's vocabulary falls in gets that n-gram's row, and the
others start at zero. All rows are turned into 300 dimensions by one map that keeps angles. Word
and bucket rows then get independent noise in all dimensions, half as long as the row (for an empty
bucket, as the median row).
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gramvec._base.arrays import Floats, Longs, row_spans
from gramvec._convert.formats import fasttext_header as layout
from gramvec._convert.formats.fasttext_writer import output_rows, own_rows
from gramvec._model.folder import ModelFolder
from gramvec._tables.rows import take
from gramvec._tables.subwords import list_buckets

DIM = 300
NOISE = 0.5


def write_large_file(source: Path, path: Path, word_count: int, buckets: int) -> None:
    folder = ModelFolder(source)
    subwords, source_dim = folder.tables.subwords, folder.tables.vectors.dim
    if not subwords.maxn or source_dim > DIM or len(folder.vocabulary) ** 2 < 4 * word_count:
        raise SystemExit(f"{source} needs n-grams, thousands of words and at most {DIM} dimensions")
    chance = np.random.default_rng(0)
    spread = np.linalg.qr(chance.standard_normal((DIM, source_dim)))[0].T.astype(np.float32)
    words, stems = _grow_words(list(folder.vocabulary), word_count)
    counts = 5 * word_count // np.arange(1, word_count + 1)
    header = layout.Header(
        *(DIM, 5, 5, 5, 5, 1, 2, 2),  # skip-gram with negative sampling, at fastText's defaults
        *(buckets, subwords.minn, subwords.maxn, 100, 1e-4),
        *(word_count, word_count, 0, int(counts.sum())),
    )
    with path.open("wb") as file:
        file.write(layout.opening(header))
        entries = zip(words, counts.tolist(), strict=True)
        file.writelines(layout.word_entry(word, count) for word, count in entries)
        file.write(layout.dense_opening(word_count + buckets, DIM))
        word_rows = np.vstack(list(own_rows(folder.tables))) @ spread
        file.writelines(_with_noise(word_rows, stems, chance))
        ngram_rows, choices = _ngram_rows(folder, buckets)
        file.writelines(_with_noise(ngram_rows @ spread, choices, chance))
        file.write(layout.dense_opening(word_count, DIM))
        contexts = np.vstack(list(output_rows(folder))) @ spread
        file.writelines(contexts[stems[a:b]].data for a, b in row_spans(word_count, DIM))


def _grow_words(real: list[str], count: int) -> tuple[list[str], Longs]:
    """Distinct words, and for each the id of its stem in the source."""
    chance = random.Random(0)
    stems = {word: stem for stem, word in enumerate(real[:count])}
    while len(stems) < count:
        picks = chance.choices(range(len(real)), k=count - len(stems))
        for stem, other in zip(picks, chance.choices(real, k=len(picks)), strict=True):
            word = real[stem]
            forms = (word + other[-2:], word + other[-3:], other[:3] + word, word + other)
            stems.setdefault(forms[chance.getrandbits(2)], stem)
    return list(stems), np.fromiter(stems.values(), np.int64)


def _ngram_rows(folder: ModelFolder, buckets: int) -> tuple[Floats, Longs]:
    """The source's rows and a last one of zeros, and the one that each new bucket takes."""
    tables, strings = folder.tables, folder.vocabulary.strings
    old_buckets = list_buckets(strings, tables.subwords)[1]
    new_buckets = list_buckets(strings, tables.subwords._replace(buckets=buckets))[1]
    stored = tables.ngram_index.buckets()
    has_row = np.isin(old_buckets, stored)
    # Where n-grams collide, that of the more frequent word wins.
    filled, first = np.unique(new_buckets[has_row], return_index=True)
    rows = take(tables.ngram_vectors, np.searchsorted(stored, old_buckets[has_row][first]))
    choices = np.full(buckets, len(rows))
    choices[filled] = np.arange(len(rows))
    return np.pad(rows, ((0, 1), (0, 0))), choices


def _with_noise(rows: Floats, choices: Longs, chance: np.random.Generator) -> Iterator[memoryview]:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    lengths[lengths == 0] = np.median(lengths)
    # Uniform values are quicker to draw than normal ones. Their variance is 1/12.
    scales = lengths * np.float32(NOISE * np.sqrt(12 / DIM))
    for start, stop in row_spans(len(choices), DIM):
        block = chance.random((stop - start, DIM), np.float32)
        block -= 0.5
        block *= scales[choices[start:stop]]
        block += rows[choices[start:stop]]
        yield block.data
