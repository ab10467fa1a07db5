"""The ways in which a training run ends without a model."""

from gramvec import InputError


class TrainingDiverged(InputError):
    """The weights grew without bound, which a lower learning rate cures."""


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after a checkpoint or a teacher's answers were saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (*self.args, self.signal_number), vars(self)
