"""How much each piece of evidence counts."""

# Reasoned, not fitted.
FIXED = {
    "frequency": 1.0,
    # A capital makes it likelier that a word is as it was meant.
    "name": 1.5,
    # The words that a collection lacks are about a third of ordinary text.
    "wider": 1.1,
    # Web text has the common misspellings, which are then known words with the right one's vector.
    "same_meaning": 3.5,
    # A log probability itself.
    "records": 1.0,
}

# Printed by `python -m benchmarks.fit_correction`: see docs/repair.md.
FITTED = {
    "new": -10.48,
    "new_spelling": 0.33,
    "new_length": -0.13,
    "code": -5.74,
    "code_length": -2.33,
    "inflection": -3.46,
    "inflection_support": 0.91,
    "compound": -4.26,
    "compound_support": 0.30,
    "compound_spelling": 0.42,
    "typo": -6.34,
    "typo_cost": -0.68,
    "typo_frequency": -0.31,
    "typo_extra_letters": -0.95,
    "split": -5.26,
    "split_scraps": 0.04,
    "join": -9.65,
    "join_of_known": 2.89,
    "context": -0.40,
    "context_mean": 4.38,
    "context_closest": 1.64,
}

WEIGHTS = FIXED | FITTED
