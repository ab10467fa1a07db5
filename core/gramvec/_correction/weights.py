"""How much each piece of evidence counts."""

Evidence = dict[str, float]

# Reasoned, not fitted.
FIXED = {
    "frequency": 1.0,
    # A capital makes it likelier that a word is as it was meant.
    "name": 1.5,
    # The words that a collection lacks are about a third of ordinary text.
    "wider": 1.1,
    # A log probability itself.
    "records": 1.0,
}

# Printed by `python -m benchmarks.fit_correction`: see docs/repair.md.
FITTED = {
    "new": -7.65,
    "new_spelling": 0.36,
    "new_length": -0.39,
    "code": -5.69,
    "code_length": -2.43,
    "inflection": -4.64,
    "inflection_support": 0.83,
    "compound": -2.47,
    "compound_support": 0.64,
    "compound_spelling": 0.26,
    "typo": -6.72,
    "typo_cost": -0.72,
    "typo_frequency": -0.35,
    "split": -5.29,
    "split_scraps": 0.21,
    "join": -8.66,
    "join_of_known": 1.82,
    "context": -0.47,
    "context_mean": 3.68,
    "context_closest": 2.91,
}

WEIGHTS = FIXED | FITTED


def weigh(evidence: Evidence) -> float:
    score = 0.0
    for name, amount in evidence.items():
        score += WEIGHTS[name] * amount
    return score
