"""The model in plain NumPy and float64, with one row for every term and none shared."""

import numpy as np
from scipy.special import expit, log_softmax, softmax

from gramvec._model.losses.huffman import ROOT, build_tree
from gramvec._model.losses.sampling import keep_probabilities, offset_weights
from gramvec._tables.subwords import list_buckets


class Reference:
    """`terms[w]` lists word w's rows of `inputs`: its own, then those of its n-grams."""

    def __init__(self, config, vocabulary, subwords, layout, weights, deferred=()):
        self.config, self.counts = config, vocabulary.counts
        starts, buckets = list_buckets(vocabulary.strings, subwords)
        rows = len(vocabulary) + np.searchsorted(layout.buckets, buckets)
        self.terms = [
            [word, *(rows[starts[word] : starts[word + 1]] if word >= config.whole_words else [])]
            for word in range(len(vocabulary))
        ]
        self.inputs, self.contexts = unshared(weights, layout, config.dim)
        self.tree = build_tree(self.counts)
        self.kept = self.counts * keep_probabilities(self.counts, self.counts.sum(), config.sample)
        self.input_rates, self.context_rates = self._rates()

        # A deferred word has the vector that it was last composed to, and its gradients since.
        horizon = min(200_000, self.kept.sum() / 50)
        self.composed = {word: self.vector(word) for word in deferred}
        self.pending = dict.fromkeys(self.composed, 0)
        sharers, prompt = np.zeros((2, len(self.inputs)))
        for word, terms in enumerate(self.terms):
            if word in self.composed:
                np.add.at(sharers, terms, 1)
            else:
                np.add.at(prompt, terms, self.kept[word] / self.kept.sum() * horizon)
        allowed = np.minimum(1 + prompt, 16)
        self.settling_rates = self.input_rates * allowed / np.maximum(sharers, allowed)

    def settle(self, words):
        for word in words:
            terms = self.terms[word]
            np.add.at(self.inputs, terms, self.settling_rates[terms, None] * self.pending[word])
            self.composed[word], self.pending[word] = self.vector(word), 0

    def vector_in_training(self, word):
        if word not in self.composed:
            return self.vector(word)
        return (
            self.composed[word] + self.settling_rates[self.terms[word]].mean() * self.pending[word]
        )

    def _rates(self):
        if self.config.recipe == "fasttext":
            return np.ones(len(self.inputs)), np.ones(len(self.contexts))
        kept = self.kept
        inputs, contexts = np.full(len(self.inputs), 1e-9), np.full(len(kept), 1e-9)
        for word, count in enumerate(kept):
            np.add.at(inputs, self.terms[word], count)
            contexts[self.targets(word, [])[0] if self.config.loss == "hs" else word] += count
        typical = np.exp(kept @ np.log(kept) / kept.sum())
        return (np.clip((uses / typical) ** -0.35, 1 / 8, 8) for uses in (inputs, contexts))

    def vector(self, word):
        return self.inputs[self.terms[word]].mean(axis=0)

    def targets(self, word, noise):
        """Context rows, their labels, and what is added to their scores."""
        if self.config.loss == "softmax":
            rows = np.arange(len(self.counts))
            return rows, (rows == word) * 1.0, np.zeros(len(rows))
        if self.config.loss == "hs":
            path = [word]
            while self.tree.parents[path[-1]] != ROOT:
                path.append(self.tree.parents[path[-1]])
            rows = np.array(path[1:]) - len(self.counts)
            return rows, self.tree.turns[path[:-1]] * 1.0, np.zeros(len(rows))
        rows = np.array([word, *noise])
        expected = len(noise) * np.sqrt(self.counts) / np.sqrt(self.counts).sum()
        offsets = -np.log(expected[rows] * len(self.counts))
        return rows, np.eye(len(rows))[0], offsets * (self.config.loss != "ns")

    def loss(self, vector, word, noise):
        rows, labels, offsets = self.targets(word, noise)
        scores = self.contexts[rows] @ vector + offsets
        if self.config.loss.endswith("softmax"):
            return -labels @ log_softmax(scores)
        return np.logaddexp(0, np.where(labels == 1, -scores, scores)).sum()

    def window(self, draws, count, centre):
        """The positions whose words predict the word at `centre`."""
        weights = offset_weights(self.config.context_weight, self.config.window)
        reach, direction = len(weights) // 2, 1 if self.config.model == "cbow" else -1
        return [
            position
            for position in range(max(0, centre - reach), min(count, centre + reach + 1))
            if draws.lines[position] == draws.lines[centre]
            and weights[reach + direction * (position - centre)] > draws.levels[centre]
        ]

    def train(self, draws, count, rate):
        reach = len(offset_weights(self.config.context_weight, self.config.window)) // 2
        vectors, on_entry = {}, {}
        for centre in range(-reach, count + reach):
            if (entering := centre + reach) < count:
                on_entry[entering] = self.vector_in_training(draws.words[entering])
                vectors[entering] = on_entry[entering].copy()
            if 0 <= centre < count and (positions := self.window(draws, count, centre)):
                inputs = np.array([vectors[position] for position in positions])
                if self.config.model == "cbow":
                    sizes = [len(self.terms[draws.words[position]]) for position in positions]
                    inputs = np.average(inputs, axis=0, weights=sizes)[None]
                steps = self._step(inputs, draws.words[centre], draws.noise[centre], rate)
                for index, position in enumerate(positions):
                    vectors[position] += steps[index % len(steps)]
            if (leaving := centre - reach) >= 0:
                gradient = vectors[leaving] - on_entry[leaving]
                terms = self.terms[word := draws.words[leaving]]
                if word in self.pending:
                    self.pending[word] += gradient
                else:
                    np.add.at(self.inputs, terms, self.input_rates[terms, None] * gradient)

    def _step(self, inputs, word, noise, rate):
        rows, labels, offsets = self.targets(word, noise)
        scores = inputs @ self.contexts[rows].T + offsets
        is_softmax = self.config.loss.endswith("softmax")
        errors = rate * (labels - (softmax(scores, axis=1) if is_softmax else expit(scores)))
        moved = inputs.copy()
        for start in range(0, len(rows), 6):
            some, some_errors = rows[start : start + 6], errors[:, start : start + 6]
            change = some_errors @ self.contexts[some]
            np.add.at(self.contexts, some, self.context_rates[some, None] * (some_errors.T @ moved))
            moved += change
        return moved - inputs


def unshared(weights, layout, dim):
    """The trainer's table as (a row for every term, the context rows)."""
    rows = np.concatenate([layout.own_rows, layout.bucket_rows])
    table = weights[:, :dim].astype(np.float64)
    return table[rows], table[layout.input_rows : layout.all_rows]
