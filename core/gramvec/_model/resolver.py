"""From users' words and texts to vectors."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, cast, get_args

import numpy as np
from numpy.typing import NDArray

from gramvec._base.arrays import ABSENT, Floats, Ids
from gramvec._base.errors import QueryError
from gramvec._base.results import Composition, Embeddings, Lookup, Pooling, Status
from gramvec._io.arguments import not_strings, string_list
from gramvec._model.bound_kernels import BoundKernels
from gramvec._model.describing import compose_with_shares
from gramvec._model.folder import ModelFolder
from gramvec._model.pooling import Pooler, SegmentAll, weighting_of
from gramvec._tables.strings import Strings, pack_words
from gramvec._text.queries import AsWrittenQueryTokenizer, QueryTokenizer
from gramvec._text.splitting import split_tokens
from gramvec._text.tokenizers import query_tokenizer, tokenizer_of_model

if TYPE_CHECKING:
    from gramvec._text.words.tokenizer import WordsTokenizer

# `compose` builds a Python object for each n-gram.
_LONGEST_DESCRIBED = 10_000

_POOLINGS = get_args(Pooling)
_SPACE = ord(" ")
_FLOAT32 = np.dtype(np.float32)


class Batch(NamedTuple):
    keys: list[str]
    ids: Ids
    vectors: Floats
    coverages: NDArray[np.float64]


def status_of(word_id: int, coverage: float) -> Status:
    if word_id != ABSENT:
        return "known"
    return "composed" if coverage else "empty"


class Resolver:
    """Turns words and texts into vectors."""

    def __init__(self, folder: ModelFolder) -> None:
        trained = folder.manifest.tokenizer
        tokenizer = tokenizer_of_model(
            trained.name, trained.normalizer, trained.versions, trained.probes
        )
        self._vocabulary, self._tables = folder.vocabulary, folder.tables
        self._dim = folder.manifest.settings.dim
        self.pooling = folder.manifest.settings.pooling
        self.keeps_lengths = self.pooling == "weighted"
        self._kernels = kernels = BoundKernels(folder.tables)
        self.tokenizer = query_tokenizer(tokenizer, kernels.is_known)
        # `words` segments texts joined, as they are pooled, so they need not be split in between.
        self._segment_all: SegmentAll = self.tokenizer.segment_all
        if tokenizer.normalizer == "folded":
            self._segment_all = cast("WordsTokenizer", tokenizer).segment_joined
        self._normalizes = tokenizer.normalizer != "none"
        # An imported vocabulary has most queries as they are written, so those are tried first.
        self._as_written = isinstance(self.tokenizer, AsWrittenQueryTokenizer)
        self._folds_first = self._normalizes and not self._as_written
        self._reads_texts = isinstance(self.tokenizer, QueryTokenizer)
        self._poolers = poolers = cache(
            lambda name: Pooler(folder.tables, weighting_of(folder, name))
        )

        # Not a method, since a cycle through `vector` would keep the model's files mapped.
        def compose_word_or_text(key: bytes, vector: Floats) -> float:
            """Fill `vector` for an unknown key, and return its coverage. A text's has spaces."""
            if _SPACE not in key:
                return kernels.compose(key, vector)
            tokens, coverage = poolers(folder.manifest.settings.pooling).pool(
                [key], vector[None], True
            )
            return coverage / tokens

        self._compose = compose_word_or_text if self._reads_texts else kernels.compose

    @cached_property
    def vector(self) -> Callable[[str], Floats]:
        """A function from a word to its vector.

        `resolve` for the vector alone. As a closure it saves a fifth of a known word's time.
        """
        key_of = self.tokenizer.key if self._folds_first else None
        other_key_of = self.tokenizer.key if self._as_written else None
        compose = self._compose
        copy, empty, encode, dim = self._kernels.copy_known, np.empty, str.encode, self._dim

        def find_vector(word: str) -> Floats:
            try:
                key = encode(key_of(word) if key_of else word)
            except (AttributeError, TypeError, UnicodeError) as error:
                raise _not_text("word", error) from None
            vector: Floats = empty(dim, _FLOAT32)
            if copy(key, vector) != ABSENT:
                return vector
            is_changed = other_key_of and key != (key := encode(other_key_of(word)))
            if not is_changed or copy(key, vector) == ABSENT:
                compose(key, vector)
            return vector

        return find_vector

    def resolve(self, word: str) -> tuple[str, int, float, Floats]:
        """Look a word up, and return (key, id, coverage, vector): a plain tuple, for speed."""
        try:
            key = self.tokenizer.key(word) if self._normalizes else word
            encoded = str.encode(key)
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text("word", error) from None
        vector = np.empty(self._dim, _FLOAT32)
        word_id = self._kernels.copy_known(encoded, vector)
        coverage = self._compose(encoded, vector) if word_id == ABSENT else 1.0
        return key, word_id, coverage, vector

    def resolve_all(self, words: Iterable[str]) -> Batch:
        keys, packed = self._keys(words, "words", self._folds_first)
        count = len(packed.offsets) - 1  # Another thread could change the caller's list.
        ids, coverages = np.empty(count, np.int32), np.ones(count)
        vectors = np.empty((count, self._dim), _FLOAT32)
        unknown = self._kernels.copy_known_keys(packed, ids, vectors)
        if unknown and self._as_written:
            written, keys = keys, keys[:count]
            for row in np.flatnonzero(ids == ABSENT).tolist():
                keys[row] = self.tokenizer.key(keys[row])
            if keys != written:
                self._kernels.copy_known_keys(packed := pack_words(keys), ids, vectors)
        if unknown:
            self._kernels.compose_unknown_keys(packed, ids, vectors, coverages)
            if self._reads_texts and (spaces := np.flatnonzero(packed.text == _SPACE)).size:
                for row in np.unique(packed.offsets.searchsorted(spaces, "right") - 1):
                    if ids[row] == ABSENT:
                        coverages[row] = self._compose(keys[row].encode(), vectors[row])
        return Batch(keys, ids, vectors, coverages)

    def known_ids(self, words: Iterable[str], param: str) -> Ids:
        ids = self._vocabulary.find(self._keys(words, param, self._normalizes)[1])
        return np.unique(ids[ids != ABSENT])

    def tokens_of(self, key: str, word_id: int) -> list[str] | None:
        """The tokens of a query that was taken as a text, and None for a word."""
        is_text = word_id == ABSENT and self._reads_texts and " " in key
        return key.split(" ") if is_text else None

    def lookup(self, word: str) -> Lookup:
        key, word_id, coverage, vector = self.resolve(word)
        tokens = self.tokens_of(key, word_id)
        return Lookup(word, key, status_of(word_id, coverage), coverage, vector, None, tokens)

    def lookup_token(self, token: str) -> Lookup:
        """Look up a token of a text, which is a key already and is not to be cut again."""
        vector = np.empty(self._dim, _FLOAT32)
        word_id = self._kernels.copy_known(token.encode(), vector)
        coverage = self._compose(token.encode(), vector) if word_id == ABSENT else 1.0
        return Lookup(token, token, status_of(word_id, coverage), coverage, vector)

    def lookups(self, words: Iterable[str]) -> list[Lookup]:
        words = string_list(words, "words")
        keys, ids, vectors, coverages = self.resolve_all(words)
        rows = zip(words, keys, ids.tolist(), coverages.tolist(), vectors, strict=True)
        return [
            Lookup(word, key, status_of(id_, share), share, vector, None, self.tokens_of(key, id_))
            for word, key, id_, share, vector in rows
        ]

    def compose(self, word: str) -> Composition:
        key, word_id, coverage, _ = self.resolve(word)
        if len(key) > _LONGEST_DESCRIBED:
            raise QueryError(
                f"word has {len(key):,} characters, and n-grams are listed for at most "
                f"{_LONGEST_DESCRIBED:,}; `vector` has no such limit",
                "word",
            )
        tokens = self.tokens_of(key, word_id)
        vector, ngrams = compose_with_shares(self._tables, tokens or [key], self.keeps_lengths)
        status = status_of(word_id, coverage)
        return Composition(word, key, status, coverage, vector, ngrams, tokens)

    def unknown_tokens(self, tokens: list[str]) -> list[Lookup]:
        """Look up each distinct token that the vocabulary lacks."""
        is_known = self._kernels.is_known
        return [self.lookup_token(token) for token in set(tokens) if not is_known(token)]

    def embed(
        self,
        texts: Iterable[str],
        pooling: Pooling | None,
        respell: Callable[[list[str]], list[str]] | None = None,
    ) -> Embeddings:
        """Pool each text's word vectors, by default as the model says, after any `respell`."""
        if pooling is not None and pooling not in _POOLINGS:
            choices = ", ".join(map(repr, _POOLINGS))
            raise QueryError(f"pooling must be one of {choices}, not {pooling!r}", "pooling")
        return self.pool(self._poolers(pooling or self.pooling), texts, respell)

    def pool(
        self,
        pooler: Pooler,
        texts: Iterable[str],
        respell: Callable[[list[str]], list[str]] | None = None,
    ) -> Embeddings:
        texts, segment_all = string_list(texts, "texts"), self._segment_all
        if respell:
            segment_all = partial(_respelt, self.tokenizer.segment_all, respell)
        try:
            return pooler.embed(texts, segment_all)
        except (AttributeError, TypeError, UnicodeError) as error:
            raise not_strings(texts, "texts") or error from None

    def tokenize(self, text: str) -> list[str]:
        """Split a text into the keys that `embed` pools."""
        try:
            return split_tokens(self.tokenizer.segment(text))
        except (AttributeError, TypeError, UnicodeError) as error:
            raise _not_text("text", error) from None

    def _keys(self, words: Iterable[str], param: str, fold: bool) -> tuple[list[str], Strings]:
        keys = words = string_list(words, param)
        try:
            if fold:
                keys = list(map(self.tokenizer.key, keys))
            return keys, pack_words(keys)
        except (AttributeError, TypeError, UnicodeError) as error:
            raise not_strings(words, param) or _not_text(param, error) from None


def _respelt(
    segment_all: SegmentAll, respell: Callable[[list[str]], list[str]], texts: list[str]
) -> list[bytes]:
    return [" ".join(respell(split_tokens(text))).encode() for text in segment_all(texts)]


def _not_text(param: str, error: Exception) -> QueryError:
    if isinstance(error, UnicodeError):
        return QueryError(f"{param} is not valid Unicode: it holds a lone surrogate", param)
    return QueryError(f"{param} must be text (str)", param)
