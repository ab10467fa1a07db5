"""How much each piece of evidence counts."""

Evidence = dict[str, float]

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
    "new": -11.00,
    "new_spelling": 0.30,
    "new_length": -0.12,
    "code": -5.94,
    "code_length": -2.27,
    "inflection": -4.19,
    "inflection_support": 0.84,
    "compound": -4.14,
    "compound_support": 0.33,
    "compound_spelling": 0.38,
    "typo": -6.61,
    "typo_cost": -0.70,
    "typo_frequency": -0.35,
    "split": -4.81,
    "split_scraps": 0.06,
    "join": -9.68,
    "join_of_known": 2.93,
    "context": -0.39,
    "context_mean": 4.42,
    "context_closest": 1.61,
}

WEIGHTS = FIXED | FITTED


def weigh(evidence: Evidence) -> float:
    score = 0.0
    for name, amount in evidence.items():
        score += WEIGHTS[name] * amount
    return score
