"""Words to look up."""

import random

import gramvec


def known_words(model: gramvec.Model, count: int) -> list[str]:
    """Drawn evenly from the vocabulary, so frequent words are not favoured."""
    return random.Random(0).choices(model.words, k=count)


def sentences(model: gramvec.Model, count: int) -> list[str]:
    """Texts of 12 words, drawn by Zipf's law. One word in 50 is unknown."""
    chance, size = random.Random(2), 12
    weights = [1 / rank for rank in range(1, len(model.words) + 1)]
    words = chance.choices(list(model.words), weights, k=size * count)
    unknown = typos(model, len(words) // 50)
    for place, typo in zip(chance.sample(range(len(words)), len(unknown)), unknown, strict=True):
        words[place] = typo
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size)]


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
