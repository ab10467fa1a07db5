"""Each kernel and the lattice, beside a plain version."""

import itertools
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import gramvec
from gramvec._spelling import lexicon as ranking
from gramvec._spelling.context import Surroundings, VectorJudge
from gramvec._spelling.lattice import probabilities, stretches
from gramvec._spelling.new_words import letters
from gramvec._spelling.new_words.likelihoods import NewWords
from gramvec._spelling.readings import Reading
from gramvec._spelling.splits import splits
from gramvec._spelling.typo_costs import character_costs, typo_cost
from tests.core.spelling.test_repair import characters, edit_distance
from tests.core.spelling.vocabularies import STEMS


def kneser_ney(words, word):
    def ngrams(text):
        text = f"\n{text}\n"
        return [text[max(end - letters.ORDER, 0) : end] for end in range(2, len(text) + 1)]

    counts = Counter(ngram for each in words for ngram in ngrams(each))
    for size in range(letters.ORDER, 1, -1):
        counts.update([ngram[1:] for ngram in counts if len(ngram) == size])
    followers = defaultdict(list)
    for ngram, count in counts.items():
        followers[ngram[:-1]].append(count)

    def probability(ngram):
        lower = probability(ngram[1:]) if len(ngram) > 1 else 1 / letters.ALPHABET
        if not (seen := followers[ngram[:-1]]):
            return lower
        kept = max(counts[ngram] - letters.DISCOUNT, 0)
        return (kept + letters.DISCOUNT * len(seen) * lower) / sum(seen)

    return sum(math.log(probability(ngram)) for ngram in ngrams(word))


def test_the_character_model_is_kneser_ney():
    words = [*STEMS, "été"]
    model = NewWords(words)
    for word in [*STEMS[:3], STEMS[0] + STEMS[1], "étéba", "q", "語xx"]:
        assert model.likelihoods(word)[0] == pytest.approx(kneser_ney(words, word))


def test_an_ending_is_as_likely_as_the_share_of_words_that_take_it():
    stems = [stem + "t" for stem in STEMS if len(stem) == 8]
    words = [stem + "ed" for stem in stems] + [stem + "ing" for stem in stems[:20]]
    model = NewWords(words)
    expected = (20 - 1) / (len(stems) + 2) / len(words)
    assert math.exp(model.likelihoods(stems[-1] + "ing")[1]) == pytest.approx(expected)
    assert model.likelihoods(stems[-1] + "ung")[1] == -math.inf
    assert model.likelihoods("unknownting")[1] == -math.inf


def test_a_compound_is_as_likely_as_its_parts_are_used():
    stems = [stem for stem in STEMS if len(stem) == 8]
    words = stems + ["xy" + stem for stem in stems[:30]]
    model = NewWords(words)
    expected = (30 - 1) * (30 / len(words)) / 30 / len(words)
    assert math.exp(model.likelihoods("xy" + stems[-1])[2]) == pytest.approx(expected)
    assert model.likelihoods("yx" + stems[-1])[2] == -math.inf


def test_the_search_keeps_the_close_words_that_score_near_the_best(english):
    lexicon, table = english._lexicon, np.empty((30, 30), np.float32)
    for typed in ("hose", "govrnmnet", STEMS[0] + "x", STEMS[1][1:] + "sl"):
        costs, edits = {}, {}
        for word in english.words:
            edits[word] = edit_distance(typed, word)
            if (word[0] == typed[0] or word[-1] == typed[-1]) and edits[word] <= 2:
                costs[word] = typo_cost(character_costs(), *map(characters, (typed, word)), table)
        scores = {word: lexicon.find(word).log_frequency - cost for word, cost in costs.items()}
        floor = max(scores.values()) - ranking.MARGIN
        near = {word: cost for word, cost in costs.items() if scores[word] >= floor}
        # A word whose two edits are both unusually cheap may be passed over.
        two_edits = ranking.FIRST_EDIT_COST + ranking.FURTHER_EDIT_COST
        certain = {word for word in near if edits[word] == 1 or near[word] >= two_edits}
        found = {word.text: cost for word, cost in lexicon.spellings(typed, 2, -100.0)}
        assert found
        assert found.items() <= near.items()
        assert found.keys() >= certain


@pytest.mark.parametrize("typed", ["football", "atheists", "cafétimes", "xfootball", "a"])
def test_each_last_word_gets_the_best_start(english, typed):
    ways = defaultdict(list)
    for count in range(1, len(typed)):
        for cuts in itertools.combinations(range(1, len(typed)), count):
            pieces = [typed[a:b] for a, b in itertools.pairwise([0, *cuts, len(typed)])]
            if all(words := tuple(map(english._lexicon.find, pieces))):
                ways[cuts[-1]].append(words)

    def score(way):
        return sum(word.log_frequency - ranking.SPACE_COST for word in way)

    found = splits(english._lexicon, typed, -200.0)
    assert found == [max(ways[last], key=score) for last in sorted(ways)]
    best = max(map(score, found), default=-200) + ranking.SPACE_COST
    assert english._lexicon.may_split(typed, best - 0.01) == bool(found)
    assert not english._lexicon.may_split(typed, best + 0.01)


def test_probabilities_are_shares_of_all_paths():
    chance = random.Random(0)
    spans = [[(0, 1), (0, 1), (0, 2)], [(1, 2), (1, 3)], [(2, 3), (2, 3)], [(3, 4)]]
    readings = [
        [
            Reading(*span, (), True, {"frequency": -1000 * (span[1] - span[0]) + chance.random()})
            for span in each
        ]
        for each in spans
    ]
    stretch, last = stretches(readings)
    assert probabilities(last) == [1]
    paths = [
        path
        for size in (2, 3)
        for path in itertools.combinations(range(len(stretch)), size)
        if [n for i in path for n in range(stretch[i].start, stretch[i].stop)] == [0, 1, 2]
    ]
    odds = [math.exp(3000 + sum(stretch[index].score for index in path)) for path in paths]
    expected = [
        sum(odd for path, odd in zip(paths, odds, strict=True) if index in path) / sum(odds)
        for index in range(len(stretch))
    ]
    assert probabilities(stretch) == pytest.approx(expected)


def test_context_is_judged_by_centred_cosines(english):
    vectors = gramvec.unit(english.vectors(english.words))
    vectors = gramvec.unit(vectors - vectors.mean(axis=0))
    words = [english._lexicon.find(word) for word in english.words]
    reading = Reading(1, 2, (words[20], words[21]), True, {})
    around = Surroundings([(words[10],), (words[99],), (), (words[30], words[20])], "")
    VectorJudge(english._folder.tables.vectors)([reading], around)
    ids = np.array([10, 20, 21, 30, 20])
    cosines = (vectors[ids] @ vectors[ids].T) * (ids != ids[:, None])
    expected = {
        "context": 2,
        "context_mean": cosines[1:3].sum() / 4,
        "context_closest": cosines[1:3].max(axis=1).sum(),
    }
    assert reading.evidence == pytest.approx(expected, abs=1e-5)
