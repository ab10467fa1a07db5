import pytest

import gramvec
from tests.app.catalogue import RECORDS


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory, model):
    """`RECORDS` as a collection that holds the topics model. Tests must not change it."""
    path = tmp_path_factory.mktemp("collections") / "catalogue"
    return gramvec.build_collection(RECORDS, path, fields="title", id="sku", model=model)
