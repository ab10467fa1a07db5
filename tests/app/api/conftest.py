import os
from pathlib import Path

import pytest

from tests.app.serving import EXTENDED, KEY, ORIGIN, serving
from tests.helpers import syllable_words, write_random_model


@pytest.fixture(scope="session")
def foreign_metrics(tmp_path_factory):
    """Another program's folder of metrics, which servers inherit and must not use."""
    return tmp_path_factory.mktemp("metrics")


@pytest.fixture(scope="session")
def server(model_path, catalogue, foreign_metrics):
    """A model and a collection with default settings, for a user without a home folder."""
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    variables = {"HOME": os.devnull, "XDG_CACHE_HOME": cache}
    variables["PROMETHEUS_MULTIPROC_DIR"] = str(foreign_metrics)
    with serving(model_path, catalogue.path, env=variables) as running:
        yield running


@pytest.fixture(scope="session")
def http(server):
    return server.client


@pytest.fixture(scope="session")
def guarded(model_path, tmp_path_factory):
    """Two models behind a key, with CORS, small limits and the routes of `extended`."""
    other = write_random_model(tmp_path_factory.mktemp("models") / "other", syllable_words(3000))
    variables = {
        "GRAMVEC_MODELS": f"{model_path}, team/無作為={other}",
        "GRAMVEC_API_KEY": f"{KEY}\n",
        "GRAMVEC_CORS_ORIGINS": f"{ORIGIN}/",
        "GRAMVEC_MAX_BODY_BYTES": "100000",
        "GRAMVEC_MAX_WORD_LENGTH": "30",
        "GRAMVEC_MAX_TEXT_LENGTH": "60",
        "GRAMVEC_MAX_K": "1",
        "GRAMVEC_MAX_JSON_VALUES": "500",
        "GRAMVEC_MAX_HEADER_BYTES": "9000",
        "GRAMVEC_MAX_REPLY_BYTES": "8000",
    }
    flags = "--max-k 20 --max-batch 8 --max-json-depth 4 --max-results 100 --max-filter-words 3"
    with serving(*flags.split(), "--max-queue", 1, env=variables, program=EXTENDED) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.fixture(scope="session")
def hurried(model_path):
    """A second for each step of a request, and room for batches that need much longer."""
    flags = "--max-seconds 1 --max-batch 1000000 --max-body-bytes 200000000"
    with serving(model_path, *flags.split(), program=EXTENDED) as running:
        yield running
