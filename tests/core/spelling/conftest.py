import pytest

import gramvec
from tests.core.spelling.vocabularies import COUNTS, write_model


@pytest.fixture(scope="package")
def english(tmp_path_factory):
    return gramvec.load(write_model(tmp_path_factory.mktemp("english") / "model", COUNTS))
