import pytest

import gramvec
from gramvec_app.api.settings import name_models


def test_models_are_named_after_their_folders_or_by_hand(tmp_path):
    (tmp_path / "dim=100").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "dim=100")
    named = name_models([f"{tmp_path}/link/", f"{tmp_path}/dim=100", f"ja={tmp_path}/v2"])
    assert named == {
        "link": tmp_path / "link",
        "dim=100": tmp_path / "dim=100",
        "ja": tmp_path / "v2",
    }
    with pytest.raises(gramvec.InputError, match="NAME=PATH"):
        name_models(["a/en", "b/en"])
