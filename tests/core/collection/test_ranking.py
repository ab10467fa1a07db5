"""The order in which a person expects hits. Each case has the record that is meant last."""

import pickle
import random
import string

import orjson
import pytest

import gramvec
from gramvec import Match
from tests.core.collection.samples import ids, topic_records, word_salad

FILLER = [record["title"] for record in topic_records(20)]

CASES = [
    # A whole word beats a fragment.
    ("art", "Artist", "Cart", "Framed wall art for the living room"),
    ("Eis", "Eisen", "Reis", "Veganes Eis mit Schokolade und Nüssen"),
    ("кот", "Котел", "Мягкая игрушка рыжий кот в сапогах"),
    ("京都", "東京都美術館", "京都にある国立近代美術館の案内"),
    ("パン", "パンツ", "フライパン", "焼きたてのパンを売る店"),
    # All the words beat some.
    ("green wool hat", "Wool hat", "Green hat", "Green knitted hat in merino wool with a bobble"),
    ("vin rouge", "Vin", "Vin blanc", "Vin de pays rouge en bouteille de verre"),
    # Another form beats a look-alike.
    ("foxes", "Foxier", "Foyer", "Arctic fox"),
    ("city", "Cite", "Old cities"),
    ("wolves", "Wolverine", "Grey wolf"),
    ("Häuser", "Hausse", "Altes Haus"),
    ("chevaux", "Chevalet", "Cheveux longs", "Cheval blanc"),
    ("Bücher", "Alte Buche", "Altes Buch"),
    ("teeth", "Teether", "Tooth paste"),
    ("goose", "Good", "Wild geese"),
    ("luces", "Lucero", "Luz de mesa"),
    ("книги", "Книжник", "Новая книга"),
    ("kitaplar", "Kitabe", "Eski kitap"),
    ("냉장고를", "냉면", "소형 냉장고"),
    # Order and the very spelling settle ties.
    ("man bites dog", "Dog bites man again", "Man bites dog again"),
    ("pêche", "Péché mignon", "Pêche en mer du Nord"),
    ("año", "Ano novo", "Año nuevo"),
    ("resume", "Résumé tips", "Resume tips"),
    # Words are joined and split.
    ("nasa", "Nasal spray", "The N.A.S.A. story"),
    ("B.B.C.", "B movies", "BBC news"),
    ("email", "Emails of note", "Enamel", "E-mail"),
    ("darcy", "Darcey", "Mr D’Arcy"),
    ("note book", "Note pad", "Book end", "Lined notebook"),
    ("01 42 68 53 00", "01 42 68 11 22", "Tel 0142685300"),
    ("0142685300", "0142681122", "Tel 01.42.68.53.00"),
    # Numbers keep their points and signs.
    ("cable 1.5 m", "Cable 15 m", "Cable 5.1 m", "Cable 1.5 m with a braided sleeve"),
    ("cable 5 m", "Cable 2.5 m", "Cable 5 m with a braided sleeve"),
    ("milch 1.5", "Milch 15", "Milch 1,5 % Fett"),
    ("lens +1.25", "Lens -1.25", "Tinted lens +1.25"),
    ("€50 voucher", "$50 voucher", "€50 gift voucher"),
    ("under < 5 kg", "Under > 5 kg box", "Under < 5 kg box"),
    ("tv 40", "TV 400", "TV 40in"),
    # Variant letters are one.
    ("اسلام", "سلام", "إسلام"),
    ("کتاب", "كتابة", "كتاب"),
    ("٢٠٢٤", "2042", "2024"),
    ("渡辺", "渡部", "渡邉"),
    ("浜崎", "浜田", "濱﨑"),
    ("电脑", "电话", "電腦"),
    ("ウイスキー", "ウイルス", "ウィスキー"),
    ("佐佐木", "佐木", "佐々木"),
    ("いすず", "いす", "いすゞ"),
    ("バイオリン", "バイオ", "ヴァイオリン"),
    ("ヴェネチア", "ネチア", "ベネチア"),
    ("mueller", "Muller", "Müller"),
    ("Schröder", "Schroder", "Schroeder"),
    ("thor", "Thorn", "Þór"),
    ("handyhuelle", "Handy Halter", "Handy Hülle"),
    ("مكتب", "مكتوب", "المكتب"),
    ("children", "Chilled", "Child seat"),
    ("c", "C++ primer", "C# in depth", "C programming"),
    ("bottle .5 l", "Bottle 5 l", "Bottle 0.5 l"),
    # Typos are mended.
    ("slat", "Slab", "Table salt"),
    ("Mray Jones", "Mark Jones", "Mary Jones"),
    ("fsih", "Fig", "Fresh fish"),
]


@pytest.mark.parametrize("with_model", [False, True])
def test_the_record_that_is_meant_comes_first(build, model_path, with_model):
    titles = [title for case in CASES for title in case[1:]]
    records = [{"title": title, "case": case[0]} for case in CASES for title in case[1:]]
    records += [{"title": title} for title in FILLER]
    collection = build(records, model=model_path if with_model else None)
    assert len(set(titles)) == len(titles)
    first = {
        query: [hit.record["title"] for hit in collection.search(query, 1, filter={"case": query})]
        for query, *_ in CASES
    }
    assert first == {case[0]: [case[-1]] for case in CASES}


def test_a_long_record_with_every_word_is_found_among_many_short_ones(build):
    short = [f"{word} {number}" for number in range(500) for word in ("sony", "tv")]
    long = f"{word_salad(1, length=(40, 40))[0]} sony and a tv"
    assert ids(build([*short, long]).search("sony tv", k=1)) == ["1000"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("z", "Zoom lens"),
        ("canon l", "Canon lens"),
        ("kxt", "KX-TG6700"),
        ("ж", "Жук"),
        ("ㄴ", "노트북"),
        ("놑", "노트북"),
        ("고", "과자"),
        ("か", "がっこう"),
        ("がっk", "がっこう"),
    ],
)
def test_a_prefix_is_completed_in_any_script(build, typed, meant):
    titles = ["Zoom lens", "Canon", "Canon lens", "KX-TG6700", "Жук", "노트북", "과자", "がっこう"]
    collection = build([*word_salad(450), *titles])
    found = collection.search(typed, k=100, prefix=True)
    assert next(hit.record["title"] for hit in found if hit.record["title"] in titles) == meant


def test_a_typo_is_mended_while_the_next_word_is_typed(build):
    assert (
        build(["Brass lamp", "Oak desk"]).search("brsas lam", prefix=True).corrected == "brass lam"
    )


def test_two_english_words_are_not_forms_of_a_foreign_one(build):
    collection = build([*FILLER, "the result", "fresh carp"])
    assert collection.search("resume carpet") == []


def test_a_finished_word_is_no_prefix(build):
    collection = build(["Zoom lens"])
    assert collection.search("z") == collection.search("z ", prefix=True) == []


def test_only_the_same_text_scores_one(build):
    titles = ["Lens -2.50", "Lens +2.50", "1/2 pipe", "1.2 pipe", "$5", "£5", "a<b", "a>b", "Café"]
    titles += ["Cafe", "ham and eggs", "eggs and ham", "山田 太郎", "の", "ノ", "Maße", "Masse"]
    collection = build(titles)
    for title in titles:
        assert [hit.record["title"] for hit in collection.search(title, min_score=1)] == [title]
    for typed in ("  ＬＥＮＳ   +2.50", "CAFÉ", "Cafe\u0301", "山田太郎"):
        assert collection.search(typed)[0].score == 1


def test_a_typo_is_mended_and_reported(products):
    hits = products.search("Cordelss phone")
    assert (hits.corrected, hits[0].matches[0].word) == ("Cordless phone", "cordless")
    assert products.search("cordless phone").corrected is None
    assert products.search("nokia cordelss").corrected == "nokia cordless"
    assert products.search("phones").corrected is None


def test_mending_hides_no_record_with_the_word_as_typed(build):
    hits = build([*["wireless mouse"] * 300, "a pad for a mosue, in black cloth"]).search("mosue")
    assert (hits[0].id, hits.corrected) == ("300", None)


def test_a_filter_keeps_the_words_of_other_records_out_of_the_correction(build):
    collection = build(
        [{"title": "merger plan", "shop": "a"}, {"title": "floor plan", "shop": "b"}]
    )
    assert collection.search("mergre plan", filter={"shop": "a"}).corrected == "merger plan"
    assert collection.search("mergre plan", filter={"shop": "b"}).corrected is None


def test_random_letters_find_nothing(topics):
    chance = random.Random(0)
    queries = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(100)]
    assert topics.search("vioiln xqzvw") == [] != topics.search("vioiln")
    assert sum(map(bool, topics.search_many(queries))) <= 2


def test_a_part_of_a_compound_is_a_hit(build):
    assert ids(build(["Kinderfahrradhelm", "Tisch"]).search("fahrrad")) == ["0"]


@pytest.mark.parametrize(("weights", "best"), [((3, 1), "0"), ((1, 3), "1"), ((1.5, 1), "0")])
def test_a_heavier_field_counts_more(build, weights, best):
    records = [{"title": "Refund rules", "text": "Ask us"}, {"title": "Ask", "text": "Refund now"}]
    collection = build(records, fields=dict(zip(["title", "text"], weights, strict=True)))
    assert collection.search("refund")[0].id == best


def test_a_hit_says_which_words_matched_and_where(build):
    text = "Straße ½ 😀 ｶﾞｲﾄﾞ Cafe\u0301s, " + "x " * 3000 + "Wi-Fi"
    record = {"title": None, "text": text, "tags": ["big", "Strasse"]}
    [hit] = build([record], fields=["title", "text", "tags"]).search("strasse ガイド cafe wifi")
    assert hit.matches == (
        Match("text", 0, 6, "Straße", "strasse"),
        Match("text", 11, 16, "ｶﾞｲﾄﾞ", "ガイド"),
        Match("text", 17, 23, "Cafe\u0301s", "cafe"),
        Match("text", len(text) - 5, len(text), "Wi-Fi", "wifi"),
        Match("tags", 4, 11, "Strasse", "strasse"),
    )


def test_a_common_word_does_not_crowd_a_rare_one_out_of_the_matches(build):
    [hit] = build(["ヴィラ " + "a the of in " * 40 + "stylus"]).search("ビラ a the of in stylus")
    assert [hit.matches[0].word, hit.matches[-1].word] == ["ヴィラ", "stylus"]
    assert len(hit.matches) == 100


def test_hits_are_a_list_that_can_be_stored(products):
    hits = products.search("sony bravai")
    copy = pickle.loads(pickle.dumps(hits))
    assert isinstance(hits, list)
    assert (copy, copy.corrected) == (hits, "sony bravia")
    assert orjson.loads(orjson.dumps(hits))[0]["matches"][0]["word"] == "Sony"


def test_a_hit_pickled_without_matches_opens():
    old = b"cgramvec._results\nHit\n)\x81(S'a'\nF0.5\nF0.5\nN(dlb."  # As release 0.3.0 laid it out.
    assert pickle.loads(b"\x80\x02" + old) == gramvec.Hit("a", 0.5, 0.5, None, {})
