import dataclasses
import re
from pathlib import Path

import pytest

import gramvec
from gramvec_app.api.settings import Limits, Settings, flag_of, name_folders


def test_models_are_named_after_their_folders_or_by_hand(tmp_path):
    (tmp_path / "dim=100").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "dim=100")
    named = name_folders([f"{tmp_path}/link/", f"{tmp_path}/dim=100", f"ja={tmp_path}/v2"])
    assert named == {
        "link": tmp_path / "link",
        "dim=100": tmp_path / "dim=100",
        "ja": tmp_path / "v2",
    }
    with pytest.raises(gramvec.InputError, match="NAME=PATH"):
        name_folders(["a/en", "b/en"])


def test_the_docs_give_each_setting_with_its_default_and_help():
    page = (Path(__file__).parents[3] / "docs/service.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(--\S+)` \| (\S+) \| (.+) \|$", page, re.MULTILINE)
    documented = {flag: (default.replace(",", ""), text) for flag, default, text in rows}
    words = {"None": "none", "True": "on", "False": "off"}
    declared = {}
    for field in (*dataclasses.fields(Settings), *dataclasses.fields(Limits)):
        if field.metadata:
            default = str(field.default).removesuffix(".0")
            declared[flag_of(field.name)] = words.get(default, default), field.metadata["help"]
    assert documented == declared
