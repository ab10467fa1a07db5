import os
import subprocess
import sys

SCRIPT = """
import os, signal, sys
import gramvec
from tests.helpers import syllable_words, write_random_model

def build(name):
    model = write_random_model(f"{sys.argv[1]}/{name}", syllable_words(2100), dim=8, maxn=3)
    gramvec.compress(model, f"{model}-small", ngram_dsub=8)
    assert gramvec.load(f"{model}-small").neighbors("bado")

build("parent")
if not (child := os.fork()):
    signal.alarm(200)
    build("child")
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
"""


def test_a_forked_child_builds_indexes_and_codebooks_as_its_parent_did(tmp_path):
    environment = os.environ | {"OMP_WAIT_POLICY": "PASSIVE"}
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], env=environment, check=True)
    assert (tmp_path / "child-small").is_dir()
