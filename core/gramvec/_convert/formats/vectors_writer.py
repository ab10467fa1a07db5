"""A model's known words as the bytes of .vec, word2vec or the Embedding Projector's files."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import orjson

from gramvec._base.arrays import Floats
from gramvec._base.progress import Progress
from gramvec._convert.rewriting import tracked_rows
from gramvec._model.folder import ModelFolder

# The Projector knows no quoting: it cuts at every tab and line feed, and skips a line that looks
# blank. Either would move all later labels to the wrong points.
_UNFIT_FOR_A_LABEL = re.compile(r"^[\s\ufeff]+\Z|[\x00-\x1f\x85\u2028\u2029]")


def vec_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    return _with_words(folder, lambda vector: _as_text(vector, b" "), progress)


def word2vec_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    return _with_words(folder, np.ndarray.tobytes, progress)


def tsv_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    """Yield the vectors alone, one to a line."""
    for block in tracked_rows(folder.tables.vectors, "writing words", progress):
        yield b"".join(_as_text(vector, b"\t") + b"\n" for vector in block)


def metadata_chunks(folder: ModelFolder) -> Iterator[bytes]:
    """Yield a label for each line of `tsv_chunks`. A single column must have no header."""
    for word in folder.vocabulary:
        yield _UNFIT_FOR_A_LABEL.sub(_escaped, word).encode() + b"\n"


def _escaped(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode().replace(" ", r"\x20")


def _with_words(
    folder: ModelFolder, encode: Callable[[Floats], bytes], progress: Progress
) -> Iterator[bytes]:
    words, rows = map(str.encode, folder.vocabulary), folder.tables.vectors
    yield b"%d %d\n" % (len(rows.codes), rows.dim)
    for block in tracked_rows(rows, "writing words", progress):
        yield b"".join(b"%b %b\n" % (next(words), encode(row)) for row in block)


def _as_text(vector: Floats, separator: bytes) -> bytes:
    """Print a vector's values with `separator` between them.

    orjson prints the shortest digits that read back as the same float32, and does so fast.
    """
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator)
