"""The values in records, as JSON holds them."""

import base64
import contextlib
import datetime
import decimal
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson

from gramvec._base.errors import InputError
from gramvec._io.tables.record import Record

_JSON_INTEGERS = range(-(2**63), 2**64)


def is_missing(value: object) -> bool:
    """Tell whether a value is None, NaN or one of pandas' marks for a missing value."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def whole_characters(text: str) -> str:
    """Drop the half of a surrogate pair that a cut inside an emoji leaves in Python or JSON."""
    return text if text.isascii() else text.encode(errors="ignore").decode()


def json_safe(value: object) -> Any:
    """Turn any value into one that JSON can hold. A missing one becomes None."""
    if isinstance(value, np.generic | np.ndarray):
        value = _from_numpy(value)
    if isinstance(value, str):
        return whole_characters(str.__str__(value))
    if isinstance(value, bool):
        return value
    if isinstance(value, int) and int(value) in _JSON_INTEGERS:
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {whole_characters(str(key)): json_safe(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(json_safe, value))
    return None if is_missing(value) else _as_string(value)


def _from_numpy(value: np.generic | np.ndarray[Any, Any]) -> object:
    if value.dtype in (np.float32, np.float16):
        # The shortest digits that give this value, so that 19.99 is not 19.989999771118164.
        return value.astype(str).astype(float).tolist()
    # `tolist` would turn times in nanoseconds into integers.
    return (value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist()


def _as_string(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return whole_characters(str(value))


def cell_text(value: object) -> str:
    """Write a missing value as nothing, text as it is, and anything else as JSON."""
    value = json_safe(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else orjson.dumps(value).decode()


@contextlib.contextmanager
def refusing_deep_nesting(record: Record) -> Iterator[None]:
    """Blame `record` if the block cannot turn its values into JSON."""
    try:
        yield
    except (RecursionError, orjson.JSONEncodeError):
        raise InputError(f"{record.place} is too deeply nested to store; flatten it") from None
