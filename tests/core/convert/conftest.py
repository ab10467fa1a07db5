import pytest

from tests.core.convert.samples import train_fasttext


@pytest.fixture(scope="session")
def real_bin(tmp_path_factory):
    return train_fasttext(tmp_path_factory.mktemp("fasttext") / "skipgram.bin")


@pytest.fixture(scope="session")
def real_ftz(tmp_path_factory):
    """A classifier with everything quantised and most n-grams pruned."""
    quantize = {"cutoff": 900, "dsub": 4, "qnorm": True, "qout": True}
    path = tmp_path_factory.mktemp("fasttext") / "pruned.ftz"
    return train_fasttext(path, supervised=True, quantize=quantize, minn=2, maxn=4)
