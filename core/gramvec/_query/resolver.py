"""From users' words and texts to vectors."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Floats, Ids, frozen
from gramvec._base.errors import QueryError
from gramvec._native.jit import bind
from gramvec._results import Composition, Embeddings, Lookup, Ngram, Pooling, Status
from gramvec._store.model_folder import ModelFolder
from gramvec._tables.composing import (
    STRETCH_BYTES,
    Tables,
    compose_short_key,
    compose_unknown_keys,
    copy_known,
    copy_known_keys,
    describe_ngrams,
    pool_texts,
)
from gramvec._tables.rows import take
from gramvec._tables.strings import Strings, pack, pack_words
from gramvec._tables.subwords import Hashes, spell_ngrams
from gramvec._text.splitting import split_tokens
from gramvec._text.tokenizers import tokenizer_of_model

SIF_SMOOTHING = 1e-3
# `compose` builds a Python object for each n-gram.
_LONGEST_DESCRIBED = 10_000

_FLOAT32 = np.dtype(np.float32)
_EQUAL_WEIGHTS = frozen(np.empty(0, np.float32))


class Batch(NamedTuple):
    keys: list[str]
    ids: Ids
    vectors: Floats
    coverages: NDArray[np.float64]


def status_of(word_id: int, coverage: float) -> Status:
    if word_id != ABSENT:
        return "known"
    return "composed" if coverage else "empty"


class _Composer:
    """Composes unknown keys from their n-grams.

    `Resolver.vector` holds this and not the resolver, where a cycle would keep the files mapped.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        lengths = min(tables.subwords.maxn, STRETCH_BYTES + 2) + 1
        self._hashes_shape = (STRETCH_BYTES * lengths, 2)

    @cached_property
    def _compose_short_key(self) -> Callable[[bytes, Hashes, Floats], float]:
        example = (b"", np.empty((0, 2), np.uint64), np.empty(0, np.float32))
        return bind(compose_short_key, self._tables, example=example)

    @cached_property
    def many(self) -> Callable[[Strings, Ids, Floats, NDArray[np.float64]], None]:
        example = (pack([]), np.empty(0, np.int32), np.empty((0, 0), np.float32), np.empty(0))
        return bind(compose_unknown_keys, self._tables, example=example)

    def one(self, key: bytes, vector: Floats) -> float:
        """Fill `vector`, and return the key's coverage."""
        if len(key) <= STRETCH_BYTES:
            return self._compose_short_key(key, np.empty(self._hashes_shape, np.uint64), vector)
        # This way lets other threads run meanwhile.
        coverages = np.empty(1)
        self.many(pack([key]), np.full(1, ABSENT, np.int32), vector[None], coverages)
        return float(coverages[0])


class Resolver:
    """Turns words and texts into vectors. `param` names the caller's argument in errors."""

    def __init__(self, folder: ModelFolder) -> None:
        trained = folder.manifest.tokenizer
        self.tokenizer = tokenizer_of_model(trained.name, trained.versions)
        self._vocabulary = folder.vocabulary
        self._tables = folder.tables
        self._dim = folder.manifest.settings.dim
        self._composer = _Composer(folder.tables)
        self._normalizes = self.tokenizer.normalizer != "none"

    @cached_property
    def _copy_known(self) -> Callable[[bytes, Floats], int]:
        example = (b"", np.empty(0, np.float32))
        return bind(copy_known, self._tables.words, self._tables.vectors, example=example)

    @cached_property
    def _copy_known_keys(self) -> Callable[[Strings, Ids, Floats], int]:
        example = (pack([]), np.empty(0, np.int32), np.empty((0, 0), np.float32))
        return bind(copy_known_keys, self._tables.words, self._tables.vectors, example=example)

    @cached_property
    def _sif_weights(self) -> Floats:
        smoothing = np.float32(SIF_SMOOTHING)
        return frozen(smoothing / (smoothing + self._vocabulary.frequencies))

    @cached_property
    def vector(self) -> Callable[[str], Floats]:
        """A function from a word to its vector.

        `resolve` for the vector alone. As a closure it saves a fifth of a known word's time.
        """
        key_of = self.tokenizer.key if self._normalizes else None
        compose = self._composer.one
        copy, empty, encode, dim = self._copy_known, np.empty, str.encode, self._dim

        def find_vector(word: str) -> Floats:
            try:
                key = encode(key_of(word) if key_of else word)
            except (AttributeError, TypeError, UnicodeError) as error:
                raise _not_text("word", error) from None
            vector: Floats = empty(dim, _FLOAT32)
            if copy(key, vector) == ABSENT:
                compose(key, vector)
            return vector

        return find_vector

    def resolve(self, word: str, param: str = "word") -> tuple[str, int, float, Floats]:
        """Look a word up, and return (key, id, coverage, vector): a plain tuple, for speed."""
        try:
            key = self.tokenizer.key(word) if self._normalizes else word
            encoded = str.encode(key)
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text(param, error) from None
        vector = np.empty(self._dim, _FLOAT32)
        word_id = self._copy_known(encoded, vector)
        return (
            key,
            word_id,
            self._composer.one(encoded, vector) if word_id == ABSENT else 1.0,
            vector,
        )

    def resolve_all(self, words: Iterable[str], param: str = "words") -> Batch:
        keys, packed = self._keys(words, param)
        count = len(packed.offsets) - 1  # Another thread could change the caller's list.
        ids, coverages = np.empty(count, np.int32), np.ones(count)
        vectors = np.empty((count, self._dim), _FLOAT32)
        if self._copy_known_keys(packed, ids, vectors):
            self._composer.many(packed, ids, vectors, coverages)
        return Batch(keys, ids, vectors, coverages)

    def known_ids(self, words: Iterable[str], param: str) -> Ids:
        ids = self._vocabulary.find(self._keys(words, param)[1])
        return np.unique(ids[ids != ABSENT])

    def lookups(self, words: Iterable[str], param: str = "words") -> list[Lookup]:
        words = _listed(words, param)
        keys, ids, vectors, coverages = self.resolve_all(words, param)
        rows = zip(words, keys, ids.tolist(), coverages.tolist(), vectors, strict=True)
        return [
            Lookup(word, key, status_of(word_id, coverage), coverage, vector)
            for word, key, word_id, coverage, vector in rows
        ]

    def compose(self, word: str) -> Composition:
        key, word_id, coverage, _ = self.resolve(word)
        if len(key) > _LONGEST_DESCRIBED:
            raise QueryError(
                f"word has {len(key):,} characters, and n-grams are listed for at most "
                f"{_LONGEST_DESCRIBED:,}; `vector` has no such limit",
                "word",
            )
        vector = np.empty(self._dim, np.float32)
        self._composer.one(key.encode(), vector)
        rows, seen = describe_ngrams(self._tables, np.frombuffer(key.encode(), np.uint8))
        shares = np.zeros(len(rows))
        if vector.any():
            products = take(self._tables.ngram_vectors, rows[rows != ABSENT]) @ vector
            shares[rows != ABSENT] = products / products.sum()
        spelled = spell_ngrams(key, self._tables.subwords)
        ngrams = list(map(Ngram, spelled, seen.tolist(), shares.tolist()))
        return Composition(word, key, status_of(word_id, coverage), coverage, vector, ngrams)

    def embed(self, texts: Iterable[str], pooling: str, param: str = "texts") -> Embeddings:
        """Pool each text's word vectors."""
        if pooling not in get_args(Pooling):
            raise QueryError(f"pooling must be 'mean' or 'sif', not {pooling!r}", "pooling")
        try:
            segmented = list(map(self.tokenizer.segment, _listed(texts, param)))
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text(param, error) from None
        vectors = np.zeros((len(segmented), self._dim), np.float32)
        weights = self._sif_weights if pooling == "sif" else _EQUAL_WEIGHTS
        return Embeddings(vectors, pool_texts(self._tables, pack(segmented), weights, vectors))

    def tokenize(self, text: str) -> list[str]:
        """Split a text into the keys that `embed` pools."""
        try:
            return split_tokens(self.tokenizer.segment(text))
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text("text", error) from None

    def _keys(self, words: Iterable[str], param: str) -> tuple[list[str], Strings]:
        try:
            keys = _listed(words, param)
            if self._normalizes:
                keys = list(map(self.tokenizer.key, keys))
            return keys, pack_words(keys)
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text(param, error) from None


def _listed(strings: Iterable[str], param: str) -> list[str]:
    if isinstance(strings, str):
        raise QueryError(f"{param} must be a list of strings, not one string", param)
    if not isinstance(strings, Iterable):
        raise QueryError(f"{param} must be a list of strings", param)
    return strings if isinstance(strings, list) else list(strings)


def _not_text(param: str, error: Exception) -> QueryError:
    if isinstance(error, UnicodeError):
        return QueryError(f"{param} is not valid Unicode: it holds a lone surrogate", param)
    return QueryError(f"{param} must be text (str)", param)
