import pytest

import gramvec
from gramvec._collection import changing
from tests.core.collection.samples import PRODUCTS, topic_records


@pytest.fixture
def build(tmp_path):
    """Builds a collection of dicts, or of titles, in the test's own folder."""

    def build(records, **options):
        if isinstance(records, list) and records and isinstance(records[0], str):
            records = [{"title": title} for title in records]
        options = {"fields": ["title"], "force": True, **options}
        return gramvec.build_collection(records, tmp_path / "collection", **options)

    return build


@pytest.fixture
def many_segments(monkeypatch):
    """Keeps small segments apart, as those of a large collection are."""
    monkeypatch.setattr(changing, "_SMALL_BYTES", 0)
    monkeypatch.setattr(changing, "_CHEAP_SIZE", 0)


@pytest.fixture(scope="session")
def products(tmp_path_factory):
    path = tmp_path_factory.mktemp("collections") / "products"
    return gramvec.build_collection(PRODUCTS, path, fields=["title"], id="sku")


@pytest.fixture(scope="session")
def topics(tmp_path_factory, model_path):
    path = tmp_path_factory.mktemp("collections") / "topics"
    return gramvec.build_collection(topic_records(900), path, fields=["title"], model=model_path)
