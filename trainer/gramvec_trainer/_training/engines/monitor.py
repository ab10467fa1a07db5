"""Watching a run from the calling thread: progress, signals and the checkpoint clock."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait

from gramvec import Progress, ProgressEvent
from gramvec_trainer._training.engines.learner import StepStats

POLL_SECONDS = 0.1
# The loss shown is a moving average over about this share of the run.
_LOSS_MEMORY = 0.02


class EpochLosses:
    """The loss of each epoch. `sums` holds a total and its number of terms for each."""

    def __init__(self, epochs: int, so_far: Sequence[tuple[float, int]] = ()) -> None:
        self.sums = [*so_far, *[(0.0, 0)] * (epochs - len(so_far))]

    def add(self, share_done: float, stats: StepStats) -> None:
        epoch = min(int(share_done * len(self.sums)), len(self.sums) - 1)
        loss, predictions = self.sums[epoch]
        self.sums[epoch] = loss + stats.loss, predictions + stats.predictions

    def means(self) -> list[float | None]:
        """Average each epoch's loss. It is None where no prediction was sampled."""
        return [round(loss / count, 4) if count else None for loss, count in self.sums]


class Monitor:
    """Collects what the workers report, and tells them when to stop."""

    def __init__(
        self,
        progress: Progress,
        done: int,
        total: int,
        checkpoint_seconds: float,
        losses: EpochLosses,
    ) -> None:
        self._losses = losses
        self.signal_number: int | None = None
        self._progress = progress
        self._done, self._shown, self._total = done, done, total
        self._interval = checkpoint_seconds
        self._saved_at = time.monotonic()
        self._loss = self._predictions = 0.0
        self._lock = threading.Lock()

    @property
    def loss(self) -> float | None:
        with self._lock:
            return self._loss / self._predictions if self._predictions else None

    @property
    def stopping(self) -> bool:
        return self.signal_number is not None

    @property
    def checkpoint_due(self) -> bool:
        return 0 < self._interval <= time.monotonic() - self._saved_at

    def checkpoint_saved(self) -> None:
        self._saved_at = time.monotonic()

    def add(self, stats: StepStats) -> None:
        """Count a step's words and loss. Any thread may call this."""
        with self._lock:
            self._losses.add((self._done + stats.words / 2) / self._total, stats)
            self._done += stats.words
            fading = math.exp(-stats.words / (_LOSS_MEMORY * self._total))
            self._loss = fading * self._loss + stats.loss
            self._predictions = fading * self._predictions + stats.predictions

    def reached(self, share: float) -> None:
        """Correct the count of words, which work that was done twice throws off."""
        with self._lock:
            self._done = round(share * self._total)

    def report(self) -> None:
        self._shown = max(self._shown, min(self._done, self._total))
        self._progress(ProgressEvent("training", self._shown, self._total, loss=self.loss))

    def watch(
        self, workers: Collection[Future[None]], halt: threading.Event, when: Callable[[], bool]
    ) -> None:
        """Report until the workers end. Set `halt` for them `when` told, or on any error."""
        try:
            while True:
                finished, running = wait(workers, POLL_SECONDS, FIRST_EXCEPTION)
                for worker in finished:
                    worker.result()
                self.report()
                if not running:
                    return
                if when():
                    halt.set()
        except BaseException:
            halt.set()
            raise

    def note_signal(self, number: int) -> None:
        self.signal_number = number


@contextlib.contextmanager
def on_stop_signals(handle: Callable[[int], None]) -> Iterator[None]:
    """Handle Ctrl-C and SIGTERM, which Python allows in the main thread only."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = [signal.signal(number, lambda number, _: handle(number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler or signal.SIG_DFL)
