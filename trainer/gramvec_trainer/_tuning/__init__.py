"""Tuning a model on labelled texts, or on pairs of a text and its answer."""
