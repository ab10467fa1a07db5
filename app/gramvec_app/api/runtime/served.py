"""One version of a model or a collection: every byte verified, and the event loop's code loaded."""

import copy
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

import gramvec
from gramvec_app.api.runtime.file_states import FolderState, is_continued

_COMMONEST_WORDS, _EXAMPLE_WORDS = 600, 8
_EXAMPLE_RECORDS, _EXAMPLE_LENGTH = 5, 80
# A whole short text, or as much of a long one as ends with a word or, in Japanese, a clause.
_OPENING = re.compile(rf"(?s).{{1,{_EXAMPLE_LENGTH}}}(?=[\s、。，]|$)|.{{0,{_EXAMPLE_LENGTH}}}")

# The first use of these loads code and tables, which must not happen on the event loop.
Feature = Literal["repair", "correction"]


class Served:
    """What both kinds have. A request keeps to the version that it began with."""

    noun: ClassVar[str]
    fingerprint: str
    origin: str  # the fingerprint that it was made with, which writes do not change
    examples: list[str]  # a few queries to try
    correct: Callable[..., gramvec.Correction]
    overwritten = False

    def __init__(self, name: str, path: Path, files: FolderState) -> None:
        self.name, self.files = name, files
        self.warm: set[Feature] = set()
        self._open(path)

    def _open(self, path: Path) -> None:
        raise NotImplementedError

    def takes_as_writes(self, files: FolderState) -> bool:
        """Tell whether this state of its folder can be the result of writes."""
        return False

    def warm_up(self, feature: Feature) -> None:
        if feature not in self.warm:
            self._try_out(feature)
            self.warm.add(feature)

    def _try_out(self, feature: Feature) -> None:
        self.correct(" ".join(f"{example[:_EXAMPLE_LENGTH]}q" for example in self.examples))


class ServedModel(Served):
    noun = "model"

    def _open(self, path: Path) -> None:
        self.model = model = gramvec.load(path)
        self.fingerprint = self.origin = model.fingerprint
        self.correct = model.correct
        # Kernels follow the offsets in these files unchecked. The tables of vectors, which are
        # nearly all of a model, only give nonsense if damaged, and are verified meanwhile.
        model.verify(tables=False)
        with ThreadPoolExecutor(1, "verify") as thread:
            check = thread.submit(model.verify)
            try:
                with np.errstate(all="ignore"):
                    self._run_queries()
            finally:
                check.result()
        self.examples = self._pick_examples()

    def _try_out(self, feature: Feature) -> None:
        if feature == "repair":
            self.model.lookup(self._unknown_word(), repair=True)
        else:
            super()._try_out(feature)

    def _run_queries(self) -> None:
        model = self.model
        words = [model.words[0], self._unknown_word()]
        model.lookups(words)
        model.embed(words, "sif")
        model.embed(words)
        if model.labels:
            model.classify(words)
        gramvec.json_arrays(np.zeros((1, 1), np.float32))
        for word in words:
            model.compose(word)
            model.neighbors(word)
        model.neighbors([1.0] * model.dim, exclude=words)

    def _pick_examples(self) -> list[str]:
        """Pick common words, but not the commonest, which mean little."""
        words = self.model.words
        start = min(_COMMONEST_WORDS, len(words) // 10)
        ranks = range(start, len(words), max(start // 2, 1))
        return [words[rank] for rank in ranks[:_EXAMPLE_WORDS]]

    def _unknown_word(self) -> str:
        return self.model.words[len(self.model.words) // 2] + "qx"


class ServedCollection(Served):
    noun = "collection"

    def _open(self, path: Path) -> None:
        self._take(gramvec.load_collection(path, verify=True))
        self.collection.search(self._trial_query(), 1, filter={self.collection.fields[0]: "x"})

    def takes_as_writes(self, files: FolderState) -> bool:
        return is_continued(self.files, files) and not self.overwritten

    def is_behind(self) -> bool:
        try:
            return not self.collection.is_latest()
        except gramvec.ModelError:  # The folder is gone, which the next refresh reports.
            return False

    def after_writes(self, files: FolderState) -> "ServedCollection":
        """Make the version that is on disk now, mapping and verifying only its new files."""
        newer = copy.copy(self)
        newer.files, newer.warm = files, set()
        newer._take(self.collection.latest(verify=True))
        return newer

    def _take(self, collection: gramvec.Collection) -> None:
        self.collection, self.correct = collection, collection.correct
        info = collection.info()
        self.fingerprint, self.origin = collection.fingerprint, info["origin"]
        self.id_field: str | None = info["id"]
        self._largest_record: int = info["largest_record"]
        self._bytes: int = sum(file["bytes"] for file in info["files"].values())
        self.examples = self._pick_examples()
        collection.search(self._trial_query(), 1, meaning=None if collection.model is None else 0.5)

    def _trial_query(self) -> str:
        """Make a query with known words and a typo, so that it runs all of a search's code."""
        return " ".join(" ".join(self.examples).split()[:3]) + "q"

    def most_bytes(self, k: int) -> int:
        """Bound the size of the records of `k` hits."""
        return max(min(k * self._largest_record, self._bytes), 1)

    def _pick_examples(self) -> list[str]:
        """Take the start of the first searched field from records all over the collection."""
        collection, size, count = self.collection, len(self.collection), _EXAMPLE_RECORDS
        rows = (size * (2 * part + 1) // (2 * count) for part in range(count) if size)
        values = (collection.record(row).get(collection.fields[0]) for row in rows)
        starts = (_OPENING.match(value) for value in values if isinstance(value, str))
        texts = (" ".join(start[0].split()) for start in starts if start)
        return list(dict.fromkeys(filter(None, texts)))
