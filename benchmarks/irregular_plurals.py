"""Make the table of English plurals that the stemmer does not tie to their singulars.

    python -m benchmarks.irregular_plurals > core/gramvec/_collection/ranking/irregular_plurals.txt

This needs the PyPI packages inflect, which forms the plurals, and wordfreq and simplemma, which
tell whether they are in use. Importing inflect takes two seconds, so searches read a table.
"""

import inflect
import simplemma
import Stemmer
import wordfreq

_HEADER = """\
# Each line is a singular and its plural. benchmarks/irregular_plurals.py made it with
# inflect 7.6, under the MIT License."""
_WORDS, _COMMON_WORDS = 100_000, 500


def main() -> None:
    modern, classical, stem = inflect.engine(), inflect.engine(), Stemmer.Stemmer("en").stemWord
    classical.classical(all=True)
    words = {word for word in wordfreq.top_n_list("en", _WORDS) if word.isalpha()}
    common = {word for word in wordfreq.top_n_list("en", _COMMON_WORDS) if len(word) > 2}
    pairs = {
        (word, plural)
        for word in words
        for plural in (modern.plural_noun(word), classical.plural_noun(word))
        # Pronouns have plurals too, which start with another letter.
        if plural in words and plural[0] == word[0]
        if stem(plural) != stem(word) and plural not in (f"{word}s", f"{word}es")
        # The rules also make "omen" of "Oman". The lemmatiser would miss "people".
        if simplemma.lemmatize(plural, "en") == word or word in common
    }
    print(_HEADER, *map(" ".join, sorted(pairs)), sep="\n")


if __name__ == "__main__":
    main()
