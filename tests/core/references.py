"""Plain Python and NumPy versions of the query path, which read a model's files directly."""

import json

import numpy as np


def fasttext_hash(ngram):
    state = 2166136261
    for byte in ngram.encode():
        state = ((state ^ (byte | 0xFFFFFF00 if byte > 127 else byte)) * 16777619) % 2**32
    return state


def ngrams(word, minn, maxn):
    marked = f"<{word}>"
    places = [
        (start, start + length)
        for start in range(len(marked))
        for length in range(max(minn, 1), maxn + 1)
        if start + length <= len(marked)
    ]
    brackets = [(0, 1), (len(marked) - 1, len(marked))]
    found = [marked[start:stop] for start, stop in places if (start, stop) not in brackets]
    return [] if word == "</s>" else found


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


class PlainModel:
    """An uncompressed model folder, read as docs/formats.md describes it."""

    def __init__(self, path):
        self.settings = json.loads((path / "manifest.json").read_text())["settings"]
        text, offsets = np.load(path / "word_text.npy"), np.load(path / "word_offsets.npy")
        self.words = [part.tobytes().decode() for part in np.split(text, offsets[1:-1])]
        self.ids = {word: index for index, word in enumerate(self.words)}
        self.counts = np.load(path / "word_counts.npy")
        self.vectors = np.load(path / "vectors.npy").astype(np.float64)
        bits = np.unpackbits(np.load(path / "ngram_bitmap.npy").view(np.uint8), bitorder="little")
        rows = np.load(path / "ngram_vectors.npy").astype(np.float64)
        self.rows = dict(zip(np.flatnonzero(bits).tolist(), rows, strict=True))
        self.seen = {ngram for word in self.words for ngram in self.ngrams(word)}

    def ngrams(self, word):
        return ngrams(word, self.settings["minn"], self.settings["maxn"])

    def coverage(self, word):
        found = self.ngrams(word)
        return sum(ngram in self.seen for ngram in found) / max(len(found), 1)

    def compose(self, word):
        zero = np.zeros(self.settings["dim"])
        if not self.coverage(word):
            return zero
        buckets = [fasttext_hash(ngram) % self.settings["buckets"] for ngram in self.ngrams(word)]
        return np.mean([self.rows.get(bucket, zero) for bucket in buckets], axis=0)

    def vector(self, word):
        return self.vectors[self.ids[word]] if word in self.ids else self.compose(word)

    def embed(self, tokens, pooling="mean"):
        smoothing = {"sif": 1e-3, "centered": max(3e-4, 3 / len(self.words))}.get(pooling)
        centre = 0
        if pooling == "centered":
            in_texts = self.counts / (smoothing + self.counts / self.counts.sum())
            shares = (1 / len(self.words) + in_texts / in_texts.sum()) / 2
            centre = shares @ unit(self.vectors) * len(self.words) / (len(self.words) + 1)
        pooled = []
        for token in tokens:
            share = self.counts[self.ids[token]] / self.counts.sum() if token in self.ids else 0
            weight = smoothing / (smoothing + share) if smoothing else 1
            if (vector := self.vector(token)).any():
                pooled.append(weight * (unit(vector) - centre))
        return np.mean(pooled, axis=0) if pooled else np.zeros(self.settings["dim"])

    def neighbors(self, query, k, allowed=lambda word: True):
        vector = self.vector(query) if isinstance(query, str) else query
        scores = unit(self.vectors) @ unit(vector)
        ranked = ((self.words[index], scores[index]) for index in np.argsort(-scores))
        own = query if isinstance(query, str) else None
        return [(word, score) for word, score in ranked if word != own and allowed(word)][:k]


def assert_same_neighbors(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    np.testing.assert_allclose([s for _, s in found], [s for _, s in expected], atol=1e-5)
