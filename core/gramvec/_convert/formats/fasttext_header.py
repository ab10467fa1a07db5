"""The settings and sizes at the start of a fastText .bin or .ftz file."""

import math
import struct
from typing import NamedTuple

from gramvec._base.errors import InputError
from gramvec._convert.formats.source import MAX_DIM, Source
from gramvec._model.manifest import Settings

MAGIC = struct.pack("<i", 793712314)
NEWEST_VERSION = 12
NO_VERSION = 0  # files from before May 2017 have neither magic number nor version
NOT_PRUNED = -1

LOSSES = {1: "hs", 2: "ns", 3: "softmax", 4: "ova"}
MODELS = {1: "cbow", 2: "skipgram", 3: "supervised"}

VERSION = struct.Struct("<4xi")
FIELDS = struct.Struct("<12id3iq")
PRUNE_SIZE = struct.Struct("<q")
ENTRY = struct.Struct("<qb")  # after each word: its count, and whether it is a label
SHAPE = struct.Struct("<qq")

_FLORET_FIELDS = struct.Struct("<44x2i12x3i")
_MAX_NGRAM_LENGTH = 255
_RANGES: dict[str, tuple[float, float]] = {
    "dim": (1, MAX_DIM),
    "loss": (min(LOSSES), max(LOSSES)),
    "model": (min(MODELS), max(MODELS)),
    "maxn": (0, _MAX_NGRAM_LENGTH),
    "sample": (0, 1e18),
    **dict.fromkeys(("buckets", "minn", "words", "labels", "tokens"), (0, math.inf)),
}


class Header(NamedTuple):
    """The `FIELDS`, in the file's order."""

    dim: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    minn: int
    maxn: int
    lr_update_rate: int
    sample: float
    entries: int
    words: int
    labels: int
    tokens: int

    @property
    def is_supervised(self) -> bool:
        return MODELS[self.model] == "supervised"

    def settings(self, version: int, pruned: bool) -> Settings:
        # Classifiers record n-gram lengths that they did not use before version 12.
        unused = self.is_supervised and version < NEWEST_VERSION
        has_ngrams = self.buckets > 0 and self.maxn >= max(self.minn, 1) and not unused
        return Settings(
            dim=self.dim,
            minn=max(self.minn, 1) if has_ngrams else 0,
            maxn=self.maxn if has_ngrams else 0,
            buckets=self.buckets if has_ngrams else 0,
            pruned=pruned and has_ngrams,
            model=MODELS[self.model],
            loss=LOSSES[self.loss],
            window=self.window,
            epochs=self.epochs,
            negatives=self.negatives,
            min_count=self.min_count,
            sample=self.sample,
        )


def opening(header: Header) -> bytes:
    """All that comes before the words in a file of the newest version."""
    version = NEWEST_VERSION.to_bytes(4, "little")
    return MAGIC + version + FIELDS.pack(*header) + PRUNE_SIZE.pack(NOT_PRUNED)


def word_entry(word: str, count: int) -> bytes:
    return word.encode() + b"\0" + ENTRY.pack(count, False)


def dense_opening(rows: int, dim: int) -> bytes:
    """All that comes before the values of a matrix that is not quantised."""
    return b"\0" + SHAPE.pack(rows, dim)


def is_fasttext(source: Source) -> bool:
    head = source.peek(FIELDS.size)
    if head.startswith(MAGIC):
        return True
    header = Header(*FIELDS.unpack(head.ljust(FIELDS.size, b"\0")))
    return header.loss in LOSSES and header.model in MODELS and 1 <= header.dim <= MAX_DIM


def read_header(source: Source) -> tuple[int, Header, int | None]:
    """Return the file's version, its checked header, and how many buckets pruning has kept."""
    version = NO_VERSION
    if source.peek(len(MAGIC)) == MAGIC:
        (version,) = source.unpack(VERSION, "its header")
        if version not in (11, NEWEST_VERSION):
            raise InputError(
                f"{source.name} is a fastText model of version {version}, and gramvec reads "
                "versions 11 and 12; import its .vec file instead"
            )
    head = source.peek(_FLORET_FIELDS.size).ljust(_FLORET_FIELDS.size, b"\0")
    header = Header(*source.unpack(FIELDS, "its header"))
    if header.entries != header.words + header.labels:
        # floret keeps fastText's magic number and version, but puts two fields into the header.
        mode, hashes, entries, words, labels = _FLORET_FIELDS.unpack(head)
        if mode in (1, 2) and 1 <= hashes <= 4 and entries == words + labels:
            raise floret_refusal(source)
        raise source.damaged("its numbers of words and labels do not add up")
    for name, (least, most) in _RANGES.items():
        if not least <= (value := getattr(header, name)) <= most:
            raise source.damaged(f"its header gives {name} as {value:,}")
    (kept,) = source.unpack(PRUNE_SIZE, "its header") if version != NO_VERSION else (NOT_PRUNED,)
    return version, header, kept if kept >= 0 else None


def floret_refusal(source: Source) -> InputError:
    return InputError(
        f"{source.name} was written by floret, whose layout and hash are not fastText's; "
        "import the .vec file that floret saves beside it, which has the known words"
    )
