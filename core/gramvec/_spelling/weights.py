"""How much each piece of evidence counts."""

# Reasoned, not fitted, except where it says so.
FIXED = {
    "frequency": 1.0,
    # A capital makes it likelier that a word is as it was meant.
    "name": 1.5,
    # A real word that the lexicon lacks is rare, but its reading needs a score beside a join.
    "real": -12.0,
    # A rare known word that the dictionary has, such as `wok`, changes only if its context insists.
    "listed": 2.0,
    # A known word that no dictionary has, one usual slip from a common word that it does have.
    "unlisted": 2.0,
    # Katakana words are a twentieth of Japanese text, but all of a compound.
    "katakana_words": 3.0,
    # Chosen so that about one real compound in twenty is changed, on Wikipedia's unknown ones.
    "katakana": 4.0,
    # Web text has the common misspellings, which are then known words with the right one's vector.
    "same_meaning": 3.5,
    # A log probability itself.
    "records": 1.0,
}

# Printed by `python -m benchmarks.fit_correction`: see docs/models.md.
FITTED = {
    "new": -8.94,
    "new_spelling": 0.33,
    "new_length": -0.20,
    "code": -5.04,
    "code_length": -2.37,
    "inflection": -1.67,
    "inflection_support": 1.06,
    "compound": -3.91,
    "compound_support": 0.28,
    "compound_spelling": 0.43,
    "typo": -6.40,
    "typo_cost": -0.64,
    "typo_frequency": -0.36,
    "typo_extra_letters": -0.89,
    "split": -4.60,
    "split_scraps": 0.07,
    "join": -8.91,
    "join_of_known": 3.51,
    # A query of one word has an error as often as a longer one.
    "alone": 0.71,
    # For a text that is not in English: new text brings new compounds, forms and spellings.
    "caution": -0.91,
    "context": -0.20,
    "context_mean": 4.50,
    "context_closest": 1.36,
}

WEIGHTS = FIXED | FITTED
