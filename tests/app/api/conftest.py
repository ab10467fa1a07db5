import os
from pathlib import Path

import pytest

from tests.app.serving import serving


@pytest.fixture(scope="session")
def server(model_path):
    """The topics model with default settings, for a user without a home folder."""
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    with serving(model_path, env={"HOME": os.devnull, "XDG_CACHE_HOME": cache}) as running:
        yield running


@pytest.fixture(scope="session")
def http(server):
    return server.client
