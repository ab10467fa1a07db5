import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.files import CHECKOUT, instructions


def pins():
    lines = (CHECKOUT / "deploy/requirements.txt").read_text().splitlines()
    return dict(line.split("==") for line in lines if not line.startswith("#"))


def test_pins_satisfy_the_project_with_its_extras():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = project["dependencies"] + extras["ja"] + extras["dask"] + extras["parquet"]
    for needed in map(Requirement, wanted):
        assert pins()[canonicalize_name(needed.name)] in needed.specifier, needed


def test_everything_copied_exists_and_is_let_into_the_build():
    allowed = (CHECKOUT / ".dockerignore").read_text().splitlines()
    copies = [value for name, value in instructions() if name == "COPY" and "--from" not in value]
    sources = [source for value in copies for source in value.split()[:-1]]
    assert "core" in sources
    for source in sources:
        assert (CHECKOUT / source).exists()
        assert f"!{source}" in allowed
