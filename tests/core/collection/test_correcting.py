import pytest

from tests.core.collection.samples import word_salad


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Sony Braiva 40", "Sony Bravia 40"),
        ("panasnic cord less phone KX-TG6801", "panasonic cordless phone KX-TG6801"),
        ("cordlessphone, c++ hanbook", "cordless phone, c++ handbook"),
        ("cafe creme", "café crème"),
        ("ワイヤレスマウス 京都の末茶", "ワイヤレスマウス 京都の末茶"),
        ("ワイヤレズマウス", "ワイヤレスマウス"),
        ("静音のワイヤレズ", "静音のワイヤレス"),
    ],
)
def test_a_query_is_corrected_to_the_words_of_the_records(products, typed, meant):
    assert products.correct(typed).text == meant


def test_only_searched_fields_count_and_codes_are_never_offered(build):
    collection = build([{"title": "keyboard2 women's", "note": "keyboard"}])
    assert list(collection._version.corrector.lexicon.vocabulary) == ["women's"]
    assert not collection.correct("keybord", min_confidence=0).changes


def test_the_records_that_the_other_words_find_choose_between_spellings(build):
    collection = build(["leather saddle horse"] * 9 + ["garden window house"] * 9 + word_salad(600))
    assert collection.correct("hose, leather saddle").text == "horse, leather saddle"
    assert collection.correct("hose, garden window").text == "house, garden window"


def test_a_word_of_the_collections_model_is_known_to_be_real(build, model_path):
    titles = ["violins for sale"] * 3 + ["violina"] * 30 + word_salad(600)
    assert build(titles).correct("violin").changes
    with_model = build(titles, model=model_path)
    assert not with_model.correct("violin").changes
    assert not with_model.correct("goverment").changes


@pytest.mark.parametrize("titles", [["4711", "kx-6700b"], ["京都", "东京"], ["😀"]])
def test_a_collection_without_words_changes_nothing(build, titles):
    assert not build(titles).correct("goverment 4712 京部", min_confidence=0).changes
