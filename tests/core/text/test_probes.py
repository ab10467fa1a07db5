import json
import shutil
import warnings

import pytest

import gramvec


def test_another_icu_is_pointed_out_only_if_it_cuts_differently(model_path, tmp_path):
    manifest = shutil.copytree(model_path, tmp_path / "model") / "manifest.json"
    fields = json.loads(manifest.read_text())
    fields["tokenizer"]["versions"]["icu"] = "60.1"
    manifest.write_text(json.dumps(fields))
    with warnings.catch_warnings(action="error"):
        gramvec.load(manifest.parent).tokenize("a")

    text, tokens = next(iter(fields["tokenizer"]["probes"].items()))
    assert tokens.split() == gramvec.load(model_path).tokenize(text)
    fields["tokenizer"]["probes"][text] = tokens.replace(" ", "", 1)
    manifest.write_text(json.dumps(fields))
    with pytest.warns(match=r"made with ICU 60\.1, which cut '京都の "):
        gramvec.load(manifest.parent).tokenize("a")
