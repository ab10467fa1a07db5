"""The settings of a run, and the ways in which it can fail."""

from gramvec_trainer._config.config import TrainConfig

# Stored pickles name this here.
__all__ = ["TrainConfig"]
