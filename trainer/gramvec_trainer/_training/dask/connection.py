"""Reaching a cluster, and checking that it can do the job before any work is sent."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import CancelledError

from distributed import Client, KilledWorker, Security
from distributed.comm import CommClosedError

from gramvec import InputError, ResourceError
from gramvec_trainer._training.dask.backend import DaskBackend
from gramvec_trainer._training.dask.tasks import wait_for_a_worker

_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connect(scheduler: str | Client) -> Iterator[DaskBackend]:
    """Connect to a cluster and wait for a worker. A client that the caller gave stays open."""
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(_open(scheduler)) if isinstance(scheduler, str) else scheduler
        try:
            wait_for_a_worker(client)
            yield DaskBackend(client, stack)
        except (CancelledError, CommClosedError, KilledWorker) as error:
            cause = str(error).partition("\n")[0][:200] or type(error).__name__
            raise ResourceError(
                f"the Dask cluster failed ({cause}); check its logs and memory, then pass "
                "`resume=True` to go on from the last checkpoint, if one was saved"
            ) from error


def _open(address: str) -> Client:
    if not address:
        raise InputError("`scheduler` needs an address, such as tcp://127.0.0.1:8786")
    if address.startswith("tls://"):
        _check_tls_settings()
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        # Only an `OSError` says that the address made sense, and nothing answered there.
        raise (ResourceError if isinstance(error, OSError) else InputError)(
            f"cannot reach a Dask scheduler at {address} ({error}); start `dask scheduler`, or "
            "check the address and the TLS settings"
        ) from None


def _check_tls_settings() -> None:
    """Check that the client's certificates can be loaded.

    Dask's own errors name no file, and leave a client that takes long to close.
    """
    security = Security()
    files = security.get_tls_config_for_role("client")
    if not (files["ca_file"] and files["cert"]):
        raise InputError(
            "a tls:// scheduler needs certificates; set DASK_DISTRIBUTED__COMM__TLS__CA_FILE and "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT"
        )
    try:
        security.get_connection_args("client")
    except OSError as error:
        # A setting may hold the key itself, which no message may show.
        paths = [files[name] for name in ("ca_file", "cert") if "\n" not in files[name]]
        raise InputError(
            f"cannot load Dask's TLS files {paths} ({error}); check the paths, and that the "
            "client's file holds its key and certificate"
        ) from None
