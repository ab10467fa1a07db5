"""A loaded collection: the searches that it answers, and the writes that it takes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gramvec._base.arrays import spans
from gramvec._base.errors import InputError, ModelError, QueryError
from gramvec._base.progress import Progress, silent
from gramvec._base.resources import available_cpus
from gramvec._base.results import MIN_CONFIDENCE, Correction, Hit, Hits, WriteReport
from gramvec._base.threads import map_on_threads
from gramvec._collection.changing import Change
from gramvec._collection.correcting import collection_corrector
from gramvec._collection.folder import CollectionFolder
from gramvec._collection.hints import filter_hints
from gramvec._collection.manifest import CollectionManifest
from gramvec._collection.records.filters import Filter
from gramvec._collection.records.ids import given_id
from gramvec._collection.searching import RecordFinder
from gramvec._collection.snapshot import SelectedFilter
from gramvec._io.arguments import not_strings, string_list
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.sources import Input, classify
from gramvec._io.tables.record import ReadOptions
from gramvec._io.textfiles import FilePath
from gramvec._io.texts import record_batches
from gramvec._model.model import Model

if TYPE_CHECKING:
    from gramvec._collection.matching.joining import MatchReport

_QUERIES_IN_A_TASK = 16


def load_collection(path: FilePath, *, verify: bool = False) -> "Collection":
    """Open a collection's folder. Its files are mapped, not read, so this takes milliseconds.

    Args:
        path: The folder.
        verify: Check every byte against its checksum. File sizes are always checked.

    Example:
        products = gramvec.load_collection("products")
    """
    collection = Collection(path)
    if verify:
        collection.verify()
    return collection


class _Version:
    """One version of a collection, with what its queries need, made when first needed."""

    def __init__(self, folder: CollectionFolder, earlier: "_Version | None" = None) -> None:
        self.folder, self.snapshot, self.manifest = folder, folder.snapshot, folder.manifest
        held = self.snapshot.model_folder
        if earlier is not None and earlier.snapshot.model_folder is held:
            self.model: Callable[[], Model | None] = earlier.model
        else:
            self.model = cache(lambda: None if held is None else _HeldModel(held))
        snapshot, model = self.snapshot, self.model
        self.corrector = cache(lambda: collection_corrector(snapshot, model()))

    @cached_property
    def finder(self) -> RecordFinder:
        return RecordFinder(self.snapshot, self.corrector)


class Collection:
    """Searchable records on disk, opened as by `load_collection`. Threads may share one.

    It shows the folder as it was when opened, or at its own last write. See `latest`.
    """

    def __init__(self, path: FilePath) -> None:
        self._path, self._version = Path(path), _Version(CollectionFolder(path))

    def __repr__(self) -> str:
        return f"<gramvec.Collection {str(self.path)!r}: {len(self):,} records>"

    def __len__(self) -> int:
        return self._version.manifest.size

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the path and which build it was: another process maps the folder itself."""
        return load_collection, (self._version.folder.location,), self._version.manifest.origin

    def __setstate__(self, origin: str) -> None:
        """Refuse to unpickle as a collection that was built again. Writes since then are seen."""
        if origin != (found := self._version.manifest.origin):
            raise ModelError(
                f"the pickled collection was built with the fingerprint {origin}, but {self.path} "
                f"now holds {found}; put the old collection back, or load the new one"
            )

    def __copy__(self) -> "Collection":
        """Share the open files. A write through either leaves what the other shows unchanged."""
        other = object.__new__(type(self))
        other._path, other._version = self._path, self._version
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> "Collection":
        return self.__copy__()

    @property
    def path(self) -> Path:
        """The folder that the collection was loaded from."""
        return self._path

    @property
    def fields(self) -> list[str]:
        """The fields that are searched."""
        return list(self._version.manifest.fields)

    @property
    def columns(self) -> list[str]:
        """Every field that some record has or had, in order of first appearance."""
        return list(self._version.manifest.columns)

    @property
    def fingerprint(self) -> str:
        """A short digest that changes whenever the records or their scores do."""
        return self._version.manifest.fingerprint

    @property
    def model(self) -> Model | None:
        """The collection's own copy of the model that it was built with, if there was one."""
        return self._version.model()

    def info(self) -> dict[str, Any]:
        """Return the manifest: size, fields, columns, id, model, meaning, fingerprint and files.

        Example:
            products.info()["size"]
        """
        return self._version.manifest.model_dump(mode="json")

    def verify(self) -> None:
        """Compare the files with their checksums, and raise `ModelError` if one is damaged.

        Each file is read once, however often this is called.

        Example:
            products.verify()
        """
        self._version.folder.verify()

    def is_latest(self) -> bool:
        """Tell whether the folder is still as this object shows it. That takes microseconds.

        Example:
            products.is_latest()
        """
        return self._version.folder.is_latest()

    def latest(self, *, verify: bool = False) -> "Collection":
        """Return the collection as it is on disk now, which is this object if nothing has changed.

        Args:
            verify: Check the files against their checksums, but for those checked before.

        Example:
            products = products.latest()
        """
        version, newest = self._version, self
        if (folder := version.folder.latest()) is not version.folder:
            newest = self.__copy__()
            newest._version = _Version(folder, version)
        if verify:
            folder.verify()
        return newest

    def record(self, row: int) -> dict[str, Any]:
        """Return a record by its place, counted from 0. They are in order of their last writing.

        Example:
            products.record(0)["title"]
        """
        snapshot = self._version.snapshot
        if not -(size := snapshot.manifest.size) <= row < size:
            raise IndexError(f"there is no row {row:,} among {size:,} records")
        return snapshot.read(int(snapshot.live_rows(np.array([row % size]))[0]))

    def get(self, id: str | int) -> dict[str, Any] | None:
        """Return the record with an id, or None if there is none.

        Example:
            products.get("sku-1")
        """
        snapshot = self._version.snapshot
        row = snapshot.row_of(given_id(id, "id"))
        return None if row is None else snapshot.read(row)

    def upsert(
        self,
        records: Input,
        *,
        sheet: str | None = None,
        encoding: str = "utf-8",
        encoding_errors: EncodingErrors = "strict",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> WriteReport:
        """Add records, or replace whole those with the same ids. Either all are stored, or none.

        They are on disk when this returns, and this object shows them at once.

        Args:
            records: A dict, or anything that `build_collection` reads. The rest are as for that.
                In a collection of documents, a file's passages replace all that it had.

        Example:
            products.upsert([{"sku": "sku-1", "title": "Sony TV", "price": 399}])
        """
        snapshot = self._version.folder.latest().snapshot
        if (manifest := snapshot.manifest).id is None:
            raise InputError(
                f"the collection {self.path} numbers its records, so an upsert cannot tell which "
                "ones it replaces; build it again with an `id`"
            )
        needed = field_names([manifest.id, *manifest.fields])
        reading = ReadOptions(
            needed, encoding, encoding_errors, sheet, whole_records=True, argument=""
        )
        paths, items = classify([records] if isinstance(records, dict) else records)
        batches, where = record_batches(paths, items, reading), None
        if manifest.documents and paths:
            from gramvec._collection.documents import Documents

            documents = Documents(paths, reading, manifest.documents, snapshot.texts_in("path"))
            batches, where = documents.batches(), _passages_of(documents.files, manifest)
        return self._apply(Change(manifest, batches, progress or silent, where=where), threads)

    def delete(self, ids: Iterable[str | int] | str | int) -> WriteReport:
        """Delete the records with these ids, all or none. An id that no record has is passed over.

        They are gone from the disk's collection when this returns, and from this object. In a
        collection of documents, a `path` stands for all its passages.

        Example:
            products.delete(["sku-1", "sku-2"]).deleted
        """
        several = ids if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]
        deleting = [given_id(id, "ids") for id in several]
        manifest = self._version.folder.latest().manifest
        where = _passages_of(deleting, manifest)
        return self._apply(Change(manifest, [], silent, deleting, where), None)

    def select(self, filter: Filter | None) -> Filter | None:
        """Work out a filter once. Pass the result as the `filter` of any number of searches.

        Example:
            cheap = products.select({"price": {"lt": 50}})
        """
        snapshot = self._version.snapshot
        return filter and SelectedFilter(filter, snapshot)

    def filter_hints(self, filter: Filter | None) -> list[str]:
        """Say which of a filter's values no record has, but some have in another case or spacing.

        Example:
            products.filter_hints({"brand": "sony"})
        """
        return list(filter_hints(filter or {}, self._version.snapshot))

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
        offset: int = 0,
        prefix: bool = False,
        group_by: str | None = None,
    ) -> Hits:
        """Find the records most like a text, best first. There are none if nothing matches.

        Args:
            query: Any text. Its typos are mended, and the result's `corrected` then says how.
            k: The most hits to return.
            filter: For each field, the value that a record must have, a list to choose from, or
                a range such as `{"gte": 10, "lt": 50}`.
            min_score: Leave out hits with a lower score. Scores run from 0 to 1.
            meaning: The weight of meaning against spelling, from 0 to 1. None lets gramvec choose.
            exact: Score every record instead of using the indexes.
            offset: How many of the best hits to skip.
            prefix: Take the last word as the start of one, as in a search box.
            group_by: A field. Of the records with one value in it, only the best is a hit.

        Example:
            for hit in products.search("sony tv 40", k=3, filter={"colour": ["black", "grey"]}):
                print(hit.id, hit.score, hit.record["title"])
        """
        if not isinstance(query, str):
            raise QueryError("query must be text (str); `search_many` takes a list", "query")
        if not_strings([query], "query"):
            raise QueryError("query is not valid Unicode: it holds a lone surrogate", "query")
        finder = self._version.finder
        return finder.find(
            query, finder.options(k, filter, min_score, meaning, exact, offset, prefix, group_by)
        )

    def similar(
        self,
        id: str | int,
        k: int = 10,
        *,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
        offset: int = 0,
        group_by: str | None = None,
    ) -> Hits:
        """Find the records most like the one with an id, without itself. The rest is as `search`.

        Example:
            products.similar("sku-1", k=3)
        """
        version = self._version
        if (row := version.snapshot.row_of(given_id(id, "id"))) is None:
            raise QueryError(f"no record has the id {id!r:.80}", "id")
        finder = version.finder
        return finder.similar(
            row, finder.options(k, filter, min_score, meaning, exact, offset, False, group_by)
        )

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
        offset: int = 0,
        prefix: bool = False,
        group_by: str | None = None,
        threads: int | None = None,
    ) -> list[Hits]:
        """Do `search` for each query, in order, with the filter worked out once.

        Args:
            queries: Texts, in a list or a column.
            threads: How many threads search; by default one for each CPU. The rest are as for
                `search`.

        Example:
            best = products.search_many(orders["description"], k=1, min_score=0.5)
        """
        texts, finder = string_list(queries, "queries"), self._version.finder
        if error := not_strings(texts, "queries"):
            raise error
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise QueryError(f"threads must be at least 1, not {threads!r}", "threads")
        options = finder.options(k, filter, min_score, meaning, exact, offset, prefix, group_by)

        def find_all(span: tuple[int, int]) -> list[Hits]:
            return [finder.find(text, options) for text in texts[slice(*span)]]

        tasks = map_on_threads(find_all, spans(len(texts), _QUERIES_IN_A_TASK), threads)
        return [hits for task in tasks for hits in task]

    def correct(self, text: str, *, min_confidence: float = MIN_CONFIDENCE) -> Correction:
        """Mend, split and join a query's words, to those of the records' searched fields.

        Args:
            text: A query of up to 10,000 characters.
            min_confidence: Make only the changes that are at least this likely to be right.

        Example:
            products.search(products.correct("sony head phnes").text)
        """
        return self._version.corrector().correct(text, min_confidence)

    def match(
        self,
        records: Input,
        output: FilePath,
        *,
        fields: str | Sequence[str] | None = None,
        k: int = 1,
        filter: Filter | None = None,
        min_score: float | None = None,
        meaning: float | None = None,
        one_to_one: bool = False,
        sheet: str | None = None,
        encoding: str = "utf-8",
        encoding_errors: EncodingErrors = "strict",
        force: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "MatchReport":
        """Write each row of a table beside its best hits. The file appears whole or not at all.

        Args:
            records: The table, in any form that `build_collection` reads.
            output: A .csv, .tsv, .xlsx, .jsonl or .parquet file. It has a row for each hit, or one
                for a row without any: the table's columns, then `match_rank`, `match_id`,
                `match_score` and the record's fields, each with `match_` before its name.
            fields: The field to search for, or several. Without one, the input is plain lines.
            min_score: Leave out hits with a lower score. By default a row's first must score 0.3.
            one_to_one: Use each record at most once, for the row that it suits best.
            force: Replace the file if it exists. The rest are as for `search_many` and
                `build_collection`.

        Example:
            products.match("orders.csv", "matched.csv", fields="item", min_score=0.5)
        """
        from gramvec._collection.matching.joining import MIN_SCORE, Matcher

        fixed = self.__copy__()  # Other threads may write through this one.
        selected, least = fixed.select(filter), MIN_SCORE if min_score is None else min_score
        # By default only a row's first hit must be plausible, since `k` asks for the next best.
        for_all = least if one_to_one or k == 1 else min_score or 0.0

        def search(texts: list[str], k: int) -> list[list[Hit]]:
            found = fixed.search_many(
                texts, k, filter=selected, min_score=for_all, meaning=meaning, threads=threads
            )
            return [hits if hits and hits[0].score >= least else [] for hits in found]

        search([], k)  # Refuses a wrong option before anything is read.
        if one_to_one and k != 1:
            raise QueryError("with `one_to_one` a row has one match, so leave `k` out", "k")
        names = field_names(fields)
        reading = ReadOptions(
            names, encoding, encoding_errors, sheet, None, True, "fields", row_by_row=bool(names)
        )
        matcher = Matcher(fixed._version.manifest, search, fixed.get, progress or silent)
        return matcher.write(records, reading, Path(output), force, k, one_to_one)

    def duplicates(
        self, min_score: float | None = None, *, threads: int | None = None
    ) -> list[list[str]]:
        """Find the groups of two or more records whose searched fields are alike, as their ids.

        Args:
            min_score: How alike a group's records must be, as for `dedupe`.
            threads: How many threads compare; by default one for each CPU.

        Example:
            for first, *copies in products.duplicates(min_score=0.9):
                print(first, copies)
        """
        from gramvec._collection.matching.duplicates import duplicate_ids

        return duplicate_ids(self._version.snapshot, min_score, threads)

    def _apply(self, change: Change, threads: int | None) -> WriteReport:
        # Inside the block no other thread writes, so this object never goes back a version.
        with change.applied(self._version.folder, threads or available_cpus()) as (folder, report):
            self._version = _Version(folder, self._version)
        return report


def _passages_of(paths: Iterable[str], manifest: CollectionManifest) -> Filter | None:
    named = [path for path in paths if path]  # An empty one would select all without a path.
    return {"path": named} if manifest.documents and "path" in manifest.columns else None


class _HeldModel(Model):
    """A model whose `path` is that of the collection which holds it."""

    def __reduce__(self) -> tuple[object, ...]:
        return _load_held_model, (self._folder.location,), self.fingerprint


def _load_held_model(path: Path) -> Model:
    if (model := load_collection(path).model) is None:
        raise ModelError(f"the collection {path} no longer holds the model that was pickled")
    return model
