"""Scoring a model on published test sets."""

from gramvec._evaluation.scoring import AnalogyResult, AnalogyScore, MisspellingResult, PairResult

# Stored pickles name these here.
__all__ = ["AnalogyResult", "AnalogyScore", "MisspellingResult", "PairResult"]
