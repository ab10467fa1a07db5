"""Finding a word in another case, as `london` for `LONDON`."""

from gramvec._base.arrays import ABSENT
from gramvec._native.intrinsics import as_array
from gramvec._native.jit import bind, tiny_kernel
from gramvec._tables.vocabulary import WordTable, find_word


@tiny_kernel
def _find_key(table: WordTable, key: bytes) -> int:
    return find_word(table, as_array(key))


class CaseFinder:
    """Gives a word's id, or `ABSENT`."""

    def __init__(self, table: WordTable) -> None:
        self._find = bind(_find_key, table, example=(b"",))

    def as_written(self, word: str) -> int:
        return int(self._find(word.encode()))

    def in_any_case(self, word: str) -> int:
        """The most frequent of the word in lower case, with a capital, and in upper case."""
        ids = map(self.as_written, (word.lower(), word.capitalize(), word.upper()))
        return min((found for found in ids if found != ABSENT), default=ABSENT)
