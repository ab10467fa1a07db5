import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest

from gramvec import InputError, embed_to_file

TEXTS = [f"café {'piano ' * (number % 50)}" for number in range(3000)]


def test_both_formats_hold_what_embed_returns(model, tmp_path):
    frame, expected = pd.DataFrame({"id": range(3000), "text": TEXTS}), model.embed(TEXTS, "sif")
    for name in ("out.npy", "out.parquet"):
        report = embed_to_file(model, frame, tmp_path / name, field="text", pooling="sif")
        assert (report.rows, report.dim, report.empty) == (3000, 24, 0)
    assert np.array_equal(np.load(tmp_path / "out.npy", mmap_mode="r"), expected)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert written["text"].to_list() == TEXTS
    assert np.array_equal(written["vector"].to_numpy(), expected)


@pytest.mark.parametrize("name", ["out.npy", "out.parquet"])
@pytest.mark.parametrize("source", [[*TEXTS, None], []], ids=["bad item", "empty"])
def test_a_failure_leaves_the_old_file_and_nothing_else(model, tmp_path, name, source):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError):
        embed_to_file(model, source, tmp_path / name, force=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "old"}


def test_the_input_and_the_model_are_never_written_over(model_path, tmp_path):
    model = shutil.copytree(model_path, tmp_path / "model")
    pd.DataFrame({"text": TEXTS}).to_parquet(table := tmp_path / "in.parquet")
    (link := tmp_path / "link.parquet").symlink_to(table)
    for source, output in ((table, table), (table, link), (tmp_path, table)):
        with pytest.raises(InputError, match="is also the input"):
            embed_to_file(model, source, output, field="text", force=True)
    with pytest.raises(InputError, match="inside a model"):
        embed_to_file(model, table, model / "vectors.npy", field="text", force=True)


def test_an_unknown_ending_is_refused(model, tmp_path):
    with pytest.raises(InputError, match=r"\.npy or \.parquet"):
        embed_to_file(model, TEXTS, tmp_path / "out.csv")
