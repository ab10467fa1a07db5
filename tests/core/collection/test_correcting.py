import pytest

import gramvec
from tests.core.collection.samples import word_salad
from tests.core.spelling.vocabularies import COUNTS, write_model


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
    assert list(collection._version.corrector().lexicon.vocabulary) == ["women's"]
    assert not collection.correct("keybord", min_confidence=0).changes


def test_the_records_that_the_other_words_find_choose_between_spellings(build):
    collection = build(["leather saddle horse"] * 9 + ["garden window house"] * 9 + word_salad(600))
    assert collection.correct("hotse, leather saddle").text == "horse, leather saddle"
    assert collection.correct("hotse, garden window").text == "house, garden window"


ENGLISH = ["hard disk drive", "claw hammer", "wireless mouse", "ipad cover", "note book", "milk"]
GERMAN = ["schwarze Hose", "großer Tisch", "kleine Lampe", "weißes Hemd", "warme Jacke"]


@pytest.mark.parametrize(
    ("titles", "typed", "meant"),
    [
        (ENGLISH, "desk, dusk, house, claw hammers, ipads, notebook, hard desk drive", None),
        (ENGLISH, "dsik, mosue, mlik, hamer, wire less", "disk, mouse, milk, hammer, wireless"),
        (GERMAN, "Fisch, Hase, Rampe, warme Jacken", None),
        (GERMAN, "Tsich, Lmape", "Tisch, Lampe"),
    ],
)
def test_real_words_stay_and_typos_of_the_same_words_do_not(build, titles, typed, meant):
    assert build(titles * 20).correct(typed).text == (meant or typed)


def test_a_word_of_the_collections_model_is_real_unless_it_is_far_the_rarer(build, tmp_path):
    counts = COUNTS | {"zalando": 300, "zolando": 100, "goverment": 5}
    model = write_model(tmp_path / "model", counts)
    titles = ["zalando government"] * 30 + word_salad(100)
    assert build(titles).correct("zolando").text == "zalando"
    found = build(titles, model=model).correct("zolando, goverment, londn")
    assert found.text == "zolando, government, londn"


@pytest.mark.parametrize("titles", [["4711", "kx-6700b"], ["京都", "东京"], ["😀"]])
def test_a_collection_without_words_changes_nothing(build, titles):
    assert not build(titles).correct("goverment 4712 京部", min_confidence=0).changes


def test_words_come_and_go_with_their_records(build, many_segments):
    def records(titles, first=0):
        return [{"id": first + place, "title": title} for place, title in enumerate(titles)]

    collection = build([], id="id")
    assert not collection.correct("keybaord").changes
    collection.upsert(records(["keyboard", "zalando keyboard", *word_salad(600)]))
    collection.upsert(records(["trampoline", "keyboard"], 1000))
    typed = "trampolnie, keybaord, zolando"
    assert collection.correct(typed).text == "trampoline, keyboard, zalando"
    collection.upsert(records(["zolando"], 1))
    collection.delete([0, 1000])
    assert collection.correct(typed).text == "trampolnie, keyboard, zolando"
    collection.delete([1001])
    for each in (collection, gramvec.load_collection(collection.path)):
        assert each.correct(typed).text == typed
        assert each.correct("zalando").text == "zolando"


def test_deletions_are_forgotten_when_the_same_records_are_built_again(build, many_segments):
    titles = ["panasonic", "zalando", *word_salad(100)]
    served = build(titles)
    served.delete("0")
    assert served.correct("panasnic zalnado").text == "panasnic zalando"
    build(titles).delete("1")
    assert served.latest().correct("panasnic zalnado").text == "panasonic zalnado"
