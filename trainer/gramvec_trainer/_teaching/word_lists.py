"""A language's common words, spelt as people write them.

They come from wordfreq, which includes the freely available SUBTLEX lists of Marc Brysbaert and
his colleagues. Its keys are folded further than our tokens, so the spellings are restored here.
"""

import collections
import re
from collections.abc import Callable, Iterator

import numpy as np

from gramvec._toolkit.teachers import import_from_extra
from gramvec._toolkit.text import Tokenizer, split_tokens
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._teaching.languages import list_code, wordfreq

# A key's spellings, each with its frequency as a multiple of the key's.
Respell = Callable[[str], dict[str, float]]

# The languages whose texts have tokens that no list can hold: `l'eau`, `İzmir'de`, the old spelling
# `daß`, or a Korean noun with its particles. Their models read those as known words.
NEEDS_KNOWN_PARTS = {"ca", "de", "fr", "it", "ko", "tr"}

_TOKENS = 1_000_000_000
# A guess at the share of a spelling that only some writers use.
_LESS_USUAL = 0.1

# wordfreq lists only the shape of a number, such as 0000 or 00th.
_NUMBER = re.compile(r"\d[\d.,]+")
_NUMBERS = [
    *map(str, range(10, 2101)),
    *(f"{n // 10}{at}{n % 10}" for at in ".," for n in range(100)),
]
_ORDINAL_ENDINGS = {"1": "st", "2": "nd", "3": "rd"}

_SERBIAN_LATIN = ("lj", "nj", "dž", *"abvgdđežzijklmnoprstćufhcčš")
_SERBIAN_CYRILLIC = dict(zip(_SERBIAN_LATIN, "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True))
_SERBIAN_LETTER = re.compile("|".join(_SERBIAN_LATIN))


def common_words(code: str, count: int, tokenizer: Tokenizer) -> Vocabulary:
    """List the tokens of a language's `count` commonest words, with counts in a billion tokens."""
    listed = sorted(_frequencies(list_code(code), count), key=lambda pair: -pair[1])[:count]
    respell = _respelling(code)
    spelt = [(text, share * part) for key, share in listed for text, part in respell(key).items()]
    shares: dict[bytes, float] = collections.defaultdict(float)
    segmented = tokenizer.segment_all([text for text, _ in spelt])
    for text, (_, share) in zip(segmented, spelt, strict=True):
        for token in split_tokens(text):
            shares[token.encode()] += share
    words = sorted(shares, key=lambda word: -shares[word])
    return Vocabulary.build(
        words, np.ceil([_TOKENS * shares[word] for word in words]).astype(np.int64)
    )


def _frequencies(code: str, count: int) -> Iterator[tuple[str, float]]:
    """Yield the first `count` keys, and the numbers that any of them stands for."""
    numbers, odds = collections.defaultdict(list), wordfreq().numbers.digit_freq
    for number in _NUMBERS:
        numbers[re.sub(r"\d", "0", number)].append(number)
    words = 0
    for key, share in wordfreq().get_frequency_dict(code).items():
        if not _NUMBER.search(key):
            yield key, share
            if (words := words + 1) == count:
                return
        elif (shape := _NUMBER.match(key)) and not re.search(r"\d", ending := key[shape.end() :]):
            written = [number for number in numbers[shape[0]] if _may_end(number, ending)]
            total = sum(map(odds, written))
            yield from ((number + ending, share * odds(number) / total) for number in written)


def _may_end(number: str, ending: str) -> bool:
    """Rule out `21th`, `1987s` and `45pm`. English endings turn up in every language's list."""
    if not number.isdigit():
        return not ending
    if ending in ("st", "nd", "rd", "th"):
        return ending == ("th" if number[-2] == "1" else _ORDINAL_ENDINGS.get(number[-1], "th"))
    if ending in ("s", "'s", "er", "ern"):
        return number.endswith("0")
    return int(number) <= 12 or ending not in ("am", "pm")


def _respelling(code: str) -> Respell:
    if code == "de":
        return _german()
    if code == "zh":
        return _chinese()
    if code in ("sr", "sh"):
        return _serbian
    if code == "el":
        return lambda key: {re.sub(r"(?<=\w)σ$", "ς", key): 1}
    if code == "ro":  # Older keyboards have only the letters with a cedilla.
        return lambda key: {key.replace("ș", "ş").replace("ț", "ţ"): _LESS_USUAL, key: 1}
    return lambda key: {key: 1}


def _german() -> Respell:
    """No rule tells `Masse` from `Maße`, so a dictionary does. The Swiss always write ss."""
    dictionary = import_from_extra("spellchecker", "German").SpellChecker("de").word_frequency
    with_sharp_s = {word.casefold(): word for word in dictionary if "ß" in word}

    def respell(key: str) -> dict[str, float]:
        if key not in with_sharp_s:
            return {key: 1}
        return {with_sharp_s[key]: 1, key: 1 if key in dictionary else _LESS_USUAL}

    return respell


def _chinese() -> Respell:
    """Add the traditional characters of Taiwan and of Hong Kong to the simplified ones."""
    converters = list(map(import_from_extra("opencc", "Chinese").OpenCC, ("s2tw", "s2hk")))
    return lambda key: dict.fromkeys([key, *(each.convert(key) for each in converters)], 1)


def _serbian(key: str) -> dict[str, float]:
    """Add the Cyrillic spelling, unless the word has foreign letters."""
    cyrillic = _SERBIAN_LETTER.sub(lambda letter: _SERBIAN_CYRILLIC[letter[0]], key)
    return {key: 1} if re.search("[a-zà-ž]", cyrillic) else {key: 1, cyrillic: 1}
