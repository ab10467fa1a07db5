"""Other people's programs that tests need: a browser, Compose and kubectl."""

import os
import shutil
import subprocess

import pytest


def find_program(*names):
    """A developer may lack a program, but CI must not pass by skipping."""
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout
