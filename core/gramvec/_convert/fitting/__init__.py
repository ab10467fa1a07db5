"""Fitting n-gram rows to word vectors, so that unknown words get vectors too."""
