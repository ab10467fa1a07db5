"""The values in records, as JSON holds them."""

import base64
import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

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
    # `tolist` would turn times in nanoseconds into integers.
    return (value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist()


def _as_string(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return whole_characters(str(value))
