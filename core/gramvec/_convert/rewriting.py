"""Writing a model that has another's words, with its tables changed row by row."""

from collections.abc import Iterator, Mapping
from typing import Any

from gramvec._base.arrays import Floats, Longs, row_spans
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Description
from gramvec._tables.rows import Rows, take


def tracked_rows(rows: Rows, ids: Longs, stage: str, progress: Progress) -> Iterator[Floats]:
    """Decode the rows `ids` a block at a time, and report progress."""
    for start, stop in row_spans(len(ids), rows.dim):
        yield take(rows, ids[start:stop])
        progress(ProgressEvent(stage, stop, len(ids), "rows"))


def after_step(source: ModelFolder, step: Mapping[str, Any]) -> Description:
    """Describe the model that `step` makes of `source`."""
    description = source.manifest.description()
    return description.model_copy(update={"history": [*description.history, dict(step)]})
