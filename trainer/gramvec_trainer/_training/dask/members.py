"""The processes of a cluster: waiting for workers, and checking which gramvec each one has."""

import time
from collections.abc import Callable, Collection, Mapping

from distributed import Client

from gramvec import InputError, ResourceError, __version__

_FIRST_WORKER_SECONDS = 30
_SETTLING_SECONDS = 2


def wait_for_a_worker(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise ResourceError(
            f"no Dask worker joined {client.scheduler.address} within {_FIRST_WORKER_SECONDS} "
            "seconds; start some with `dask worker`"
        ) from None


def wait_until_settled(client: Client) -> None:
    """Wait until workers stop arriving, as they do one by one while a cluster starts."""
    seen = 0
    while (present := len(client.nthreads())) > seen:
        seen = present
        time.sleep(_SETTLING_SECONDS)


def check_scheduler(client: Client) -> None:
    _check_versions({"scheduler": client.run_on_scheduler(_version_probe())})


def check_workers(client: Client, addresses: Collection[str]) -> None:
    """Check the workers' versions. One that has left in the meantime is no error."""
    found = client.run(_version_probe(), workers=list(addresses), on_error="ignore")
    _check_versions({f"worker {address}": version for address, version in found.items()})


def _version_probe() -> Callable[[], str]:
    # Nested, so that it travels as code and runs where gramvec is missing too.
    def installed_version() -> str:
        try:
            return f"gramvec {__import__('gramvec').__version__}"
        except ImportError:
            return "no gramvec"

    return installed_version


def _check_versions(found: Mapping[str, str]) -> None:
    for process, version in found.items():
        if version != f"gramvec {__version__}":
            raise InputError(
                f"the Dask {process} has {version}, but this is gramvec {__version__}; install "
                "the same version everywhere"
            )
