"""Finding the vectors in what a user names: a file, or an archive with other files around them."""

import contextlib
import re
import zipfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gramvec._base.errors import InputError
from gramvec._convert.formats.fasttext_header import is_fasttext
from gramvec._convert.formats.source import Source
from gramvec._convert.formats.vectors_reader import starts_like_vectors
from gramvec._io.archives import Member, read_members
from gramvec._io.textfiles import display_name

_MOST_LISTED = 20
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
        # A ZIP can be, which spares converting a file in vain.
        with _only_source(path):
            pass
    with _only_source(path) if member is None else _named_source(path, member) as source:
        yield source


def near_miss(source: Source) -> str | None:
    """Say what a file is, and what to do, if it is often mistaken for one that can be imported."""
    head = source.peek(_SIGNATURE_BYTES)
    for signature, explanation in _NEAR_MISSES.items():
        if re.match(signature, head):
            return f"{source.name} is {explanation}"
    return None


@contextlib.contextmanager
def _only_source(path: Path) -> Iterator[Source]:
    with contextlib.closing(read_members(path)) as members:
        sources = _with_vectors(members, display_name(path))
        first = next(sources)
        yield first
        if others := [source.member for source in sources]:
            raise InputError(
                f"{display_name(path)} holds several files of vectors: "
                f"{_listed([first.member, *others])}; choose one with `member`"
            )


def _with_vectors(members: Iterator[Member], name: str) -> Iterator[Source]:
    """Yield the files that hold vectors, or refuse an archive that has none."""
    passed_over: list[str | None] = []
    is_found, explanation = False, None
    for source in map(Source, members):
        if source.member is None or is_fasttext(source) or starts_like_vectors(source):
            is_found = True
            yield source
        else:
            passed_over.append(source.member)
            explanation = explanation or near_miss(source)
    if not is_found:
        raise InputError(
            explanation
            or f"{name} holds no fastText, word2vec or GloVe file, but {_listed(passed_over)}; "
            "if the vectors are among these, name their file with `member`"
        )


@contextlib.contextmanager
def _named_source(path: Path, wanted: str) -> Iterator[Source]:
    passed_over: list[str | None] = []
    with contextlib.closing(read_members(path)) as members:
        for source in map(Source, members):
            if source.member is None:
                raise InputError(f"{source.name} is no ZIP or tar archive; leave `member` out")
            if PurePosixPath(source.member) == PurePosixPath(wanted):
                yield source
                deque(members, maxlen=0)
                return
            passed_over.append(source.member)
    raise InputError(
        f"{display_name(path)} holds no {wanted!r}, but {_listed(passed_over)}; "
        "pass one of these as `member`"
    )


def _listed(names: list[str | None]) -> str:
    listed = ", ".join(map(repr, names[:_MOST_LISTED])) or "nothing"
    return listed + (f" and {len(names) - _MOST_LISTED:,} more" if names[_MOST_LISTED:] else "")
