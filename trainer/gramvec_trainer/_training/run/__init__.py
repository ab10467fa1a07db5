"""One training run from start to end, with its checkpoints."""
