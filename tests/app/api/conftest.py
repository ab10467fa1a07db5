import pytest

from tests.app.serving import serving


@pytest.fixture(scope="session")
def server(model_path):
    """The topics model with default settings."""
    with serving(model_path) as running:
        yield running


@pytest.fixture(scope="session")
def http(server):
    return server.client
