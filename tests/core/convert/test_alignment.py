import numpy as np
import pytest

import gramvec
import gramvec_trainer
from gramvec._model.folder import ModelFolder
from gramvec._model.writer import draft_model
from tests.helpers import syllable_words, write_random_model


def model_of(path, words, vectors):
    lines = (
        f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, vectors, strict=True)
    )
    path.with_suffix(".txt").write_text("".join(lines))
    gramvec.import_model(path.with_suffix(".txt"), path)
    return gramvec.load(path)


def test_a_known_rotation_is_undone_and_moved_words_are_named(tmp_path):
    chance, words = np.random.default_rng(0), syllable_words(500)
    vectors = chance.standard_normal((500, 8))
    old = model_of(tmp_path / "old", words[:450], vectors[:450])
    vectors[200] *= -1
    rotation = np.linalg.qr(chance.standard_normal((8, 8)))[0]
    order = chance.permutation(500)
    new = model_of(tmp_path / "new", np.array(words)[order], vectors[order] @ rotation)

    report = gramvec.align(new, old, tmp_path / "aligned")
    aligned = gramvec.load(tmp_path / "aligned")
    np.testing.assert_allclose(aligned.vectors(words), vectors, atol=1e-4)
    assert (report.shared_words, report.anchors, report.agreement_elsewhere) == (450, 450, None)
    assert report.agreement == pytest.approx(448 / 450, abs=1e-5)
    assert report.agreement_before < 0.5
    assert (report.moved[0].word, report.moved[0].cosine) == (words[200], pytest.approx(-1))


def test_anchors_are_the_frequent_words(tmp_path):
    words, vectors = syllable_words(100), np.random.default_rng(0).standard_normal((100, 4))
    old = model_of(tmp_path / "old", words, vectors)
    new = model_of(tmp_path / "new", words, np.vstack([-vectors[:20], vectors[20:]]))
    report = gramvec.align(new, old, tmp_path / "aligned", anchors=20)
    agreements = (report.agreement_before, report.agreement, report.agreement_elsewhere)
    assert agreements == pytest.approx((-1, 1, -1), abs=1e-5)


def test_a_retrained_model_fits_old_vectors_and_keeps_its_answers(model, topic_corpus, tmp_path):
    config = gramvec_trainer.TrainConfig(dim=24, sample=0, buckets=20_000, threads=1, seed=1)
    new = gramvec_trainer.train(topic_corpus, tmp_path / "new", config)
    report = gramvec.align(new.path, model.path, new.path, force=True)
    aligned = gramvec.load(new.path)

    assert report.agreement_before < 0.7 and report.agreement > 0.95
    assert aligned.combine(["goverment"]) @ model.combine(["goverment"]) > 0.9
    words = [*new.words, "goverment", "violinist"]
    before, after = new.vectors(words), aligned.vectors(words)
    np.testing.assert_allclose(after @ after.T, before @ before.T, atol=1e-4)
    for word in ("sushi", "goverment"):
        assert dict(aligned.contexts(word, 80)) == pytest.approx(dict(new.contexts(word, 80)), 1e-3)
    assert aligned.info()["history"][-1]["to"] == model.fingerprint


@pytest.mark.parametrize(
    ("dim", "shared", "anchors", "explanation"),
    [(8, 50, 50, "`dim=8`"), (16, 10, 50, "share 10 words"), (16, 50, 15, "`anchors`")],
)
def test_models_that_fix_no_rotation_are_refused(dim, shared, anchors, explanation, tmp_path):
    words = syllable_words(50)
    new = write_random_model(tmp_path / "new", words)
    old = write_random_model(tmp_path / "old", words[:shared], dim=dim)
    with pytest.raises(gramvec.InputError, match=explanation):
        gramvec.align(new, old, tmp_path / "aligned", anchors=anchors)
    assert not (tmp_path / "aligned").exists()


def test_damage_is_not_passed_on_under_new_checksums(tmp_path):
    path = write_random_model(tmp_path / "new", syllable_words(50))
    table = path / "ngram_vectors.npy"
    table.write_bytes(table.read_bytes()[:-4] + bytes(4))
    with pytest.raises(gramvec.ModelError, match="checksum"):
        gramvec.align(path, path, tmp_path / "aligned")


def test_extra_rows_are_rotated_and_carried_through_every_conversion(tmp_path):
    source = ModelFolder(write_random_model(tmp_path / "plain", syllable_words(40)))
    with draft_model(tmp_path / "new") as draft:
        draft.copy_files(source)
        draft.write_array("teacher_map", source.tables.vectors.floats[:3])
        draft.publish(source.manifest.description())
    old = write_random_model(tmp_path / "old", syllable_words(40), seed=1)
    gramvec.align(tmp_path / "new", old, tmp_path / "aligned")
    gramvec.compress(tmp_path / "aligned", tmp_path / "small", "int8")
    gramvec.upgrade(tmp_path / "small", tmp_path / "last")
    expected = gramvec.load(tmp_path / "aligned").vectors(syllable_words(3))
    np.testing.assert_allclose(np.load(tmp_path / "last" / "teacher_map.npy"), expected, atol=1e-6)
