"""Reaching a cluster, and checking that it can do the job before any work is sent."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import CancelledError

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from gramvec import InputError
from gramvec_trainer._dask.members import check_scheduler, wait_for_workers
from gramvec_trainer._dask.venue import Cluster

_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connect(scheduler: str | Client) -> Iterator[Cluster]:
    """A client that the caller gave stays open."""
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(_open(scheduler)) if isinstance(scheduler, str) else scheduler
        try:
            check_scheduler(client)
            wait_for_workers(client)
            yield Cluster(client, stack)
        except (CancelledError, CommClosedError, KilledWorker) as error:
            cause = str(error).partition("\n")[0][:200] or type(error).__name__
            raise InputError(
                f"the Dask cluster failed ({cause}); check its logs and memory, then add --resume "
                "to go on from the last checkpoint"
            ) from error


def _open(address: str) -> Client:
    if not address:
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}); start `dask scheduler`, or "
            "check the address and the TLS settings"
        ) from None
