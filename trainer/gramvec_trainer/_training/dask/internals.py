"""Every use of Dask's private parts. Check each when its version's cap is raised."""

from collections.abc import Callable

from distributed import get_worker


def cancellation_probe() -> Callable[[], bool]:
    """Return a function that tells any thread whether the calling task has been cancelled."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: bool(task.state == "cancelled")
