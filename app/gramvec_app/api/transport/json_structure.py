"""Limits on a JSON body's structure, checked before it is parsed.

Millions of tiny values fit in a body, and parsing them would take seconds and a gigabyte.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gramvec_app.api.errors import ApiError
from gramvec_app.api.settings import Limits

_CONTAINERS_PER_ITEM = 3  # a query, its positive words and its negative ones
_KEYS_PER_ITEM = 8
_OTHER_KEYS = 1000
# Each call on a block this size lets go of the GIL within a millisecond or so.
_BLOCK_BYTES = 1 << 18
_OPEN, _COMMA, _COLON, _QUOTE = b'[,:"'
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},:'))
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")


class Structure(NamedTuple):
    depth: int
    containers: int
    keys: int
    commas: int


def check_structure(body: bytes, limits: Limits) -> None:
    """Refuse a body that is nested too deeply or holds too much."""
    small = len(body) <= min(_OTHER_KEYS, limits.max_json_values)
    if small and body.count(b"[") + body.count(b"{") <= limits.max_json_depth:
        return
    found, items = measure_structure(body), limits.max_batch + 2
    if found.depth > limits.max_json_depth:
        problem, limit = "the JSON is nested too deeply", "max_json_depth"
    elif (
        found.containers > max(_CONTAINERS_PER_ITEM * items, limits.max_json_depth)
        or found.keys > _KEYS_PER_ITEM * items + _OTHER_KEYS
    ):
        problem, limit = "the body holds too many items", "max_batch"
    elif found.commas >= limits.max_json_values:
        problem, limit = "the body holds too many values", "max_json_values"
    else:
        return
    raise ApiError(400, "limit_exceeded", f"{problem}; {limits.describe(limit)}")


def measure_structure(body: bytes) -> Structure:
    level = depth = containers = keys = commas = 0
    for marks in _marks(body):
        keys += int(np.count_nonzero(marks == _COLON))
        commas += int(np.count_nonzero(marks == _COMMA))
        opens = marks[(marks != _COMMA) & (marks != _COLON)] == _OPEN
        if len(opens):
            levels = level + np.where(opens, 1, -1).cumsum()
            level, depth = int(levels[-1]), max(depth, int(levels.max()))
            containers += int(np.count_nonzero(opens))
    return Structure(depth, containers, keys, commas)


def _marks(body: bytes) -> Iterator[NDArray[np.uint8]]:
    """Yield the brackets, commas and colons outside strings, block by block."""
    escape, in_string = b"", False
    for start in range(0, len(body), _BLOCK_BYTES):
        block = escape + body[start : start + _BLOCK_BYTES]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        escape = b"\\" if block.endswith(b"\\") else b""
        marks = np.frombuffer(block.translate(_ONE_BRACKET, _NOT_STRUCTURE), np.uint8)
        if len(marks):
            quotes = marks == _QUOTE
            inside = np.logical_xor.accumulate(quotes) ^ in_string
            in_string = bool(inside[-1])
            yield marks[~(inside | quotes)]
