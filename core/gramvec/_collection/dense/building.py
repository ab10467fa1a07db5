"""Writing the records' vectors and their index."""

import numpy as np

from gramvec._ann.building import build_index
from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.arrays import spans
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._collection.dense.balance import choose_weight
from gramvec._collection.dense.index import read_table
from gramvec._collection.dense.pooling import Pooler, fit_weighting
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.manifest import MeaningInfo
from gramvec._collection.records.stored import StoredRecords
from gramvec._io.tables.record import ROWS_AT_ONCE
from gramvec._model.folder import ModelFolder
from gramvec._store.atomic import explain_write_errors
from gramvec._store.draft import Draft
from gramvec._tables.encoders import to_int8

_MOST_SAMPLED_RECORDS = 50_000
_MOST_SAMPLED_CHARACTERS = 20_000_000


def write_meaning(
    draft: Draft,
    model: ModelFolder,
    records: StoredRecords,
    spelling: LexicalIndex,
    weight: float | None,
    threads: int,
    progress: Progress,
) -> MeaningInfo:
    """Write all that a search by meaning reads, but for the model, and choose its weight."""
    size, dim, sample = len(records), model.manifest.settings.dim, _sample(records)
    weighting = fit_weighting(model, list(sample.values()))
    draft.write_array("word_weights", weighting.word_weights)
    draft.write_array("vector_centre", weighting.centre)
    pooler = Pooler(model, weighting)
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
    if not table.norms.any():
        raise InputError(
            f"the model {model.path} has a vector for no word of the records; give a `model` of "
            "their language, or none"
        )
    with explain_write_errors(draft.target):
        index = build_index(table, draft.folder / INDEX_FILE, threads, progress)
    chosen = choose_weight(sample, model, pooler, spelling)
    return MeaningInfo(weight=weight, chosen_weight=chosen, index=index)


def _sample(records: StoredRecords) -> dict[int, str]:
    """Draw records at random, and return their texts by row."""
    count = min(len(records), _MOST_SAMPLED_RECORDS)
    sample, characters = {}, 0
    for row in np.random.default_rng(0).choice(len(records), count, replace=False).tolist():
        sample[row] = records.texts([row])[0]
        if (characters := characters + len(sample[row])) > _MOST_SAMPLED_CHARACTERS:
            break
    return sample
