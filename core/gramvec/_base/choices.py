"""Named choices that `--help` lists, and which so must load without NumPy."""

from typing import Literal

EncodingErrors = Literal["strict", "replace"]
