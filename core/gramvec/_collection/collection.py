"""A loaded collection and the searches that it answers."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gramvec._base.arrays import spans
from gramvec._base.errors import ModelError, QueryError
from gramvec._base.progress import Progress, silent
from gramvec._base.resources import available_cpus
from gramvec._base.results import MIN_CONFIDENCE, Correction, Hit
from gramvec._collection.correcting import collection_corrector
from gramvec._collection.folder import CollectionFolder
from gramvec._collection.records.filters import Filter
from gramvec._collection.searching import RecordFinder
from gramvec._io.arguments import not_strings, string_list
from gramvec._io.choices import EncodingErrors, field_names
from gramvec._io.tables.record import ReadOptions
from gramvec._io.textfiles import FilePath
from gramvec._model.model import Model
from gramvec._spelling.corrector import Corrector

if TYPE_CHECKING:
    from gramvec._collection.matching.joining import MatchReport
    from gramvec._io.sources import Input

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


class Collection:
    """Searchable records on disk, opened as by `load_collection`. Threads may share one."""

    def __init__(self, path: FilePath) -> None:
        self._folder = CollectionFolder(path)

    def __repr__(self) -> str:
        return f"<gramvec.Collection {str(self.path)!r}: {len(self):,} records>"

    def __len__(self) -> int:
        return self._folder.manifest.size

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the path and the fingerprint only: another process maps the folder itself."""
        return load_collection, (self._folder.location,), self.fingerprint

    def __setstate__(self, fingerprint: str) -> None:
        """Refuse to unpickle as a collection of other records."""
        if fingerprint != self.fingerprint:
            raise ModelError(
                f"the pickled collection had the fingerprint {fingerprint}, but {self.path} now "
                f"holds {self.fingerprint}; put the old collection back, or load the new one"
            )

    def __copy__(self) -> "Collection":
        """Share the collection, which never changes, even if its folder does."""
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Collection":
        return self

    @property
    def path(self) -> Path:
        """The folder that the collection was loaded from."""
        return self._folder.path

    @property
    def fields(self) -> list[str]:
        """The fields that are searched."""
        return list(self._folder.manifest.fields)

    @property
    def columns(self) -> list[str]:
        """Every field that some record has, in order of first appearance."""
        return list(self._folder.manifest.columns)

    @property
    def fingerprint(self) -> str:
        """A short digest that changes whenever the records or their scores do."""
        return self._folder.manifest.fingerprint

    @cached_property
    def model(self) -> Model | None:
        """The collection's own copy of the model that it was built with, if there was one."""
        folder = self._folder.model_folder
        return None if folder is None else _HeldModel(folder)

    def info(self) -> dict[str, Any]:
        """Return the manifest: size, fields, columns, id, model, meaning, fingerprint and files.

        Example:
            products.info()["size"]
        """
        return self._folder.manifest.model_dump(mode="json")

    def record(self, row: int) -> dict[str, Any]:
        """Return a record by its place in the input, counted from 0.

        Example:
            products.record(0)["title"]
        """
        if not -len(self) <= row < len(self):
            raise IndexError(f"there is no row {row:,} among {len(self):,} records")
        return self._folder.records.read(row % len(self))

    def verify(self) -> None:
        """Compare the files with their checksums, and raise `ModelError` if one is damaged.

        Each file is read once, however often this is called.

        Example:
            products.verify()
        """
        self._folder.verify()

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
    ) -> list[Hit]:
        """Find the records most like a text, best first. One with nothing in common is no hit.

        Args:
            query: Any text.
            k: The most hits to return.
            filter: For each field, the value that a record must have, or a list to choose from.
            min_score: Leave out hits with a lower score. Scores run from 0 to 1.
            meaning: The weight of meaning against spelling, from 0 to 1. None lets gramvec choose.
            exact: Score every record instead of using the indexes.

        Example:
            for hit in products.search("sony tv 40", k=3, filter={"colour": ["black", "grey"]}):
                print(hit.id, hit.score, hit.record["title"])
        """
        if not isinstance(query, str):
            raise QueryError("query must be text (str); `search_many` takes a list", "query")
        if not_strings([query], "query"):
            raise QueryError("query is not valid Unicode: it holds a lone surrogate", "query")
        return self._finder.find(query, self._finder.options(k, filter, min_score, meaning, exact))

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        exact: bool = False,
        threads: int | None = None,
    ) -> list[list[Hit]]:
        """Do `search` for each query, in order, with the filter worked out once.

        Args:
            queries: Texts, in a list or a column.
            threads: How many threads search; by default one for each CPU. The rest are as for
                `search`.

        Example:
            best = products.search_many(orders["description"], k=1, min_score=0.5)
        """
        texts, finder = string_list(queries, "queries"), self._finder
        if error := not_strings(texts, "queries"):
            raise error
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise QueryError(f"threads must be at least 1, not {threads!r}", "threads")
        options = finder.options(k, filter, min_score, meaning, exact)

        def find_all(span: tuple[int, int]) -> list[list[Hit]]:
            return [finder.find(text, options) for text in texts[slice(*span)]]

        if threads == 1 or len(texts) <= _QUERIES_IN_A_TASK:
            return find_all((0, len(texts)))
        with ThreadPoolExecutor(threads or available_cpus(), "search") as pool:
            tasks = pool.map(find_all, spans(len(texts), _QUERIES_IN_A_TASK))
            return [hits for task in tasks for hits in task]

    def correct(self, text: str, *, min_confidence: float = MIN_CONFIDENCE) -> Correction:
        """Mend, split and join a query's words, to those of the records' searched fields.

        Args:
            text: A query of up to 10,000 characters.
            min_confidence: Make only the changes that are at least this likely to be right.

        Example:
            products.search(products.correct("sony head phnes").text)
        """
        return self._corrector.correct(text, min_confidence)

    def match(
        self,
        records: "Input",
        output: FilePath,
        *,
        fields: str | Sequence[str] | None = None,
        k: int = 1,
        filter: Filter | None = None,
        min_score: float = 0.0,
        meaning: float | None = None,
        encoding: str = "utf-8",
        encoding_errors: EncodingErrors = "strict",
        force: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "MatchReport":
        """Write each row of a table beside its best hits. The file appears whole or not at all.

        Args:
            records: The table, in any form that `build_collection` reads.
            output: A .csv, .tsv, .jsonl or .parquet file. It has a row for each hit, or one for a
                row without any: the table's columns, then `match_rank`, `match_id`, `match_score`
                and the record's fields, each with `match_` before its name.
            fields: The field to search for, or several. Without one, the input is plain lines.
            force: Replace the file if it exists. The rest are as for `search_many` and
                `build_collection`.

        Example:
            products.match("orders.csv", "matched.csv", fields="item", min_score=0.5)
        """
        from gramvec._collection.matching.joining import match_records

        def search(texts: list[str]) -> list[list[Hit]]:
            return self.search_many(
                texts, k, filter=filter, min_score=min_score, meaning=meaning, threads=threads
            )

        search([])  # Refuses a wrong option before anything is read.
        names = field_names(fields)
        reading = ReadOptions(
            names, encoding, encoding_errors, whole_records=True, row_by_row=bool(names)
        )
        manifest, path = self._folder.manifest, Path(output)
        return match_records(manifest, search, k, records, reading, path, force, progress or silent)

    @cached_property
    def _corrector(self) -> Corrector:
        return collection_corrector(self._folder, self.model)

    @cached_property
    def _finder(self) -> RecordFinder:
        return RecordFinder(self._folder)


class _HeldModel(Model):
    """A model whose `path` is that of the collection which holds it."""

    def __reduce__(self) -> tuple[object, ...]:
        return _load_held_model, (self._folder.location,), self.fingerprint


def _load_held_model(path: Path) -> Model:
    if (model := load_collection(path).model) is None:
        raise ModelError(f"the collection {path} no longer holds the model that was pickled")
    return model
