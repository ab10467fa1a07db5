"""Cutting a connection's bytes into requests, and refusing those whose framing is past a limit."""

import re
from typing import Any

import httptools

from gramvec_app.api.errors import ApiError
from gramvec_app.api.settings import Limits

_MOST_URL_BYTES = 65535  # httptools parses none longer
_MOST_HEADERS = 200
# Chunks are taken this much at a time, so that endless trailers are noticed soon after the limit.
_CHUNKED_BYTES = 8192
_MOST_EARLY_BYTES = 4096  # An idle connection keeps its last early body.

_USUAL_STARTS = (b"GET /", b"POST /")
_METHOD = re.compile(rb"[A-Z-]+( |$)")  # or as much of one as has come
_BLANK_LINE = re.compile(rb"\n\r?\n")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_UPGRADE = re.compile(rb"\r\nupgrade:[^\r]*", re.IGNORECASE)
_CONTENT_LENGTH = re.compile(rb"\ncontent-length:\s*0*(\d{1,20})")


class Framer:
    """Hands out what has arrived in pieces, none of which runs from one request into the next."""

    def __init__(self, limits: Limits) -> None:
        self.unread = bytearray()
        self.head = b""  # the request line and the headers of the latest request
        self.early_body = b""  # its body, if that is small and came with them
        self.in_body = False
        self.trailer_bytes = 0
        self._limits = limits
        self._small_head = min(limits.max_header_bytes, _MOST_HEADERS * len("a:\r\n"))
        self._body_left = 0  # by Content-Length; 0 in a chunked body
        self._parser: Any = httptools.HttpRequestParser(self)

    def take_head(self) -> bytes:
        """Take the next request's head with any early body, or nothing if the head is not whole."""
        if not (end := _BLANK_LINE.search(self.unread)):
            self._checked(bytes(self.unread))
            return b""
        head = bytes(self.unread[: end.end()])
        del self.unread[: len(head)]
        lowered = head.lower()
        is_plain = head.startswith(_USUAL_STARTS) and head.isascii() and b"upgrade" not in lowered
        if not is_plain or len(head) > self._small_head:
            head = self._mended(head)
        self.head, self.early_body, self.in_body, self._body_left = head, b"", True, 0
        if length := _CONTENT_LENGTH.search(lowered):
            if (size := int(length[1])) <= _MOST_EARLY_BYTES and size <= len(self.unread):
                self.early_body = bytes(self.unread[:size])
                del self.unread[:size]
            else:
                self._body_left = size
        self._parse(piece := head + self.early_body)
        return piece

    def take_body(self) -> bytes:
        """Take some of the current request's body."""
        if self._body_left:
            size = min(self._body_left, len(self.unread))
            self._body_left -= size
        else:
            # A chunked body ends at a blank line, so the possible start of one is kept back.
            end = self.unread.find(b"\r\n\r\n", 0, _CHUNKED_BYTES)
            size = end + 4 if end >= 0 else max(min(len(self.unread), _CHUNKED_BYTES) - 3, 0)
        piece = bytes(self.unread[:size])
        del self.unread[:size]
        self.trailer_bytes += size
        self._parse(piece)
        self._check_size(self.trailer_bytes)
        return piece

    def close(self) -> None:
        """Free all now. The parser and this object are a cycle, which would await a collection."""
        self.unread, self.head, self._parser = bytearray(), b"", None

    def on_body(self, body: bytes) -> None:
        self.trailer_bytes = 0

    def on_message_complete(self) -> None:
        self.in_body, self.trailer_bytes = False, 0

    def _checked(self, head: bytes) -> tuple[bytes, bytes]:
        """Cut as much of a head as has come into its request line and its headers."""
        # Some clients send a line break after a body.
        line, line_end, headers = head.removeprefix(b"\r").removeprefix(b"\n").partition(b"\n")
        # curl sends `?word=東京` as it was typed.
        line = _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], line)
        if len(line) > _MOST_URL_BYTES or ((line or line_end) and not _METHOD.match(line)):
            raise _malformed()
        if headers.count(b"\n") > _MOST_HEADERS + 1:
            message = f"there are too many headers; the limit is {_MOST_HEADERS}"
            raise ApiError(431, "limit_exceeded", message)
        self._check_size(len(headers) - len(b"\r\n"))
        return line, headers

    def _mended(self, head: bytes) -> bytes:
        line, headers = self._checked(head)
        try:
            httptools.parse_url(line.split(b" ")[1])
        except (IndexError, httptools.HttpParserError):
            raise _malformed() from None
        # Java's client and `curl --http2` offer an upgrade, after which a parser skips the body.
        return _UPGRADE.sub(b"", line + b"\n" + headers)

    def _parse(self, piece: bytes) -> None:
        """Run the parser, which calls the `on_` methods."""
        try:
            self._parser.feed_data(piece)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            raise _malformed() from None

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_header_bytes:
            limit = self._limits.describe("max_header_bytes")
            raise ApiError(431, "limit_exceeded", f"the headers have too many bytes; {limit}")


def _malformed() -> ApiError:
    advice = "percent-encode spaces, and send long lists in a POST"
    message = f"this is not valid HTTP, or the URL is over 64 KB; {advice}"
    return ApiError(400, "invalid_http", message)
