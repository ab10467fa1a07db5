"""From what users call a corpus to pieces of text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from gramvec import ProgressEvent
from gramvec._base.progress import Progress
from gramvec._io.archives import members_of
from gramvec._io.choices import field_names
from gramvec._io.sources import File, classify, find_files
from gramvec._io.tables.record import ReadOptions, warn
from gramvec._io.textfiles import FilePath, display_name, open_raw
from gramvec._io.texts import TextReader, as_lines
from gramvec_trainer._training.config.config import TrainConfig

Corpus = FilePath | Iterable[FilePath] | Iterable[Iterable[str]] | Iterable[Mapping[str, Any]]


def read_corpus(corpus: Corpus, config: TrainConfig, progress: Progress) -> Iterator[str]:
    """The whole text in one pass, in pieces of any length. Every file and item ends a line."""
    paths, items = classify(corpus)
    if paths:
        return _read_files(find_files(paths), text_reader(config), progress)
    return _read_items(items, text_reader(config), progress)


def text_reader(config: TrainConfig, warn: Callable[[str], None] = warn) -> TextReader:
    fields = field_names(config.field)
    return TextReader(ReadOptions(fields, config.encoding, config.encoding_errors, warn=warn))


def _read_files(files: list[File], reader: TextReader, progress: Progress) -> Iterator[str]:
    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else None
    done = 0
    for file in files:
        start = done
        with open_raw(file.path) as stored:
            for member in members_of(stored, display_name(file.path)):
                before = done
                for piece in reader.pieces(member):
                    done = start + stored.tell() if total else before + member.stream.tell()
                    progress(ProgressEvent("reading", done, total, "bytes"))
                    yield piece
        # ZIP and Parquet files are not read to their last byte.
        if total and done != start + (file.size or 0):
            done = start + (file.size or 0)
            progress(ProgressEvent("reading", done, total, "bytes"))
    reader.finish()


def _read_items(items: Iterable[object], reader: TextReader, progress: Progress) -> Iterator[str]:
    done = 0
    for texts in reader.item_batches(items):
        progress(ProgressEvent("reading", done, None, "lines"))
        done += len(texts)
        yield as_lines(texts)
    reader.finish()
