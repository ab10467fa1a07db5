"""A loaded model and the queries that it answers."""

import math
import operator
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gramvec._answers import Composition, Context, Embeddings, Lookup, Neighbor, Pooling
from gramvec._arrays import Floats, unit
from gramvec._contexts import ContextModel
from gramvec._errors import QueryError
from gramvec._folder import Folder
from gramvec._lexicon import Lexicon, status_of
from gramvec._vocabulary import ABSENT

if TYPE_CHECKING:
    from gramvec._repair import Repairer
    from gramvec._search import Searcher


def load(path: str | os.PathLike[str], *, verify: bool = False) -> "Model":
    """Open a model folder. File sizes are always checked; `verify` checks every byte."""
    folder = Folder(path)
    if verify:
        folder.verify()
    return Model(folder)


def verified_folder(model: "Model | str | os.PathLike[str]") -> Folder:
    """The source of a conversion, which must not pass damage on under new checksums."""
    folder = model._folder if isinstance(model, Model) else Folder(model)
    folder.verify()
    return folder


class Model:
    """Word vectors on disk, opened with `load`. Threads may share one."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._lexicon = Lexicon(folder)

    def __repr__(self) -> str:
        return f"<gramvec.Model {str(self.path)!r}: {len(self.words):,} words, dim {self.dim}>"

    def __contains__(self, word: object) -> bool:
        """Whether a word is known, after normalising."""
        return isinstance(word, str) and self._lexicon.resolve(word)[1] != ABSENT

    def __reduce__(self) -> tuple[object, ...]:
        """Another process maps the folder for itself."""
        return load, (self.path.absolute(),)

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def dim(self) -> int:
        return self._folder.manifest.settings.dim

    @property
    def words(self) -> Sequence[str]:
        """The vocabulary, most frequent first."""
        return self._folder.vocabulary

    @property
    def fingerprint(self) -> str:
        """Changes whenever the vectors do."""
        return self._folder.manifest.fingerprint

    def info(self) -> dict[str, Any]:
        """The manifest: settings, tokeniser, training summary, index and files."""
        return self._folder.info()

    def verify(self, *, tables: bool = True) -> None:
        """Compare the model's files with their checksums."""
        manifest = self._folder.manifest
        skipped = set() if tables else {f"{name}.npy" for name in manifest.encodings}
        self._folder.verify(*manifest.files.keys() - skipped)

    def count(self, word: str) -> int:
        """How often a word occurred in the corpus; 0 if it is unknown or was not recorded."""
        word_id = self._lexicon.resolve(word)[1]
        return 0 if word_id == ABSENT else int(self._folder.vocabulary.counts[word_id])

    def vector(self, word: str, repair: bool = False) -> Floats:
        """A word's vector at fastText's scale; zeros for an `empty` word."""
        return self.lookup(word, repair).vector if repair else self._lexicon.vector(word)

    def vectors(self, words: Iterable[str], repair: bool = False) -> Floats:
        """One row for each word."""
        if not repair:
            return self._lexicon.resolve_all(words).vectors
        rows = [lookup.vector for lookup in self.lookups(words, repair)]
        return np.array(rows, np.float32).reshape(-1, self.dim)

    def lookup(self, word: str, repair: bool = False) -> Lookup:
        """A word's vector with its key, status and coverage."""
        key, word_id, coverage, vector = self._lexicon.resolve(word)
        found = Lookup(word, key, status_of(word_id, coverage), coverage, vector)
        return self._repaired(found) if repair else found

    def lookups(self, words: Iterable[str], repair: bool = False) -> list[Lookup]:
        found = self._lexicon.lookups(words)
        return list(map(self._repaired, found)) if repair else found

    def compose(self, word: str) -> Composition:
        """The vector from n-grams alone, also for a known word, with each n-gram's share."""
        return self._lexicon.compose(word)

    def embed(self, texts: Iterable[str], pooling: Pooling = "mean") -> Floats:
        """For each text the mean of its unit word vectors; `sif` weighs frequent words down."""
        return self._lexicon.embed(texts, pooling).vectors

    def embeddings(self, texts: Iterable[str], pooling: Pooling = "mean") -> Embeddings:
        """`embed`, with the number of tokens that the texts hold."""
        return self._lexicon.embed(texts, pooling)

    def tokenize(self, text: str) -> list[str]:
        """Split a text into the keys that `embed` would use."""
        return self._lexicon.tokenize(text)

    def similarity(self, a: str, b: str, repair: bool = False) -> float:
        """The cosine of two words; 0 if either is `empty`."""
        first, second = unit(self.vectors([a, b], repair))
        return float(np.clip(first @ second, -1, 1))

    def combine(
        self, positive: Iterable[str], negative: Iterable[str] = (), repair: bool = False
    ) -> Floats:
        """The sum of the unit vectors of `positive`, less that of `negative`."""
        added, taken = (unit(self.vectors(words, repair)) for words in (positive, negative))
        combined: Floats = added.sum(axis=0) - taken.sum(axis=0)
        return combined

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, exact: bool = False, repair: bool = False
    ) -> list[Neighbor]:
        """`a` is to `b` as `c` is to what? There is no answer if one of them is `empty`."""
        _check_k(k)
        lookups = self.lookups([a, b, c], repair)
        if any(lookup.status == "empty" for lookup in lookups):
            return []
        inputs = [lookup.spelling or lookup.word for lookup in lookups]
        return self.neighbors(self.combine([b, c], [a], repair), k, exact, exclude=inputs)

    def neighbors(
        self,
        query: str | ArrayLike,
        k: int = 10,
        exact: bool = False,
        repair: bool = False,
        *,
        min_score: float | None = None,
        min_count: int | None = None,
        among: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
    ) -> list[Neighbor]:
        """The `k` words nearest to a word or a vector by cosine, best first.

        `min_count` and `among` narrow the vocabulary, and are always searched exactly.
        """
        size = len(self._folder.vocabulary)
        k = min(_check_k(k), size)
        if min_score is not None and math.isnan(min_score):
            raise QueryError("min_score must be a number, not NaN", "min_score")
        vector, excluded = self._query_vector(query, repair)
        if exclude is not None:
            excluded = [*{*excluded, *self._lexicon.known_ids(exclude, "exclude").tolist()}]
        frequent = self._words_with_count(min_count) if min_count else size
        if not self._searcher.scale_to_unit(vector):
            return []

        if among is not None:
            allowed = self._lexicon.known_ids(among, "among")
            ids, scores = self._searcher.among(vector, k, excluded, allowed[allowed < frequent])
        elif exact or frequent < size:
            ids, scores = self._searcher.exact(vector, k, excluded, frequent)
        else:
            ids, scores = self._searcher.approximate(vector, k, excluded)
        found = map(Neighbor, self._folder.vocabulary.spell(ids.tolist()), scores.tolist())
        return list(found) if min_score is None else [n for n in found if n.score >= min_score]

    def neighbors_many(
        self, queries: Iterable[str | ArrayLike], k: int = 10, **options: Any
    ) -> list[list[Neighbor]]:
        """`neighbors` for each query."""
        return [self.neighbors(query, k, **options) for query in queries]

    def contexts(self, word: str, k: int = 10, repair: bool = False) -> list[Context]:
        """The `k` words most likely to stand near `word`, with p(context | word)."""
        k = min(_check_k(k), len(self.words))
        context_model, vector = self._context_model, self.vector(word, repair)
        if not vector.any():
            return []
        probabilities = np.exp(context_model.log_probabilities(vector[None])[0])
        best = np.argpartition(-probabilities, k - 1)[:k]
        best = best[np.lexsort((best, -probabilities[best]))]
        words = self._folder.vocabulary.spell(best.tolist())
        return list(map(Context, words, probabilities[best].tolist()))

    @cached_property
    def _searcher(self) -> "Searcher":
        # Programs that only look vectors up never pay for importing FAISS.
        from gramvec._search import Searcher

        return Searcher(self._folder)

    @cached_property
    def _context_model(self) -> ContextModel:
        return ContextModel(self._folder)

    @cached_property
    def _repairer(self) -> "Repairer":
        from gramvec._repair import Repairer

        return Repairer(self._folder)

    def _repaired(self, lookup: Lookup) -> Lookup:
        return self._repairer.repair(lookup)

    def _query_vector(self, query: str | ArrayLike, repair: bool) -> tuple[Floats, list[int]]:
        """A vector that the caller may change, and the ids that are not to be returned."""
        if not isinstance(query, str):
            return _checked_vector(query, self.dim), []
        _, word_id, _, vector = self._lexicon.resolve(query)
        if word_id != ABSENT:
            return vector, [word_id]
        return self.vector(query, repair) if repair else vector, []

    def _words_with_count(self, min_count: int) -> int:
        vocabulary = self._folder.vocabulary
        if not vocabulary.has_counts:
            raise QueryError("min_count needs word counts, which this model lacks", "min_count")
        return int(np.count_nonzero(vocabulary.counts >= min_count))


def _check_k(k: int) -> int:
    if not isinstance(k, (int, np.integer)) or k < 1:
        raise QueryError(f"k must be a whole number of at least 1, not {k!r}", "k")
    return operator.index(k)


def _checked_vector(values: ArrayLike, dim: int) -> Floats:
    try:
        vector = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise QueryError("a query is a word or a vector of numbers", "vector") from None
    if vector.shape != (dim,):
        found = len(vector) if vector.ndim == 1 else f"the shape {vector.shape}"
        raise QueryError(f"vector must have {dim} values, but has {found}", "vector")
    if not np.isfinite(vector).all():
        raise QueryError("vector must not hold NaN or infinite values", "vector")
    # Only the direction matters, and this keeps huge and tiny values within float32.
    return (vector / (np.abs(vector).max() or 1)).astype(np.float32)
