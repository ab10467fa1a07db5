"""From the bytes of a query string or a body to a validated request."""

import asyncio
import codecs
import functools
import io
from collections.abc import Mapping
from typing import Any, TypeVar, cast
from urllib.parse import unquote

import numpy as np
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.types import Scope

from gramvec_app.api.errors import ApiError, disconnected
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.connections import EARLY_BODY
from gramvec_app.api.transport.context import RequestContext

_Model = TypeVar("_Model", bound=BaseModel)

_OWN_ERRORS = ("limit_exceeded", "token_ids_not_supported")
_LONGEST_FIELD_NAME = 100
# OpenAI's clients add this to every URL once they have been set up for Azure.
_API_VERSION = "api-version"
_CONTAINERS_PER_ITEM = 3  # a query, its positive words and its negative ones
_KEYS_PER_ITEM, _OTHER_KEYS = 8, 1000
_FEW_KEYS_BYTES = _OTHER_KEYS * len('"":0,')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},:'))
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")
_unquote = functools.partial(unquote, errors="strict")


async def read_body(scope: Scope, context: RequestContext) -> bytes:
    """Read a body within the limits and the worker's capacity."""
    if early := scope.get(EARLY_BODY):
        # Most bodies come with their headers, and a timer would add a tenth to their cost.
        _admit_body(len(early), context)
        return cast(bytes, early)
    _admit_body(int(dict(scope["headers"]).get(b"content-length", 0)), context)
    body = io.BytesIO()
    try:
        async with asyncio.timeout(context.limits.max_seconds):
            while (message := await context.receive())["type"] != "http.disconnect":
                body.write(message["body"])
                _admit_body(body.tell(), context)
                if not message.get("more_body"):
                    return body.getvalue()
    except TimeoutError:
        limit = context.limits.describe("max_seconds")
        raise ApiError(408, "timeout", f"the body took too many seconds to come; {limit}") from None
    raise disconnected()


def _admit_body(size: int, context: RequestContext) -> None:
    if size > context.limits.max_body_bytes:
        limit = context.limits.describe("max_body_bytes")
        raise ApiError(413, "limit_exceeded", f"the body has too many bytes; {limit}")
    context.capacity.reserve_if_large(context, size)


def parse_query(source: bytes, repeatable: Mapping[str, bool]) -> dict[str, Any]:
    """Read a query string. `repeatable` has each known parameter, and whether it is a list."""
    try:
        # `parse_qsl` would add a tenth to the time of a lookup.
        parts = source.decode().replace("+", " ").split("&")
        pairs = [part.partition("=")[::2] for part in parts if part]
        if b"%" in source:
            pairs = [(_unquote(name), _unquote(value)) for name, value in pairs]
    except UnicodeDecodeError:
        raise ApiError(400, "invalid_request", "the query string must be UTF-8") from None
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if (is_list := repeatable.get(name)) is None:
            if name != _API_VERSION:
                name, known = name[:_LONGEST_FIELD_NAME], ", ".join(repeatable) or "none"
                message = f"{name!r} is not a parameter of this route, which takes {known}"
                raise ApiError(400, "invalid_request", message, name)
        elif is_list:
            fields.setdefault(name, []).append(value)
        elif name in fields:
            raise ApiError(400, "invalid_request", f"{name} may be given only once", name)
        else:
            fields[name] = value
    return fields


def parse_json(source: bytes, limits: Limits, holds_records: bool) -> Any:
    _check_structure(source, limits, holds_records)
    try:
        # This parser lets NaN through, so that validation can name the field that holds it.
        return from_json(source.removeprefix(codecs.BOM_UTF8), cache_strings="keys")
    except ValueError as error:
        raise ApiError(400, "invalid_json", f"the body must be JSON in UTF-8: {error}") from None


def _check_structure(body: bytes, limits: Limits, holds_records: bool) -> None:
    """Refuse JSON that holds too much. Millions of tiny values would take seconds to parse."""
    small = len(body) <= _FEW_KEYS_BYTES and len(body) <= limits.max_json_values
    if small and body.count(b"[") + body.count(b"{") <= limits.max_json_depth:
        return
    marks, items = structure_of(body), limits.max_batch + 2
    containers, keys, values = marks.count(b"["), marks.count(b":"), marks.count(b",") + 1
    most_containers = max(_CONTAINERS_PER_ITEM * items, limits.max_json_depth)
    if holds_records:
        # They have any shape, so only the number of all their values is limited.
        containers, keys, values = 0, 0, values + containers
    if containers > most_containers or keys > _KEYS_PER_ITEM * items + _OTHER_KEYS:
        problem, limit = "the body holds too many items", "max_batch"
    elif values > limits.max_json_values:
        problem, limit = "the body holds too many values", "max_json_values"
    elif _depth(marks) > limits.max_json_depth:
        problem, limit = "the JSON is nested too deeply", "max_json_depth"
    else:
        return
    raise ApiError(400, "limit_exceeded", f"{problem}; {limits.describe(limit)}")


def _depth(marks: bytes) -> int:
    # Closing brackets beyond the number of opening ones are an error that parsing finds.
    brackets = np.frombuffer(marks.translate(None, b",:")[: 2 * marks.count(b"[")], np.uint8)
    return int(np.where(brackets == ord("["), 1, -1).cumsum().max(initial=0))


def structure_of(body: bytes) -> bytes:
    """Return the brackets, commas and colons outside JSON's strings, with braces as brackets."""
    unescaped = body.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    marks = np.frombuffer(unescaped.translate(_ONE_BRACKET, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    return bytes(marks[~(np.logical_xor.accumulate(quotes) | quotes)])


def validate(model: type[_Model], fields: Any) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        errors = error.errors(include_url=False, include_input=False)
    # A misspelt field is the cause of the one that is then missing.
    raise explain_invalid(min(errors, key=lambda each: each["type"] != "extra_forbidden"))


def explain_invalid(error: Mapping[str, Any]) -> ApiError:
    """Turn one of Pydantic's errors into a refusal that names the field."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    param = "".join(steps).removeprefix(".")[:_LONGEST_FIELD_NAME] or None
    problem = {
        "missing": "is required",
        "extra_forbidden": "is not a field of this request; see /docs",
        "model_type": "must be a JSON object",
        "dict_type": "must be a JSON object",
        "too_short": "must not be empty",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").replace("Input should", "must"))
    code = error["type"] if error["type"] in _OWN_ERRORS else "invalid_request"
    return ApiError(400, code, f"{param or 'the body'} {problem}", param)
