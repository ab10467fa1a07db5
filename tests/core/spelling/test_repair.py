import functools
import random

import numpy as np
import pytest

import gramvec
from gramvec._spelling import typo_costs
from gramvec._spelling.spelling_index import LONGEST_WORD, build_spelling_index, find_close_words
from gramvec._tables.vocabulary import Vocabulary
from tests.helpers import syllable_words, write_random_model

LONGEST = "z" * 40 + "y" * (LONGEST_WORD - 40)
ENGLISH = "the government receive relevant occur until café house horse route66 1987 of London NASA"
OTHERS = "правительство κυβέρνηση コンピューター ありがとう 東京 金閣寺 대한민국 𐐨𐐩𐐪𐐫𐐬"
WORDS = [*ENGLISH.split(), *OTHERS.split(), LONGEST, "q" * 200]


@pytest.fixture(scope="module", params=["n-grams", "no n-grams"])
def mixed(request, tmp_path_factory):
    options = {} if request.param == "n-grams" else {"minn": 0, "maxn": 0, "buckets": 0}
    path = tmp_path_factory.mktemp("repair") / "model"
    words = WORDS + syllable_words(300)
    return gramvec.load(write_random_model(path, words, dim=48, tokenizer="whitespace", **options))


def characters(word):
    return np.array(list(map(ord, word)), np.int32)


@functools.cache
def edit_distance(a, b):
    if not a or not b:
        return len(a + b)
    ways = [
        edit_distance(a[1:], b) + 1,
        edit_distance(a, b[1:]) + 1,
        edit_distance(a[1:], b[1:]) + (a[0] != b[0]),
    ]
    if len(a) > 1 and a[:2] == b[:2][::-1]:
        ways.append(edit_distance(a[2:], b[2:]) + 1)
    return min(ways)


@pytest.mark.parametrize("edits", [1, 2, 3])
def test_the_search_finds_what_comparing_every_word_finds(edits):
    chance = random.Random(edits)
    # These take one to four bytes, and some share a class in the summaries.
    made = ["".join(chance.choices("aAbé語😀", k=chance.randint(1, 7))) for _ in range(330)]
    words = ["", *dict.fromkeys(made[30:])]
    vocabulary = Vocabulary.build([word.encode() for word in words], np.ones(len(words)))
    index = build_spelling_index(vocabulary.strings)
    room, found = np.empty(LONGEST_WORD, np.int32), np.empty(len(words), np.int32)
    for typed in made[:30]:
        among = chance.choice([len(words), 90])
        count = find_close_words(
            index, vocabulary.table, characters(typed), edits, among, room, found
        )
        assert sorted(found[:count]) == [
            number
            for number, word in enumerate(words)
            if number < among
            and (word[:1] == typed[0] or word[-1:] == typed[-1])
            and edit_distance(typed, word) == edits
        ]


@pytest.mark.parametrize(
    ("typed", "meant", "cost"),
    [
        ("word", "word", 0),
        ("wrd", "word", typo_costs.OMISSION),
        ("ord", "word", typo_costs.OMISSION + typo_costs.AT_START),
        ("wor", "word", typo_costs.OMISSION + typo_costs.AT_END),
        ("ocur", "occur", typo_costs.OMISSION_OF_DOUBLE),
        ("wrod", "word", typo_costs.SWAP),
        ("revelant", "relevant", typo_costs.SWAP_ACROSS_ONE),
        ("untill", "until", typo_costs.DOUBLING),
        ("wortd", "word", typo_costs.LIKELY_INSERTION),
        ("wormd", "word", typo_costs.INSERTION),
        ("Cafe", "café", 2 * typo_costs.VARIANT),
        ("カイド", "ガイド", typo_costs.VARIANT),
        ("wurd", "word", typo_costs.VOWEL_FOR_VOWEL),
        ("wotd", "word", typo_costs.LIKELY_SUBSTITUTION),
        ("wond", "word", typo_costs.SUBSTITUTION),
        ("대힌민국", "대한민국", typo_costs.SUBSTITUTION),
        ("金角寺", "金閣寺", typo_costs.SUBSTITUTION + typo_costs.LARGE_SCRIPT),
        ("acomodate", "accommodate", 2 * typo_costs.OMISSION_OF_DOUBLE),
    ],
)
def test_each_kind_of_edit_has_its_cost(typed, meant, cost):
    table = np.empty((20, 20), np.float32)
    costs = typo_costs.character_costs()
    assert typo_costs.typo_cost(costs, characters(typed), characters(meant), table) == cost


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("teh", "the"),
        ("goverment", "government"),
        ("govrement", "government"),
        ("overnmnet", "government"),
        ("Government", "government"),
        ("recieve", "receive"),
        ("cafe", "café"),
        ("ruote66", "route66"),
        ("правитльство", "правительство"),
        ("κυβερνηση", "κυβέρνηση"),
        ("コンピュータ", "コンピューター"),
        ("ありかとう", "ありがとう"),
        ("대힌민국", "대한민국"),
        ("𐐨𐐪𐐩𐐫𐐬", "𐐨𐐩𐐪𐐫𐐬"),
        (LONGEST[1:], LONGEST),
    ],
)
def test_a_typo_gets_its_spelling_as_first_neighbour(mixed, typed, meant):
    lookup, plain = mixed.lookup(typed, repair=True), mixed.lookup(typed)
    assert (lookup.status, lookup.spelling) == ("repaired", meant)
    assert (lookup.word, lookup.key, lookup.coverage) == (typed, plain.key, plain.coverage)
    assert (plain.status in ("composed", "empty"), plain.spelling) == (True, None)
    assert mixed.neighbors(typed, 1, repair=True)[0].word == meant


@pytest.mark.parametrize(
    "word",
    [
        *("house", "the", "東京"),  # known
        *("", "f", "oz", "東北"),  # too short to tell
        *("1978", "route67", "route6"),  # other numbers
        *("governmentalism", "xxxxxxx", "\0\0\0"),  # close to nothing
        *("q" * 199, "a" * 100_000),  # too long
    ],
    ids=lambda word: ascii(word[:20]),
)
def test_other_words_are_left_as_they_are(mixed, word):
    lookup, plain = mixed.lookup(word, repair=True), mixed.lookup(word)
    assert (lookup.status, lookup.spelling) == (plain.status, None)
    np.testing.assert_array_equal(lookup.vector, plain.vector)


def test_the_vector_is_mostly_the_spelling_and_partly_the_ngrams(model):
    parts = np.array([model.vector("government"), model.vector("goverment")])
    repaired = model.vector("goverment", repair=True)
    weights = np.linalg.lstsq(parts.T, repaired)[0]
    np.testing.assert_allclose(weights @ parts, repaired, atol=1e-5)
    shares = weights * np.linalg.norm(parts, axis=1) / np.linalg.norm(parts[0])
    assert shares[0] >= 0.5 > shares[1] > 0
    assert shares.sum() == pytest.approx(1, abs=1e-3)


def test_of_equally_close_spellings_the_more_frequent_wins(tmp_path):
    for words in (["barter", "banter"], ["banter", "barter"]):
        path = write_random_model(tmp_path / words[0], words, minn=0, maxn=0, buckets=0)
        assert gramvec.load(path).lookup("bater", repair=True).spelling == words[0]


def test_without_counts_the_order_of_the_file_stands_for_frequency(tmp_path):
    (tmp_path / "words.vec").write_text("2 2\nbarter 1 0\nbanter 0 2\n")
    gramvec.import_model(tmp_path / "words.vec", tmp_path / "model")
    lookup = gramvec.load(tmp_path / "model").lookup("bater", repair=True)
    assert (lookup.spelling, lookup.vector.tolist()) == ("barter", [1, 0])


def test_batches_and_other_queries_repair_as_single_lookups_do(model):
    words = ["Goverment", "sushi", "", "voilin"]
    singles = [model.lookup(word, repair=True) for word in words]
    assert [lookup.spelling for lookup in singles] == ["government", None, None, "violin"]
    np.testing.assert_allclose(
        model.vectors(words, repair=True), [lookup.vector for lookup in singles], atol=1e-6
    )
    assert model.similarity("voilin", "violin", repair=True) > model.similarity("voilin", "violin")
    found = model.analogy("sushi", "sushis", "voilin", k=80, repair=True)
    assert len(found) == 77
    assert "violin" not in dict(found)


@pytest.mark.parametrize("word", ["house3", "hous4", "4horse", "house３", "route6.6", "route"])
def test_digits_are_neither_dropped_nor_added(mixed, word):
    assert mixed.lookup(word, repair=True).spelling is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(("LONDON", "London"), ("london", "London"), ("HOUSE", "house"), ("OF", "of")),
        *(("nasa", "NASA"), ("ΚΥΒΈΡΝΗΣΗ", "κυβέρνηση")),
    ],
)
def test_another_case_of_a_word_gets_its_vector(mixed, typed, meant):
    lookup = mixed.lookup(typed, repair=True)
    assert (lookup.status, lookup.key, lookup.spelling) == ("repaired", typed, meant)
    np.testing.assert_array_equal(lookup.vector, mixed.vector(meant))


def test_a_typo_in_capitals_is_repaired(mixed):
    found = mixed.lookups(["GOVERMENT", "LONDN"], repair=True)
    assert [lookup.spelling for lookup in found] == ["government", "London"]


@pytest.mark.parametrize("pooling", ["mean", "sif", "weighted"])
def test_a_text_is_embedded_with_its_words_repaired(mixed, pooling):
    typed = ["teh GOVERMENT of LONDON goverment", "", "xxxxxxx house3"]
    meant = ["the government of London government", *typed[1:]]
    found = mixed.embeddings(typed, pooling, repair=True)
    np.testing.assert_array_equal(found.vectors, mixed.embed(meant, pooling))
    assert found.tokens == 7
    assert not np.allclose(mixed.embed(typed, pooling)[0], found.vectors[0])
