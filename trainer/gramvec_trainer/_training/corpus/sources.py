"""From what users call a corpus to pieces of text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gramvec import FilePath, Progress
from gramvec._toolkit.choices import field_names
from gramvec._toolkit.reading import ReadOptions, read_pieces
from gramvec_trainer._training.recipe.config import TrainConfig

Corpus = FilePath | Iterable[FilePath] | Iterable[Iterable[str]] | Iterable[Mapping[str, Any]]


def read_corpus(corpus: Corpus, config: TrainConfig, progress: Progress) -> Iterator[str]:
    """The whole text in one pass, in pieces of any length. Every file and item ends a line."""
    return read_pieces(corpus, read_options(config), progress)


def read_options(config: TrainConfig) -> ReadOptions:
    config = config.with_defaults()
    fields = field_names(config.field)
    return ReadOptions(fields, config.encoding, config.encoding_errors, config.sheet)
