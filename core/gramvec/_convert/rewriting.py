"""Writing a model that has another's words, with its tables changed row by row."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gramvec._base.arrays import Floats, Longs, spans
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Description
from gramvec._model.writer import ModelDraft
from gramvec._tables.encoders import Encoder
from gramvec._tables.ngram_index import NgramIndex, build_ngram_index
from gramvec._tables.rows import Rows, take
from gramvec._tables.storing import read_rows

_TITLES = {
    "vectors": "vectors",
    "ngram_vectors": "n-gram vectors",
    "context_vectors": "context vectors",
}
_ROWS_AT_ONCE = 8192


class Table(NamedTuple):
    """One of a model's tables, and the rows of it that go into the new model."""

    name: str
    rows: Rows
    ids: Longs


class Rewrite:
    """Fills `draft` from `source`: `write` each of `tables` that is wanted, and then `publish`.

    `ngram_rows` are those to keep, in order (default: all). `verb` names the work in progress.
    """

    def __init__(
        self,
        source: ModelFolder,
        draft: ModelDraft,
        verb: str,
        progress: Progress,
        ngram_rows: Longs | None = None,
    ) -> None:
        self._source, self._draft, self._verb, self._progress = source, draft, verb, progress
        if ngram_rows is None:
            ngram_rows = np.arange(source.manifest.ngram_rows)
        draft.write_vocabulary(source.vocabulary)
        draft.write_ngram_index(_ngram_index_of(source, ngram_rows))
        words, dim = np.arange(len(source.vocabulary)), source.manifest.settings.dim
        kept = {"vectors": words, "ngram_vectors": ngram_rows, "context_vectors": words}
        self.tables = [
            Table(
                name,
                read_rows(source.arrays, name, None if ids is ngram_rows else len(ids), dim),
                ids,
            )
            for name, ids in kept.items()
            if name in source.arrays
        ]

    def write(self, table: Table, encoder: Encoder) -> None:
        """Pass a table's rows through `encoder` into the new model, a block at a time."""
        stage, count = f"{self._verb} the {_TITLES[table.name]}", len(table.ids)

        def blocks() -> Iterator[Floats]:
            for start, stop in spans(count, _ROWS_AT_ONCE):
                yield take(table.rows, table.ids[start:stop])
                self._progress(ProgressEvent(stage, stop, count, "rows"))

        self._draft.write_table(table.name, table.rows.dim, blocks(), encoder)

    def publish(self, step: Mapping[str, Any], compact_index: bool = False) -> None:
        """Index the new model and move it into place, with `step` added to its history."""
        description = after_step(self._source, step)
        self._draft.publish(description, self._progress, compact_index=compact_index)


def after_step(source: ModelFolder, step: Mapping[str, Any]) -> Description:
    """Describe the model that `step` makes of `source`."""
    description = source.manifest.description()
    return description.model_copy(update={"history": [*description.history, dict(step)]})


def _ngram_index_of(source: ModelFolder, rows: Longs) -> NgramIndex:
    index = source.tables.ngram_index
    if len(rows) == source.manifest.ngram_rows:
        return index
    words, subwords = source.vocabulary.strings, source.tables.subwords
    return build_ngram_index(words, subwords, index.buckets()[rows])
