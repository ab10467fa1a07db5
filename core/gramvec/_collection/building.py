"""Building a collection from a user's records."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._base.resources import available_cpus
from gramvec._collection.collection import Collection
from gramvec._collection.lexical.index import LexicalIndex
from gramvec._collection.lexical.writing import SpellingWriter
from gramvec._collection.manifest import (
    COLLECTION,
    FORMAT_VERSION,
    MODEL_PREFIX,
    CollectionManifest,
)
from gramvec._collection.records.stored import StoredRecords
from gramvec._collection.records.writing import RecordWriter
from gramvec._collection.searching import is_weight
from gramvec._collection.words import WordWriter
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.sources import Input, classify, is_own_folder
from gramvec._io.tables.record import ReadOptions, Record, warn
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import record_batches, searched_fields
from gramvec._model.model import Model, verified_folder
from gramvec._store.atomic import scratch_beside
from gramvec._store.draft import Draft
from gramvec._store.replacing import check_output


def build_collection(
    records: Input,
    output: FilePath,
    *,
    fields: str | Sequence[str] | None = None,
    id: str | None = None,
    model: Model | FilePath | None = None,
    meaning: float | None = None,
    encoding: str = "utf-8",
    encoding_errors: EncodingErrors = "strict",
    force: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Collection:
    """Make records searchable. The folder appears whole or not at all.

    Args:
        records: CSV, TSV, JSON or Parquet files, folders, archives, a data frame, or dicts.
        output: The collection's folder.
        fields: The field to search, or several. All others are kept too. Without one, the input
            is plain lines, and each becomes a record with the field `text`.
        id: The field that identifies a record. By default it is one named `id` if that is
            complete and distinct, and otherwise the row's number, counted from 0.
        model: A model or its folder, to search by meaning too. The collection keeps a copy.
        meaning: The weight of meaning against spelling, from 0 to 1, for searches that set none.
        encoding: The encoding of text files.
        encoding_errors: "replace" reads past bytes that do not fit the encoding.
        force: Replace the collection if it exists.
        threads: How many threads index; by default one for each CPU.
        progress: Called with `ProgressEvent`s.

    Example:
        products = gramvec.build_collection("products.csv", "products", fields=["title"], id="sku")
    """
    _check_settings(id, model, meaning, threads)
    reading = ReadOptions(field_names(fields), encoding, encoding_errors, whole_records=True)
    names = searched_fields(reading)
    threads, progress = threads or available_cpus(), progress or silent
    target = _checked_target(Path(output), force)
    model_folder = None if model is None else verified_folder(model)
    with scratch_beside(target) as scratch:
        draft = Draft(scratch, target, COLLECTION, force)
        batches = record_batches(*classify(records), reading)
        stored, facts = _write_records(draft, batches, names, id, threads, progress)
        meaning_info = None
        if model_folder is not None:
            # Collections without a model never pay for importing FAISS.
            from gramvec._collection.dense.building import write_meaning

            draft.copy_files(model_folder, prefix=MODEL_PREFIX)
            spelling = LexicalIndex(draft.arrays(), facts["size"], facts["ngrams"])
            meaning_info = write_meaning(
                draft, model_folder, stored, spelling, meaning, threads, progress
            )
        manifest = CollectionManifest(
            **draft.listing(),
            **facts,
            format_version=FORMAT_VERSION,
            fingerprint="",
            fields=names,
            model=model_folder.manifest if model_folder else None,
            meaning=meaning_info,
        )
        draft.commit(manifest.model_copy(update={"fingerprint": manifest.digest()}))
        return Collection(output)


def _check_settings(id: object, model: object, meaning: float | None, threads: object) -> None:
    if not isinstance(id, str | None):
        raise InputError(f"`id` must be the name of one field, not {id!r:.80}")
    if meaning is not None and not is_weight(meaning):
        raise InputError(f"`meaning` must be a number from 0 to 1, not {meaning!r:.80}")
    if meaning and model is None:
        raise InputError("`meaning` needs a `model`; give one, or leave `meaning` out")
    if threads is not None and (not isinstance(threads, int) or threads < 1):
        raise InputError(f"`threads` must be at least 1, not {threads!r:.80}")


def _checked_target(output: Path, force: bool) -> Path:
    check_output(output, COLLECTION, force)
    target = output.resolve()
    with contextlib.suppress(OSError):  # Writing will say what is wrong with the place.
        if is_own_folder({entry.name for entry in target.parent.iterdir()}):
            raise InputError(f"{output} would lie inside a model or a collection; put it elsewhere")
    return target


def _write_records(
    draft: Draft,
    batches: Iterator[list[Record]],
    fields: list[str],
    id: str | None,
    threads: int,
    progress: Progress,
) -> tuple[StoredRecords, dict[str, Any]]:
    """Store the records, their spelling index and their words. Also return facts about them."""
    words, without_text, first_gap = WordWriter(), 0, ""
    with contextlib.ExitStack() as files:
        writer, spelling = RecordWriter(draft, files, fields, id), SpellingWriter(draft, files)
        for batch in batches:
            words.add(texts := writer.add(batch))
            if not all(has_text := spelling.add(texts)):
                without_text += has_text.count(False)
                first_gap = first_gap or batch[has_text.index(False)].place
            progress(ProgressEvent("reading", writer.size, None, "records"))
        writer.finish()
    if without_text == writer.size:
        named = " or ".join(map(repr, fields))
        raise InputError(f"no record has any text in {named}; choose other `fields`")
    stored = StoredRecords(draft.arrays(), writer.size, fields, InputError)
    writer.ids.finish(stored)
    if without_text:
        warn(
            f"there is no text in {without_text:,} of {writer.size:,} records, starting with "
            f"{first_gap}; they are kept, but no search finds them"
        )
    ngrams = spelling.write_index(threads, progress)
    words.write(draft)
    return stored, {
        "size": writer.size,
        "columns": list(writer.columns),
        "id": writer.ids.field,
        "without_text": without_text,
        "largest_record": writer.largest,
        "ngrams": ngrams,
    }
