"""Plausible unknown words, for tuning an index and for measuring what compression loses."""

import random
from collections.abc import Iterator

from gramvec._base.arrays import ABSENT, Floats
from gramvec._tables.composing import Tables, composed_vectors
from gramvec._tables.strings import pack
from gramvec._tables.vocabulary import Vocabulary

_UNKNOWN_QUERIES = 600


def unknown_vectors(vocabulary: Vocabulary, tables: Tables, sample: int, samples: int) -> Floats:
    """Compose the vectors of `invented_words`. A model without n-grams has none."""
    invented = list(dict.fromkeys(invented_words(vocabulary, sample, samples)))
    vectors = composed_vectors(tables, invented)
    is_unknown = vocabulary.find(pack(list(map(str.encode, invented)))) == ABSENT
    usable: Floats = vectors[is_unknown & vectors.any(axis=1)]
    return usable[:_UNKNOWN_QUERIES]


def invented_words(vocabulary: Vocabulary, sample: int = 0, samples: int = 4) -> Iterator[str]:
    """Make typos and compounds of the model's own words, so that they suit any script.

    The words are dealt into `samples` hands, and only those of the hand `sample` are used.
    """
    chance, ids = random.Random(sample), range(sample % len(vocabulary), len(vocabulary), samples)
    for _ in range(2 * _UNKNOWN_QUERIES):
        # Squaring favours frequent words, as people's mistakes do.
        pair = [ids[int(chance.random() ** 2 * len(ids))] for _ in range(2)]
        word, other = (spelling or "?" for spelling in vocabulary.spell(pair))
        cut = chance.randrange(len(word))
        head, tail, letter = word[:cut], word[cut:], chance.choice(other)
        yield chance.choice(
            [
                head + tail[1:],
                head + letter + tail,
                head + letter + tail[1:],
                head + tail[:2][::-1] + tail[2:],
                word + other,
            ]
        )
