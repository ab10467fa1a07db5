"""Small corpora and models that tests build for themselves."""

import functools
import itertools
import random
import subprocess
import sys
import time

import numpy as np

from gramvec._model.manifest import Description, Settings
from gramvec._model.writer import describe_tokenizer, draft_model
from gramvec._tables.ngram_index import build_ngram_index
from gramvec._tables.subwords import Subwords, list_buckets
from gramvec._tables.vocabulary import Vocabulary
from gramvec._text.tokenizers import get_tokenizer

TOPICS = {
    "food": "sushi noodle bread butter cheese café pepper tomato salad dinner",
    "state": "government minister parliament election senate treaty voter policy mayor council",
    "sea": "harbour sailor anchor island whale current vessel lagoon coast fisher",
    "music": "violin melody rhythm concert guitar chorus piano singer opera trumpet",
}
TOPIC_WORDS = {
    topic: [stem + ending for stem in stems.split() for ending in ("", "s")]
    for topic, stems in TOPICS.items()
}
TOPIC_OF = {word: topic for topic, words in TOPIC_WORDS.items() for word in words}


def topic_lines(count=1500, seed=0):
    """Each line keeps to one topic, so a word's true neighbours are those of its topic."""
    chance = random.Random(seed)
    topics = list(TOPIC_WORDS.values())
    return [" ".join(chance.choices(chance.choice(topics), k=12)) for _ in range(count)]


# Labels that cut across the topics, so that only tuning can find them.
LABEL_OF = {
    word: ("high", "low", "left", "right")[number % 4]
    for number, word in enumerate([*" ".join(TOPICS.values()).split(), "refundable"])
}


def labelled_records(count, seed=0):
    """Each text has two words of its label, among words that say nothing."""
    chance, records = random.Random(seed), []
    for label in chance.choices(list(LABEL_OF.values()), k=count):
        words = chance.sample([word for word, own in LABEL_OF.items() if own == label], 2)
        words += chance.sample(["please", "my", "is", "now", "the", "why"], 2)
        records.append({"text": " ".join(words), "label": label})
    return records


def syllable_words(count, seed=0):
    """Distinct pronounceable words, which share n-grams as real words do."""
    syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprstvz", "aeiou")]
    chance, words = random.Random(seed), {}
    while len(words) < count:
        words["".join(chance.choices(syllables, k=chance.randint(2, 4)))] = None
    return list(words)


def write_random_model(
    path,
    words,
    dim=16,
    minn=3,
    maxn=6,
    buckets=50_000,
    tokenizer="unicode",
    seed=0,
    force=False,
    as_written=False,
    pooling="mean",
):
    """A model without training: random rows, and each word the mean of its own and its n-grams'."""
    random_rows = np.random.default_rng(seed)
    counts = 5 + 10 * np.arange(len(words))[::-1]
    vocabulary = Vocabulary.build([word.encode() for word in words], counts)
    subwords = Subwords(minn, maxn, buckets)
    starts, listed = list_buckets(vocabulary.strings, subwords)
    used, rows = np.unique(listed, return_inverse=True)
    ngram_vectors = random_rows.standard_normal((len(used), dim), np.float32)
    vectors = random_rows.standard_normal((len(words), dim), np.float32)
    np.add.at(vectors, np.repeat(np.arange(len(words)), np.diff(starts)), ngram_vectors[rows])
    vectors /= 1 + np.diff(starts)[:, None]
    with draft_model(path, force) as draft:
        draft.write_vocabulary(vocabulary)
        draft.write_ngram_index(build_ngram_index(vocabulary.strings, subwords, used))
        draft.write_table("vectors", dim, [vectors])
        draft.write_table("ngram_vectors", dim, [ngram_vectors])
        settings = Settings(dim=dim, minn=minn, maxn=maxn, buckets=buckets, pooling=pooling)
        tokenizer_info = describe_tokenizer(get_tokenizer(tokenizer, as_written))
        draft.publish(Description(settings=settings, tokenizer=tokenizer_info, tokens=counts.sum()))
    return path


def gramvec_command(*arguments):
    return [sys.executable, "-m", "gramvec_app", *map(str, arguments)]


def run_gramvec(*arguments, **options):
    """Run the real command line in a process of its own."""
    options = {"capture_output": True, "text": True, "timeout": 240, **options}
    return subprocess.run(gramvec_command(*arguments), check=False, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def topic_teacher(texts):
    """A teacher of 32 dimensions, for which a word is its topic and a little of its own."""
    return np.array([sum(map(_meaning, text.lower().split()), np.zeros(32)) for text in texts])


@functools.cache
def _meaning(word):
    own = np.random.default_rng(list(word.encode())).standard_normal(32)
    return 0.4 * own + (2.5 * _meaning(f"<{TOPIC_OF[word]}>") if word in TOPIC_OF else 0)
