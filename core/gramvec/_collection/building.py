"""Building a collection from a user's records."""

import contextlib
import functools
import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gramvec._base.arrays import Longs
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, silent
from gramvec._base.resources import available_cpus
from gramvec._collection.collection import Collection
from gramvec._collection.manifest import (
    COLLECTION,
    FORMAT_VERSION,
    MODEL_PREFIX,
    CollectionManifest,
    MeaningInfo,
    is_collection,
)
from gramvec._collection.records.checking import RecordChecker
from gramvec._collection.records.ids import IdChecker
from gramvec._collection.searching import is_weight
from gramvec._collection.segment_writing import Plan, write_segment
from gramvec._collection.snapshot import Snapshot
from gramvec._io.arguments import check_whole
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.own_files import is_own_folder
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions, no_such_field
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import record_batches, searched_fields
from gramvec._model.folder import held_files
from gramvec._model.model import Model, verified_folder
from gramvec._store.atomic import scratch_beside
from gramvec._store.changing import stopping_changes
from gramvec._store.draft import FolderDraft
from gramvec._store.replacing import check_output

_USUAL_ID = "id"


def build_collection(
    records: Input,
    output: FilePath,
    *,
    fields: str | Sequence[str] | Mapping[str, float] | None = None,
    id: str | None = None,
    model: Model | FilePath | None = None,
    meaning: float | None = None,
    documents: bool = False,
    sheet: str | None = None,
    teacher: bool = False,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Collection:
    """Make records searchable. The folder appears whole or not at all.

    Args:
        records: CSV, Excel, JSON or Parquet files, folders, archives, a data frame, or dicts.
            With none, such as `[]`, the collection starts empty.
        output: The collection's folder.
        fields: The field to search, or several, or a dict of them with their weights. All others
            are kept too. Without one, the input is plain lines, and each becomes a record with the
            field `text`.
        id: The field that identifies a record. By default it is one named `id` if that is
            complete and distinct, and otherwise the row's number, counted from 0.
        model: A model or its folder, to search by meaning too. The collection keeps a copy.
        meaning: The weight of meaning against spelling, from 0 to 1, for searches that set none.
        documents: Cut Markdown and text files into passages, with `path`, `heading` and `text`.
        sheet: The sheet to read, if several of a workbook have the fields.
        teacher: Have the transformer that taught the model encode each record, once. Searches
            find more, and need no transformer. A build that is cut short goes on where it was.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        force: Replace the collection if it exists.
        threads: How many threads index; by default one for each CPU.
        progress: Called with `ProgressEvent`s.

    Example:
        products = gramvec.build_collection("products.csv", "products", fields=["title"], id="sku")
    """
    _check_settings(id, model, meaning, teacher, threads)
    weights = _checked_weights(fields)
    names = field_names(list(fields) if isinstance(fields, Mapping) else fields)
    reading = ReadOptions(names, encoding, encoding_errors, sheet, id, True, "fields")
    files = None
    if documents:
        from gramvec._collection.documents import FIELDS, Documents

        if id not in (None, _USUAL_ID):
            raise InputError("passages have ids of their own; leave `id` out")
        files = Documents(classify(records)[0], reading)
        reading = replace(reading, fields=names or FIELDS)
    searched, progress = searched_fields(reading), progress or silent
    target = _checked_target(Path(output), force)
    model_folder = None if model is None else verified_folder(model)
    if model_folder and teacher:
        from gramvec._teacher.records import record_encoder

        with record_encoder(model_folder):  # Refuses a wrong model before anything is read.
            pass
    blank = CollectionManifest(
        format_version=FORMAT_VERSION,
        gramvec_version="",
        created=0,
        files={},
        fingerprint="",
        fields=searched,
        weights=[weights.get(field, 1.0) for field in searched],
        id=id,
        documents=files.root if files else None,
        model=model_folder.manifest if model_folder else None,
        meaning=MeaningInfo(weight=meaning, chosen_weight=0, teacher=teacher)
        if model_folder
        else None,
    )
    checker = RecordChecker(IdChecker(id, is_settled=False))
    with scratch_beside(target) as scratch, stopping_changes(target):
        # No record is read before writes have stopped, or a write in between would be lost.
        batches = files.batches() if files else record_batches(*classify(records), reading)
        draft = FolderDraft(scratch, target, COLLECTION, force)
        if model_folder is not None:
            unneeded = model_folder.maps.keys() - held_files(model_folder.manifest)
            draft.copy_files(model_folder, unneeded, MODEL_PREFIX)
        manifest = write_segment(
            draft.folder,
            target,
            Plan(Snapshot(blank, [], model_folder)),
            checker.check(batches, progress),
            functools.partial(_check_texts, checker, reading, is_collection(target)),
            threads or available_cpus(),
            progress,
        )
        id = checker.ids.field if checker.size else id or _USUAL_ID
        manifest = manifest.changed(id=id, columns=list(checker.columns))
        draft.commit(manifest.changed(origin=manifest.fingerprint))
        return Collection(output)


def _checked_weights(fields: object) -> dict[str, float]:
    weights = fields if isinstance(fields, Mapping) else {}
    for field, weight in weights.items():
        if not isinstance(weight, numbers.Real) or not 0 < float(weight) < math.inf:
            raise InputError(
                f"the weight of {field!r} must be a number above 0, not {weight!r:.80}"
            )
    return {field: float(weight) for field, weight in weights.items()}


def _check_settings(
    id: object, model: object, meaning: float | None, teacher: object, threads: object
) -> None:
    if not isinstance(id, str | None):
        raise InputError(f"`id` must be the name of one field, not {id!r:.80}")
    if meaning is not None and not is_weight(meaning):
        raise InputError(f"`meaning` must be a number from 0 to 1, not {meaning!r:.80}")
    if meaning and model is None:
        raise InputError("`meaning` needs a `model`; give one, or leave `meaning` out")
    if not isinstance(teacher, bool) or (teacher and model is None):
        raise InputError("`teacher` is True or False, and uses the teacher of a `model`; give one")
    check_whole(1, threads=threads, optional=True)


def _checked_target(output: Path, force: bool) -> Path:
    check_output(output, COLLECTION, force)
    target = output.resolve()
    with contextlib.suppress(OSError):  # Writing will say what is wrong with the place.
        if is_own_folder({entry.name for entry in target.parent.iterdir()}):
            raise InputError(f"{output} would lie inside a model or a collection; put it elsewhere")
    return target


def _check_texts(
    checker: RecordChecker, reading: ReadOptions, replaces: bool, textless: Longs
) -> None:
    """Refuse records that lack a searched field or any text, and warn if only some do."""
    if not checker.size:
        if reading.fields and not replaces:
            return
        # An export that failed must not empty a collection.
        remedy = "to start an empty collection, name its `fields` and a new folder"
        raise InputError(f"the input holds no records; {remedy}")
    for field in reading.fields:
        if field not in checker.columns:
            raise no_such_field(f"no record has the field {field!r}", checker.columns, "fields")
    if len(textless) == checker.size:
        named = " or ".join(map(repr, searched_fields(reading)))
        raise InputError(f"no record has any text in {named}; choose other `fields`")
    checker.report_textless(textless)
