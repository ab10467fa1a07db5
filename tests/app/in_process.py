"""The command line without the cost of starting Python."""

import io
import json
from typing import NamedTuple
from unittest import mock

from gramvec_app.cli import main


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)

    def error(self):
        """The message of a user's mistake, which is all but progress and warnings."""
        *earlier, last = self.stderr.splitlines()
        assert self.status == 2
        assert last.startswith("error: ")
        assert not any(line.startswith(("error", "Traceback")) for line in earlier)
        return last


def run(*arguments, stdin=b"", encoding="utf-8"):
    given, out, err = (
        io.TextIOWrapper(io.BytesIO(content), encoding, write_through=True)
        for content in (stdin, b"", b"")
    )
    with mock.patch.multiple("sys", stdin=given, stdout=out, stderr=err):
        status = main([str(argument) for argument in arguments])
    return Outcome(status, *(stream.buffer.getvalue().decode(encoding) for stream in (out, err)))
