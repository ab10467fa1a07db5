"""What the training loop asks of each way to train."""

from typing import Protocol

from gramvec._toolkit.arrays import Floats
from gramvec_trainer._training.engines.monitor import Monitor


class Engine(Protocol):
    """A way to run training steps.

    `position` counts the steps or rounds that the weights hold, out of `end`.
    """

    position: int
    end: int

    @property
    def share_done(self) -> float:
        """Of all the words to train on."""

    def advance(self, monitor: Monitor) -> None:
        """Train until the end, a signal or a due checkpoint."""

    def weights(self) -> Floats:
        """The table as of `position`."""
