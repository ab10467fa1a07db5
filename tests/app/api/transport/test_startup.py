"""The port while the models load."""

import psutil
import pytest

from tests.app.serving import EXTENDED, connect, raw_post, read_reply, starting
from tests.helpers import wait_until


def wait_for_port(server):
    def ports():
        sockets = psutil.Process(server.process.pid).net_connections()
        return [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN]

    wait_until(ports)
    server.client.base_url = f"http://127.0.0.1:{ports()[0]}"


@pytest.mark.parametrize("workers", [1, 2])
def test_probes_answer_and_queries_wait(model_path, tmp_path, workers):
    held = {"env": {"HOLD_START": str(tmp_path / "go")}, "program": EXTENDED}
    with starting(model_path, "--workers", workers, **held) as server:
        wait_for_port(server)
        with connect(server, raw_post("/v1/vectors", {"words": ["sushi"] * 4000})) as early:
            assert server.client.get("/healthz").json() == {"status": "ok"}
            reply = server.client.get("/readyz")
            assert (reply.status_code, reply.json()["error"]["code"]) == (503, "starting")
            assert not server.events("serving")
            (tmp_path / "go").touch()
            assert len(read_reply(early)[1]["data"]) == 4000
        wait_until(lambda: server.events("serving"))
        assert server.client.get("/readyz").status_code == 200


def test_sigterm_does_not_wait_for_the_models(model_path, tmp_path):
    with starting(model_path, env={"HOLD_START": str(tmp_path / "go")}, program=EXTENDED) as server:
        wait_for_port(server)
        assert server.client.get("/healthz").status_code == 200
        server.process.terminate()
        assert server.process.wait(60) == 0
