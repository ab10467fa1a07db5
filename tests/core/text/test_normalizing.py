import unicodedata

import pytest
from hypothesis import given, settings, strategies as st

from gramvec._text.tokenizers import get_tokenizer

UNICODE = get_tokenizer("unicode")
AWKWARD = (
    "aAe=< \n\t.'é\u0301\u0338ΣΑς𝚺İßẞȺﬁ½…㍿ｶﾞか\u3099゛\u1100\u1161\u11a8가ㅏकि\u00a0\u3000😀𠮷\0"
)


def reference_lines(text):
    kept = (
        char if char == "\n" or unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFKC", text)
    )
    normal = unicodedata.normalize("NFKC", "".join(kept).lower())
    return [line.split() for line in normal.split("\n")]


def segmented_lines(text):
    return [line.split() for line in UNICODE.segment(text).decode().split("\n")]


@settings(max_examples=400)
@given(st.text(AWKWARD) | st.text())
def test_the_table_agrees_with_plain_python(text):
    assert segmented_lines(text) == reference_lines(text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("a\u00a0b\u2009c\u3000d", ["a", "b", "c", "d"]),
        ("ｶﾞｲﾄﾞ ＡＢＣ", ["ガイド", "abc"]),
        ("Cafe\u0301, CAFÉ!", ["café", "café"]),
        ("हिन्दी ที่นี่", ["हिन्दी", "ที่นี่"]),
    ],
)
def test_variant_forms_give_the_plain_keys(text, tokens):
    assert segmented_lines(text) == [tokens]


@given(st.text(AWKWARD) | st.just("愛゛の゛"))
def test_a_token_is_its_own_key_and_no_key_holds_a_space(text):
    assert " " not in UNICODE.key(text)
    for token in UNICODE.segment(text).decode().split():
        assert UNICODE.key(token) == token
