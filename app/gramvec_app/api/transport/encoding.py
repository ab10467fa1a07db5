"""From replies to JSON."""

import io
from collections.abc import Iterable

import orjson

from gramvec_app.api.errors import ApiError
from gramvec_app.api.settings import Limits
from gramvec_app.api.transport.context import current_context


def to_json(reply: object) -> bytes:
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


def encode_reply(reply: object, limits: Limits) -> bytes:
    encoded = to_json(reply)
    if len(encoded) > limits.max_reply_bytes:
        raise _too_large(limits)
    return encoded


def json_list(items: Iterable[object]) -> orjson.Fragment:
    """Encode a batch's answers as they come, and refuse the request if they grow too large.

    One call for them all would need every answer in memory, and keep the GIL from the event loop.
    """
    context = current_context.get()
    encoded, separator, limits = io.BytesIO(), b"[", context.limits
    # A list within a list has only the room that the outer one has left.
    size = context.reply_bytes
    for item in items:
        size += encoded.write(separator) + encoded.write(to_json(item))
        context.reply_bytes, separator = size, b","
        if size > limits.max_reply_bytes:
            raise _too_large(limits)
    encoded.write(b"]" if encoded.tell() else b"[]")
    return orjson.Fragment(encoded.getvalue())


def _too_large(limits: Limits) -> ApiError:
    limit = limits.describe("max_reply_bytes")
    message = f"the reply would have too many bytes, so ask for less at once; {limit}"
    return ApiError(400, "limit_exceeded", message)
