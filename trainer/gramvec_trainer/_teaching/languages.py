"""A language's common words, from wordfreq, and the teacher that suits a language."""

import collections
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from gramvec import InputError
from gramvec._toolkit.text import Tokenizer, split_tokens
from gramvec._toolkit.words import Vocabulary

ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Far larger and slower, so it is only for the languages that the other was not trained on.
WIDEST_TEACHER = "sentence-transformers/LaBSE"
_ONLY_WIDEST_KNOWS = {"bn", "fil", "is", "ta"}

_TOKENS = 1_000_000_000
# wordfreq lists only the shape of a number, such as 0000, and works out each one's share of that.
_NUMBER_SHAPE = re.compile(r"\d[\d.,]+")
_NUMBERS = range(10, 2101)
# wordfreq folds case further than the tokenisers do: ß to ss, and ς to σ. Where a word may have
# had the other letter, it is added in both spellings.
_UNFOLDINGS = {
    "de": (
        r"(gr[oöuü]|stra|f[uü]|spa|sü|blo|st[oö]|mä|ie|ei|äu|^(?:dr)?au(?=sse[nr])"
        r"|ma(?=ss(?:nahm|stab|geb)))ss",
        r"\1ß",
    ),
    "el": (r"(\w)σ$", r"\1ς"),
}
_WORDS_INSPECTED = 1000
_ENGLISH_WORDS = 30_000
_LEAST_ENGLISH_SHARE = 2 / 3


def language_code(language: str) -> str:
    """Turn a code such as `en` or `pt-BR` into one that wordfreq has a list for."""
    known = _wordfreq("`language`").available_languages()
    code = re.split("[-_]", str(language).lower())[0]
    if code not in known:
        raise InputError(
            f"there is no word list for `language={language!r}`; choose one of "
            f"{', '.join(sorted(known))}, or give a `corpus` of the language instead"
        )
    return code


def common_words(code: str, count: int, tokenizer: Tokenizer) -> Vocabulary:
    """List a language's `count` commonest words as keys, with their counts in a billion tokens."""
    listed = sorted(_frequencies(code, count), key=lambda pair: -pair[1])[:count]
    shares: dict[bytes, float] = collections.defaultdict(float)
    segmented = tokenizer.segment_all([word for word, _ in listed])
    for text, (_, share) in zip(segmented, listed, strict=True):
        for token in split_tokens(text):
            shares[token.encode()] += share
    words = sorted(shares, key=lambda word: -shares[word])
    return Vocabulary.build(
        words, np.ceil([_TOKENS * shares[word] for word in words]).astype(np.int64)
    )


def default_teacher(code: str | None, vocabulary: Vocabulary) -> str:
    """Choose the smallest teacher that was trained on the language."""
    if code in _ONLY_WIDEST_KNOWS:
        return WIDEST_TEACHER
    is_english = code == "en" if code else _looks_english(vocabulary)
    return ENGLISH_TEACHER if is_english else MULTILINGUAL_TEACHER


def _frequencies(code: str, count: int) -> Iterator[tuple[str, float]]:
    wordfreq = _wordfreq("`language`")
    pairs = wordfreq.get_frequency_dict(code).items()
    words = (pair for pair in pairs if not _NUMBER_SHAPE.search(pair[0]))
    for word, share in itertools.islice(words, count):
        yield word, share
        if code in _UNFOLDINGS and (unfolded := re.sub(*_UNFOLDINGS[code], word)) != word:
            yield unfolded, share
    # Asking about another language could need its own segmenter, and numbers are much alike.
    yield from ((text, wordfreq.word_frequency(text, "en")) for text in map(str, _NUMBERS))


def _looks_english(vocabulary: Vocabulary) -> bool:
    english = set(_wordfreq("the default `teacher`").top_n_list("en", _ENGLISH_WORDS))
    words = [word.lower() for word in vocabulary[:_WORDS_INSPECTED] if word.isalpha()]
    return sum(word in english for word in words) >= _LEAST_ENGLISH_SHARE * len(words)


def _wordfreq(needed_by: str) -> Any:
    try:
        import wordfreq
    except ImportError:
        raise InputError(
            f"{needed_by} needs the teach extra; run: pip install 'sentence-transformers>=6' "
            "wordfreq (only wordfreq, if the teacher is a gramvec model or a function)"
        ) from None
    return wordfreq
