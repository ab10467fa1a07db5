"""Tokenisers: the one way from text to keys, for training and for queries."""

import itertools
import unicodedata
import warnings
from collections.abc import Callable, Mapping

from gramvec._base.errors import InputError
from gramvec._text import sudachi
from gramvec._text.known_parts import KNOWN_PARTS, KnownPartsQueryTokenizer
from gramvec._text.normalizing import normalize, normalize_to_utf8, recompose
from gramvec._text.queries import (
    AsWrittenQueryTokenizer,
    QueryTokenizer,
    Tokenizer as Tokenizer,
    WordsQueryTokenizer,
)
from gramvec._text.splitting import split_tokens

_AS_WRITTEN = "as-written-then-"
_THEN_WORDS = _AS_WRITTEN + "words"
# Texts whose cuts depend on ICU's dictionaries, and on the rules that its releases have changed.
_PROBES = (
    "京都のお寺でソフトクリームを食べました",
    "我们明天去北京大学图书馆看书",
    "วันนี้อากาศดีมากเราไปเที่ยวทะเลกัน",
    "ສະບາຍດີຕອນເຊົ້າ សួស្តីពិភពលោក မင်္ဂလာပါ",
    "서울에서2024년 élève@école.fr é:ça l'été 3,5€ ø_1",
)


class WhitespaceTokenizer:
    """Splits where fastText does and changes nothing."""

    name = "whitespace"
    normalizer = "none"

    def versions(self) -> dict[str, str]:
        return _words_tokenizer().versions() if self.normalizer == _THEN_WORDS else {}

    def key(self, word: str) -> str:
        return word

    def segment(self, text: str) -> bytes:
        return text.encode()

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return list(map(str.encode, texts))

    def spellings(self, text: str) -> list[tuple[str, str]]:
        return [(token, token) for token in split_tokens(text.encode())]


class UnicodeTokenizer:
    """NFKC and lower case; tokens are runs of letters, marks and digits."""

    name = "unicode"
    normalizer = "nfkc-lower"

    def versions(self) -> dict[str, str]:
        return {"unicode": unicodedata.unidata_version}

    def key(self, word: str) -> str:
        if word.isascii() and word.isalnum():
            return word.lower()
        return recompose("".join(normalize(word).split()))

    def segment(self, text: str) -> bytes:
        return normalize_to_utf8(text)

    def segment_all(self, texts: list[str]) -> list[bytes]:
        return list(map(self.segment, texts))

    def spellings(self, text: str) -> list[tuple[str, str]]:
        return [(token, self.key(token)) for token in self._written_tokens(text)]

    def _written_tokens(self, text: str) -> list[str]:
        runs = itertools.groupby(text, lambda char: unicodedata.category(char)[0] in "LMN")
        return ["".join(run) for is_token, run in runs if is_token]


class SudachiTokenizer(UnicodeTokenizer):
    """Normalises as `unicode` does, and then cuts Japanese into words, spelt as in the text."""

    name = "sudachi"

    def __init__(self) -> None:
        self._versions = sudachi.installed_versions()

    def versions(self) -> dict[str, str]:
        return super().versions() | self._versions

    def segment(self, text: str) -> bytes:
        return sudachi.separate_words(super().segment(text).decode()).encode()

    def _written_tokens(self, text: str) -> list[str]:
        return sudachi.separate_words(" ".join(super()._written_tokens(text))).split()


class NormalizedSudachiTokenizer(SudachiTokenizer):
    """Sudachi's normal forms, in which spellings and inflections of a word meet.

    Sudachi reads the text as written, punctuation included, as it did for chiVe's vectors.
    """

    name = "sudachi-normalized"
    normalizer = "sudachi"

    def key(self, word: str) -> str:
        return " ".join(key for _, key in self.spellings(word))

    def spellings(self, text: str) -> list[tuple[str, str]]:
        return sudachi.normal_forms(text)

    def segment(self, text: str) -> bytes:
        return "\n".join(map(self.key, text.split("\n"))).encode()


def _words_tokenizer() -> Tokenizer:
    # Loading ICU takes time that the other tokenisers' users need not spend.
    from gramvec._text.words.tokenizer import WordsTokenizer

    return WordsTokenizer()


_TOKENIZERS: dict[str, Callable[[], Tokenizer]] = {
    "words": _words_tokenizer,
    "unicode": UnicodeTokenizer,
    "whitespace": WhitespaceTokenizer,
    "sudachi": SudachiTokenizer,
    "sudachi-normalized": NormalizedSudachiTokenizer,
}


def get_tokenizer(name: str, as_written: bool = False) -> Tokenizer:
    """Make a tokeniser.

    With `as_written`, a model that records it looks a token up as written, and then folded.
    `whitespace` then cuts and folds an unknown token of a query as `words` does.
    """
    if name not in _TOKENIZERS:
        raise InputError(f"unknown tokenizer {name!r}: choose one of {', '.join(_TOKENIZERS)}")
    tokenizer = _TOKENIZERS[name]()
    if as_written:
        is_whitespace = name == "whitespace"
        tokenizer.normalizer = _THEN_WORDS if is_whitespace else _AS_WRITTEN + tokenizer.normalizer
    return tokenizer


def query_tokenizer(
    tokenizer: Tokenizer, is_known: Callable[[str], bool]
) -> Tokenizer | QueryTokenizer:
    """Choose what reads a model's queries. A `QueryTokenizer` takes several tokens as a text."""
    if tokenizer.normalizer == _THEN_WORDS:
        from gramvec._text.imported import ImportedQueryTokenizer

        return ImportedQueryTokenizer(_words_tokenizer(), is_known)
    if tokenizer.normalizer.startswith(_AS_WRITTEN):
        return AsWrittenQueryTokenizer(tokenizer, is_known)
    if tokenizer.normalizer == KNOWN_PARTS:
        return KnownPartsQueryTokenizer(tokenizer, is_known)
    if tokenizer.name == "words":
        return WordsQueryTokenizer(tokenizer, is_known)
    if tokenizer.name == "sudachi-normalized":
        return QueryTokenizer(tokenizer, is_known)
    return tokenizer


def _cut_by_icu(text: str) -> str:
    return " ".join(split_tokens(_words_tokenizer().segment(text)))


def probe(tokenizer: Tokenizer) -> dict[str, str]:
    """How a tokeniser that uses ICU cuts a few texts. A model records this."""
    texts = _PROBES if "icu" in tokenizer.versions() else ()
    return {text: _cut_by_icu(text) for text in texts}


def tokenizer_of_model(
    name: str,
    normalizer: str,
    trained_versions: Mapping[str, str],
    probes: Mapping[str, str] | None = None,
) -> Tokenizer:
    """Make the tokeniser that a model was trained with.

    Warns if another Sudachi dictionary is installed, or an ICU that cuts `probes` otherwise.
    """
    tokenizer = get_tokenizer(name, as_written=normalizer.startswith(_AS_WRITTEN))
    tokenizer.normalizer = normalizer if normalizer == KNOWN_PARTS else tokenizer.normalizer
    trained = trained_versions.get(sudachi.DICTIONARY)
    installed = tokenizer.versions().get(sudachi.DICTIONARY)
    if trained is not None and trained != installed:
        warnings.warn(
            f"the model was trained with {sudachi.DICTIONARY} {trained}, but {installed} is "
            "installed, so texts may be segmented differently; to match it, run: "
            f"pip install {sudachi.DICTIONARY}=={trained}",
            stacklevel=2,
        )
    if (icu := trained_versions.get("icu")) != tokenizer.versions().get("icu"):
        for text, before in (probes or {}).items():
            if (now := _cut_by_icu(text)) != before:
                warnings.warn(
                    f"the model was made with ICU {icu}, which cut {before!r}, but the installed "
                    f"ICU cuts {now!r}, so some texts get other vectors; to match it, install the "
                    f"icu4py that has ICU {icu}",
                    stacklevel=2,
                )
                break
    return tokenizer
