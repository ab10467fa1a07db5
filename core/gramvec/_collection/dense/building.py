"""Writing the records' vectors and their index."""

import numpy as np

from gramvec._ann.building import build_index
from gramvec._ann.index_info import INDEX_FILE, IndexInfo
from gramvec._base.arrays import Longs, spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._collection.dense.balance import choose_weight
from gramvec._collection.dense.index import read_table, read_weighting
from gramvec._collection.dense.pooling import Pooler, fit_weighting
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.stored import StoredRecords
from gramvec._collection.segment import Segment
from gramvec._collection.snapshot import Snapshot
from gramvec._io.tables.record import ROWS_AT_ONCE
from gramvec._store.atomic import explain_write_errors
from gramvec._store.draft import Draft
from gramvec._tables.encoders import to_int8

_FEWEST_INDEXED = 10_000
_MOST_SAMPLED_RECORDS = 50_000
_MOST_SAMPLED_CHARACTERS = 20_000_000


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

    A segment that `is_whole` collection renews the weights of words and of meaning.
    """
    model, meaning, records = previous.model_folder, previous.manifest.meaning, segment.records
    assert model is not None
    assert meaning is not None
    size, dim = len(records), model.manifest.settings.dim
    if is_whole:
        weighting = fit_weighting(model, list((sample := _sample(records)).values()))
        draft.write_array("word_weights", weighting.word_weights)
        draft.write_array("vector_centre", weighting.centre)
    else:
        weighting = read_weighting(previous.segments[0], model)
    pooler, index = Pooler(model, weighting), None
    with (
        draft.appending("vectors", np.int8, dim) as append_codes,
        draft.appending("vector_scales", np.float32) as append_scales,
        draft.appending("vector_norms", np.float32) as append_norms,
    ):
        for start, stop in spans(size, ROWS_AT_ONCE):
            codes, scales = to_int8(pooler.vectors(records.texts(range(start, stop))))
            append_codes(codes)
            append_scales(scales)
            append_norms(scales > 0)
            progress(ProgressEvent("embedding", stop, size, "records"))
    table = read_table(draft.arrays(), size, dim)
    if size and not previous.segments and not table.norms.any():
        raise InputError(
            f"the model {model.path} has a vector for no word of the records; give a `model` of "
            "their language, or none"
        )
    if size >= _FEWEST_INDEXED:
        with explain_write_errors(draft.target):
            index = build_index(table, draft.folder / INDEX_FILE, threads, progress)
    if is_whole and size:
        counts = previous.manifest.model_copy(update={"size": size, "ngrams": segment.info.ngrams})
        chosen = choose_weight(
            sample, model, pooler, LexicalIndex(Snapshot(counts, [segment], model))
        )
        meaning = meaning.model_copy(update={"chosen_weight": chosen})
    return meaning, index


def _sample(records: StoredRecords) -> dict[int, str]:
    """Draw records at random, and return their texts by row."""
    count = min(len(records), _MOST_SAMPLED_RECORDS)
    sample, characters = {}, 0
    for row in np.random.default_rng(0).choice(len(records), count, replace=False).tolist():
        sample[row] = records.texts([row])[0]
        if (characters := characters + len(sample[row])) > _MOST_SAMPLED_CHARACTERS:
            break
    return sample
