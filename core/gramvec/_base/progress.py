"""How long jobs tell their caller where they are."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class ProgressEvent:
    """`done` of `total` (if known) units of a stage, such as reading or training."""

    stage: str
    done: int = 0
    total: int | None = None
    unit: str = "words"
    loss: float | None = None


Progress = Callable[[ProgressEvent], None]


def silent(event: ProgressEvent) -> None:
    """The progress callback that shows nothing."""
