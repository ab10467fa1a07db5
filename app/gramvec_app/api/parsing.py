"""From the bytes of a query string or a body to a validated request."""

import asyncio
import codecs
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from pydantic_core import ErrorDetails, from_json
from starlette.types import Receive

from gramvec_app.api.errors import ApiError, describe_limit
from gramvec_app.api.requests import Request
from gramvec_app.api.settings import Limits

_Request = TypeVar("_Request", bound=Request)

_REPEATED_PARAMETERS = ("among", "exclude")
_OWN_ERRORS = ("limit_exceeded", "token_ids_not_supported")
_LONGEST_FIELD_NAME = 100
_CONTAINERS_PER_ITEM = 3  # a query, its positive words and its negative ones
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


async def read_body(
    receive: Receive, declared_size: int, limits: Limits, on_size: Callable[[int], None]
) -> bytes:
    """`on_size` hears how large the body is known to be so far, and may refuse it."""
    chunks: list[bytes] = []
    size, more = 0, True
    try:
        async with asyncio.timeout(limits.max_seconds):
            while (known_size := max(size, declared_size)) <= limits.max_body_bytes:
                on_size(known_size)
                if not more:
                    return b"".join(chunks)
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ApiError(400, "disconnected", "the client left before its body ended")
                chunks.append(message["body"])
                size, more = size + len(message["body"]), message.get("more_body", False)
    except TimeoutError:
        limit = describe_limit(limits, "max_seconds")
        raise ApiError(408, "timeout", f"the body took too many seconds to come; {limit}") from None
    limit = describe_limit(limits, "max_body_bytes")
    raise ApiError(413, "limit_exceeded", f"the body has too many bytes; {limit}")


def parse_query(shape: type[_Request], source: bytes, limits: Limits) -> _Request:
    try:
        pairs = parse_qsl(source.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise ApiError(400, "invalid_request", "the query string must be UTF-8") from None
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in _REPEATED_PARAMETERS:
            fields.setdefault(name, []).append(value)
        elif name in fields and name in shape.model_fields:
            raise ApiError(400, "invalid_request", f"{name} may be given only once", name)
        else:
            fields[name] = value
    return _validate(shape, fields, limits)


def parse_body(shape: type[_Request], source: bytes, limits: Limits) -> _Request:
    _check_structure(source, limits)
    try:
        # This parser lets NaN through, so that validation can name the field that holds it.
        fields = from_json(source.removeprefix(codecs.BOM_UTF8), cache_strings="keys")
    except ValueError as error:
        raise ApiError(400, "invalid_json", f"the body must be JSON in UTF-8: {error}") from None
    return _validate(shape, fields, limits)


def _check_structure(body: bytes, limits: Limits) -> None:
    """Before parsing, which would take seconds and a gigabyte for millions of empty lists."""
    if body.count(b"[") + body.count(b"{") <= limits.max_json_depth:
        return
    steps = _brackets(body)
    if steps.cumsum(dtype=np.int32).max(initial=0) > limits.max_json_depth:
        limit = describe_limit(limits, "max_json_depth")
        raise ApiError(400, "limit_exceeded", f"the JSON is nested too deeply; {limit}")
    if np.count_nonzero(steps > 0) > _CONTAINERS_PER_ITEM * (limits.max_batch + 2):
        limit = describe_limit(limits, "max_batch")
        raise ApiError(400, "limit_exceeded", f"the body holds too many items; {limit}")


def _brackets(body: bytes) -> NDArray[np.int8]:
    """1 for each bracket that opens and -1 for each that closes, outside strings."""
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_DEPTH_STEPS, _NOT_STRUCTURE)
    steps = np.frombuffer(marks, np.int8)
    quotes = steps == ord('"')
    outside: NDArray[np.int8] = steps[~(np.logical_xor.accumulate(quotes) | quotes)]
    return outside


def _validate(shape: type[_Request], fields: Any, limits: Limits) -> _Request:
    try:
        return shape.model_validate(fields, context=limits)
    except ValidationError as error:
        raise _explain(error.errors(include_url=False, include_input=False)[0]) from None


def _explain(error: ErrorDetails) -> ApiError:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    param = "".join(steps).removeprefix(".")[:_LONGEST_FIELD_NAME] or None
    problem = {
        "missing": "is required",
        "extra_forbidden": "is not a field of this request; see /docs",
        "model_type": "must be a JSON object",
        "too_short": "must not be empty",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").replace("Input should", "must"))
    code = error["type"] if error["type"] in _OWN_ERRORS else "invalid_request"
    return ApiError(400, code, f"{param or 'the body'} {problem}", param)
