"""The ways in which a run ends without a model."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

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


def _stop_now(signal_number: int) -> None:
    raise TrainingInterrupted("stopped; nothing was changed", signal_number)


@contextlib.contextmanager
def on_stop_signals(handle: Callable[[int], None] = _stop_now) -> Iterator[None]:
    """Handle Ctrl-C and SIGTERM, which Python allows in the main thread only."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = [signal.signal(number, lambda number, _: handle(number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler or signal.SIG_DFL)
