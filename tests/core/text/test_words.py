import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings, strategies as st

from gramvec._text import memo
from gramvec._text.tokenizers import get_tokenizer
from gramvec._text.words.boundaries import separate_words
from gramvec._text.words.folding import fold
from gramvec._text.words.plain_text import segment_plain
from tests.core.text.samples import AWKWARD_TEXTS, SENTENCES

WORDS = get_tokenizer("words")
FAMILY = "👨\u200d👩\u200d👧"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


def lines_of(segmented):
    return [line.split() for line in segmented.split("\n")]


def reference_lines(text):
    """Ask ICU about each chunk alone, with no kernel and no memo."""
    return [
        [token for chunk in line.split() for token in separate_words(fold(chunk.decode())).split()]
        for line in text.encode().replace(b"\0", b" ").split(b"\n")
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("C++, C#, F#, C and (.NET).", "c++ c# f# c and .net"),
        (
            "C++11 C/C++ g++ Disney+ a+b x+1 page#top #tag",
            "c++ 11 c c++ g++ disney+ a b x 1 page top tag",
        ),
        ("C++と.NETとＣ＃プログラム", "c++ と .net と c# プログラム"),
        ("3.5 35 -35 (−35) .5 1,000 1990-95 $5", "3.5 35 -35 -35 .5 1,000 1990 95 5"),
        ("Wait...what? -no e-mail booking.com U.S.", "wait what no e mail booking.com u.s"),
        ("We’ll 'do' well, l’homme qu'il dogs'", "we'll do well l'homme qu'il dogs"),
        ("học_sinh Hà_Nội ___", "học_sinh hà_nội"),
        ("10² m² 1½", "10 2 m2 1 1⁄2"),
        ("sunny☀️day ❤️☹️ Windows™ ‼️", "sunny ☀ day ❤ ☹ windows ™ ‼"),
        (f"👍👍🏽{FAMILY}🇯🇵🇫🇷{SCOTLAND}1️⃣#️⃣🫠", f"👍 👍🏽 {FAMILY} 🇯🇵 🇫🇷 {SCOTLAND} 1⃣ #⃣ 🫠"),
        ("\ufe0f \u200d \u0301 \u00ad — € \u20e3", ""),
        ("今天天气很好，我们去公园散步。", "今天 天气 很好 我们 去 公园 散步"),
        ("京都の寺院", "京都 の 寺院"),
        ("เขาทำงานที่บ้าน", "เขา ทำงาน ที่ บ้าน"),
        ("ខ្ញុំ\u200bស្រលាញ់អ្នក", "ខ្ញុំ ស្រលាញ់ អ្នក"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("한국어를 공부해요 ㅋㅋㅠㅠ", "한국어를 공부해요 ㅋㅋㅠㅠ"),
    ],
)
def test_tokens(text, tokens):
    assert WORDS.tokens(text) == tokens.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ["we'll", "We’ll", "WE‘LL", "weʼll", "we´ll", "ｗｅ＇ｌｌ"],
        ["bundesregierung", "Bundes\u00adregierung", "\ufeffBundes\u2060regierung\u200e"],
        ["میخواهم", "می\u200cخواهم"],
        ["كتاب", "كتـــاب", "كِتَابٌ", "ﻛﺘﺎﺏ"],
        ["שלום", "שָׁלוֹם"],
        ['צה"ל', "צה״ל"],
        ["क्ष", "क्\u200dष"],
        ["istanbul", "İstanbul", "İSTANBUL", "I\u0307stanbul"],
        ["ışık", "Işık"],
        ["diyarbakır", "DİYARBAKIR"],
        ["λογος", "ΛΟΓΟΣ"],
        ["straße", "Straße", "STRAẞE"],
        ["café", "Cafe\u0301", "«CAFÉ»"],
        ["한국", "\u1112\u1161\u11ab\u1100\u116e\u11a8"],
        ["น้ำ", "น้\u0e4d\u0e32"],
        ["ガイド", "ｶﾞｲﾄﾞ"],
        ["葛", "葛\U000e0100"],
        ["❤", "❤\ufe0f", "❤\ufe0e"],
    ],
)
def test_spellings_that_share_a_key(spellings):
    assert {WORDS.key(spelling) for spelling in spellings} == {spellings[0]}


def test_words_that_share_no_key():
    words = (
        "C C++ C# .NET net 3.5 35 -35 we'll well Maße Masse sık sik schön schon किला कील أمل امل"
    )
    words += f" new_york newyork 102 10² 👍 👍🏽 👍🏿 👨 {FAMILY} 🏴 {SCOTLAND} 🇯🇵 🇵🇯 1 1️⃣ ™ tm"
    assert len(set(map(WORDS.key, words.split()))) == len(words.split())


@settings(max_examples=500)
@given(AWKWARD_TEXTS)
def test_segmenting_agrees_with_icu_on_each_chunk(text):
    assert lines_of(WORDS.segment(text).decode()) == reference_lines(text)


@settings(max_examples=500)
@given(AWKWARD_TEXTS)
def test_a_token_is_its_own_key(text):
    tokens = WORDS.tokens(text)
    assert list(map(WORDS.key, tokens)) == tokens


def test_the_kernel_agrees_with_icu_on_every_character_that_it_takes():
    taken = [c for c in map(chr, range(0x2100)) if not segment_plain(c.encode())[1] and c.strip()]
    assert {*"aZ9éßЖω’—."} <= set(taken)
    shapes = [
        "@",
        "a@a",
        "1@1",
        "a@1",
        "1@a",
        "@a",
        "@1",
        "a@",
        "I@'@",
        "@.@",
        "1,@",
        "@-1",
        "a@@a",
    ]
    chunks = [shape.replace("@", character) for character in taken for shape in shapes]
    marks = "a1'’.,:;-(\"…_+"
    chunks += map("".join, itertools.product(marks, repeat=4))
    text = "\n".join(chunks).replace("\0", " ")
    assert lines_of(WORDS.segment(text).decode()) == lines_of(separate_words(fold(text)))


def test_ordinary_prose_needs_no_icu():
    prose = "“It’s 3.5 km,” said Zoë (a well-known guide) — isn't it? Да, 1,000 раз…"
    assert not segment_plain(prose.encode())[1]


@given(st.lists(AWKWARD_TEXTS, max_size=5))
def test_a_batch_gives_what_each_text_does(texts):
    assert WORDS.segment_all(texts) == list(map(WORDS.segment, texts))


def test_threads_share_a_memo_that_stays_small(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_CHUNKS", 50)
    tokenizer, chance = get_tokenizer("words"), random.Random(0)
    chunks = [f"{chunk}{n}" for chunk in " ".join(SENTENCES).split() for n in range(5)]
    texts = [" ".join(chance.choices(chunks, k=20)) for _ in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenizer.tokens, texts)) == [reference_lines(t)[0] for t in texts]
    assert 0 < len(tokenizer._memo) <= 50 + 4 * 20
