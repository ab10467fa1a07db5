import json
import subprocess
import sys

from tests.app.serving import PATIENCE


def test_a_log_that_nobody_reads_stalls_nothing():
    script = (
        "from gramvec_app.api.runtime.logs import log, writing_logs\n"
        "with writing_logs():\n"
        "    for number in range(100_000): log('request', number=number)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        assert process.wait(PATIENCE) == 0
        assert json.loads(process.stderr.readline())["event"] == "request"
