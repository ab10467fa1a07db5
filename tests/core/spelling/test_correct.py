import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import wordfreq
from hypothesis import given, strategies as st

import gramvec
from tests.core.spelling.vocabularies import COUNTS, STEMS, counted, write_model


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("goverment", "government"),
        ("newyork timse", "new york times"),
        ("thenewyorktimes", "the new york times"),
        ("gover nment", "government"),
        ("gover  nmnet", "government"),
        ("th egarden", "the garden"),
        ("cafe", "café"),
        ("правитльство", "правительство"),
        ("ヨーロパの地図", "ヨーロッパの地図"),
        ("ワイヤレズマウスの価格", "ワイヤレスマウスの価格"),
        ("ワイヤレスマウズ", "ワイヤレスマウス"),
        ("ヨーロッパコンピュターゲーム", "ヨーロッパコンピューターゲーム"),
        ("東京のgoverment。", "東京のgovernment。"),
        ("ｇｏｖｅｒｍｅｎｔ", "government"),
        # Case and punctuation
        ("Goverment", "Government"),
        ("GOVERMENT OF LONDN", "GOVERNMENT OF LONDON"),
        ("Newyork Times", "New York Times"),
        ("Thegarden is new", "The garden is new"),
        ("the NewYork times", "the New York times"),
        ("iPhoen", "iPhone"),
        ('  "The goverment,"\t(londn)!\n', '  "The government,"\t(london)!\n'),
        ("the goverment’s new-yrok", "the government’s new-york"),
        ("l'homem", "l'homme"),
        ("ipad3 chrager", "ipad3 charger"),
    ],
)
def test_errors_are_corrected(english, typed, meant):
    assert english.correct(typed).text == meant


@pytest.mark.parametrize(
    "text",
    [
        *("", " ", "?!", "The New York Times", "LONDON", "Straße", "football"),
        *("ipad3 ddr4 route6 route67 1987 ３d", "KX-goverment6", "3.5mm", "C++"),
        *("goverment.com me@londn https://x/londn get_windw --londn #londn /londn", "<londn>"),
        *("doesn't", "toils", "src/goverment/londn"),
        *("金角寺に行きたい", "东京是日本的首都", "ภาษาไทยง่าย", "コンピューターゲーム"),
        *("ワイヤレスキーボード", "saddle hose rider", "bowls", "footballs"),
        "g" * 10_000,
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_the_rest_is_left_alone(english, text):
    assert english.correct(text) == gramvec.Correction(text, [])


@pytest.mark.parametrize("gap", [", ", "-", "\n", " 2 "])
def test_words_are_joined_across_spaces_only(english, gap):
    assert gap in english.correct(f"gover{gap}nment", min_confidence=0).text


def test_spans_count_the_characters_of_the_text_as_given(english):
    text = "😀 ﬁ cafe\u0301 İ goverment newyork"
    found = english.correct(text)
    assert [(text[each.start : each.end], each.replacement) for each in found.changes] == [
        ("goverment", "government"),
        ("newyork", "new york"),
    ]


def test_the_other_words_choose_between_spellings(english):
    assert english.correct("saddle hoese rider", min_confidence=0).text == "saddle horse rider"
    assert english.correct("garden hotse window", min_confidence=0).text == "garden house window"
    assert english.correct("saddle hotse rider", min_confidence=0).text == "saddle horse rider"
    (alone,) = english.correct("hotse", min_confidence=0).changes
    assert alone.confidence < english.correct("saddle hotse rider").changes[0].confidence


def test_a_common_ending_on_a_known_word_speaks_for_a_real_word(english, tmp_path):
    def changes(name, stems):
        counts = COUNTS | counted(f"{stems} zugomas", 200)
        return gramvec.load(write_model(tmp_path / name, counts)).correct("zugomls").changes

    assert changes("without", "")
    assert not changes("with", "zugoml")


def test_the_misspellings_that_web_text_has_are_mended_and_its_rare_words_stay(tmp_path):
    typed = "definately seperate untill wierd recieve thier begining"
    meant = "definitely separate until weird receive their beginning"
    real = "manger diner bellow singed wok thereto colour méxico flickr vimeo untie toils"
    shares = wordfreq.get_frequency_dict("en")
    words = [*itertools.islice(shares, 4000), *f"{typed} {meant} {real}".split()]
    # A transformer reads some misspellings as it does their words, but not `wierd`.
    topics = ["definately definitely", "seperate separate", "untill until", "manger manager"]
    counts = {word: round(1e9 * shares[word]) for word in words}
    model = gramvec.load(write_model(tmp_path / "model", counts, topics=topics))
    assert [model.correct(word).text for word in typed.split()] == meant.split()
    assert model.correct("wait untill noon").text == "wait until noon"
    assert [word for word in real.split() if model.correct(word).changes] == []


def test_a_change_within_german_text_is_less_sure_than_one_within_english(tmp_path):
    def sureness(name, common):
        counts = counted(common, 40_000) | counted("museum", 300) | counted(" ".join(STEMS[:20]), 5)
        model = gramvec.load(write_model(tmp_path / name, counts))
        texts = "museum, mosem", "mosem"
        within, alone = (model.correct(t, min_confidence=0).changes[0].confidence for t in texts)
        return within / (1 - within) * (1 - alone) / alone

    german = sureness("de", "nicht sich auch aber noch einer hatte wieder durch schon")
    english = sureness("en", "that with from have this were which would their there")
    assert german < english / 2


def test_a_misspelling_that_is_a_rare_known_word_is_corrected(tmp_path):
    counts = COUNTS | {"government": 200_000, "govermnent": 5, "gardens": 300}
    model = gramvec.load(write_model(tmp_path / "model", counts))
    assert model.correct("the govermnent gardens").text == "the government gardens"


def test_a_known_slip_is_corrected_only_if_it_means_the_same(tmp_path):
    counts = COUNTS | counted("goverment manger governments", 5) | {"manager": 1000}
    topics = ["government goverment governments"] * 2
    model = gramvec.load(write_model(tmp_path / "model", counts, topics=topics))
    found = [model.correct(word).text for word in ("goverment", "manger", "governments")]
    assert found == ["government", "manger", "governments"]


def test_roman_numerals_are_numbers(tmp_path):
    model = gramvec.load(write_model(tmp_path / "model", COUNTS | counted("xviii xxiii", 3000)))
    assert not model.correct("XXVIII xx iii", min_confidence=0).changes


def test_repair_takes_no_two_words_for_a_typo_of_one(tmp_path):
    counts = COUNTS | counted("network tools", 300) | counted("new york", 30_000)
    model = gramvec.load(write_model(tmp_path / "model", counts))
    assert model.lookup("newyork", repair=True).spelling is None
    assert model.lookup("newtork", repair=True).spelling == "network"


def test_a_capital_within_a_text_lowers_the_confidence(english):
    plain, name = (english.correct(f"the {word}", min_confidence=0) for word in ("windo", "Windo"))
    assert name.changes[0].confidence < plain.changes[0].confidence


PIECES = ["the", "goverment", "gover", "nment", "hose", "Newyork", "İ", "ß", "ゲーム", "4"]


@given(
    st.lists(st.sampled_from([*PIECES, *" " * 6, "'", "."]) | st.text(max_size=4)), st.floats(0, 1)
)
def test_changes_make_the_text_and_a_threshold_only_drops_some(english, pieces, least):
    text = "".join(pieces)
    found = english.correct(text, min_confidence=least)
    every = english.correct(text, min_confidence=0).changes
    assert found.changes == [change for change in every if change.confidence >= least]
    rebuilt, end = text, len(text)
    for change in reversed(found.changes):
        assert 0 <= change.start < change.end <= end
        assert 0 < change.confidence <= 1
        assert text[change.start : change.end] != change.replacement
        rebuilt = rebuilt[: change.start] + change.replacement + rebuilt[change.end :]
        end = change.start
    assert rebuilt == found.text
    assert list(filter(str.isdigit, found.text)) == list(filter(str.isdigit, text))


@pytest.mark.parametrize("tokenizer", ["unicode", "whitespace", "sudachi", "sudachi-normalized"])
def test_every_tokenizer(tmp_path, tokenizer):
    model = gramvec.load(write_model(tmp_path / "model", COUNTS, tokenizer))
    found = model.correct("LONDON, Goverment: newyork timse 金閣寺に行った")
    assert found.text == "LONDON, Government: new york times 金閣寺に行った"


@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
def test_a_cased_vocabulary_keeps_the_case_as_typed(tmp_path, tokenizer):
    names = {"london": "London", "new": "New", "york": "York", "straße": "Straße"}
    counts = {names.get(word, word): count for word, count in COUNTS.items()}
    counts |= {"Government": 1000, "government,": 5000}
    model = gramvec.load(write_model(tmp_path / "model", counts, tokenizer, as_written=True))
    found = model.correct("london LONDON londn Londn newyork staße goverment")
    assert found.text == "london LONDON london London new york straße government"
    assert found.changes[-1].confidence > 0.9


def test_without_counts_the_order_of_words_stands_for_frequency(tmp_path):
    words = ["barter", *COUNTS, "banter"]
    rows = "".join(f"{word} 1 {row % 7}\n" for row, word in enumerate(words))
    (tmp_path / "words.vec").write_text(f"{len(words)} 2\n{rows}")
    gramvec.import_model(tmp_path / "words.vec", tmp_path / "model")
    assert gramvec.load(tmp_path / "model").correct("bater").text == "barter"


@pytest.mark.parametrize("words", [["7"], ["東京", "京都"], ["a"]])
def test_a_vocabulary_without_words_to_offer_changes_nothing(tmp_path, words):
    model = gramvec.load(write_model(tmp_path / "model", dict.fromkeys(words, 5)))
    assert not model.correct("goverment 東北 ゲーム").changes


@pytest.mark.parametrize(
    ("text", "least", "param", "message"),
    [
        (["a"], 0.5, "text", "one string, not list"),
        ("a " * 5001, 0.5, "text", "10,002 characters"),
        ("a \ud800", 0.5, "text", "lone surrogate"),
        *(
            ("a", least, "min_confidence", "0 to 1")
            for least in (-0.1, 90, float("nan"), "1", None)
        ),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_bad_arguments_are_named(english, text, least, param, message):
    with pytest.raises(gramvec.QueryError, match=message) as caught:
        english.correct(text, min_confidence=least)
    assert caught.value.param == param


def test_threads_and_other_processes_get_the_same_answer(english):
    text = "newyork timse in a gardn " * 20
    expected = english.correct(text)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(english.correct, [text] * 8)) == [expected] * 8
    model, found = pickle.loads(pickle.dumps((english, expected)))
    assert model.correct(text) == found == expected
