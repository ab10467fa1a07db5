"""Training on a Dask cluster. Dask does the scheduling, the transfers and the retries."""

import importlib.util

from gramvec import InputError

if not all(map(importlib.util.find_spec, ("distributed", "fsspec"))):
    raise InputError(
        '`scheduler` needs the dask extra; in the gramvec clone: pip install ".[dask]"'
    )
