"""Records to search, and the n-gram score in plain Python."""

import collections
import itertools
import math
import random
import re

from tests.helpers import TOPICS, syllable_words

PRODUCTS = [
    {"sku": "tv-40", "title": "Sony Bravia 40 inch TV", "year": 2019, "tags": ["tv", "sale"]},
    {"sku": "tv-55", "title": "Sony Bravia 55 inch TV", "year": 2020, "tags": ["tv"]},
    {"sku": "phone", "title": "Panasonic cordless phone KXTG6700", "year": 2020, "new": True},
    {"sku": "phone-2", "title": "Panasonic cordless phone KX-TG6800", "year": None, "new": False},
    {"sku": "coffee", "title": "Café crème machine", "year": 2021.0, "size": {"cm": [30, 20]}},
    {"sku": "cpp", "title": "The C++ handbook"},
    {"sku": "csharp", "title": "The C# handbook"},
    {"sku": "mouse", "title": "ワイヤレスマウス 静音"},
    {"sku": "tea", "title": "京都宇治の抹茶"},
]


def ids(hits):
    return [hit.id for hit in hits]


def topic_records(count):
    """Each keeps to one topic, and never has a topic's last word."""
    chance = random.Random(0)
    return [
        {"title": " ".join(chance.sample(TOPICS[topic].split()[:-1], 4)), "topic": topic}
        for topic in chance.choices(list(TOPICS), k=count)
    ]


def word_salad(count, seed=0, length=(1, 12)):
    """Texts of words with natural frequencies, and some codes."""
    chance = random.Random(seed)
    words = [*syllable_words(2000), *(f"{n}-x{n * 7}" for n in range(50))]
    random.Random(0).shuffle(words)
    odds = [math.log(rank + 2) for rank in range(len(words))]
    sizes = (chance.randint(*length) for _ in range(count))
    return [" ".join(chance.choices(words, cum_weights=odds, k=size)) for size in sizes]


def ngrams(text):
    parts = re.split("[ -]", text)
    words = parts + [code.replace("-", "") for code in text.split() if "-" in code]
    found = [("whole", word) for word in words]
    for size in (3, 4):
        for word in words:
            found += [f" {word} "[start : start + size] for start in range(len(word) + 3 - size)]
        for first, second in itertools.pairwise(parts):
            if first[-1].isdigit() or second[0].isdigit():
                joined, ends = f" {first}{second} ", (len(first) + 2, len(first) + 3)
                found += [joined[end - size : end] for end in ends if end >= size]
    return collections.Counter(found)


def ngram_scores(query, texts):
    records, asked = list(map(ngrams, texts)), ngrams(query)
    frequencies = collections.Counter(ngram for record in records for ngram in record)
    mean_length = sum(record.total() for record in records) / len(records)

    def weight(ngram, counts):
        idf = math.log((len(records) + 1) / (frequencies[ngram] + 1)) + 1
        return (1 + math.log(counts[ngram])) * idf

    def norm(counts):
        usual = sum(weight(ngram, {ngram: 1}) ** 2 for ngram in asked) / len(asked)
        others = usual * sum(count for ngram, count in counts.items() if ngram not in asked)
        return math.hypot(others**0.5, *(weight(ngram, counts) for ngram in asked & counts))

    def cosine(counts):
        product = sum(weight(ngram, asked) * weight(ngram, counts) for ngram in asked & counts)
        return product / norm(asked) / norm(counts)

    def bm25(counts):
        damping = 1.2 * (0.25 + 0.75 * counts.total() / mean_length)
        return sum(weight(each, asked) * counts[each] / (counts[each] + damping) for each in asked)

    return [(cosine(record) + min(bm25(record) / bm25(asked), 1)) / 2 for record in records]
