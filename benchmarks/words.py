"""Words to look up."""

import random

import gramvec


def known_words(model: gramvec.Model, count: int) -> list[str]:
    """Drawn evenly from the vocabulary, so frequent words are not favoured."""
    return random.Random(0).choices(model.words, k=count)


def typos(model: gramvec.Model, count: int) -> list[str]:
    """Distinct unknown words that have a vector: known ones with a letter put in or changed."""
    chance = random.Random(1)
    found: dict[str, None] = {}
    for _ in range(20 * count):
        word, other = chance.choice(model.words), chance.choice(model.words)
        cut = chance.randrange(len(word))
        typo = word[:cut] + chance.choice(other) + word[cut + chance.randrange(2) :]
        if model.lookup(typo).status == "composed":
            found[typo] = None
        if len(found) == count:
            return list(found)
    raise SystemExit("the model composes too few unknown words; use a larger one with n-grams")
