"""Finding the vectors in what a user names: a file, or an archive with other files around them."""

import contextlib
import re
import zipfile
from collections import deque
from collections.abc import Generator, Iterator
from pathlib import Path, PurePosixPath

from gramvec._base.errors import InputError
from gramvec._convert.formats.fasttext_header import is_fasttext
from gramvec._convert.formats.source import Source
from gramvec._convert.formats.vectors_reader import starts_like_vectors
from gramvec._io.archives import read_members
from gramvec._io.tables.record import listed
from gramvec._io.textfiles import display_name

_SIGNATURE_BYTES = 32
_NEAR_MISSES = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as from gensim's save(), and loading one can run any code; in gensim, "
        "write it with save_facebook_model() or save_word2vec_format(), and import that"
    ),
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
}


@contextlib.contextmanager
def open_source(path: Path, member: str | None) -> Iterator[Source]:
    """Open a file, or the archive's `member`, or else its only file of vectors.

    A stream cannot be listed ahead, so leaving the block reads the rest of an archive, and may
    only then find damage or a second file of vectors.
    """
    if member is None and path.is_file() and zipfile.is_zipfile(path):
        # A ZIP is looked through first, which spares converting a file in vain.
        deque(_chosen(path, None), maxlen=0)
    with contextlib.closing(_chosen(path, member)) as sources:
        yield next(sources)
        deque(sources, maxlen=0)


def near_miss(source: Source) -> str | None:
    """Say what a file is, and what to do, if it is often mistaken for one that can be imported."""
    head = source.peek(_SIGNATURE_BYTES)
    for signature, explanation in _NEAR_MISSES.items():
        if re.match(signature, head):
            return f"{source.name} is {explanation}"
    return None


def _chosen(path: Path, wanted: str | None) -> Generator[Source, None, None]:
    """Yield the one file to import, and then read on. Refuse an archive with none or several."""
    found: list[str | None] = []
    others: list[str | None] = []
    name, explanation = display_name(path), None
    with contextlib.closing(read_members(path)) as members:
        for source in map(Source, members):
            if wanted is None:
                fits = source.member is None or is_fasttext(source) or starts_like_vectors(source)
            elif source.member is None:
                raise InputError(f"{source.name} is no ZIP or tar archive; leave `member` out")
            else:
                fits = not found and PurePosixPath(source.member) == PurePosixPath(wanted)
            (found if fits else others).append(source.member)
            if fits and len(found) == 1:
                yield source
            elif not (found or wanted):
                explanation = explanation or near_miss(source)
    if len(found) > 1:
        problem = f"{name} holds several files of vectors: {listed(found)}"
        raise InputError(f"{problem}; choose one with `member`")
    rest = listed(others) or "nothing"
    if not found and wanted is not None:
        raise InputError(f"{name} holds no {wanted!r}, but {rest}; pass one of these as `member`")
    if not found:
        raise InputError(
            explanation
            or f"{name} holds no fastText, word2vec or GloVe file, but {rest}; "
            "if the vectors are among these, name their file with `member`"
        )
