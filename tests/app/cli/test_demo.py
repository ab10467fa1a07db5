import os
import signal
import socket
import subprocess

import httpx
import orjson
import pytest

from gramvec_app.cli import demo
from gramvec_app.cli.demo.functions import gather_functions
from gramvec_app.cli.demo.prose import gather_paragraphs, read_modules
from tests.app.in_process import run
from tests.helpers import gramvec_command

SOURCE = '''"""Opens a "quoted" Socket object.

Too short.
"""
name = "this string is not prose"
# A comment that runs
# over two lines.
other = 1  # Opens a quoted socket object!
'''


def test_prose_is_docstrings_and_comments_without_repeats(tmp_path):
    (tmp_path / "module.py").write_text(SOURCE)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_module.py").write_text("# Tests are left out here.")
    assert sorted(gather_paragraphs(read_modules([tmp_path]))) == [
        "a comment that runs over two lines",
        "opens a quoted socket object",
    ]


FUNCTIONS = '''def read(path,
         modes=("r", "b"),
         ) -> str:
    """Read a "whole"
    file.

    Details.
    """
    def nested():
        """Not public."""

def undocumented(): pass

class Reader:
    async def close(self):
        r"""Close it."""
    def _private(self):
        """Not public."""
'''


def test_functions_are_public_and_documented_ones_under_their_full_names(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "__init__.py").write_text(FUNCTIONS)
    found = gather_functions(read_modules([tmp_path / "files"]))
    assert [(each["name"], each["signature"], each["summary"]) for each in found] == [
        ("files.Reader.close", "close(self)", "Close it."),
        ("files.read", 'read(path, modes=("r", "b"))', 'Read a "whole" file.'),
    ]


def test_a_busy_port_is_reported_before_training():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run("demo", "--port", busy.getsockname()[1])
    assert "--port" in result.error()
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP], ids=lambda stop: stop.name)
def test_the_demo_trains_serves_and_cleans_up(tmp_path, stop):
    with subprocess.Popen(
        gramvec_command("demo", "--port", 0),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
    ) as process:
        try:
            printed = []
            for line in process.stdout:
                printed.append(line)
                if '"url"' in line:
                    break
            assert '"url"' in printed[-1], printed
            url = orjson.loads(printed[-1])["url"]
            reply = httpx.get(f"{url}/v1/neighbors?word=dictionarry", timeout=60, trust_env=False)
            offered = {"q": demo._QUERY, "k": 3}
            search = httpx.get(f"{url}/v1/search", params=offered, timeout=60, trust_env=False)
        finally:
            process.send_signal(stop)
            process.communicate(timeout=60)
    assert any("dictionarry (composed" in line and "dictionary" in line for line in printed)
    assert "dictionary" in [each["word"] for each in reply.json()["neighbors"]]
    assert "tempfile.mkdtemp" in [hit["id"] for hit in search.json()["hits"]]
    assert process.returncode == 0
    assert not list(tmp_path.glob("gramvec-demo-*"))
