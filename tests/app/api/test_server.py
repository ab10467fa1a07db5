"""Starting and stopping."""

import os
import signal
import socket

import pytest

from tests.app.serving import metric, serving, start_upload
from tests.helpers import run_gramvec, wait_until


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.client.base_url.port)) != 0


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_requests_in_flight(model_path, workers):
    body = b'{"words": ["sushi"]}'.ljust(10_000)
    with (
        serving(model_path, "--workers", workers) as server,
        start_upload(server, {"Content-Length": len(body)}) as upload,
    ):
        wait_until(lambda: metric(server, "gramvec_heavy_requests"))
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: refuses_connections(server))
        upload.send(body)
        assert b'"known"' in upload.getresponse().read()
        assert server.process.wait(60) == 0
        assert [each["route"] for each in server.events("request")] == ["/v1/vectors"]


def failure_of(*arguments, **variables):
    result = run_gramvec("serve", *arguments, env=os.environ | variables)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    return result.stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_model_or_a_busy_port_is_one_line(tmp_path, model_path, workers):
    vec = tmp_path / "words.vec"
    vec.write_text("1 2\na 1 2\n")
    assert "gramvec import" in failure_of(vec, "--port", 0, "--workers", workers)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in failure_of(model_path, "--port", port, "--workers", workers)


def test_bad_settings_are_one_line(model_path):
    assert "Kubernetes" in failure_of(model_path, GRAMVEC_PORT="tcp://127.0.0.1:80")
    assert "GRAMVEC_MAX_K" in failure_of(model_path, GRAMVEC_MAX_K="0")
    assert "API key" in failure_of(model_path, GRAMVEC_API_KEY=" ")
    assert "GRAMVEC_MODELS" in failure_of(GRAMVEC_MODELS="")


@pytest.mark.parametrize("workers", [1, 2])
def test_another_programs_folder_of_metrics_is_left_alone(model_path, tmp_path, workers):
    variables = {"PROMETHEUS_MULTIPROC_DIR": str(tmp_path)}
    with serving(model_path, "--workers", workers, env=variables) as server:
        assert metric(server, "gramvec_model_info") == workers
    assert not list(tmp_path.iterdir())
