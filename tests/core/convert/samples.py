"""Small files in other tools' formats, and the comparison with real fastText."""

import struct

import fasttext
import numpy as np

import gramvec
from tests.helpers import TOPIC_WORDS, syllable_words, topic_lines

FOREIGN_WORDS = ["日本語", "東京都", "naïve", "😀😀", "привет", "a\u00a0b"]
UNKNOWN_WORDS = ["goverment", "sushiya", "cafés!", "日本語学", "приветы", "naïvety", "sushi😀"]


def corpus_lines():
    rare = syllable_words(300) + FOREIGN_WORDS
    return [f"{line} {rare[index % len(rare)]}" for index, line in enumerate(topic_lines(700))]


def train_fasttext(path, supervised=False, quantize=None, extra=b"", **options):
    lines = corpus_lines()
    if supervised:
        topics = {word: topic for topic, words in TOPIC_WORDS.items() for word in words}
        # Quantising the output matrix takes 256 labels.
        lines = [
            f"__label__{topics[line.split()[0]]}{index % 200} {line}"
            for index, line in enumerate(lines)
        ]
    corpus = path.with_suffix(".txt")
    corpus.write_bytes("\n".join(lines).encode() + b"\n" + extra)
    # With fewer than 10 threads fastText leaves part of its matrix uninitialised.
    defaults = {"dim": 10, "bucket": 1500, "minCount": 1, "epoch": 2, "thread": 12, "verbose": 0}
    train = fasttext.train_supervised if supervised else fasttext.train_unsupervised
    model = train(str(corpus), **{**defaults, **options})
    if quantize is not None:
        model.quantize(**quantize)
    model.save_model(str(path))
    return path


def fasttext_bytes(entries, dim=3, buckets=7, loss=2):
    """A version 12 file of (word, count) entries, written without gramvec's help."""
    count = len(entries)
    rows = np.random.default_rng(0).standard_normal((2 * count + buckets, dim), np.float32)
    fields = (dim, 5, 5, 1, 5, 1, loss, 2, buckets, 3, 6, 100, 1e-4, count, count, 0, 1000, -1)
    return b"".join(
        [
            struct.pack("<14id3i2q", 793712314, 12, *fields),
            *(word + struct.pack("<xqb", frequency, 0) for word, frequency in entries),
            struct.pack("<x2q", count + buckets, dim) + rows[count:].tobytes(),
            struct.pack("<x2q", count, dim) + rows[:count].tobytes(),
        ]
    )


def import_bytes(content, folder, **options):
    """Return the report and the model. The file's name says nothing about its format."""
    (folder / "download").write_bytes(content)
    report = gramvec.import_model(folder / "download", folder / "model", force=True, **options)
    return report, gramvec.load(folder / "model")


def peer_vector(peer, word):
    """A word's vector from gensim or fastText.

    fasttext-community scales `get_word_vector` to length 1, which fastText itself does not. So the
    length comes from the rows that the library averages.
    """
    if not hasattr(peer, "get_subwords"):
        return peer[word]
    rows = [peer.get_input_vector(row) for row in peer.get_subwords(word, "replace")[1]]
    vector = peer.get_word_vector(word)
    if not vector.any():
        return vector
    return vector * np.linalg.norm(np.mean(rows, axis=0)) / np.linalg.norm(vector)


def assert_same_vectors(model, peer, words):
    expected = [peer_vector(peer, word) for word in words]
    np.testing.assert_allclose(model.vectors(words), expected, rtol=0, atol=1e-5)


def composed(model):
    words = [word for word in UNKNOWN_WORDS if model.lookup(word).status == "composed"]
    assert words
    return words
