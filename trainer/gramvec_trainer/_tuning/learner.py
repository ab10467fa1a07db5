"""Moving word vectors, and a linear map of them all, until texts lie near their answers.

The loss is a softmax over cosines. The map carries what is learnt over to the words that no example
holds.
"""

import numpy as np

from gramvec import unit
from gramvec._toolkit.arrays import Array, Floats, Longs, row_spans, spans
from gramvec._toolkit.kernels import inline, kernel
from gramvec._toolkit.labels import lengths_with_doubt
from gramvec._toolkit.words import mix
from gramvec_trainer._tuning.examples import Examples, Lists

# These were chosen on held-out parts of support questions, product titles, tweets and Japanese.
# Each is a temperature and the words' first rate. That grows as AdaGrad's steps would shrink, so
# that names, which must be learnt by heart, are learnt in time.
_FOR_LABELS, _FOR_PAIRS = (0.07, 0.027), (0.1, 0.065)
_MAP_RATE = 0.2
_COSINE_OF_NONE = 0.3
_DROPOUT = 0.1
_BATCH = 128
# AdaGrad's sums start here, so that a slight error takes a slight step.
_WORD_SQUARES, _MAP_SQUARES = 100.0, 10_000.0
# With more labels than this, a step takes those of its questions and a sample of the others.
_RIVALS = 256
# A frequent label gets a head start in training, so rare ones learn to stand out without theirs
# (Menon et al., 2021: logit adjustment). At 1, all labels would count as equally likely.
_EVENNESS = 0.5


@inline
def _is_kept(texts: Lists, text: int, place: int, seed: int, dropout: float) -> bool:
    is_alone = texts.starts[text + 1] - texts.starts[text] == 1
    return bool(is_alone or mix(np.uint64(seed + place)) >> np.uint64(48) >= dropout * 65536)


@kernel
def add_words(
    texts: Lists, chosen: Longs, seed: int, dropout: float, table: Floats, sums: Floats
) -> None:
    """Add each chosen text's rows to its sum. `seed` decides which words are dropped."""
    for index, text in enumerate(chosen):
        total = sums[index]
        for place in range(texts.starts[text], texts.starts[text + 1]):
            if _is_kept(texts, text, place, seed, dropout):
                row = table[texts.items[place]]
                for column in range(len(row)):
                    total[column] += row[column]


@kernel
def move_words(
    texts: Lists,
    chosen: Longs,
    seed: int,
    dropout: float,
    table: Floats,
    gradients: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """Take a step of AdaGrad for the same words, with one sum of `squares` for each row."""
    for index, text in enumerate(chosen):
        gradient, square = gradients[index], np.float32(0)
        for column in range(len(gradient)):
            square += gradient[column] * gradient[column]
        for place in range(texts.starts[text], texts.starts[text + 1]):
            if _is_kept(texts, text, place, seed, dropout):
                word = texts.items[place]
                squares[word] += square
                row, step = table[word], np.float32(rate / np.sqrt(squares[word]))
                for column in range(len(row)):
                    row[column] -= step * gradient[column]


class Learner:
    """Learns from all questions but those `held_out`.

    Attributes:
        table: A row for each word, and then for each label, which starts at its texts' centre.
        map: The linear map that follows.
    """

    def __init__(self, examples: Examples, words: Floats, held_out: Longs, several: bool) -> None:
        self._examples, self._several = examples, several
        self._questions = np.setdiff1d(np.arange(examples.questions), held_out)
        self._random, dim = np.random.default_rng(0), words.shape[1]
        self.table = np.vstack([words, np.zeros((len(examples.labels), dim), np.float32)])
        self.map = np.eye(dim, dtype=np.float32)
        self._squares = np.full(len(self.table), _WORD_SQUARES, np.float32)
        self._map_squares, self._epochs = _MAP_SQUARES, 0
        counts = np.bincount(examples.right.items) if examples.labels else np.ones(examples.answers)
        self._head_starts = (_EVENNESS * np.log(counts.clip(min=1) / counts.mean())).astype(
            np.float32
        )
        centres = self.table[len(words) :]
        for start, stop in row_spans(len(self._questions) * bool(examples.labels), dim):
            places, labels = examples.right.pairs(some := self._questions[start:stop])
            np.add.at(centres, labels, unit(self._sums(some))[places])
        centres[:] = unit(centres)

    def vectors(self, texts: Longs) -> Floats:
        vectors = self._sums(texts) @ self.map
        return vectors / self._lengths(texts, vectors)

    def _lengths(self, texts: Longs, vectors: Floats) -> Floats:
        """Measure the vectors of texts, as `classify` does if it is to see such texts."""
        is_classified = (texts < self._examples.questions) & bool(self._examples.labels)
        lengths = np.sqrt(np.vecdot(vectors, vectors))[:, None]
        lengths[lengths == 0] = np.inf
        return np.where(is_classified[:, None], lengths_with_doubt(vectors), lengths)

    def learn_once(self) -> None:
        """Go through the questions in a random order."""
        self._epochs += 1
        order = self._random.permutation(self._questions)
        for start, stop in spans(len(order), _BATCH):
            self._step(order[start:stop])

    def _sums(self, texts: Longs, seed: int = 0, dropout: float = 0.0) -> Floats:
        sums = np.zeros((len(texts), len(self.map)), np.float32)
        add_words(self._examples.texts, texts, seed, dropout, self.table, sums)
        return sums

    def _step(self, questions: Longs) -> None:
        examples, labels = self._examples, len(self._examples.labels)
        temperature, rate = _FOR_LABELS if labels else _FOR_PAIRS
        rate *= self._epochs**0.5
        rivals = self._random.choice(labels, min(labels, _RIVALS), replace=False)
        answers = np.union1d(examples.right.pairs(questions)[1], rivals)
        is_right = examples.are_right(questions, answers)
        texts = np.append(questions, examples.questions + answers)
        seed = int(self._random.integers(1 << 62))
        sums = self._sums(texts, seed, _DROPOUT)
        vectors = sums @ self.map
        lengths = self._lengths(texts, vectors)
        vectors /= lengths
        asked, answered = vectors[: len(questions)], vectors[len(questions) :]
        cosines = asked @ answered.T + temperature * self._head_starts[answers]
        errors = _errors(cosines, is_right, self._several, temperature)
        gradients = np.vstack([errors @ answered, errors.T @ asked])
        gradients -= vectors * np.vecdot(vectors, gradients)[:, None]
        gradients /= lengths
        of_words, of_map = gradients @ self.map.T, sums.T @ gradients
        move_words(examples.texts, texts, seed, _DROPOUT, self.table, of_words, self._squares, rate)
        self._map_squares += float(np.vdot(of_map, of_map))
        self.map -= _MAP_RATE / self._map_squares**0.5 * of_map


def _errors(cosines: Floats, is_right: Array, several: bool, temperature: float) -> Floats:
    """The gradient of the loss by the cosines. "None" is an answer too, at a fixed cosine."""
    odds: Array = np.exp((cosines - _COSINE_OF_NONE) / temperature)
    if several:
        # Each right answer must beat "none", and that each wrong one (Su et al., 2022: ZLPR).
        errors = _shares(odds * ~is_right) - _shares(is_right / odds)
    else:
        errors = _shares(odds) - is_right / is_right.sum(axis=1, keepdims=True, dtype=np.float32)
    slopes: Floats = errors / np.float32(temperature)
    return slopes


def _shares(odds: Array) -> Array:
    shares: Array = odds / (1 + odds.sum(axis=1, keepdims=True))
    return shares
