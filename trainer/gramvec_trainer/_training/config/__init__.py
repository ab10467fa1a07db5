"""The settings of a run, and the ways in which it can fail."""
