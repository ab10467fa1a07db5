"""A model's known words as the bytes of .vec, word2vec or the Embedding Projector's files."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import orjson

from gramvec._base.arrays import Floats, spans
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._model.folder import ModelFolder
from gramvec._tables.rows import blocks

_LABELS_AT_ONCE = 1 << 16
# The Projector knows no quoting: it cuts at every tab and line feed, and skips a line that looks
# blank. Either would move all later labels to the wrong points.
_UNFIT_FOR_A_LABEL = re.compile(r"^[\s\ufeff]+\Z|[\x00-\x1f\x85\u2028\u2029]")


def vec_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    return _with_words(folder, lambda vector: _as_text(vector, b" "), progress)


def word2vec_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    return _with_words(folder, np.ndarray.tobytes, progress)


def tsv_chunks(folder: ModelFolder, progress: Progress) -> Iterator[bytes]:
    """Yield the vectors alone, one to a line."""
    for _, block in _tracked_blocks(folder, progress):
        yield b"".join(_as_text(vector, b"\t") + b"\n" for vector in block)


def metadata_chunks(folder: ModelFolder) -> Iterator[bytes]:
    """Yield a label for each line of `tsv_chunks`. A single column must have no header."""
    vocabulary = folder.vocabulary
    for start, stop in spans(len(vocabulary), _LABELS_AT_ONCE):
        labels = (_UNFIT_FOR_A_LABEL.sub(_escaped, word) for word in vocabulary[start:stop])
        yield "".join(f"{label}\n" for label in labels).encode()


def _escaped(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode().replace(" ", r"\x20")


def _with_words(
    folder: ModelFolder, encode: Callable[[Floats], bytes], progress: Progress
) -> Iterator[bytes]:
    vocabulary = folder.vocabulary
    yield b"%d %d\n" % (len(vocabulary), folder.tables.vectors.dim)
    for start, block in _tracked_blocks(folder, progress):
        records = zip(vocabulary[start : start + len(block)], block, strict=True)
        yield b"".join(b"%b %b\n" % (word.encode(), encode(row)) for word, row in records)


def _tracked_blocks(folder: ModelFolder, progress: Progress) -> Iterator[tuple[int, Floats]]:
    for start, block in blocks(folder.tables.vectors):
        yield start, block
        progress(ProgressEvent("writing words", start + len(block), len(folder.vocabulary)))


def _as_text(vector: Floats, separator: bytes) -> bytes:
    """Print a vector's values with `separator` between them.

    orjson prints the shortest digits that read back as the same float32, and does so fast.
    """
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator)
