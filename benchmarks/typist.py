"""Synthetic errors: typos, and spaces that are put in or left out."""

import random
import re
from collections.abc import Iterable, Iterator

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiou"
_SECOND_EDIT_SHARE = 0.2
_RUN_OF_WORDS = re.compile(r"(?<![\w'’-])[^\W\d_]+(?: [^\W\d_]+)*(?![\w'’-])")
SHORTEST_MISSPELT = 3


def phrases(lines: Iterable[str], lengths: range, seed: int) -> Iterator[list[str]]:
    """Cut text into runs of words in lower case. No run holds a digit or punctuation."""
    chance = random.Random(seed)
    for line in lines:
        for run in _RUN_OF_WORDS.findall(line.lower()):
            words = run.split()
            while len(words) >= (length := chance.choice(lengths)):
                yield words[:length]
                words = words[length:]


class Typist:
    """Makes errors. Half the letters that it brings in are likely slips, and half are random."""

    def __init__(self, words: Iterable[str], seed: int) -> None:
        self._letters = [letter for word in words for letter in word if letter.isalpha()]
        self._chance = random.Random(seed)

    def misspell(self, word: str) -> str:
        """Make one edit, or sometimes two in a word of five letters or more."""
        while True:
            typo = self._edit(word)
            if len(word) >= 5 and self._chance.random() < _SECOND_EDIT_SHARE:
                typo = self._edit(typo)
            if typo != word:
                return typo

    def split(self, word: str) -> list[str]:
        cut = self._chance.randrange(1, len(word))
        return [word[:cut], word[cut:]]

    def _edit(self, word: str) -> str:
        """Leave out, put in, replace or swap, equally often."""
        at = self._chance.randrange(len(word))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        kind, is_slip = self._chance.randrange(4), self._chance.random() < 0.5
        if kind == 0:
            return before + after
        if kind == 1:
            return before + after[:1] + letter + after[1:]
        other = self._chance.choice(_slips(letter) if is_slip else self._letters)
        if kind == 2:
            return before + other + after
        if is_slip and self._chance.random() < 0.5:
            other = letter
        return before + self._chance.choice([letter + other, other + letter]) + after


def _slips(letter: str) -> str:
    """The keys beside a letter, and for a vowel the other vowels."""
    found = _VOWELS if letter in _VOWELS else ""
    for row in _KEY_ROWS:
        if (column := row.find(letter)) >= 0:
            found += row[max(column - 1, 0) : column + 2]
    return found.replace(letter, "") or letter
