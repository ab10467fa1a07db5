"""A model's known words as the bytes of .vec, word2vec or the Embedding Projector's files."""

import re
from collections.abc import Iterator

import orjson

from gramvec._base.arrays import Floats
from gramvec._base.progress import Progress
from gramvec._convert.rewriting import tracked_rows
from gramvec._model.folder import ModelFolder

# The Projector knows no quoting: it cuts at every tab and line feed, and skips a line that looks
# blank. Either would move all later labels to the wrong points.
_UNFIT_FOR_A_LABEL = re.compile(r"^[\s\ufeff]+\Z|[\x00-\x1f\x85\u2028\u2029]")


def vector_chunks(folder: ModelFolder, format: str, progress: Progress) -> Iterator[bytes]:
    """Yield a file of the format vec, word2vec or tsv. The last has the vectors alone."""
    words, rows = map(str.encode, folder.vocabulary), folder.tables.vectors
    if format != "tsv":
        yield b"%d %d\n" % (len(rows.codes), rows.dim)
    for block in tracked_rows(rows, "writing words", progress):
        if format == "tsv":
            yield b"".join(_as_text(row, b"\t") + b"\n" for row in block)
        else:
            values = (_as_text(row, b" ") if format == "vec" else row.tobytes() for row in block)
            yield b"".join(b"%b %b\n" % (next(words), each) for each in values)


def metadata_chunks(folder: ModelFolder) -> Iterator[bytes]:
    """Yield a label for each line of a tsv file. A single column must have no header."""
    for word in folder.vocabulary:
        yield _UNFIT_FOR_A_LABEL.sub(_escaped, word).encode() + b"\n"


def _escaped(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode().replace(" ", r"\x20")


def _as_text(vector: Floats, separator: bytes) -> bytes:
    """Print a vector's values with `separator` between them.

    orjson prints the shortest digits that read back as the same float32, and does so fast.
    """
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator)
