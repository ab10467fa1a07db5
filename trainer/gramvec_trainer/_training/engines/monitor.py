"""Watching a run from the calling thread: progress, signals and the checkpoint clock."""

import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_EXCEPTION, Future, wait

from gramvec import Progress, ProgressEvent
from gramvec_trainer._training.engines.learner import StepStats

POLL_SECONDS = 0.1
# The loss shown is a moving average over about this share of the run.
_LOSS_MEMORY = 0.02


class Monitor:
    """Collects what the workers report, and tells them when to stop.

    `share` of the `total` words are done already. For each epoch, `losses` has a sum and its number
    of terms, and is updated in place.
    """

    def __init__(
        self,
        progress: Progress,
        share: float,
        total: int,
        checkpoint_seconds: float,
        losses: list[tuple[float, int]],
    ) -> None:
        self._losses = losses
        self.signal_number: int | None = None
        self._progress = progress
        self._total = total
        self._done = self._shown = round(share * total)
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
            share, epochs = (self._done + stats.words / 2) / self._total, len(self._losses)
            loss, predictions = self._losses[epoch := min(int(share * epochs), epochs - 1)]
            self._losses[epoch] = loss + stats.loss, predictions + stats.predictions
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
        """Report until the workers end. Set `halt` once `when()` is true, or on any error."""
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
