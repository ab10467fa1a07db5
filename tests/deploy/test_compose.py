import os
import shutil
import subprocess

import pytest
import yaml

from tests.deploy.files import CHECKOUT, parse_gramvec
from tests.programs import find_program, output_of


def compose_command():
    plugin = ["docker", "compose"]
    if shutil.which("docker") and not subprocess.run([*plugin, "version"], check=False).returncode:
        return plugin
    return [find_program("docker-compose")]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    corpus = str(tmp_path_factory.mktemp("my corpus"))
    variables = {**os.environ, "CORPUS": corpus, "TRAIN_FLAGS": "--tokenizer sudachi --dim 50"}
    variables["GRAMVEC_WRITE_KEY"] = "secret"
    found = {}
    for file in ("compose.yaml", "compose.dask.yaml", "compose.collection.yaml"):
        text = output_of(
            *compose_command(), "-f", CHECKOUT / "deploy" / file, "config", env=variables
        )
        found |= yaml.safe_load(text)["services"]
    return found


def test_the_commands_are_ones_that_gramvec_takes(services):
    for name in ("train", "dask-train"):
        options = parse_gramvec(services[name]["command"])
        assert options["force"], "a second run must be able to replace the model"
        assert (options["tokenizer"], options["dim"]) == ("sudachi", 50)
    assert parse_gramvec(services["serve"]["command"])


def test_only_the_writer_may_change_the_collection(services):
    writer, reader = (parse_gramvec(services[name]["command"]) for name in ("writer", "reader"))
    assert (writer["writable"], reader["writable"]) == (True, False)
    assert writer["folders"] == reader["folders"]
    assert services["writer"]["environment"]["GRAMVEC_API_KEY"] == "secret"


def test_serving_waits_for_training(services):
    assert services["serve"]["depends_on"]["train"]["condition"] == "service_completed_successfully"


def test_only_the_service_is_published_and_only_on_loopback(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert set(published) == {"serve", "writer", "reader"}
    assert all("127.0.0.1" in str(port) for ports in published.values() for port in ports)
    assert list(services["dask-scheduler"]["networks"]) == ["dask"]


def test_every_root_is_read_only(services):
    assert all(service["read_only"] for service in services.values())


def test_a_dask_workers_memory_does_not_depend_on_the_number_of_cores(services):
    assert "4GiB" in str(services["dask-worker"]["command"]).partition("--memory-limit")[2]
