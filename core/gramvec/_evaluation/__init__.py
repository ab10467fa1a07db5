"""Scoring a model on published test sets."""
