"""Writing the tuned words and n-grams, in the precision of the model that they came from."""

from collections.abc import Iterator

import numpy as np

from gramvec import Progress, ProgressEvent
from gramvec._toolkit.arrays import ABSENT, Array, Floats, Longs, row_spans
from gramvec._toolkit.fitting import (
    COLUMNS,
    Sums,
    add_up,
    encoder_like,
    ngram_penalties,
    solve_ridge,
)
from gramvec._toolkit.models import ModelDraft, build_ngram_index, take
from gramvec._toolkit.words import Counts, Subwords, Vocabulary, list_buckets
from gramvec_trainer._training.corpus.vocabulary import unpack
from gramvec_trainer._tuning.source import Source

# The n-grams of this many words take about 250 MB while they are fitted.
_MOST_WORDS_FITTED = 20_000
_STEPS = 6
_SAMPLED_ROWS = 20_000


def write_words(
    draft: ModelDraft, source: Source, words: Counts, tuned: Floats, mapping: Floats
) -> Vocabulary:
    """Write the model's words, `tuned` where they are among `words`, and then the new ones."""
    old, ids = source.vocabulary, source.vocabulary.find(words.words)
    new = words.select(np.flatnonzero(ids == ABSENT))
    # A few examples must not make a word outrank those of a whole corpus.
    counts = np.append(old.counts, new.counts.clip(max=old.counts[-1]) if len(old) else new.counts)
    vocabulary = Vocabulary.build([*unpack(old.strings), *unpack(new.words)], counts)

    def blocks() -> Iterator[Floats]:
        for start, block in source.blocks():
            here = (start <= ids) & (ids < start + len(block))
            block[ids[here] - start] = tuned[here]
            yield block @ mapping
        yield tuned[ids == ABSENT] @ mapping

    draft.write_vocabulary(vocabulary)
    encoder = encoder_like(source.model.tables.vectors if source.model else "int8", next(blocks()))
    draft.write_table("vectors", source.dim, blocks(), encoder)
    return vocabulary


def write_ngrams(
    draft: ModelDraft,
    source: Source,
    vocabulary: Vocabulary,
    words: Counts,
    tuned: Floats,
    mapping: Floats,
    progress: Progress,
) -> Subwords:
    """Move the n-grams of `words` until they add up to the `tuned` vectors, as typos then do."""
    subwords, tables = source.subwords(words), source.model.tables if source.model else None
    words = words.select(np.arange(min(len(tuned), _MOST_WORDS_FITTED)))
    starts, listed = list_buckets(words.words, subwords)
    old = tables.ngram_index.buckets() if tables else np.empty(0, np.int64)
    # New words bring their n-grams, unless the model was made to do with few or none.
    is_new = source.vocabulary.find(words.words) == ABSENT
    buckets = np.union1d(old, listed[np.repeat(is_new, np.diff(starts))])
    if tables and (tables.pruned or not len(old)):
        buckets = old
    if not len(buckets):
        return Subwords(0, 0, 0)

    def rows_of(some: Array, mapping: Floats) -> Floats:
        rows = np.zeros((len(some), source.dim), np.float32)
        if tables:
            places, has_row = _places(some, old)
            rows[has_row] = take(tables.ngram_vectors, places[has_row])
        return rows @ mapping

    has_row = _places(listed, buckets)[1]
    moved, terms, uses = np.unique(listed[has_row], return_inverse=True, return_counts=True)
    kept_starts: Longs = np.cumsum(np.append(0, has_row))[starts]
    sizes = np.diff(kept_starts if tables and tables.pruned else starts).clip(min=1)
    means = Sums(kept_starts, terms.astype(np.int32), (1 / sizes).astype(np.float32))
    rows = rows_of(moved, whole := source.ngram_map @ mapping)
    misses = tuned[: len(sizes)] @ mapping - add_up(means, rows)
    solved = solve_ridge(
        means, ngram_penalties(uses), lambda x, y: misses[:, x:y], source.dim, _STEPS
    )
    for start, change in zip(range(0, source.dim, COLUMNS), solved, strict=True):
        rows[:, start : start + COLUMNS] += change[:, : source.dim - start]

    def final(some: Longs) -> Floats:
        block, (places, is_moved) = rows_of(some, whole), _places(some, moved)
        block[is_moved] = rows[places[is_moved]]
        return block

    def blocks() -> Iterator[Floats]:
        for start, stop in row_spans(len(buckets), source.dim):
            yield final(buckets[start:stop])
            progress(ProgressEvent("writing n-grams", stop, len(buckets), "rows"))

    sample = final(buckets[:: len(buckets) // _SAMPLED_ROWS + 1])
    encoder = encoder_like(tables.ngram_vectors if tables else "int2", sample)
    draft.write_table("ngram_vectors", source.dim, blocks(), encoder)
    draft.write_ngram_index(build_ngram_index(vocabulary.strings, subwords, buckets))
    return subwords


def _places(wanted: Array, ordered: Array) -> tuple[Longs, Array]:
    """Find values in a sorted array, and tell which of them are there."""
    places = np.searchsorted(ordered, wanted)
    return places, places < np.searchsorted(ordered, wanted, "right")
