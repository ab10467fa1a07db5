"""uvicorn's HTTP parser, adjusted for requests that never reach the application."""

import re

import orjson
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_MALFORMED = orjson.dumps(
    {
        "error": {
            "message": "this is not valid HTTP, or the URL is over 64 KB; percent-encode spaces, "
            "and send long lists in a POST",
            "type": "invalid_request_error",
            "param": None,
            "code": "invalid_http",
        }
    }
)


class HttpProtocol(HttpToolsProtocol):
    _within_request = False

    def on_message_begin(self) -> None:
        self._within_request = True
        super().on_message_begin()

    def on_message_complete(self) -> None:
        self._within_request = False
        super().on_message_complete()

    def data_received(self, data: bytes) -> None:
        # curl sends `?word=東京` as it was typed, which the parser would refuse.
        if not self._within_request and not data.isascii():
            line, line_break, rest = data.partition(b"\n")
            if line.startswith(b"GET "):
                data = _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], line) + line_break + rest
        super().data_received(data)

    def send_400_response(self, msg: str) -> None:
        self.transport.write(
            b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
            b"content-length: %d\r\n\r\n%b" % (len(_MALFORMED), _MALFORMED)
        )
        self.transport.close()
