import numpy as np
import pytest

import gramvec
from gramvec._base.arrays import unit
from gramvec._convert.quantizing import compact
from gramvec._model.writer import draft_model
from gramvec._tables.rows import PQ_CENTROIDS, make_rows, take
from tests.helpers import syllable_words, write_random_model

WORDS = syllable_words(1800)
UNKNOWN = [word + "ka" for word in WORDS if len(word) == 8]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return gramvec.load(write_random_model(tmp_path_factory.mktemp("big") / "model", WORDS, dim=11))


def cosines(first, second, words):
    return (unit(first.vectors(words)) * unit(second.vectors(words))).sum(axis=1)


def test_half_precision_rows_decode_as_in_numpy():
    values = np.array([[0, -0.0, 1e-7], [65504, -1.5, 0.1]], np.float16)
    decoded = take(make_rows(3, values), np.array([1, 0]))
    np.testing.assert_array_equal(decoded, values[::-1].astype(np.float32))


def test_8_bit_rows_decode_as_in_numpy():
    values, scales = np.array([[-128, 127, 0], [1, -1, 9]], np.int8), np.float32([0.5, 3])
    decoded = take(make_rows(3, values, scales), np.arange(2))
    np.testing.assert_array_equal(decoded, values * scales[:, None])


@pytest.mark.parametrize(("dim", "parts", "width"), [(6, 3, 2), (7, 2, 4), (1, 1, 1)])
def test_product_codes_decode_as_in_numpy(dim, parts, width):
    chance = np.random.default_rng(0)
    codes = chance.integers(0, PQ_CENTROIDS, (50, parts), np.uint8)
    scales, centroids = chance.random(50, np.float32), chance.random((parts, 256, width), "f")
    rows = make_rows(dim, codes, scales, centroids.reshape(-1, width))
    expected = centroids[np.arange(parts), codes].reshape(50, -1)[:, :dim] * scales[:, None]
    np.testing.assert_allclose(take(rows, np.arange(50)), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "encodings", "least_cosine"),
    [
        ({"method": "float16"}, ["float16", "float16"], 0.99999),
        ({"method": "int8"}, ["int8", "int8"], 0.9999),
        ({}, ["int8", "pq"], 0.9),
        ({"dsub": 4, "ngram_dsub": 99}, ["pq", "pq"], 0.6),
    ],
)
def test_the_report_is_true_and_the_copy_answers(
    original, tmp_path, options, encodings, least_cosine
):
    report = gramvec.compress(original, tmp_path / "small", **options)
    small = gramvec.load(tmp_path / "small", verify=True)
    assert list(small.info()["encodings"].values()) == encodings
    assert small.info()["history"][-1]["step"] == "compress"
    sizes = [sum(f.stat().st_size for f in each.path.iterdir()) for each in (original, small)]
    assert [report.bytes_before, report.bytes_after] == sizes
    assert sizes[1] < sizes[0]

    assert report.known_cosine == pytest.approx(cosines(original, small, WORDS).mean(), abs=1e-5)
    assert report.unknown_cosine == pytest.approx(
        cosines(original, small, UNKNOWN).mean(), abs=0.03
    )
    assert min(report.known_cosine, report.unknown_cosine) > least_cosine
    overlaps = [
        len(dict(original.neighbors(word)).keys() & dict(small.neighbors(word))) for word in WORDS
    ]
    assert report.neighbor_overlap == pytest.approx(np.mean(overlaps) / 10, abs=0.03)

    lengths = [np.linalg.norm(each.vectors(WORDS), axis=1) for each in (original, small)]
    np.testing.assert_allclose(*lengths, rtol=0.01)
    assert list(small.words) == WORDS
    assert small.lookup(UNKNOWN[0]).coverage == original.lookup(UNKNOWN[0]).coverage
    nearest = small.neighbors(WORDS[0], 1, exact=True)[0]
    assert nearest.score == pytest.approx(small.similarity(WORDS[0], nearest.word), abs=1e-5)
    np.testing.assert_allclose(small.embed([WORDS[0]])[0], unit(small.vector(WORDS[0])), atol=1e-5)
    word = max(WORDS, key=len)
    assert small.lookup(word[:3] + word[2:], repair=True).spelling == word


def test_pruning_keeps_the_common_ngrams(tmp_path):
    path = write_random_model(tmp_path / "model", [f"{word}xyz" for word in WORDS[:200]] + ["cccc"])
    report = gramvec.compress(path, tmp_path / "small", "float16", max_ngrams=20)
    original, small = gramvec.load(path), gramvec.load(tmp_path / "small")
    assert report.ngram_rows_before > report.ngram_rows_after == small.info()["ngram_rows"] == 20
    assert report.known_cosine > 0.9999 > report.unknown_cosine
    np.testing.assert_allclose(small.vector("qxyz"), original.vector("qxyz"), atol=0.01)
    assert (original.lookup("ccccc").status, small.lookup("ccccc").status) == ("composed", "empty")


@pytest.mark.parametrize("method", ["pq", "int8", "float16"])
@pytest.mark.parametrize(
    ("words", "options"),
    [(["one"], {"dim": 1}), (["a", "bb", "ccc"], {"dim": 3, "minn": 0, "maxn": 0, "buckets": 0})],
)
def test_tiny_models(tmp_path, method, words, options):
    path = write_random_model(tmp_path / "model", words, **options)
    report = gramvec.compress(path, tmp_path / "small", method)
    assert report.known_cosine > 0.999
    assert report.neighbor_overlap == 1
    assert (report.unknown_cosine is None) == ("buckets" in options)


def test_all_ngrams_can_go_and_a_copy_can_be_compressed_again(model, tmp_path):
    gramvec.compress(model, tmp_path / "half", "float16")
    report = gramvec.compress(tmp_path / "half", tmp_path / "small", max_ngrams=0)
    assert (report.ngram_rows_after, report.unknown_cosine) == (0, 0)
    small = gramvec.load(tmp_path / "small")
    assert small.lookup("goverment").status == "empty"
    assert small.lookup("goverment", repair=True).spelling == "government"


def test_only_pq_drops_the_context_vectors(model, tmp_path):
    for method in ("int8", "pq"):
        gramvec.compress(model, tmp_path / method, method)
    kept = dict(gramvec.load(tmp_path / "int8").contexts("sushi", 80))
    assert kept == pytest.approx(dict(model.contexts("sushi", 80)), rel=0.1)
    with pytest.raises(gramvec.QueryError, match=r"no context vectors.*pq"):
        gramvec.load(tmp_path / "pq").contexts("sushi")


def test_buckets_that_fasttext_never_trained_are_dropped(topic_corpus, model, tmp_path):
    import fasttext

    peer = fasttext.train_unsupervised(
        str(topic_corpus), dim=24, bucket=20_000, epoch=2, t=1, thread=12, verbose=0
    )
    peer.save_model(str(tmp_path / "peer.bin"))
    gramvec.import_model(tmp_path / "peer.bin", tmp_path / "model")
    report = gramvec.compress(tmp_path / "model", tmp_path / "small", "float16")
    assert report.ngram_rows_before == 20_000
    assert report.ngram_rows_after == model.info()["ngram_rows"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "zip"}, "choose pq, int8 or float16"),
        ({"dsub": 0}, "dsub` must be"),
        ({"ngram_dsub": 2.5}, "ngram_dsub` must be"),
        ({"max_ngrams": -1}, "max_ngrams` must be"),
    ],
)
def test_wrong_settings_are_refused(original, tmp_path, options, message):
    with pytest.raises(gramvec.InputError, match=message):
        gramvec.compress(original, tmp_path / "small", **options)
    assert not list(tmp_path.iterdir())


def test_values_beyond_half_precision_are_refused(tmp_path):
    (tmp_path / "words.vec").write_text("2 2\nhuge 1e6 0\nzero 0 0\n")
    gramvec.import_model(tmp_path / "words.vec", tmp_path / "model")
    with pytest.raises(gramvec.InputError, match="use int8"):
        gramvec.compress(tmp_path / "model", tmp_path / "small", "float16")
    gramvec.compress(tmp_path / "model", tmp_path / "small", "int8")
    vectors = gramvec.load(tmp_path / "small").vectors(["huge", "zero"])
    np.testing.assert_allclose(vectors, [[1e6, 0], [0, 0]], rtol=1e-6)


def test_no_model_is_lost_and_no_damage_is_passed_on(tmp_path):
    first, second = (write_random_model(tmp_path / name, WORDS[:20]) for name in "ab")
    with pytest.raises(gramvec.InputError, match="name another output"):
        gramvec.compress(first, tmp_path / "b" / ".." / "a", force=True)
    with pytest.raises(gramvec.InputError, match="`force=True`"):
        gramvec.compress(first, second)
    with (first / "ngram_vectors.npy").open("r+b") as file:
        file.seek(200)
        file.write(b"oops")
    with pytest.raises(gramvec.ModelError, match="checksum"):
        gramvec.compress(first, second, force=True)
    assert gramvec.load(second, verify=True).info()["history"] == []


@pytest.mark.parametrize(("dim", "maxn"), [(64, 6), (7, 6), (8, 0)])
def test_a_compact_draft_keeps_its_words_and_nearly_its_unknown_ones(dim, maxn, tmp_path):
    words = syllable_words(300)
    plain = gramvec.load(write_random_model(tmp_path / "plain", words, dim, maxn=maxn))
    with draft_model(tmp_path / "compact") as draft:
        draft.copy_files(plain._folder)
        compact(draft, dim, lambda event: None)
        draft.publish(plain._folder.manifest.description())
    small = gramvec.load(tmp_path / "compact", verify=True)
    assert small.info()["encodings"] == {"vectors": "int8", "ngram_vectors": "int2"}
    np.testing.assert_allclose(small.vectors(words), plain.vectors(words), atol=0.02)
    before, after = (model.vectors([word + "s" for word in words]) for model in (plain, small))
    assert np.linalg.norm(after - before) <= 0.4 * np.linalg.norm(before)
