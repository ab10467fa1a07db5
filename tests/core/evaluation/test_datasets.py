import pandas as pd
import pytest

from gramvec import InputError
from gramvec._evaluation.datasets import ANALOGIES, MISSPELLINGS, PAIRS, Item, read_items

CLEAN_PAIRS = [Item(("tiger", "cat"), 7.35), Item(("null", "nan"), 2.0)]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read_text(text, layout=PAIRS):
        (tmp_path / "set.txt").write_bytes(text.encode())
        return read_items(tmp_path / "set.txt", layout, "utf-8")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "tiger\tcat\t7.35\nnull\tnan\t2\n",
        "\ufefftiger,cat,7.35\r\n\r\n,,\r\nnull, nan, 2",
        "  tiger   cat 7.35 \nnull\u3000nan\t2\n",
        '"tiger";"cat";"7,35"\n"null";"nan";"2"\n',
        "tiger,cat,7.35\rnull,nan,2\r",
        "tiger cat ７．３５\nnull nan ２\n",
        "tiger cat 7,35\nnull nan 2,0\n",
        "# by us, in 2002\ntiger cat 7.35\n  # tiger dog 3\nnull nan 2\n",
        "Word 1,Word 2,Human (mean)\ntiger,cat,7.35\nnull,nan,2\n",
        "word1\tword2\tPOS\tSimLex999\tSD\ntiger\tcat\tN\t7.35\t1\nnull\tnan\tN\t2\t1\n",
        ",word1,word2,score\n0,tiger,cat,7.35\n1,null,nan,2\n",
        "Word 1,Word 2,Human (mean),1,2\ntiger,cat,7.35,7,8\nnull,nan,2,1,3\n",
        "tiger\tcat\t7.35\t7\t8\nnull\tnan\t2\t1\t3\n",
    ],
)
def test_pairs_as_people_save_them(read, text):
    assert read(text) == CLEAN_PAIRS


def test_a_field_may_hold_another_separator(read):
    assert read("new york\t1,000\t3\n") == [Item(("new york", "1,000"), 3)]
    assert read('"a, b",c,3\n') == [Item(("a, b", "c"), 3)]


def test_a_quoted_field_may_hold_a_line_break(read):
    assert read('"a\r\nb",c,3\r\nd,e,1\r\n') == [Item(("a\nb", "c"), 3), Item(("d", "e"), 1)]


def test_between_tabs_a_stray_quote_is_text(read):
    assert read('"open\t"a" b\t3\n') == [Item(('"open', '"a" b'), 3)]


def test_a_file_has_one_separator(read):
    with pytest.raises(InputError, match="line 3: expected two words"):
        read("tiger\tcat\t7\ncow\tdog\t1\nnull nan 2\n")


def test_a_decimal_comma_between_commas_is_ambiguous(read):
    with pytest.raises(InputError, match=r"line 1: .* two scores or a decimal comma"):
        read("tiger,cat,7,35\nnull,nan,2,0\n")
    assert read("word1,word2,score,raters\ntiger,cat,7,35\n") == [Item(("tiger", "cat"), 7)]


def test_of_two_score_columns_the_one_read_is_named(read):
    with pytest.warns(UserWarning, match="column 'similarity', not 'relatedness'"):
        items = read("word1,word2,similarity,relatedness\ntiger,cat,7.35,9\nnull,nan,2,1\n")
    assert items == CLEAN_PAIRS


def test_a_title_above_the_header_is_skipped_aloud(read):
    with pytest.warns(UserWarning, match="line 1: .*'Animals'; it is skipped"):
        items = read("Animals;;\r\n;;\r\nword1;word2;avg\r\ntiger;cat;7,35\r\nnull;nan;2\r\n")
    assert items == CLEAN_PAIRS


def test_an_unknown_heading_is_skipped_aloud(read):
    with pytest.warns(UserWarning, match="line 1: .*'単語,単語,類似度'; it is skipped"):
        assert read("単語,単語,類似度\ntiger,cat,7.35\nnull,nan,2\n") == CLEAN_PAIRS


@pytest.mark.parametrize(
    "line", ["tiger,cat", "tiger,cat,high", "tiger,cat,nan", "tiger,,3", "tiger,cat,7,35"]
)
def test_a_malformed_line_is_named(read, line):
    with pytest.raises(InputError, match=r"set\.txt, line 3: expected two words and a score"):
        read(f"cat,dog,1\n\n{line}\ncow,dog,2\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "nothing to evaluate"), ("word1,word2,score\n", "nothing"), ("p q r s\n" * 9, "line 1")],
)
def test_a_file_without_pairs_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        ": family\nboy girl man woman\n",
        ":family\nboy\tgirl\tman\twoman\n",
        "a,b,c,d\n: family,,,\nboy,girl,man,woman\n",
        '": family"\n"boy","girl","man","woman"\n',
        '":","family"\n"boy","girl","man","woman"\n',
    ],
)
def test_analogy_sections(read, text):
    assert read(text, ANALOGIES) == [Item(("boy", "girl", "man", "woman"), section="family")]


def test_an_analogy_has_exactly_four_words(read):
    with pytest.raises(InputError, match="line 2: expected four words"):
        read(": cities\nparis france new york usa\nparis france rome italy\n", ANALOGIES)


@pytest.mark.parametrize("text", ["teh\tthe\n", "teh->the\n", "Correct,Misspelling\nthe,teh\n"])
def test_misspellings(read, text):
    assert read(text, MISSPELLINGS) == [Item(("teh", "the"))]


def test_a_set_may_be_records(tmp_path):
    frame = pd.DataFrame({"score": [7.35, 2], "word1": ["tiger", "null"], "word2": ["cat", "nan"]})
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        assert read_items(path, PAIRS, "utf-8") == CLEAN_PAIRS
