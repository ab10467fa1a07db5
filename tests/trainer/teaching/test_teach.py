"""What a taught model knows, and that it is an ordinary model."""

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors

import gramvec
from gramvec_trainer import TrainConfig, evaluate_objective, teach, train
from tests.app.in_process import run
from tests.helpers import TOPIC_OF, TOPIC_WORDS, topic_lines, topic_teacher, write_random_model

LINES = topic_lines(200)


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """The topics' words with random vectors."""
    path = tmp_path_factory.mktemp("models") / "random"
    return gramvec.load(write_random_model(path, list(TOPIC_OF), buckets=5000))


@pytest.fixture(scope="module")
def taught(untrained):
    return teach(untrained, untrained.path.with_name("taught"), teacher=topic_teacher, corpus=LINES)


def share_on_topic(model):
    found = [(word, near.word) for word in TOPIC_OF for near in model.neighbors(word, 5)]
    return np.mean([TOPIC_OF[word] == TOPIC_OF.get(near) for word, near in found])


def test_the_model_learns_what_the_teacher_knows(untrained, taught):
    assert share_on_topic(untrained) < 0.6 < 0.95 < share_on_topic(taught)
    assert (taught.dim, taught.pooling, set(taught.words)) == (16, "weighted", set(TOPIC_OF))
    step = taught.info()["history"][-1]
    assert (step["teacher"], step["from"], step["spans"]) == (
        "topic_teacher",
        untrained.fingerprint,
        200,
    )


def test_the_tables_are_compact_unless_float32_is_asked_for(untrained, taught, tmp_path):
    full = teach(untrained, tmp_path / "m", teacher=topic_teacher, corpus=LINES, float32=True)
    sizes = [(each.path / "vectors.npy").stat().st_size - 128 for each in (taught, full)]
    assert sizes == [80 * 16, 4 * 80 * 16]
    compact, exact = (gramvec.unit(each.embed([*LINES, "violinist"])) for each in (taught, full))
    *known, composed = (compact * exact).sum(axis=1)
    assert min(known) > 0.9999
    # The best cosine that two bits a value can give normally distributed rows (Max, 1960).
    assert composed > 0.94


def test_it_keeps_what_the_model_knew_and_the_teacher_does_not(model, tmp_path):
    def knows_no_topics(texts):
        return topic_teacher([text.replace(" ", "_ ") + "_" for text in texts])

    alone = teach(None, tmp_path / "alone", teacher=knows_no_topics, corpus=LINES, dim=24)
    joined = teach(model, tmp_path / "joined", teacher=knows_no_topics)
    assert share_on_topic(alone) < 0.4 < 0.7 < share_on_topic(joined)
    assert [joined.count(word) for word in model.words] == list(map(model.count, model.words))


def test_spans_teach_what_words_alone_do_not(tmp_path):
    def overlooks_music(texts):
        """Like a transformer, it gives a word alone more weight than in a text."""
        kept = ([word for word in text.split() if TOPIC_OF[word] != "music"] for text in texts)
        return topic_teacher(
            [" ".join(words) or text for words, text in zip(kept, texts, strict=True)]
        )

    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(list(TOPIC_OF), 8)) for _ in range(1000)]
    cosines = []
    for spans in (0, 1000):
        model = teach(
            None, tmp_path / str(spans), teacher=overlooks_music, corpus=lines, max_spans=spans
        )
        cosines.append(model.similarity("sushi", "sushi piano violin"))
    assert cosines[0] < 0.5 < 0.75 < cosines[1]


def test_unknown_words_are_composed_and_repaired(taught):
    assert taught.lookup("violinist").status == "composed"
    assert TOPIC_OF[taught.neighbors("violinist", 1)[0].word] == "music"
    assert taught.neighbors("goverment", 1, repair=True)[0].word == "government"


def test_it_can_be_compressed_aligned_reindexed_and_exported(taught, model, tmp_path):
    other = teach(model, tmp_path / "other", teacher=topic_teacher, dim=16)
    assert gramvec.compress(taught, tmp_path / "small", "int8").unknown_cosine > 0.99
    assert gramvec.align(taught, other, tmp_path / "aligned").agreement > 0.7
    gramvec.reindex(taught, tmp_path / "reindexed")
    texts = ("sushi for dinner", "the violinist's salad")
    for name in ("small", "aligned", "reindexed"):
        copy = gramvec.load(tmp_path / name)
        assert copy.pooling == "weighted"
        assert np.dot(*copy.embed(texts)) == pytest.approx(np.dot(*taught.embed(texts)), rel=0.05)

    assert "unscaled" in run("export", taught.path, "-o", tmp_path / "taught.bin").stderr
    words, theirs = ["sushi", "violinist"], load_facebook_vectors(tmp_path / "taught.bin")
    np.testing.assert_allclose(theirs[words], taught.vectors(words), atol=1e-5)


def test_what_cannot_work_says_why(taught, tmp_path):
    for call in (lambda: taught.contexts("sushi"), lambda: evaluate_objective(taught, LINES)):
        with pytest.raises(gramvec.GramvecError, match="a taught model has no context vectors"):
            call()
    with pytest.raises(gramvec.InputError, match="training would undo that"):
        train(LINES, tmp_path / "more", TrainConfig(), from_model=taught.path)


def test_records_add_their_words(untrained, tmp_path):
    (file := tmp_path / "shop.csv").write_text("id,title\n7,Piano KX-6700\n8,Sushi knife\n")
    model = teach(untrained, tmp_path / "m", teacher=topic_teacher, corpus=file, field="title")
    assert set(model.words) - set(TOPIC_OF) == {"kx", "6700", "knife"}
    assert model.info()["history"][-1]["spans"] == 2


def test_published_vectors_teach_the_words_that_they_have(model, tmp_path):
    words = [word for word in TOPIC_OF if word not in ("whale", "piano")]
    rows = zip(words, topic_teacher(words), strict=True)
    (file := tmp_path / "glove.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows)
    )
    gramvec.import_model(file, tmp_path / "glove")
    command = ("teach", model.path, "--teacher", tmp_path / "glove", "-o", tmp_path / "m")
    info = run(*command, "--language", "en", "--language-words", 300, "--json").json()

    step, taught = info["history"][-1], gramvec.load(tmp_path / "m")
    assert (step["teacher"], step["revision"]) == (
        "glove",
        gramvec.load(tmp_path / "glove").fingerprint,
    )
    assert set(taught.words) == set(TOPIC_OF)
    assert {near.word for near in taught.neighbors("whale", 5)} <= set(TOPIC_WORDS["sea"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": None}, "no words to teach"),
        (
            {"corpus": None, "language": "en", "field": "title"},
            "`field` says how to read a `corpus`",
        ),
        ({"corpus": ["...", "!"]}, "corpus is empty"),
        ({"language": "english"}, "no word list for `language='english'`; choose one of ar, bg"),
        ({"dim": 0}, "`dim` must be a whole number"),
        ({"dim": 33}, "ask for at most 32"),
        ({"max_spans": "many"}, "`max_spans` must be a whole number"),
        ({"teacher": 7}, "must be a sentence-transformers name"),
        ({"teacher": "./no/such/folder"}, "does not exist"),
        ({"teacher": __file__}, "gramvec import"),
        ({"teacher": lambda texts: np.full((len(texts), 4), np.nan)}, "NaN or infinity for '"),
        ({"teacher": lambda texts: np.ones(len(texts))}, r"returned the shape \(1,\)"),
        ({"teacher": lambda texts: texts}, "no array of numbers"),
        ({"teacher": lambda texts: np.eye(len(texts))}, "rows of 1 values, then of 80"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(tmp_path, arguments, message):
    with pytest.raises(gramvec.InputError, match=message):
        teach(None, tmp_path / "m", **{"teacher": topic_teacher, "corpus": LINES, **arguments})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("value", [0, 1])
def test_a_teacher_that_knows_nothing_is_refused(tmp_path, value):
    with pytest.raises(gramvec.InputError, match="nothing to teach"):
        teach(
            None,
            tmp_path / "m",
            teacher=lambda texts: np.full((len(texts), 4), value),
            corpus=LINES,
        )


def test_no_input_is_replaced(untrained, tmp_path):
    for model, teacher in ((untrained, topic_teacher), (None, untrained.path)):
        with pytest.raises(gramvec.InputError, match="cannot be undone"):
            teach(model, untrained.path, teacher=teacher, corpus=LINES, force=True)
    with pytest.raises(gramvec.InputError, match="inside the model"):
        teach(untrained, tmp_path / "m", teacher=topic_teacher, cache=tmp_path / "m" / "cache")


@pytest.mark.parametrize(
    ("first", "tokenizer"), [("paris", "words"), ("Paris", "words"), ("Paris", None)]
)
def test_a_model_of_prepared_tokens_learns_to_read_ordinary_text(tmp_path, first, tokenizer):
    plain = write_random_model(
        tmp_path / "plain", [first, "sushi", "piano"], tokenizer="whitespace"
    )
    model = teach(
        plain, tmp_path / "m", teacher=topic_teacher, tokenizer=tokenizer, corpus=["In a café."]
    )
    assert model.tokenize("Sushi, in Paris!") == ["sushi", "in", first]
    assert set(model.words) == {first, "sushi", "piano", "in", "a", "café"}


@pytest.mark.parametrize("language", ["en", None])
@pytest.mark.parametrize("topic", ["card", "zorblax"])
def test_the_topic_of_a_small_corpus_keeps_its_weight_and_the_does_not(tmp_path, language, topic):
    corpus = gramvec.Lines([f"the {topic} {topic} {word}" for word in TOPIC_OF])
    options = {"language": language, "language_words": 3000, "max_spans": 0}
    model = teach(None, tmp_path / "m", teacher=topic_teacher, corpus=corpus, **options)
    usual = np.median(np.linalg.norm(model.vectors(list(TOPIC_OF)), axis=1))
    assert np.linalg.norm(model.vector(topic)) > 0.7 * usual
    assert np.linalg.norm(model.vector("the")) < 0.1 * usual
