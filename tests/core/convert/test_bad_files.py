import gzip
import pickle
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, strategies as st

import gramvec
from tests.archives import tar_of, zip_of
from tests.core.convert.samples import fasttext_bytes, import_bytes

BIN = fasttext_bytes([(b"one", 3), ("二".encode(), 2), (b"three", 1)])
GLOVE = b"one 0.5 -1e-3\ntwo 1 2\nthree 3 4\n"
WORD2VEC = b"2 2\none " + struct.pack("<2f", 0.5, 1) + b"\ntwo " + struct.pack("<2f", 2, 3)
INPUT_SHAPE = BIN.index(struct.pack("<2q", 10, 3))


def patched(content, offset, layout, *values):
    replacement = struct.pack(layout, *values)
    return content[:offset] + replacement + content[offset + len(replacement) :]


REFUSALS = {
    "empty": (b"", "is empty"),
    "cut bin": (BIN[:-5], "fastText model that is cut off"),
    "cut gzip": (gzip.compress(BIN)[:-4], "cut off"),
    "2^60 rows": (patched(BIN, INPUT_SHAPE, "<q", 2**60), "1,152,921,504,606,846,976 rows"),
    "2^31 words": (patched(BIN, 64, "<2i", 2**31 - 1, 2**31 - 1), "fastText model that is"),
    "2^31 buckets": (
        patched(patched(BIN, 40, "<i", 2**31 - 1), INPUT_SHAPE, "<q", 2**31 + 2),
        "fastText model that is cut off",
    ),
    "2^60 kept n-grams": (patched(BIN, 84, "<q", 2**60), "claims to keep"),
    "newer version": (patched(BIN, 4, "<i", 13), "version 13"),
    "no words": (fasttext_bytes([]), "holds no words"),
    "nan in bin": (patched(BIN, INPUT_SHAPE + 16, "<f", np.nan), "NaN"),
    "floret bin": (BIN[:52] + struct.pack("<2i", 2, 2) + BIN[52:], "floret"),
    "floret table": (b"2 2 3 5 2 2166136261 < >\n0 1 2\n1 3 4\n", "floret"),
    "2^60 lines": (b"%d 2\n" % 2**60 + GLOVE, "1,152,921,504,606,846,976"),
    "2^60 dimensions": (b"3 %d\n" % 2**60 + GLOVE, "dimensions"),
    "2^60 vectors": (b"%d" % 2**60 + WORD2VEC[1:], "word2vec file that is cut off"),
    "too few lines": (b"4 2\n" + GLOVE, "3 words, but its first line claims 4"),
    "too many lines": (b"2 2\n" + GLOVE, "3 words, but its first line claims 2"),
    "too many vectors": (b"1" + WORD2VEC[1:], "goes on after the 1 words"),
    "wrong dimension": (b"3 3\n" + GLOVE, "line 2 .* 2 values instead of 3"),
    "short line": (GLOVE + b"four 5\n", "line 4 .* 1 values instead of 2"),
    "long line": (GLOVE + b"four 5 6 7\n", "line 4 .* 3 values instead of 2"),
    "a value too many": (b"4 2\n" + GLOVE + b"four -0.5 6 7\n", "line 5 .* 3 values instead of 2"),
    "dimension too low": (b"2 1\none 1 2\ntwo 3 4\n", "line 2 .* 2 values instead of 1"),
    "decimal comma": (b"3 2\n" + GLOVE.replace(b".", b","), "line 2 .* '0,5'"),
    "comma within the count": (GLOVE + b"four 5,6\n", "line 4 .* '5,6'"),
    "json literal": (GLOVE + b"four 5 true\n", "line 4 .* 'true'"),
    "nan in text": (GLOVE + b"four nan 1\n", "line 4 .* 'nan'"),
    "beyond float32": (GLOVE + b"four 1e60 1\n", "line 4 .* '1e60'"),
    "endless line": (GLOVE + b"a" * 5_000_000, "a line is longer than"),
    "corpus": (b"the quick brown fox\n", "gramvec train"),
    "empty zip": (zip_of({}), "holds no fastText, word2vec or GloVe file, but nothing"),
    "zip of a corpus": (zip_of({"a.txt": b"the quick fox\n"}), "GloVe file, but 'a.txt'"),
    "cut zip": (zip_of({"v.txt": GLOVE})[:-30], "cut off"),
    "cut tar": (tar_of({"v.txt": GLOVE, "README": b"a" * 900})[:1600], "cut off"),
    "bad line in a tar": (tar_of({"v.txt": GLOVE + b"four 5\n"}), "line 4 of v.txt in"),
    "pickle in a tar": (tar_of({"LICENSE": b"MIT", "v.kv": pickle.dumps(1)}), "v.kv in .* pickle"),
    "pickle": (pickle.dumps({"vectors": 1}), "save_word2vec_format"),
    "utf-16": (GLOVE.decode().encode("utf-16"), "UTF-16"),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "size unknown"])
@pytest.mark.parametrize("case", REFUSALS)
def test_a_bad_file_is_explained_and_costs_nothing(case, pack, tmp_path):
    content, explanation = REFUSALS[case]
    _, earlier = import_bytes(BIN, tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(gramvec.InputError, match=explanation) as refusal:
            import_bytes(content if case == "cut gzip" else pack(content), tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert "\n" not in str(refusal.value)
    assert gramvec.load(earlier.path, verify=True).fingerprint == earlier.fingerprint
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download", "model"]


def test_a_bin_that_is_cut_anywhere_is_refused(tmp_path):
    for length in range(len(BIN)):
        with pytest.raises(gramvec.InputError):
            import_bytes(gzip.compress(BIN[:length]), tmp_path)


def test_a_vec_file_given_as_a_model_points_to_import(tmp_path):
    (tmp_path / "words.vec").write_bytes(b"3 2\n" + GLOVE)
    with pytest.raises(gramvec.ModelError, match="gramvec import"):
        gramvec.load(tmp_path / "words.vec")


NUMBERS = st.sampled_from([0, 1, -1, 2, 255, 70_000, 2**31 - 1, -(2**31)])
SPLICES = st.one_of(
    st.binary(min_size=1, max_size=4),
    NUMBERS.map(lambda number: struct.pack("<i", number)),
    st.sampled_from([b" ", b"\n", b"\r", b"\0", b"e", b"9"]),
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["bin", "old bin", "ftz", "vec", "glove", "word2vec"])
@given(data=st.data())
def test_a_mutated_file_gives_a_sound_model_or_an_input_error(
    kind, real_ftz, tmp_path_factory, data
):
    # The old form lacks the magic number, the version, the prune size and the two flags.
    old = BIN[8:84] + BIN[92 : INPUT_SHAPE - 1] + BIN[INPUT_SHAPE:-53] + BIN[-52:]
    originals = {"bin": BIN, "old bin": old, "ftz": real_ftz.read_bytes(), "word2vec": WORD2VEC}
    content = bytearray({**originals, "vec": b"3 2\n" + GLOVE, "glove": GLOVE}[kind])
    places = st.integers(0, len(content)) | st.sampled_from(_size_fields(content))
    for place, splice in data.draw(st.lists(st.tuples(places, SPLICES), min_size=1, max_size=3)):
        content[place : place + len(splice)] = splice
    pack = data.draw(st.sampled_from([bytes, gzip.compress]))
    try:
        report, model = import_bytes(pack(content), tmp_path_factory.mktemp("fuzz"))
    except gramvec.InputError:
        return
    assert len(set(model.words)) == report.words
    assert all(word in model for word in model.words)
    assert np.isfinite(model.vectors([*model.words, "threes"])).all()


def _size_fields(content):
    """The header, and the fields around each mention of the .ftz sample's dimension."""
    mentions = [at for at in range(len(content)) if content[at : at + 8] == struct.pack("<q", 10)]
    mentions += [at for at in [content.find(struct.pack("<2i", 10, 3))] if at > 0]
    return [*range(0, 92, 4), *(max(at + step, 0) for at in mentions for step in range(-8, 16, 4))]
