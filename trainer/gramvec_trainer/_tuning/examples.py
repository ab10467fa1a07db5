"""The examples as numbers: distinct texts, each with its right answers."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import xxhash

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.arrays import Array, Ids, Longs
from gramvec._toolkit.labels import Example, parts_of
from gramvec._toolkit.reading import caseless, listed, warn
from gramvec._toolkit.words import LINE_BREAK, Counts, WordCounter, hash_tokens
from gramvec_trainer._training.corpus.checks import clause_bytes
from gramvec_trainer._training.corpus.vocabulary import unpack

# Each word takes a row in memory. Rarer ones keep the vectors that the model gives them.
_MOST_WORDS = 100_000
_MOST_LABELS = 100_000
_FOLDS = 5
_SAMPLED = 500
_NO_VALUES = {"nan", "n/a", "#n/a", "null"}


class Lists(NamedTuple):
    """Lists of numbers, end to end: list i is `items[starts[i]:starts[i + 1]]`."""

    starts: Longs
    items: Ids

    def pairs(self, chosen: Array) -> tuple[Longs, Ids]:
        """Each item of the `chosen` lists, with the place of its list among them."""
        sizes = self.starts[chosen + 1] - self.starts[chosen]
        places = np.repeat(np.arange(len(chosen)), sizes)
        shifts = self.starts[chosen] - (np.cumsum(sizes) - sizes)
        return places, self.items[shifts[places] + np.arange(len(places))]


class Examples(NamedTuple):
    """What tuning learns from.

    Attributes:
        words: The words of the texts, most frequent first.
        texts: The words of each question, and then of each answer. A label is a text of one word
            that is its own, and is numbered after `words`.
        right: The answers of each question.
        labels: The answers' names, most frequent first, if they are labels.
    """

    words: Counts
    texts: Lists
    right: Lists
    labels: list[str]

    @property
    def questions(self) -> int:
        return len(self.right.starts) - 1

    @property
    def answers(self) -> int:
        return len(self.texts.starts) - len(self.right.starts)

    def are_right(self, questions: Longs, answers: Longs) -> Array:
        """Tell for each question which of `answers` are its own. They must be sorted."""
        places, right = self.right.pairs(questions)
        is_right = np.zeros((len(questions), len(answers)), bool)
        is_right[places, np.searchsorted(answers, right)] = True
        return is_right

    def overlap(self) -> float:
        """The mean share of a question's words that its first answer holds too, in a sample."""
        shares = []
        for question in range(0, self.questions, self.questions // _SAMPLED + 1):
            answer = self.questions + self.right.items[self.right.starts[question]]
            asked, answered = (set(self.texts.pairs(np.array([x]))[1]) for x in (question, answer))
            shares.append(len(asked & answered) / max(len(asked), 1))
        return round(float(np.mean(shares)), 2)


class _DistinctTexts:
    """Numbers texts. Those of the same words are one, so none is both learnt and held out."""

    def __init__(
        self, counter: WordCounter, segment_all: Callable[[list[str]], list[bytes]]
    ) -> None:
        self._counter, self._segment_all = counter, segment_all
        self._numbers: dict[int, int] = {}
        self.parts: list[Ids] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, texts: list[str]) -> list[int]:
        numbers, new = [], []
        for segmented in self._segment_all(texts):
            line, count = b" ".join([*sorted(segmented.split()), b"\n"]), len(self)
            numbers.append(self._numbers.setdefault(xxhash.xxh3_64_intdigest(line), count))
            new += [line] * (len(self) > count)
        self.parts.append(self._counter.add_tokens(hash_tokens(b"".join(new))).copy())
        return numbers


def number_examples(
    batches: Iterable[list[Example]],
    segment_all: Callable[[list[str]], list[bytes]],
    has_labels: bool,
    progress: Progress,
) -> Examples:
    """Read the examples once, and keep only numbers."""
    counter, asked, answered = WordCounter(), array("q"), array("q")
    questions, answers = (_DistinctTexts(counter, segment_all) for _ in range(2))
    names: dict[str, int] = {}
    for batch in filter(None, batches):
        numbers, right = questions.add([x for x, _ in batch]), [y for _, x in batch for y in x]
        asked.extend(number for number, (_, x) in zip(numbers, batch, strict=True) for _ in x)
        answered.extend(
            [names.setdefault(x, len(names)) for x in right] if has_labels else answers.add(right)
        )
        if len(names) > _MOST_LABELS:
            raise InputError(
                f"there are over {_MOST_LABELS:,} labels; if they are texts, use `pair`"
            )
        progress(ProgressEvent("reading", len(asked), None, "examples"))
    if not len(counter):
        raise InputError("the texts hold no words; check `field`")
    counted, pairs = counter.counts(), (np.array(asked), np.array(answered))
    order = np.argsort(-counted.counts, kind="stable")[:_MOST_WORDS]
    ranks = np.full(
        len(counter) + 2, -1, np.int32
    )  # The last two are for the marks, which are < 0.
    ranks[order] = np.arange(len(order))
    labels, pairs = _separate_labels(names, *pairs) if has_labels else ([], pairs)
    _check(counted, labels)
    if len(labels or answers) < 2:
        same = f"the label {labels[0]!r:.60}" if has_labels else "the same answer"
        raise InputError(f"every text has {same}, so there is nothing to tell apart; add others")
    parts = [*questions.parts, *answers.parts]
    terms = [ranks[part][ranks[part] >= 0] for part in parts]
    sizes = [np.diff(np.cumsum(ranks[x] >= 0)[x == LINE_BREAK], prepend=0) for x in parts]
    texts = Lists(
        np.cumsum(np.concatenate([[0], *sizes, np.ones(len(labels), np.int64)])),
        np.concatenate([*terms, len(order) + np.arange(len(labels), dtype=np.int32)]),
    )
    return Examples(counted.select(order), texts, _agreed(*pairs), labels)


def _check(words: Counts, labels: list[str]) -> None:
    """Refuse words that are whole clauses, and point out labels that look like slips."""
    sample = b" ".join(unpack(words.select(np.arange(min(len(words.counts), _SAMPLED))).words))
    if clause_bytes(hash_tokens(sample)) > 0.4 * len(sample):
        raise InputError(
            "the model's tokeniser does not cut these texts into words; start from a model of "
            "their language, or from - for none"
        )
    spellings = Counter(map(caseless, labels))
    if twins := [label for label in labels if spellings[caseless(label)] > 1]:
        warn(f"the labels {listed(twins)} differ only in case or width, and are learnt apart")
    if gaps := [label for label in labels if caseless(label) in _NO_VALUES]:
        warn(f"{listed(gaps)} is learnt as a label; if it marks a missing one, empty those cells")


def _separate_labels(
    names: dict[str, int], asked: Longs, answered: Longs
) -> tuple[list[str], tuple[Longs, Longs]]:
    """Part the labels that are several joined, and number them by falling frequency."""
    parts = [[names[part] for part in parts_of(name, names)] for name in names]
    places, ids = Lists(np.cumsum([0, *map(len, parts)]), np.concatenate(parts)).pairs(answered)
    counts, spelt = np.bincount(ids), list(names)
    order = np.argsort(-counts, kind="stable")
    return [spelt[x] for x in order if counts[x]], (asked[places], np.argsort(order)[ids])


def _agreed(asked: Longs, answered: Longs) -> Lists:
    """List each text's answers, but for those that it has under half as often as another."""
    pairs, counts = np.unique(asked << 32 | answered, return_counts=True)
    most = np.zeros(asked.max() + 1, np.int64)
    np.maximum.at(most, pairs >> 32, counts)
    pairs = pairs[2 * counts >= most[pairs >> 32]]
    return Lists(np.searchsorted(pairs >> 32, np.arange(len(most) + 1)), pairs.astype(np.int32))


def choose_folds(examples: Examples, wanted: int) -> list[Longs]:
    """Deal the questions into fifths, and return enough of those to hold out `wanted` of them.

    Each answer is spread over the folds. The only text with a label is never held out.
    """
    right, random = examples.right, np.random.default_rng(0)
    rarity = np.bincount(right.items)[right.items]
    dealt = random.permutation(examples.questions)
    if examples.labels:
        dealt = dealt[np.minimum.reduceat(rarity, right.starts[:-1])[dealt] > 1]
    dealt = dealt[np.argsort(right.items[right.starts[dealt]], kind="stable")]
    count = min(_FOLDS, len(dealt))
    needed = -(-wanted * count // max(len(dealt), 1))
    return [random.permutation(dealt[fold::count])[: 3 * wanted] for fold in range(count)][:needed]
