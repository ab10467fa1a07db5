"""Reading a corpus once, to a vocabulary and a file of word ids."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.system import explain_write_errors
from gramvec._toolkit.text import Tokenizer, get_tokenizer
from gramvec._toolkit.words import LINE_BREAK, Counts, HashedWords, Vocabulary, hash_tokens
from gramvec_trainer._training.config.config import TrainConfig
from gramvec_trainer._training.corpus.checks import check_segmented, clause_bytes
from gramvec_trainer._training.corpus.segmenting import process_blocks, text_blocks
from gramvec_trainer._training.corpus.sources import Corpus, read_corpus
from gramvec_trainer._training.corpus.spilling import CountedText
from gramvec_trainer._training.corpus.vocabulary import choose_vocabulary, no_words_error


@dataclass(frozen=True)
class EncodedCorpus:
    """A corpus as a vocabulary and a file of word ids.

    `ids_path` holds `length` little-endian int32: `words` ids, and `LINE_BREAK` between lines.

    `tokens` also counts the tokens that were left out. `digest` covers the vocabulary and the ids.
    """

    vocabulary: Vocabulary
    ids_path: Path
    length: int
    words: int
    tokens: int
    digest: str
    summary: dict[str, int]


class TextStats(NamedTuple):
    """What tells whether text can be trained on. Each field adds up over parts."""

    bytes: int
    clause_bytes: int
    tokens: int
    long_tokens: int


def encode_corpus(
    corpus: Corpus,
    config: TrainConfig,
    scratch: Path,
    threads: int,
    progress: Progress,
    base: Vocabulary | None = None,
    grow: bool = True,
    min_count: Callable[[int], int] | None = None,
) -> EncodedCorpus:
    """Write the ids into the folder `scratch`.

    The vocabulary is `base` with the corpus's counts and new words added, or, without `grow`,
    exactly `base`. Given the corpus's number of tokens, `min_count` returns the count that a new
    word must reach, in place of `config.min_count`.
    """
    tokenizer = get_tokenizer(config.tokenizer)
    with explain_write_errors(scratch):
        workspace = tempfile.TemporaryDirectory(prefix="counting-", dir=scratch)
    with workspace as folder:
        counted, stats = count_text(
            read_corpus(corpus, config, progress), tokenizer, Path(folder), threads
        )
        check_usable([stats], config.tokenizer)
        if base is None or grow:
            least = min_count(counted.tokens) if min_count else config.min_count
            base = choose_vocabulary(_reported(counted, progress), least, base)
        encoded = write_ids(counted, base, scratch / "corpus.ids", progress)
    if not encoded.words:
        raise InputError(
            "no word of the corpus is in the model's vocabulary; check its language and `encoding`"
        )
    return encoded


def count_text(
    pieces: Iterable[str], tokenizer: Tokenizer, folder: Path, threads: int
) -> tuple[CountedText, TextStats]:
    """Segment and count text, keeping it in the empty `folder`."""
    counted = CountedText(folder)
    all_bytes = in_clauses = 0

    def prepare(block: str) -> tuple[HashedWords, int]:
        segmented = tokenizer.segment(block)
        return hash_tokens(segmented), clause_bytes(segmented, tokenizer.name)

    def add(prepared: tuple[HashedWords, int]) -> None:
        nonlocal all_bytes, in_clauses
        tokens, block_in_clauses = prepared
        counted.add(tokens)
        all_bytes += len(tokens.text)
        in_clauses += block_in_clauses

    process_blocks(text_blocks(pieces, tokenizer), threads, prepare, add)
    counted.flush()
    return counted, TextStats(all_bytes, in_clauses, counted.tokens, counted.long_tokens)


def check_usable(part_stats: Iterable[TextStats], tokenizer: str) -> None:
    """Judge the corpus as a whole, from the statistics of all its parts."""
    whole = TextStats(*map(sum, zip(*part_stats, strict=True)))
    check_segmented(whole.bytes, whole.clause_bytes, tokenizer)
    if whole.tokens == whole.long_tokens:
        raise no_words_error(whole.long_tokens)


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
    return EncodedCorpus(
        vocabulary, path, length, words, counted.tokens, digest.hexdigest(), summary
    )


def _reported(counted: CountedText, progress: Progress) -> Iterator[Counts]:
    done = 0
    for part in counted.counts():
        done += int(part.counts.sum())
        progress(ProgressEvent("counting", done, counted.tokens - counted.long_tokens))
        yield part
