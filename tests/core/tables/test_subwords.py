import numpy as np
import pytest
from hypothesis import given, strategies as st

from gramvec._base.arrays import ABSENT
from gramvec._tables.strings import pack, pack_words
from gramvec._tables.subwords import Subwords, list_buckets, spell_ngrams
from gramvec._tables.vocabulary import Vocabulary
from tests.core import references


def buckets_of(word, subwords):
    return list_buckets(pack([word.encode()]), subwords)[1].tolist()


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("", []),
        ("a", [1087600]),
        ("cat", [916747, 1988973, 1428137, 289031, 1127995, 351106]),
        ("é", [806231]),
        ("日本語", [758587, 4581, 524609, 35559, 928923, 1674355]),
        ("😀", [870420]),
        ("</s>", []),
    ],
)
def test_buckets_are_those_recorded_from_fasttext(word, expected):
    assert buckets_of(word, Subwords(3, 6, 2_000_000)) == expected


@given(st.text(max_size=12), st.integers(0, 7), st.integers(0, 7), st.integers(1, 2**31 - 1))
def test_ngrams_and_hashes_equal_the_reference(word, minn, maxn, buckets):
    subwords, expected = Subwords(minn, maxn, buckets), references.ngrams(word, minn, maxn)
    assert spell_ngrams(word, subwords) == expected
    hashes = map(references.fasttext_hash, expected)
    assert buckets_of(word, subwords) == [hashed % buckets for hashed in hashes]


@given(st.lists(st.text(st.sampled_from("ab\0\né日😀"), max_size=4), max_size=40))
def test_packing_words_equals_packing_their_bytes(words):
    expected = pack([word.encode() for word in words])
    for found, wanted in zip(pack_words(words), expected, strict=True):
        np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize(
    ("item", "error"), [(None, TypeError), (b"a", TypeError), ("\ud800", UnicodeEncodeError)]
)
@pytest.mark.parametrize("position", [0, 20, 40])
def test_packing_refuses_what_is_not_text(item, error, position):
    words = ["word", np.str_("wörd")] * 20
    words.insert(position, item)
    with pytest.raises(error):
        pack_words(words)


@given(st.lists(st.text(max_size=3), min_size=1, max_size=90, unique=True), st.lists(st.text()))
def test_a_vocabulary_behaves_as_a_list(words, others):
    vocabulary = Vocabulary.build([word.encode() for word in words], np.ones(len(words), np.int64))
    assert list(vocabulary) == words
    assert (vocabulary[-1], vocabulary[::-2]) == (words[-1], words[::-2])
    assert vocabulary.index(words[-1]) == len(words) - 1
    asked = others + words
    expected = [words.index(word) if word in words else ABSENT for word in asked]
    assert vocabulary.find(pack_words(asked)).tolist() == expected
    assert [word in vocabulary for word in others] == [word in words for word in others]
