"""Telling real words from misspellings, by pyspellchecker's dictionary of a vocabulary's language.

A vocabulary cannot: a shop's records lack `desk`, and web text has `definately`.
"""

import bisect
import collections
import functools
import gzip
import importlib.resources
import unicodedata
from collections.abc import Sequence

import ijson
import numpy as np

# In the order in which they are tried.
_LANGUAGES = {"LATIN": "en de es fr it pt nl lv eu", "CYRILLIC": "ru", "ARABIC": "ar fa"}
_WORDS_INSPECTED, _WORDS_COMPARED = 20_000, 300
# Shorter words are shared by many languages.
_SHORTEST_TELLING = 4
# Shares of a vocabulary's words, all reasoned. A dictionary of another language has fewer of the
# commonest than this; one that lacks inflected forms has fewer of all; and an ending that fewer
# words take may be chance.
_SAME_LANGUAGE, _COMPLETE, _USUAL_ENDING = 0.7, 0.7, 0.2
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
        self._hashes: Sequence[int] = ()
        best, self.language = -1.0, ""
        for language in _LANGUAGES[script].split() if self._common else ():
            if (share := _share(_dictionary(language), self._common)) > best + _CHANCE:
                best, self.language, self._hashes = share, language, _dictionary(language)
            if best >= _SAME_LANGUAGE:
                break
        self._is_usual = functools.lru_cache(_MOST_ENDINGS)(self._takes)
        # Whether a word that the dictionary lacks is suspect for that.
        self.is_complete = _share(self._hashes, words[:: 1 + len(words) // 1000]) >= _COMPLETE

    def __contains__(self, word: str) -> bool:
        return _holds(self._hashes, word)

    def is_form_of(self, word: str, stem: str) -> bool:
        """Tell whether `word` adds a usual ending to `stem`, as `ipads` does, which is unlisted."""
        if not word.startswith(stem) or len(word) > len(stem) + _LONGEST_ENDING:
            return False
        return self._is_usual(word[len(stem) :])

    def _takes(self, ending: str) -> bool:
        return _share(self._hashes, [word + ending for word in self._common]) >= _USUAL_ENDING


@functools.cache
def _dictionary(language: str) -> Sequence[int]:
    """The sorted hashes of a language's words, which take a tenth of the memory of a set."""
    # `SpellChecker` would hold them all as strings for a moment, which takes up to 60 MB.
    path = importlib.resources.files("spellchecker") / "resources" / f"{language}.json.gz"
    with path.open("rb") as packed, gzip.open(packed) as file:
        hashes = (hash(word.lower()) for word, _ in ijson.kvitems(file, ""))
        return np.sort(np.fromiter(hashes, np.int64)).data


def _holds(hashes: Sequence[int], word: str) -> bool:
    place = bisect.bisect_left(hashes, hash(word))
    return place < len(hashes) and hashes[place] == hash(word)


def _share(hashes: Sequence[int], words: list[str]) -> float:
    return sum(_holds(hashes, word) for word in words) / max(len(words), 1)
