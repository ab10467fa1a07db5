"""Converting the formats that hold only words and their vectors: .vec, word2vec and GloVe."""

import codecs
import itertools
import re
import statistics
from collections.abc import Iterator

import numpy as np

from gramvec._base.arrays import Floats, row_spans
from gramvec._base.errors import InputError
from gramvec._convert.formats.conversion import Conversion
from gramvec._convert.formats.fasttext_header import floret_refusal
from gramvec._convert.formats.source import MAX_DIM, Source
from gramvec._convert.formats.text_vectors import (
    MAX_LINE_BYTES,
    Line,
    count_values,
    numbered_lines,
    read_text,
)
from gramvec._convert.rewriting import tracked
from gramvec._model.manifest import Settings

Blocks = Iterator[tuple[list[bytes], Floats]]

_SIZES = re.compile(rb"\s*(\d{1,30})\s+(\d{1,30})\s*")
_FLORET_HEADER = re.compile(rb"(\d+ ){6}\D\S* \D\S*\s*")
# Keys such as the medical code 401.9 are numbers too, but seldom have so many decimals.
_VALUE = re.compile(rb"-?\d{1,2}(\.\d{3,}|(\.\d+)?[eE][-+]\d+)")
_NOT_TEXT = re.compile("[\0-\b\x0e-\x1f\ufffd]")
_SAMPLE_BYTES = 4096
_SAMPLE_LINES = 7


def convert_vectors(job: Conversion) -> Settings:
    """Convert a file of words and vectors. They have no counts, but the frequent ones are first."""
    job.format, dim, count, blocks = _recognise(job.source, job.most_words)

    def admitted() -> Iterator[Floats]:
        for words, rows in blocks:
            yield rows[job.admit(words)]
            if job.is_full:
                return

    total = min(filter(None, (count, job.most_words)), default=None)
    job.draft.write_table("vectors", dim, tracked(admitted(), "reading words", total, job.progress))
    job.write_vocabulary(np.zeros(len(job.keys), np.int64))
    return Settings(dim=dim)


def starts_like_vectors(source: Source) -> bool:
    """Tell a file of vectors from a README, a licence or a list of words and counts."""
    # Without NULs and a byte order mark, UTF-16 looks enough like UTF-8.
    head = source.peek(MAX_LINE_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    lines = re.split(rb"\n\s*", head.strip(), maxsplit=2)[:2]
    has_header = len(lines) == 2 and _SIZES.fullmatch(lines[0]) is not None
    return has_header or all(count_values(line) > 1 for line in lines)


def _recognise(source: Source, most_words: int | None) -> tuple[str, int, int | None, Blocks]:
    """Return the format, the dimension, the number of words if it is stated, and the body."""
    if source.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
        source.take(len(codecs.BOM_UTF8), "its first line")
    if b"\n" not in (head := source.peek(MAX_LINE_BYTES)) and len(head) == MAX_LINE_BYTES:
        raise _unknown_format(source)
    lines = numbered_lines(source)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{source.name} is empty; download or save it again")
    if b"\r" in first[1].strip():
        raise _unknown_format(source)
    if sizes := _SIZES.fullmatch(first[1]):
        return _with_header(source, lines, int(sizes[1]), int(sizes[2]), most_words)
    if _FLORET_HEADER.fullmatch(first[1]):
        raise floret_refusal(source)
    if not 1 <= count_values(first[1]) <= MAX_DIM:
        raise _unknown_format(source)
    source.kind = "GloVe text file"
    return _without_header(source, itertools.chain([first], lines))


def _without_header(source: Source, lines: Iterator[Line]) -> tuple[str, int, None, Blocks]:
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    # The first line alone would mislead if its word ended in a number.
    widths = [count_values(text) for _, text in sample]
    dim = min(widths[0], *statistics.multimode(filter(None, widths)))
    if all(_VALUE.fullmatch(text.split()[0]) for _, text in sample):
        raise InputError(
            f"{source.name} holds numbers and no words, as the Embedding Projector's vectors do; "
            "put each word before its values, as with `paste words.tsv vectors.tsv`"
        )
    return "glove", dim, None, read_text(source, itertools.chain(sample, lines), dim, False)


def _with_header(
    source: Source, lines: Iterator[Line], count: int, dim: int, most_words: int | None
) -> tuple[str, int, int, Blocks]:
    is_binary = _is_binary(source.peek(MAX_LINE_BYTES), dim)
    source.kind = "binary word2vec file" if is_binary else ".vec text file"
    if not 1 <= dim <= MAX_DIM:
        raise source.damaged(f"its header claims {dim:,} dimensions")
    least_bytes = min(count, most_words or count) * dim * (4 if is_binary else 2)
    source.expect(least_bytes, f"{count:,} words of {dim} values")
    if is_binary:
        return "word2vec", dim, count, _read_binary(source, count, dim)
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    is_dim_certain = any(count_values(text) == dim for _, text in sample)
    blocks = read_text(source, itertools.chain(sample, lines), dim, is_dim_certain)
    return "vec", dim, count, _counted(source, blocks, count)


def _is_binary(body: bytes, dim: int) -> bool:
    """Tell binary word2vec from .vec text.

    Both kinds have the same header. Text with a faulty first line must still count as text.
    """
    if count_values(body.lstrip().partition(b"\n")[0]) >= dim:
        return False
    values = body.partition(b" ")[2][: min(4 * dim, _SAMPLE_BYTES)]
    return bool(_NOT_TEXT.search(codecs.getincrementaldecoder("utf-8")("replace").decode(values)))


def _read_binary(source: Source, count: int, dim: int) -> Blocks:
    for start, stop in row_spans(count, dim):
        words, values = [], []
        for _ in range(start, stop):
            # The C tool ends each vector with a line break, and gensim does not.
            words.append(source.take_key(b" ").lstrip(b"\n"))
            values.append(source.take(4 * dim, "a vector"))
        yield words, np.frombuffer(b"".join(values), "<f4").reshape(-1, dim)
    if source.peek(_SAMPLE_BYTES).strip():
        raise source.damaged(f"it goes on after the {count:,} words that its header claims")


def _counted(source: Source, blocks: Blocks, count: int) -> Blocks:
    found = 0
    for words, rows in blocks:
        found += len(words)
        yield words, rows
    if found != count:
        raise InputError(
            f"{source.name} is a {source.kind} with {found:,} words, but its first line claims "
            f"{count:,}; download it again if it was cut off, or else correct that line"
        )


def _unknown_format(source: Source) -> InputError:
    return InputError(
        f"{source.name} is not a fastText .bin, .ftz or .vec, word2vec or GloVe file (as text, "
        "each line is a word and numbers such as -0.25, with spaces between and a line feed at "
        "the end); to learn vectors from a corpus, use `gramvec train`"
    )
