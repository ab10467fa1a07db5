import sys

import pytest


@pytest.fixture
def without_torch(monkeypatch):
    for name in ("torch", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "gramvec._teacher.torch_runner", raising=False)
