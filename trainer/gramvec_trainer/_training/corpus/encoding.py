"""Reading a corpus once, to a vocabulary and a file of word ids."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.system import do_behind, explain_write_errors
from gramvec._toolkit.text import get_tokenizer
from gramvec._toolkit.words import LINE_BREAK, Counts, Vocabulary, hash_tokens
from gramvec_trainer._training.corpus.checks import check_usable
from gramvec_trainer._training.corpus.segmenting import text_blocks
from gramvec_trainer._training.corpus.sources import Corpus, read_corpus
from gramvec_trainer._training.corpus.spilling import CountedText
from gramvec_trainer._training.corpus.vocabulary import choose_vocabulary
from gramvec_trainer._training.recipe.config import TrainConfig
from gramvec_trainer._training.recipe.rules import min_count_for

# Little-endian int32 word ids, with `LINE_BREAK` between lines.
IDS_FILE = "corpus.ids"


class EncodedCorpus(NamedTuple):
    """What reading a corpus found."""

    vocabulary: Vocabulary
    length: int  # of the ids, with their line breaks
    words: int
    tokens: int  # also those that are not in the vocabulary
    digest: str  # of the vocabulary and the ids
    summary: dict[str, int]


def encode_corpus(
    corpus: Corpus,
    config: TrainConfig,
    scratch: Path,
    threads: int,
    progress: Progress,
    base: Vocabulary | None = None,
    grow: bool = True,
) -> EncodedCorpus:
    """Write `IDS_FILE` in the folder `scratch`.

    The vocabulary is `base` with the corpus's counts and new words added, or, without `grow`,
    exactly `base`.
    """
    with counting(read_corpus(corpus, config, progress), config, scratch, threads) as counted:
        check_usable([counted.stats], config.with_defaults().tokenizer)
        if base is None or grow:
            least = min_count_for(config, counted.tokens)
            base = choose_vocabulary(_reported(counted, progress), least, base)
        encoded = write_ids(counted, base, scratch / IDS_FILE, progress)
    if not encoded.words:
        raise InputError(
            "no word of the corpus is in the model's vocabulary; check its language and `encoding`"
        )
    return encoded


@contextlib.contextmanager
def counting(
    pieces: Iterable[str], config: TrainConfig, scratch: Path, threads: int
) -> Iterator[CountedText]:
    """Segment and count text, and keep it in a new folder in `scratch` during the block."""
    tokenizer = get_tokenizer(config.with_defaults().tokenizer)
    with explain_write_errors(scratch):
        workspace = tempfile.TemporaryDirectory(prefix="counting-", dir=scratch)
    with workspace as folder:
        counted = CountedText(Path(folder), may_have_clauses=tokenizer.name != "words")
        blocks, ahead = text_blocks(pieces, tokenizer), 2 * threads + 8
        do_behind(counted.add, blocks, threads, lambda x: hash_tokens(tokenizer.segment(x)), ahead)
        counted.flush()
        yield counted


def write_ids(
    counted: CountedText, vocabulary: Vocabulary, path: Path, progress: Progress
) -> EncodedCorpus:
    digest = xxhash.xxh3_128()
    for array in (*vocabulary.strings, vocabulary.counts):
        digest.update(array.data)
    length = words = 0
    with explain_write_errors(path), path.open("wb") as file:
        for ids in counted.encode(vocabulary):
            stored = ids.astype("<i4", copy=False).data
            file.write(stored)
            digest.update(stored)
            length += len(ids)
            words += int(np.count_nonzero(ids != LINE_BREAK))
            progress(ProgressEvent("encoding", words))
    summary = {
        "lines": counted.lines,
        "rare_tokens": counted.tokens - counted.long_tokens - words,
        "long_tokens_dropped": counted.long_tokens,
    }
    return EncodedCorpus(vocabulary, length, words, counted.tokens, digest.hexdigest(), summary)


def _reported(counted: CountedText, progress: Progress) -> Iterator[Counts]:
    done = 0
    for part in counted.counts():
        done += int(part.counts.sum())
        progress(ProgressEvent("counting", done, counted.tokens - counted.long_tokens))
        yield part
