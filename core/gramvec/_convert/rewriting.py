"""What the conversions share: reading rows with progress, and recording a step."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from gramvec._base.arrays import Floats, Longs, row_spans
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Description
from gramvec._tables.rows import Rows, take


def tracked(
    blocks: Iterable[Floats], stage: str, total: int | None, progress: Progress
) -> Iterator[Floats]:
    """Pass blocks of rows through, and report each once it has been used."""
    done = 0
    for block in blocks:
        yield block
        done += len(block)
        progress(ProgressEvent(stage, done, total, "rows"))


def tracked_rows(
    rows: Rows, stage: str, progress: Progress, ids: Longs | None = None
) -> Iterator[Floats]:
    """Decode the rows `ids` (default: all) a block at a time."""
    ids = np.arange(len(rows.codes)) if ids is None else ids
    blocks = (take(rows, ids[start:stop]) for start, stop in row_spans(len(ids), rows.dim))
    return tracked(blocks, stage, len(ids), progress)


def after_step(source: ModelFolder, step: Mapping[str, Any]) -> Description:
    """Describe the model that `step` makes of `source`."""
    description = source.manifest.description()
    return description.model_copy(update={"history": [*description.history, dict(step)]})
