import gzip
import tracemalloc

import numpy as np
import pytest

import gramvec
from tests.archives import tar_of, zip_of
from tests.core.convert.samples import fasttext_bytes, import_bytes

GLOVE = b"one 0.5 1\ntwo 2 3\n"
VECTORS = {
    "glove": GLOVE,
    "vec": b"2 2\n" + GLOVE,
    "word2vec": b"1 2\none " + np.float32([0.5, 1]).tobytes(),
    "fasttext": fasttext_bytes([(b"one", 3), (b"two", 2)]),
    "packed again": gzip.compress(GLOVE),
}
BEFORE = {"v/LICENSE": b"\n   Apache License\n   Version 2.0, January 2004\n", "v/empty": b""}
AFTER = {
    "v/words.txt": b"one 1061396\ntwo 593677\n",
    "v/~README.txt": b"Vectors 1.3 2024\n\nTrained on the web.\n",
    "__MACOSX/v/._vectors": GLOVE,
}
SEVERAL = {"README": b"Choose.\n", "50d.txt": GLOVE, "big/100d.txt": b"one 1 2 3\n"}

archives = pytest.mark.parametrize(
    "pack",
    [zip_of, tar_of, lambda files: gzip.compress(tar_of(files))],
    ids=["zip", "tar", "tar.gz"],
)


@archives
@pytest.mark.parametrize("kind", VECTORS)
def test_the_one_file_of_vectors_is_found_among_others(kind, pack, tmp_path):
    _, unpacked = import_bytes(VECTORS[kind], tmp_path)
    report, model = import_bytes(pack({**BEFORE, "v/vectors": VECTORS[kind], **AFTER}), tmp_path)
    assert (report.member, model.fingerprint) == ("v/vectors", unpacked.fingerprint)


@archives
def test_of_several_the_user_chooses(pack, tmp_path):
    with pytest.raises(gramvec.InputError, match=r": '50d.txt', 'big/100d.txt'; .* `member`"):
        import_bytes(pack(SEVERAL), tmp_path, max_words=1)
    with pytest.raises(gramvec.InputError, match=r"no '300d.txt', but .*'big/100d.txt'"):
        import_bytes(pack(SEVERAL), tmp_path, member="300d.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["download"]
    _, model = import_bytes(pack(SEVERAL), tmp_path, member="big/100d.txt")
    assert model.vector("one").tolist() == [1, 2, 3]


def test_a_zip_of_several_is_refused_before_any_is_converted(tmp_path):
    events = []
    with pytest.raises(gramvec.InputError, match="several"):
        import_bytes(zip_of(SEVERAL), tmp_path, progress=events.append)
    assert events == []


def test_a_plain_file_has_no_members(tmp_path):
    with pytest.raises(gramvec.InputError, match="no ZIP or tar archive"):
        import_bytes(GLOVE, tmp_path, member="download")


@pytest.mark.parametrize("member", [None, "v"])
def test_the_checksum_at_the_end_of_a_tar_is_compared(member, tmp_path):
    packed = bytearray(gzip.compress(tar_of({"v": GLOVE, "notes": b"a" * 2_000_000})))
    packed[-8] ^= 1
    with pytest.raises(gramvec.InputError, match="damaged"):
        import_bytes(packed, tmp_path, member=member)


@archives
def test_a_member_is_streamed(pack, tmp_path):
    import_bytes(GLOVE, tmp_path)
    content = pack({"v.txt": GLOVE + (b" " * 100_000 + b"\n") * 600 + b"last 4 5\n"})
    tracemalloc.start()
    try:
        report, _ = import_bytes(content, tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    assert report.words == 3
