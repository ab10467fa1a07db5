"""Telling real words from misspellings, by pyspellchecker's dictionary of a vocabulary's language.

A vocabulary cannot: a shop's records lack `desk`, and web text has `definately`.
"""

import collections
import functools
import gzip
import importlib.resources
import unicodedata
from collections.abc import Callable, Sequence

import ijson
import numpy as np

from gramvec._base.arrays import Longs
from gramvec._native.jit import bind, tiny_kernel
from gramvec._spelling.spelling_index import bisect_left

# In the order in which they are tried.
_LANGUAGES = {"LATIN": "en de es fr it pt nl lv eu", "CYRILLIC": "ru", "ARABIC": "ar fa"}
_WORDS_INSPECTED, _WORDS_COMPARED = 20_000, 300
# Shorter words are shared by many languages.
_SHORTEST_TELLING = 4
# These shares of a vocabulary's words are reasoned, not fitted.
_SAME_LANGUAGE = 0.7  # of the commonest, which a dictionary of another language does not reach
_COMPLETE = 0.7  # of all, which a dictionary without inflected forms does not reach
_USUAL_ENDING = 0.2  # that take an ending, below which it may be chance
# Names and codes are in any dictionary now and then, so a later one must lead by more than this.
_CHANCE = 0.15
_LONGEST_ENDING, _MOST_ENDINGS = 2, 2000


class RealWords:
    """The dictionary that has most of a vocabulary's common words. Other scripts have none."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        words = [
            word.lower()
            for word in vocabulary[:_WORDS_INSPECTED]
            if len(word) >= _SHORTEST_TELLING and word.isalpha()
        ]
        scripts = collections.defaultdict(list)
        for word in words[:_WORDS_COMPARED]:
            scripts[unicodedata.name(word[0], "").partition(" ")[0]].append(word)
        script = max(_LANGUAGES, key=lambda name: len(scripts[name]))
        self._common = scripts[script]
        self._has_hash: Callable[[int], bool] = ().__contains__
        best, self.language = -1.0, ""
        for language in _LANGUAGES[script].split() if self._common else ():
            if (share := _share(_dictionary(language), self._common)) > best + _CHANCE:
                best, self.language, self._has_hash = share, language, _dictionary(language)
            if best >= _SAME_LANGUAGE:
                break
        self._is_usual = functools.lru_cache(_MOST_ENDINGS)(self._takes)
        # Whether a word that the dictionary lacks is suspect for that.
        self.is_complete = _share(self._has_hash, words[:: 1 + len(words) // 1000]) >= _COMPLETE

    def __contains__(self, word: str) -> bool:
        return self._has_hash(hash(word))

    def is_form_of(self, word: str, stem: str) -> bool:
        """Tell whether `word` adds a usual ending to `stem`, as `ipads` does, which is unlisted."""
        if not word.startswith(stem) or len(word) > len(stem) + _LONGEST_ENDING:
            return False
        return self._is_usual(word[len(stem) :])

    def _takes(self, ending: str) -> bool:
        return _share(self._has_hash, [word + ending for word in self._common]) >= _USUAL_ENDING


@functools.cache
def _dictionary(language: str) -> Callable[[int], bool]:
    """Load a test of whether a language has a word's hash. A set would take ten times the room."""
    # `SpellChecker` would hold them all as strings for a moment, which takes up to 60 MB.
    path = importlib.resources.files("spellchecker") / "resources" / f"{language}.json.gz"
    with path.open("rb") as packed, gzip.open(packed) as file:
        hashes = (hash(word.lower()) for word, _ in ijson.kvitems(file, ""))
        return bind(_holds, np.sort(np.fromiter(hashes, np.int64)), example=(0,))


@tiny_kernel
def _holds(hashes: Longs, wanted: int) -> bool:
    place = bisect_left(hashes, wanted)
    return bool(place < len(hashes) and hashes[place] == wanted)


def _share(has_hash: Callable[[int], bool], words: list[str]) -> float:
    return sum(map(has_hash, map(hash, words))) / max(len(words), 1)
