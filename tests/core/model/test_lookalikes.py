import pytest

import gramvec
from gramvec._model.lookalikes import look_alike
from tests.helpers import TOPIC_WORDS, run_gramvec, write_random_model

ALIKE = "sofa:sofas sofa:Sofa man:men go:going ionia:estonia goverment:government haus:rathaus "
ALIKE += "イオニア:アンモニア 寺:古寺 京都:京都府"
UNLIKE = "sofa:couch eating:drinking a:cat to:of cat:coast ionia:lydia イオニア:ギリシア 京都:東京"


@pytest.mark.parametrize(("pairs", "expected"), [(ALIKE, True), (UNLIKE, False)])
def test_which_words_look_alike(pairs, expected):
    for first, second in (pair.split(":") for pair in pairs.split()):
        assert look_alike(first, second) == look_alike(second, first) == expected, (first, second)


@pytest.mark.parametrize("exact", [False, True])
def test_the_other_neighbors_keep_their_order_and_number(model, exact):
    everything = model.neighbors("violin", 11, exact)
    assert "violins" in dict(everything)
    others = [each for each in everything if each.word != "violins"]
    found = model.neighbors("violin", 10, exact, lookalikes=False)
    assert [each.word for each in found] == [each.word for each in others]


def test_a_repaired_word_loses_the_forms_of_its_spelling(model):
    found = dict(model.neighbors("goverment", 5, repair=True, lookalikes=False))
    assert len(found) == 5
    assert found.keys() <= {*TOPIC_WORDS["state"]} - {"government", "governments"}


def test_the_search_goes_on_past_many_lookalikes(tmp_path):
    words = [f"product{number}" for number in range(500)] + ["couch", "divan"]
    model = gramvec.load(write_random_model(tmp_path / "model", words))
    assert {*dict(model.neighbors("product7", 3, lookalikes=False))} == {"couch", "divan"}


def test_a_vector_has_no_lookalikes(model):
    with pytest.raises(gramvec.QueryError, match="only for a word"):
        model.neighbors(model.vector("violin"), lookalikes=False)


def test_the_flag(model_path):
    listed = run_gramvec("neighbors", model_path, "violin", "--no-lookalikes").stdout.split()
    assert "violins" not in listed
    assert len({*listed} & {*TOPIC_WORDS["music"]}) == 11
