"""Tuning on labels and pairs, through the public names."""

import json
import pickle
import random
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gramvec
from gramvec import InputError
from gramvec_trainer import TrainingInterrupted, train, tune
from tests.helpers import LABEL_OF, labelled_records, syllable_words, write_random_model

FIXTURES = Path(__file__).parents[2] / "fixtures"
NAMED = {"field": "text", "label": "label"}
TEST = labelled_records(200, seed=1)
TEXTS = [record["text"] for record in TEST]


def accuracy(model, records=TEST):
    return gramvec.evaluate_labels(model, records, **NAMED).accuracy


def report(model):
    return model.info()["history"][-1]


def size(model):
    return sum(file["bytes"] for file in model.info()["files"].values())


def test_labels_are_learnt_and_the_report_says_so(tuned):
    assert sorted(tuned.labels) == sorted(set(LABEL_OF.values()))
    assert accuracy(tuned) > 95
    assert report(tuned)["before"] + 10 < report(tuned)["after"] <= 100


def test_the_users_words_join_and_their_typos_gain(tuned, model):
    assert "refundable" in tuned
    assert "refundable" not in model
    assert list(tuned.words[: len(model.words)]) == list(model.words)
    typos = {word[:-1] + "x": label for word, label in LABEL_OF.items() if len(word) > 5}
    assert accuracy(tuned, [{"text": text, "label": x} for text, x in typos.items()]) > 90
    assert tuned.similarity("governmnt", "government") > 0.8


def test_a_text_unlike_every_label_gets_a_low_confidence(tuned):
    assert all(found.confidence < 0.3 for [found] in tuned.classify(["hello", "please", "zq xv"]))
    assert tuned.classify([""], k=99) == [[("", 0)] * len(tuned.labels)]
    assert tuned.classify([]) == []


@pytest.mark.filterwarnings("ignore:the held-out examples did not improve")
@pytest.mark.parametrize("count", [20, 600])
def test_confidences_allow_for_wrong_labels(model, tmp_path, count):
    chance, records = random.Random(0), labelled_records(count + 1000)
    for record in records:
        record["label"] = (
            chance.choice("ab") if chance.random() < 0.5 else "ab"[record["label"] < "l"]
        )
    noisy = tune(model, tmp_path / "m", records[:count], **NAMED)
    result = gramvec.evaluate_labels(noisy, records[count:], **NAMED)
    assert result.confident < 30 or result.confident_accuracy >= 90


def test_copies_of_a_text_are_not_held_out_from_it(model, tmp_path):
    chance, records = random.Random(0), labelled_records(100)
    records = [{**record, "label": chance.choice("abcd")} for record in records]
    copies = [{**record, "text": record["text"].upper() + "!"} for record in records]
    step = report(tune(model, tmp_path / "m", records + copies + records, **NAMED))
    assert step["examples"] <= 100
    assert step["before"] <= step["after"] < 45


@pytest.mark.parametrize("start", ["1/pq", "1/float16", "2/pruned", "3/taught", "3/imported"])
def test_any_model_is_a_start_and_keeps_its_precision(tmp_path, start):
    source = gramvec.load(FIXTURES / f"format-{start}")
    result = tune(source, tmp_path / "m", labelled_records(400), **NAMED)
    assert accuracy(result) > 60
    assert result.info()["encodings"].items() <= source.info()["encodings"].items()


def test_a_model_keeps_its_size_and_may_lack_ngrams(tmp_path):
    for maxn in (0, 6):
        words = [*LABEL_OF, *syllable_words(1500)]
        source = gramvec.load(write_random_model(tmp_path / f"{maxn}", words, dim=32, maxn=maxn))
        result = tune(source, tmp_path / f"tuned{maxn}", labelled_records(300), **NAMED)
        assert accuracy(result) > 90
        assert size(result) == pytest.approx(size(source), rel=0.03)


def test_fasttext_lines_are_enough_without_a_model(tmp_path):
    lines = [
        "__label__食 寿司を食べたい",
        "天ぷらを食べた __label__食",
        "__label__旅\t京都へ電車で行く",
    ]
    lines += ["__label__旅 奈良へバスで行く", ""]
    (tmp_path / "train.txt").write_text("\n".join(lines), "utf-8")
    result = tune("-", tmp_path / "m", tmp_path / "train.txt")
    assert [found.label for [found] in result.classify(["寿司と天ぷら", "電車とバス"])] == [
        "食",
        "旅",
    ]
    assert not any("label" in word for word in result.words)


@pytest.mark.parametrize(
    "write",
    [
        lambda text, labels: [{"text": text, "label": labels}],
        lambda text, labels: [{"text": text, "label": label} for label in labels],
        lambda text, labels: [{"text": text, "label": str(labels)}],
        lambda text, labels: [{"text": text, "label": "; ".join(labels)}],
        lambda text, labels: [{"text": text, "label": " ".join(f"__label__{x}" for x in labels)}],
    ],
)
def test_a_text_may_have_several_labels(model, tmp_path, write):
    chance, records = random.Random(0), []
    for _ in range(500):
        words = chance.sample(sorted(LABEL_OF), chance.randint(1, 3))
        records += write(" ".join(words), sorted({LABEL_OF[word] for word in words}))
    result = tune(model, tmp_path / "m", records, **NAMED)
    assert len(result.labels) == len(set(LABEL_OF.values()))
    [found] = result.classify(["sushi noodle"], k=3)
    assert {x.label for x in found if x.confidence > 0.6} == {LABEL_OF["sushi"], LABEL_OF["noodle"]}
    assert found[2].confidence < 0.3


def test_numbers_gaps_and_a_lone_example(model, tmp_path):
    rows = [(f"{word} please", float(label < "l")) for word, label in LABEL_OF.items()]
    frame = pd.DataFrame(
        [*rows, ("zebra stripes", 7), ("piano", None), (None, 1)], columns=[*NAMED.values()]
    )
    frame.to_csv(tmp_path / "a.csv")
    for name, records in (("frame", frame), ("file", tmp_path / "a.csv")):
        with pytest.warns(UserWarning, match="2 of .* lack a text or a label"):
            result = tune(model, tmp_path / name, records, **NAMED)
        assert sorted(result.labels) == ["0", "1", "7"]
        assert result.classify(["zebra stripes"])[0][0].label == "7"


def test_a_rare_label_is_not_drowned(model, tmp_path):
    records = labelled_records(3000)
    rare = [record for record in records if record["label"] == "low"][:15]
    records = [record for record in records if record["label"] != "low"] + rare
    result = tune(model, tmp_path / "m", records, **NAMED)
    assert accuracy(result, [record for record in TEST if record["label"] == "low"]) > 80


def test_one_example_of_each_label_moves_nothing(model, tmp_path):
    records = [{"text": word, "label": word} for word in ("sushi", "piano", "senate")]
    with pytest.warns(UserWarning, match="too few"):
        result = tune(model, tmp_path / "m", records, **NAMED)
    assert [found.label for [found] in result.classify(["guitar", "bread"])] == ["piano", "sushi"]


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([{"text": "a", "label": "x"}, {"text": "b", "label": "x"}], NAMED, "the label 'x'"),
        ([{"text": "a", "label": None}], NAMED, "no record has both"),
        ([{"text": "!", "label": "x"}, {"text": "?", "label": "y"}], NAMED, "no words"),
        (TEST, {"field": "text"}, "`label` or `pair`"),
        (TEST, {"label": "label"}, "`field`"),
        (TEST, {"field": "text", "label": "text"}, "cannot hold both"),
        (TEST, {**NAMED, "pair": "text"}, "`label` or `pair`"),
        (gramvec.Lines(TEXTS), {}, "__label__"),
    ],
)
def test_what_cannot_be_learnt_from_is_refused(model, tmp_path, records, options, message):
    with pytest.raises(InputError, match=message):
        tune(model, tmp_path / "m", records, **options)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_or_left_behind(model, tuned, tmp_path):
    with pytest.raises(InputError, match="force"):
        tune(model, tuned.path, TEST, **NAMED)
    with pytest.raises(InputError, match="cannot be undone"):
        tune(model, model.path, TEST, force=True, **NAMED)

    def press_ctrl_c(event):
        if "n-grams" in event.stage:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(TrainingInterrupted):
        tune(model, tmp_path / "m", TEST, progress=press_ctrl_c, **NAMED)
    assert not list(tmp_path.iterdir())


def test_conversions_keep_the_labels(tuned, model, tmp_path):
    gramvec.compress(tuned, tmp_path / "small", "int8")
    gramvec.align(tuned, model, tmp_path / "aligned")
    gramvec.reindex(tuned, tmp_path / "reindexed")
    gramvec.upgrade(tuned, tmp_path / "upgraded")
    labels, chances = zip(*(found for [found] in tuned.classify(TEXTS)), strict=True)
    for copy in (*map(gramvec.load, tmp_path.iterdir()), pickle.loads(pickle.dumps(tuned))):
        found = [found for [found] in copy.classify(TEXTS)]
        assert np.mean([x.label == y for x, y in zip(found, labels, strict=True)]) > 0.98
        assert [x.confidence for x in found] == pytest.approx(chances, abs=0.05)
    with pytest.raises(InputError, match="tuned"):
        train(gramvec.Lines(TEXTS), tmp_path / "further", from_model=tuned.path)


def test_a_changed_label_is_damage(tuned, tmp_path):
    path = gramvec.reindex(tuned, tmp_path / "m").path / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["labels"]["names"].reverse()
    path.write_text(json.dumps(manifest))
    with pytest.raises(gramvec.ModelError, match="fingerprint"):
        gramvec.load(path.parent)


def test_tuning_again_replaces_the_labels(tuned, tmp_path):
    records = [record for record in TEST if record["label"] != "high"]
    with pytest.warns(UserWarning, match="'high'.* dropped"):
        assert "high" not in tune(tuned, tmp_path / "m", records, **NAMED).labels


def test_pairs_bring_answers_to_the_top_of_a_collection(model, tmp_path):
    answers = {label: f"how to {label}" for label in LABEL_OF.values()}
    pairs = [{"q": x["text"], "a": answers[x["label"]]} for x in labelled_records(600)]
    result = tune(model, tmp_path / "m", pairs, field="q", pair="a")
    records = [{"id": label, "text": text} for label, text in answers.items()]
    collection = gramvec.build_collection(records, tmp_path / "c", fields="text", model=result)
    assert np.mean([collection.search(x["text"], 1)[0].id == x["label"] for x in TEST]) > 0.9
    with pytest.raises(gramvec.QueryError, match="no labels"):
        result.classify(["sushi"])


def test_a_few_pairs_that_share_no_words_outweigh_spelling(model, tmp_path):
    answers = {"sushi": "harbour tours", "piano": "sushi prices", "senate": "piano lessons"}
    pairs = [{"q": f"{x} {end}", "a": y} for x, y in answers.items() for end in "abcdefgh"]
    result = tune(model, tmp_path / "m", pairs, field="q", pair="a")
    records = [{"text": text} for text in answers.values()]
    collection = gramvec.build_collection(records, tmp_path / "c", fields="text", model=result)
    assert collection.info()["meaning"]["chosen_weight"] == 0.8


def test_uncut_texts_are_refused_and_doubtful_labels_pointed_out(model, tmp_path):
    source = write_random_model(tmp_path / "spaced", list(LABEL_OF))
    records = [{"text": f"注文した商品がまだ届きません{x}", "label": x} for x in "あい"]
    with pytest.raises(InputError, match="does not cut"):
        tune(source, tmp_path / "m", records, **NAMED)
    records = [*TEST, {"text": "a", "label": "High"}, {"text": "b", "label": "N/A"}]
    with pytest.warns(UserWarning, match="only in case"), pytest.warns(UserWarning, match="N/A"):
        tune(model, tmp_path / "m", records, **NAMED)
