import unicodedata

import pytest
from hypothesis import given, strategies as st

from gramvec._text.pieces import short_pieces
from gramvec._text.tokenizers import get_tokenizer

RUNS = st.builds(str.__mul__, st.sampled_from(["a", "京都。", "b c"]), st.integers(0, 2100))


@given(st.lists(RUNS, min_size=1, max_size=4))
def test_pieces_are_short_and_a_line_is_cut_as_it_is_alone(lines):
    pieces = list(short_pieces("\n".join(lines)))
    assert "".join(pieces) == "\n".join(lines)
    assert max(map(len, pieces)) <= 2049
    alone = [piece for line in lines for piece in short_pieces(line) if piece]
    assert [part for piece in pieces for part in piece.split("\n") if part] == alone


@pytest.mark.parametrize("name", ["words", "unicode"])
def test_a_long_text_has_the_tokens_of_its_sentences(name):
    tokenizer, sentence = get_tokenizer(name), "ｶﾞｲﾄﾞと京都の寺を訪ねた。"
    assert tokenizer.segment(sentence * 900).split() == tokenizer.segment(sentence).split() * 900


@pytest.mark.parametrize("gap", ["\u3000", "\xa0", "\t", "|"])
def test_a_long_line_is_not_cut_within_its_words(gap):
    assert all(piece.endswith(gap) for piece in short_pieces(f"été{gap}hiver{gap}" * 900))


@pytest.mark.parametrize("name", ["words", "unicode"])
def test_marks_are_never_sorted_in_one_long_run(name, monkeypatch):
    normalize, lengths = unicodedata.normalize, []
    monkeypatch.setattr(
        unicodedata,
        "normalize",
        lambda form, text: lengths.append(len(text)) or normalize(form, text),
    )
    assert get_tokenizer(name).segment("a" + "\u0301\u0316" * 10_000).startswith("á".encode())
    assert max(lengths) <= 2049
