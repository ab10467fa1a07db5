import math
import random

import numpy as np
import pytest
from scipy.stats import spearmanr

import gramvec
from gramvec._base import arrays
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(300)


@pytest.fixture(scope="module")
def random_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("evaluation") / "model"
    return gramvec.load(write_random_model(path, WORDS, tokenizer="whitespace"))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(arrays, "_BLOCK_VALUES", 16 * 70)


@pytest.fixture
def write(tmp_path):
    def write_rows(rows):
        path = tmp_path / "set.txt"
        path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        return path

    return write_rows


def test_pairs_equal_scipy_with_ties_and_unknown_words(random_model, write):
    chance = random.Random(0)
    rows = [(a, b, chance.randint(0, 5)) for a, b in zip(WORDS[:50], WORDS[50:100], strict=True)]
    rows += [(WORDS[0] + "x", WORDS[1], 3), ("東京", WORDS[2], 1), ("京都", WORDS[3], 4)]
    cosines = [random_model.similarity(a, b) for a, b, _ in rows]
    result = gramvec.evaluate_pairs(random_model, write(rows))
    assert result.spearman == pytest.approx(100 * spearmanr(cosines, [row[2] for row in rows])[0])
    assert (result.pairs, result.in_vocabulary) == (53, 50)


def test_pairs_without_variation_have_no_score(random_model, write):
    rows = [("東京", "京都", 1), ("大阪", "奈良", 2)]
    assert math.isnan(gramvec.evaluate_pairs(random_model, write(rows)).spearman)


def test_capitals_are_lowered_for_a_lower_case_model(random_model, write):
    rows = [(a, b, len(a)) for a, b in zip(WORDS[:20], WORDS[20:40], strict=True)]
    rows.append((WORDS[0] + "x", WORDS[1], 2))
    plain = gramvec.evaluate_pairs(random_model, write(rows))
    capitals = [(a.title(), b.upper(), score) for a, b, score in rows]
    assert gramvec.evaluate_pairs(random_model, write(capitals)) == plain


def test_capitals_are_kept_for_a_cased_model(tmp_path, write):
    words = ["Berlin", "Essen", "essen", "brot"]
    cased = gramvec.load(write_random_model(tmp_path / "cased", words, tokenizer="whitespace"))
    rows = [("Essen", "Essen", 2), ("Essen", "essen", 1)]
    assert gramvec.evaluate_pairs(cased, write(rows)).spearman == pytest.approx(100)
    assert gramvec.evaluate_pairs(cased, write([("Berlin", "brot", 1)])).in_vocabulary == 1


def test_analogies_equal_those_of_gensim(random_model, write, small_blocks):
    from gensim.models import KeyedVectors

    chance, rows = random.Random(0), []
    for section in ("family", "gram1-plural"):
        rows.append((":", section))
        for _ in range(400):
            inputs = chance.sample(WORDS[:230], 3)
            rows.append((*inputs, chance.choice(random_model.analogy(*inputs, k=3)).word))
        rows += [("unknown", *WORDS[:3]), (*WORDS[:3], WORDS[2])]
    path = write(rows)
    peer = KeyedVectors(random_model.dim)
    peer.add_vectors(WORDS, random_model.vectors(WORDS))
    _, sections = peer.evaluate_word_analogies(path, restrict_vocab=200, case_insensitive=False)

    result = gramvec.evaluate_analogies(random_model, path, top_words=200)
    for ours, theirs in zip([*result.sections.values(), result.total], sections, strict=True):
        assert ours.correct == len(theirs["correct"]) > 0
        assert ours.in_vocabulary == ours.correct + len(theirs["incorrect"]) < ours.questions
        assert ours.accuracy == pytest.approx(100 * ours.correct / ours.in_vocabulary)
    assert [result.semantic, result.syntactic] == list(result.sections.values())


def test_a_file_may_mark_its_semantic_sections(random_model, write):
    question = WORDS[:4]
    rows = [(":", "semantic-opposite"), question, (":", "nouns: si/pl"), question, question]
    result = gramvec.evaluate_analogies(random_model, write(rows))
    assert (result.semantic.questions, result.syntactic.questions) == (1, 2)
    assert list(result.sections) == ["semantic-opposite", "nouns: si/pl"]


@pytest.mark.parametrize("repair", [False, True])
def test_misspellings_follow_exact_neighbors(random_model, write, small_blocks, repair):
    typos = [(word[:-1] + "x", word) for word in WORDS[:200]] + [("東京", WORDS[0])]
    left_out = [(WORDS[0], WORDS[1]), ("typo", "unknown")]
    found = [
        [word == right for word, _ in random_model.neighbors(wrong, exact=True, repair=repair)]
        for wrong, right in typos
    ]
    result = gramvec.evaluate_misspellings(random_model, write(typos + left_out), repair)
    assert (result.misspellings, result.evaluated) == (203, 201)
    assert result.first == pytest.approx(100 * np.mean([any(hits[:1]) for hits in found]))
    assert result.top_10 == pytest.approx(100 * np.mean([any(hits) for hits in found]))
    assert 0 < result.first < result.top_10 < 100


def test_a_set_outside_the_vocabulary_has_no_score(random_model, write):
    analogies = gramvec.evaluate_analogies(random_model, write([("p", "q", "r", "s")]))
    assert math.isnan(analogies.total.accuracy)
    assert math.isnan(gramvec.evaluate_misspellings(random_model, write([("p", "q")])).first)
