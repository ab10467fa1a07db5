"""The languages that wordfreq has lists for: naming one, recognising one, and its teacher."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gramvec import InputError
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.teachers import import_from_extra
from gramvec._toolkit.text import syllabic_share
from gramvec._toolkit.words import Vocabulary

ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Far larger and slower, so it is only for the languages that the other was not trained on.
WIDEST_TEACHER = "sentence-transformers/LaBSE"
_ONLY_WIDEST_KNOWS = {"bn", "fil", "is", "ta"}

# Languages whose list wordfreq keeps under another code.
_LISTED_UNDER = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}
# The commonest 50,000 Tamil words make up under two thirds of ordinary text, where those of every
# other list make up over four fifths (benchmarks/teaching_languages.py).
_TOO_INFLECTED = {"ta"}
# wordfreq groups words by frequency, in steps of a centibel. The first 500 groups end at one in
# 100,000 tokens, below which every word has nearly its full weight in a text.
_COMMON_GROUPS = 500
_RARE = 1e-5
_WORDS_INSPECTED = 1000
# On translations of the Universal Declaration of Human Rights, this takes in every listed language
# but Korean, and leaves out ones such as Welsh and Swahili.
_LEAST_LISTED_SHARE = 0.4


def language_code(language: str) -> str:
    """Turn a tag such as `en` or `pt-BR` into the code of a language that has a list."""
    code = re.split("[-_]", str(language).lower())[0]
    known = {*wordfreq().available_languages(), *_LISTED_UNDER} - _TOO_INFLECTED
    if code not in known:
        raise InputError(
            f"there is no word list for `language={language!r}`; choose one of "
            f"{', '.join(sorted(known))}, or give a `corpus` of the language instead"
        )
    return code


def list_code(code: str) -> str:
    return _LISTED_UNDER.get(code, code)


def recognize_language(vocabulary: Vocabulary) -> str | None:
    """Find the language in which the commonest words are likeliest, if it has enough of them."""
    ids = [i for i, word in enumerate(vocabulary[:_WORDS_INSPECTED]) if re.match(r"[^\W\d]", word)]
    # By plain counts, a few short words that two languages share by chance would decide.
    words, weights = vocabulary.spell(ids), np.sqrt(vocabulary.frequencies[ids])
    # Serbian is the code under which wordfreq reads both alphabets.
    codes = sorted({*wordfreq("the default `teacher`").available_languages(), "sr"} - {"sh"})
    gains = {code: np.log(listed_frequencies(code, words) / np.float32(_RARE)) for code in codes}
    best = max(codes, key=lambda code: gains[code] @ weights)
    is_listed = weights[gains[best] > 0].sum() > _LEAST_LISTED_SHARE * weights.sum()
    # Korean and traditional Chinese have few of their tokens in a list, but their scripts tell.
    return best if is_listed or syllabic_share(words, weights) > 0.5 else None


def listed_frequencies(code: str, words: Sequence[str]) -> Floats:
    """Look up how frequent words are in a language. A rare one gets the same low value."""
    listed = _commonest(list_code(code))
    keys = wordfreq().preprocess.preprocess_text("\n".join(words), code).split("\n")[: len(words)]
    # wordfreq has the parts of a word such as `c'est`.
    found = (
        listed.get(key) or min(listed.get(part, _RARE) for part in key.split("'")) for key in keys
    )
    return np.fromiter(found, np.float32)


def default_teacher(code: str | None) -> str:
    """Choose the smallest teacher that was trained on the language."""
    if code and list_code(code) in _ONLY_WIDEST_KNOWS:
        return WIDEST_TEACHER
    return ENGLISH_TEACHER if code == "en" else MULTILINGUAL_TEACHER


def wordfreq(needed_by: str = "`language`") -> Any:
    return import_from_extra("wordfreq", needed_by)


@functools.cache
def _commonest(code: str) -> dict[str, float]:
    groups = wordfreq().read_cBpack(wordfreq().available_languages("small")[code])
    shares = (10 ** (-centibels / 100) for centibels in range(_COMMON_GROUPS))
    return {word: share for share, group in zip(shares, groups, strict=False) for word in group}
