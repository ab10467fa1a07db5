"""Starting and stopping."""

import socket

import psutil
import pytest

from tests.app import in_process
from tests.app.serving import (
    EXTENDED,
    connect,
    metric,
    raw_post,
    read_reply,
    start_upload,
    starting,
)
from tests.helpers import run_gramvec, wait_until


def wait_for_port(server):
    def ports():
        sockets = psutil.Process(server.process.pid).net_connections()
        return [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN]

    wait_until(ports)
    server.client.base_url = f"http://127.0.0.1:{ports()[0]}"


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.client.base_url.port)) != 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_server_from_its_start_to_sigterm(model_path, tmp_path, workers):
    go = tmp_path / "go"
    variables = {"HOLD_START": str(go)}
    with starting(model_path, "--workers", workers, env=variables, program=EXTENDED) as server:
        # While the models load, probes answer and queries wait.
        wait_for_port(server)
        with connect(server, raw_post("/v1/vectors", {"words": ["sushi"] * 4000})) as early:
            assert server.client.get("/healthz").json() == {"status": "ok"}
            reply = server.client.get("/readyz")
            assert (reply.status_code, reply.json()["error"]["code"]) == (503, "starting")
            assert not server.events("serving")
            go.touch()
            assert len(read_reply(early)[1]["data"]) == 4000
        wait_until(lambda: server.events("serving"))
        assert server.client.get("/readyz").status_code == 200
        assert metric(server, "gramvec_model_info") == workers

        # SIGTERM closes the port, and the request in flight is finished and logged.
        body = b'{"words": ["sushi"]}'.ljust(10_000)
        wait_until(lambda: not metric(server, "gramvec_heavy_requests"))
        with start_upload(server, {"Content-Length": len(body)}) as upload:
            wait_until(lambda: metric(server, "gramvec_heavy_requests"))
            server.process.terminate()
            wait_until(lambda: refuses_connections(server))
            upload.send(body)
            assert b'"known"' in upload.getresponse().read()
        assert server.process.wait(60) == 0
        assert [each["route"] for each in server.events("request")] == ["/v1/vectors"] * 2


def test_another_programs_folder_of_metrics_is_left_alone(server, foreign_metrics):
    assert metric(server, "gramvec_model_info", model="topics") == 1
    assert not list(foreign_metrics.iterdir())


def test_sigterm_does_not_wait_for_the_models(model_path, tmp_path):
    with starting(model_path, env={"HOLD_START": str(tmp_path / "go")}, program=EXTENDED) as server:
        wait_for_port(server)
        with connect(server, b"GET /v1/models HTTP/1.1\r\n\r\n") as early:
            assert server.client.get("/healthz").status_code == 200
            server.process.terminate()
            assert read_reply(early)[0] == 503
        assert server.process.wait(60) == 0


def failure_of(*arguments):
    result = run_gramvec("serve", *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    return result.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_model_is_one_line(tmp_path, workers):
    vec = tmp_path / "words.vec"
    vec.write_text("1 2\na 1 2\n")
    assert "gramvec import" in failure_of(vec, "--port", 0, "--workers", workers)


def test_a_busy_port_is_one_line(model_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in failure_of(model_path, "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("GRAMVEC_PORT", "tcp://127.0.0.1:80", "Kubernetes"),
        ("GRAMVEC_MAX_K", "0", "GRAMVEC_MAX_K"),
        ("GRAMVEC_API_KEY", " ", "API key"),
        ("GRAMVEC_WRITABLE", "true", "--writable needs an API key"),
        ("GRAMVEC_MODELS", "", "GRAMVEC_MODELS"),
    ],
)
def test_a_bad_setting_is_one_line(monkeypatch, name, value, advice):
    monkeypatch.delenv("GRAMVEC_API_KEY", raising=False)
    monkeypatch.setenv("GRAMVEC_MODELS", "en")
    monkeypatch.setenv(name, value)
    assert advice in in_process.run("serve").error()
