"""Typo repair: finding the word that was probably meant."""
