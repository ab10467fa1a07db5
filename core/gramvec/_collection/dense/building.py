"""Writing the records' vectors and their index."""

import contextlib
from collections.abc import Callable

import numpy as np

from gramvec._ann.building import build_index
from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._base.arrays import ABSENT, Doubles, Floats, Longs, spans
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._collection.dense.balance import choose_weight
from gramvec._collection.dense.embedding import Embedder
from gramvec._collection.dense.index import MOST_SCANNED, read_table, stored_vectors
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.stored import StoredRecords
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._io.tables.record import ROWS_AT_ONCE, warn
from gramvec._store.atomic import explain_write_errors
from gramvec._store.draft import Draft
from gramvec._tables.encoders import to_int8

_MOST_SAMPLED_RECORDS, _MOST_SAMPLED_CHARACTERS = 2000, 2000


def write_meaning(
    draft: Draft,
    previous: Snapshot,
    segment: Segment,
    sources: Longs,
    is_whole: bool,
    threads: int,
    progress: Progress,
) -> tuple[MeaningInfo, IndexInfo | None]:
    """Write the vectors of a segment's records, and their index if they are many.

    A record takes the vector of its row in `sources`, which is one of `previous`, if it has one.
    A segment that `is_whole` collection renews the weight of meaning.
    """
    model, meaning, records = previous.model_folder, previous.manifest.meaning, segment.records
    assert model is not None
    assert meaning is not None
    embedder, dim, index = Embedder(model), model.manifest.settings.dim, None
    with contextlib.ExitStack() as teaching:
        encode: Callable[[list[str]], Floats] = embedder.vectors
        report = progress
        if meaning.teacher and (new := int(np.sum(sources == ABSENT))):
            from gramvec._teacher.records import record_encoder

            # A first build that is cut short goes on from the answers in this folder.
            beside = draft.target.with_name(f".{draft.target.name}.teaching")
            cache = None if previous.segments else beside
            encode = teaching.enter_context(record_encoder(model, cache, progress, new))
            report = silent
        sums = np.zeros((2, dim))
        sums[0] = _write_vectors(draft, previous, records, sources, encode, dim, report)
        for start, stop in spans(len(segment.deleted), ROWS_AT_ONCE):
            sums[0] -= stored_vectors(previous, segment.deleted[start:stop], dim).sum(0, float)
        sums[1] = _sum_of_lookups(embedder, previous, segment) if meaning.teacher else sums[0]
        draft.write_array("vector_sums", sums)
        table = read_table(draft.arrays(), segment.rows, dim)
        if segment.rows and not previous.segments and not table.norms.any():
            warn(f"the model {model.path} knows no word of the records, so only spelling counts")
        if np.count_nonzero(table.norms) >= MOST_SCANNED:
            with explain_write_errors(draft.target):
                index = build_index(table, draft.folder / INDEX_FILE, threads, progress)
    if is_whole:
        step = max(len(records) // _MOST_SAMPLED_RECORDS, 1)
        sample = [
            records.texts([row])[0][:_MOST_SAMPLED_CHARACTERS]
            for row in range(0, len(records), step)
        ]
        chosen = choose_weight(sample, model, embedder.resolver, meaning.teacher)
        meaning = meaning.model_copy(update={"chosen_weight": chosen})
    return meaning, index


def _write_vectors(
    draft: Draft,
    previous: Snapshot,
    records: StoredRecords,
    sources: Longs,
    encode: Callable[[list[str]], Floats],
    dim: int,
    progress: Progress,
) -> Doubles:
    """Copy or encode each record's vector, and return the sum of them as they are stored."""
    total = np.zeros(dim)
    with (
        draft.appending("vectors", np.int8, dim) as append_codes,
        draft.appending("vector_scales", np.float32) as append_scales,
        draft.appending("vector_norms", np.float32) as append_norms,
    ):
        for start, stop in spans(len(records), ROWS_AT_ONCE):
            some, vectors = sources[start:stop], np.empty((stop - start, dim), np.float32)
            new, old = np.flatnonzero(some == ABSENT), np.flatnonzero(some != ABSENT)
            vectors[new] = encode(records.texts((start + new).tolist()))
            vectors[old] = stored_vectors(previous, some[old], dim)
            codes, scales = to_int8(vectors)
            append_codes(codes)
            append_scales(scales)
            append_norms(scales > 0)
            total += np.einsum("i,ij->j", scales, codes, dtype=float)
            progress(ProgressEvent("embedding", stop, len(records), "records"))
    return total


def _sum_of_lookups(embedder: Embedder, previous: Snapshot, segment: Segment) -> Doubles:
    """What the model itself makes of a segment's records, less those that it deletes.

    Queries are centred on this, for they lie a little apart from the teacher's vectors.
    """
    total: Doubles = embedder.vectors([]).sum(0, float)
    for start, stop in spans(segment.rows, ROWS_AT_ONCE):
        total += embedder.vectors(segment.records.texts(range(start, stop))).sum(0, float)
    for start, stop in spans(len(segment.deleted), ROWS_AT_ONCE):
        total -= embedder.vectors(previous.texts(segment.deleted[start:stop].tolist())).sum(
            0, float
        )
    return total
