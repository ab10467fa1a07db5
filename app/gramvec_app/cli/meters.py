"""The two ways of showing progress: a bar for terminals and plain lines for logs."""

import time
from collections.abc import Callable
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from gramvec import ProgressEvent

SECONDS_BETWEEN_LINES = 10.0

Clock = Callable[[], float]


class _Meter:
    """Turns the events of one stage after another into speed and time left."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._first = ProgressEvent("")
        self._started = 0.0

    def starts_stage(self, event: ProgressEvent) -> bool:
        is_new = event.stage != self._first.stage or event.done < self._first.done
        # Time spent before anything was done, such as compiling, says nothing about speed.
        if is_new or self._first.done == 0:
            self._first, self._started = event, self._clock()
        return is_new

    def describe(self, event: ProgressEvent) -> str:
        parts = []
        if event.total:
            parts.append(f"{min(event.done / event.total, 1):.0%}")
        elif event.done:
            parts.append(f"{_short(event.done)} {event.unit}")
        seconds = self._clock() - self._started
        rate = (event.done - self._first.done) / seconds if seconds > 0 else 0
        if rate:
            parts.append(f"{_short(rate)} {event.unit}/s")
        if event.loss is not None:
            parts.append(f"loss {event.loss:.3f}")
        if rate and event.total and event.done < event.total:
            parts.append(f"{timedelta(seconds=round((event.total - event.done) / rate))} left")
        return ", ".join(parts)


class PlainLines:
    """A line when a stage starts, one every few seconds, and one when it ends with a loss."""

    def __init__(self, write: Callable[[str], None], clock: Clock = time.monotonic) -> None:
        self._write, self._clock = write, clock
        self._meter = _Meter(clock)
        self._written, self._written_done = 0.0, 0

    def __call__(self, event: ProgressEvent) -> None:
        is_new = self._meter.starts_stage(event)
        is_due = self._clock() - self._written >= SECONDS_BETWEEN_LINES
        is_last = event.loss is not None and event.done == event.total != self._written_done
        if is_new or is_due or is_last:
            self._written, self._written_done = self._clock(), event.done
            details = self._meter.describe(event) if event.done else ""
            self._write(f"{event.stage}: {details}" if details else event.stage)


class Bar(Live):
    """One bar, which shows the current stage and goes away when closed."""

    close = Live.stop

    def __init__(self) -> None:
        self._meter, self._event = _Meter(time.monotonic), ProgressEvent("")
        super().__init__(console=Console(stderr=True), transient=True, redirect_stdout=False)

    def __call__(self, event: ProgressEvent) -> None:
        self._event = event
        if self._meter.starts_stage(event):
            self.start()
            self.refresh()

    def get_renderable(self) -> Table:
        event = self._event
        row = Table.grid(Column(), Column(ratio=1), Column(), padding=(0, 1), expand=True)
        bar = ProgressBar(event.total, event.done)
        row.add_row(Text(event.stage), bar, Text(self._meter.describe(event)))
        return row


def _short(amount: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if amount >= size:
            return f"{amount / size:.1f}{suffix}"
    return f"{amount:.0f}"
