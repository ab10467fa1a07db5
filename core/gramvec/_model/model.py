"""A loaded model and the queries that it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gramvec._base.arrays import ABSENT, Floats, unit
from gramvec._base.errors import ModelError, QueryError
from gramvec._base.results import (
    MIN_CONFIDENCE,
    Composition,
    Context,
    Correction,
    Embeddings,
    Lookup,
    Neighbor,
    Pooling,
    Prediction,
)
from gramvec._io.arguments import query_list
from gramvec._io.textfiles import FilePath
from gramvec._model.classifier import Classifier
from gramvec._model.contexts import ContextModel
from gramvec._model.folder import ModelFolder
from gramvec._model.neighbors import Limits, NeighborFinder, check_k, checked_vector
from gramvec._model.resolver import Resolver

if TYPE_CHECKING:
    from gramvec._spelling.corrector import Corrector
    from gramvec._spelling.lexicon import Lexicon
    from gramvec._spelling.repairer import Repairer

# Repair takes its time for each token, and a query may be as long as a book.
_MOST_REPAIRED_TOKENS = 32


def load(path: FilePath, *, verify: bool = False) -> "Model":
    """Open a model folder. Its files are mapped, not read, so this takes milliseconds.

    Args:
        path: The folder.
        verify: Check every byte against its checksum. File sizes are always checked.

    Example:
        model = gramvec.load("my-model")
    """
    folder = ModelFolder(path)
    if verify:
        folder.verify()
    return Model(folder)


def verified_folder(model: "Model | FilePath") -> ModelFolder:
    """Open and verify the source of a conversion, so that damage gets no fresh checksums."""
    folder = model._folder if isinstance(model, Model) else ModelFolder(model)
    folder.verify()
    return folder


class Model:
    """Word vectors on disk, opened as by `load`. Threads may share one.

    Wherever a method takes a word, it may be known or not. With `repair`, an unknown one draws on
    a close spelling.
    """

    def __init__(self, path: "FilePath | ModelFolder") -> None:
        self._folder = folder = path if isinstance(path, ModelFolder) else ModelFolder(path)
        self._resolver = Resolver(folder)

    def __repr__(self) -> str:
        return f"<gramvec.Model {str(self.path)!r}: {len(self.words):,} words, dim {self.dim}>"

    def __contains__(self, word: object) -> bool:
        """Whether a word is known, after normalising."""
        return isinstance(word, str) and self._resolver.resolve(word)[1] != ABSENT

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the path and the fingerprint only: another process maps the folder itself."""
        return load, (self._folder.location,), self.fingerprint

    def __setstate__(self, fingerprint: str) -> None:
        """Refuse to unpickle as a model with other vectors."""
        if fingerprint != self.fingerprint:
            raise ModelError(
                f"the pickled model had the fingerprint {fingerprint}, but {self.path} now holds "
                f"{self.fingerprint}; put the old model back, or fit again what was built on it"
            )

    def __copy__(self) -> "Model":
        """Share the model, which never changes, even if its folder does."""
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Model":
        return self

    @property
    def path(self) -> Path:
        """The folder that the model was loaded from."""
        return self._folder.path

    @property
    def dim(self) -> int:
        """The number of values in a vector."""
        return self._folder.manifest.settings.dim

    @property
    def words(self) -> Sequence[str]:
        """The vocabulary as a read-only sequence of strings, most frequent first."""
        return self._folder.vocabulary

    @property
    def fingerprint(self) -> str:
        """A short digest that changes whenever the vectors do."""
        return self._folder.manifest.fingerprint

    @property
    def pooling(self) -> Pooling:
        """How `embed` pools by default: `centered`, or `weighted` if taught or tuned."""
        return self._resolver.pooling

    @cached_property
    def labels(self) -> Sequence[str]:
        """The labels that `classify` gives, most frequent first. Only a tuned model has any."""
        return tuple(labels.names) if (labels := self._folder.manifest.labels) else ()

    def info(self) -> dict[str, Any]:
        """Return the manifest: settings, tokeniser, training summary, index and files.

        Example:
            model.info()["settings"]["dim"]
        """
        return self._folder.manifest.model_dump(mode="json")

    def verify(self, *, tables: bool = True) -> None:
        """Compare the files with their checksums, and raise `ModelError` if one is damaged.

        Each file is read once, however often this is called.

        Args:
            tables: Whether to check the tables of vectors, which are nearly all of a model. Damage
                there gives wrong numbers, where damage elsewhere could crash a query.

        Example:
            model.verify()
        """
        manifest = self._folder.manifest
        skipped = set() if tables else {f"{name}.npy" for name in manifest.encodings}
        self._folder.verify(*self._folder.arrays.maps.keys() - skipped)

    def count(self, word: str) -> int:
        """Tell how often a word occurred in the corpus; 0 if it is unknown or was not recorded.

        Example:
            model.count("sushi")
        """
        word_id = self._resolver.resolve(word)[1]
        return 0 if word_id == ABSENT else int(self._folder.vocabulary.counts[word_id])

    def vector(self, word: str, repair: bool = False) -> Floats:
        """Return a word's vector, at fastText's scale; zeros for an `empty` word.

        Example:
            model.vector("unfriendliest")
        """
        return self.lookup(word, repair).vector if repair else self._resolver.vector(word)

    def vectors(self, words: Iterable[str], repair: bool = False) -> Floats:
        """Return a matrix with one row for each word.

        Example:
            model.vectors(["king", "kingg"])
        """
        if not repair:
            return self._resolver.resolve_all(words).vectors
        rows = [lookup.vector for lookup in self.lookups(words, repair)]
        return np.array(rows, np.float32).reshape(-1, self.dim)

    def lookup(self, word: str, repair: bool = False) -> Lookup:
        """Return a word's vector with its key, status and coverage.

        Args:
            word: Any word, known or not. Several tokens are answered as a text: see `Lookup`.

        Example:
            model.lookup("goverment", repair=True).spelling
        """
        found = self._resolver.lookup(word)
        return self._repaired(found) if repair else found

    def lookups(self, words: Iterable[str], repair: bool = False) -> list[Lookup]:
        """Do `lookup` for each word, in order.

        Example:
            [found.status for found in model.lookups(["king", "kingg"])]
        """
        found = self._resolver.lookups(words)
        return list(map(self._repaired, found)) if repair else found

    def compose(self, word: str) -> Composition:
        """Build a word's vector from its n-grams alone, and list each n-gram's share.

        Example:
            model.compose("unfriendliest").ngrams
        """
        return self._resolver.compose(word)

    def embed(
        self, texts: Iterable[str], pooling: Pooling | None = None, repair: bool = False
    ) -> Floats:
        """Return one row for each text: a mean of its words' vectors.

        Args:
            texts: The texts, which the model's tokeniser splits.
            pooling: By default the model's own. `mean` counts all words alike, `sif` weighs
                frequent words down, `centered` also subtracts what all words share, and `weighted`
                weighs each word by its vector's length.
            repair: Take an unknown word for a close spelling, if there is a likely one.

        Example:
            model.embed(["a sentence", "another one"])
        """
        return self._resolver.embed(texts, pooling, self._respell if repair else None).vectors

    def embeddings(
        self, texts: Iterable[str], pooling: Pooling | None = None, repair: bool = False
    ) -> Embeddings:
        """Do `embed`, with the same arguments, and also count the tokens of all the texts.

        Example:
            vectors, tokens = model.embeddings(["a sentence", "another one"])
        """
        return self._resolver.embed(texts, pooling, respell=self._respell if repair else None)

    def classify(self, texts: Iterable[str], k: int = 1) -> list[list[Prediction]]:
        """Give each text its likeliest labels, best first. The model must be tuned on labels.

        A text that is unlike every label gets low confidences. One without a vector gets the
        label "" with a confidence of 0.

        Args:
            texts: The texts, which the model's tokeniser splits.
            k: How many labels to return for each.

        Example:
            [[(label, confidence)]] = model.classify(["my card has not arrived"])
        """
        return self._classifier.predict(texts, check_k(k))

    def tokenize(self, text: str) -> list[str]:
        """Split a text into the keys that `embed` would use.

        Example:
            model.tokenize("New York's cafés")
        """
        return self._resolver.tokenize(text)

    def correct(self, text: str, *, min_confidence: float = MIN_CONFIDENCE) -> Correction:
        """Mend, split and join a query's words, and keep its case, punctuation, numbers and codes.

        Args:
            text: A query of up to 10,000 characters.
            min_confidence: Make only the changes that are at least this likely to be right.

        Example:
            model.correct("newyork timse").text
        """
        return self._corrector.correct(text, min_confidence)

    def similarity(self, a: str, b: str, repair: bool = False) -> float:
        """Return the cosine of two words or texts; 0 if either is `empty`.

        Example:
            model.similarity("king", "queen")
        """
        first, second = unit(self.vectors([a, b], repair))
        return float(np.clip(first @ second, -1, 1))

    def combine(
        self, positive: Iterable[str], negative: Iterable[str] = (), repair: bool = False
    ) -> Floats:
        """Add and subtract words' unit vectors, to make a query for `neighbors`.

        Args:
            positive: The words to add.
            negative: The words to subtract.

        Example:
            model.neighbors(model.combine(["king", "woman"], ["man"]))
        """
        added, taken = (unit(self.vectors(words, repair)) for words in (positive, negative))
        combined: Floats = added.sum(axis=0) - taken.sum(axis=0)
        return combined

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, exact: bool = False, repair: bool = False
    ) -> list[Neighbor]:
        """Answer "`a` is to `b` as `c` is to what?", or give no answer if one is `empty`.

        Args:
            a: The first word of the known pair.
            b: Its partner.
            c: The word whose partner is wanted.
            k: How many words to return.
            exact: Scan every word instead of using the index.

        Example:
            model.analogy("man", "king", "woman", k=1)
        """
        check_k(k)
        lookups = self.lookups([a, b, c], repair)
        if any(lookup.status == "empty" for lookup in lookups):
            return []
        inputs = [lookup.spelling or lookup.word for lookup in lookups]
        texts = [lookup.spelling or lookup.key for lookup in lookups if lookup.tokens]
        inputs += " ".join(texts).split()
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
        lookalikes: bool = True,
    ) -> list[Neighbor]:
        """Find the words nearest to a word or a vector by cosine, best first.

        Args:
            query: A word, which is left out of its own answer, or a vector.
            k: How many words to return.
            exact: Scan every word instead of using the index.
            min_score: Leave out words with a lower cosine.
            min_count: Leave out rarer words. The search is then exact.
            among: Search these words only, exactly.
            exclude: Never return these words.
            lookalikes: With False, leave out words that share much of the query word's spelling,
                so that `sofa` gives `couch` and not `sofas`.

        Example:
            for word, score in model.neighbors("goverment", k=5, repair=True):
                print(word, score)
        """
        limits = self._finder.limits(k, exact, min_score, min_count, among, exclude)
        return self._find(query, repair, limits, lookalikes)

    def neighbors_many(
        self,
        queries: Iterable[str | ArrayLike],
        k: int = 10,
        exact: bool = False,
        repair: bool = False,
        *,
        min_score: float | None = None,
        min_count: int | None = None,
        among: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        lookalikes: bool = True,
    ) -> list[list[Neighbor]]:
        """Do `neighbors` for each query, in order, with the filters worked out once.

        Args:
            queries: Words, vectors, or the rows of a matrix or data frame. The rest are as for
                `neighbors`.

        Example:
            model.neighbors_many(model.embed(titles), k=1, among=categories)
        """
        queries = query_list(queries)
        limits = self._finder.limits(k, exact, min_score, min_count, among, exclude)
        return [self._find(query, repair, limits, lookalikes) for query in queries]

    def contexts(self, word: str, k: int = 10, repair: bool = False) -> list[Context]:
        """Find the words most likely to stand near a word, with p(context | word).

        Args:
            k: How many words to return.

        Example:
            model.contexts("sushi", k=5)
        """
        k = min(check_k(k), len(self.words))
        context_model, vector = self._context_model, self.vector(word, repair)
        if not vector.any():
            return []
        probabilities = np.exp(context_model.log_probabilities(vector[None])[0])
        best = np.argpartition(-probabilities, k - 1)[:k]
        best = best[np.lexsort((best, -probabilities[best]))]
        words = self._folder.vocabulary.spell(best.tolist())
        return list(map(Context, words, probabilities[best].tolist()))

    @cached_property
    def _finder(self) -> NeighborFinder:
        return NeighborFinder(self._folder, self._resolver)

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._folder, self._resolver)

    @cached_property
    def _context_model(self) -> ContextModel:
        return ContextModel(self._folder)

    @cached_property
    def _lexicon(self) -> "Lexicon":
        from gramvec._spelling.lexicon import read_lexicon

        return read_lexicon(self._folder.arrays, self._resolver.tokenizer.key)

    @cached_property
    def _repairer(self) -> "Repairer":
        from gramvec._spelling.repairer import Repairer

        has_ngrams = self._folder.manifest.ngram_rows > 0
        return Repairer(self._lexicon, self._resolver.lookup_token, has_ngrams)

    @cached_property
    def _corrector(self) -> "Corrector":
        from gramvec._spelling.context import VectorJudge
        from gramvec._spelling.corrector import Corrector

        return Corrector(self._lexicon, VectorJudge(self._folder.tables.vectors))

    def _repaired(self, lookup: Lookup) -> Lookup:
        if lookup.tokens is None:
            return self._repairer.repair(lookup)
        if len(lookup.tokens) > _MOST_REPAIRED_TOKENS:
            return lookup
        if (spelling := " ".join(self._respell(lookup.tokens))) == lookup.key:
            return lookup
        vector = self._resolver.lookup_token(spelling).vector
        return replace(lookup, status="repaired", vector=vector, spelling=spelling)

    def _respell(self, tokens: list[str]) -> list[str]:
        repaired = map(self._repairer.repair, self._resolver.unknown_tokens(tokens))
        spellings = {found.key: found.spelling for found in repaired}
        return [spellings.get(token) or token for token in tokens]

    def _find(
        self, query: str | ArrayLike, repair: bool, limits: Limits, lookalikes: bool
    ) -> list[Neighbor]:
        vector, own_ids = self._query_vector(query, repair)
        if lookalikes:
            return self._finder.find(vector, own_ids, limits)
        if not isinstance(query, str):
            raise QueryError("lookalikes can be left out only for a word query", "lookalikes")
        found = self.lookup(query, repair)
        spellings = [*found.key.split(), *filter(None, [found.spelling])]
        return self._finder.find_unlike(vector, own_ids, limits, spellings)

    def _query_vector(self, query: str | ArrayLike, repair: bool) -> tuple[Floats, list[int]]:
        """A vector that the caller may change, and the ids that are not to be returned."""
        if not isinstance(query, str):
            return checked_vector(query, self.dim), []
        _, word_id, _, vector = self._resolver.resolve(query)
        if word_id != ABSENT:
            return vector, [word_id]
        return self.vector(query, repair) if repair else vector, []
