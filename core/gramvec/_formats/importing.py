"""Recognising a file by its content, and making a model folder of it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, silent
from gramvec._formats.conversion import Conversion
from gramvec._formats.fasttext_header import is_fasttext
from gramvec._formats.fasttext_reader import FastTextReader
from gramvec._formats.keys import Keys
from gramvec._formats.source import Source, open_source
from gramvec._formats.vectors_reader import convert_vectors
from gramvec._store.manifest import Description
from gramvec._store.model_folder import read_vocabulary
from gramvec._text.tokenizers import get_tokenizer
from gramvec._writer import describe_tokenizer, draft_model

_SIGNATURE_BYTES = 512
_NEAR_MISSES = {
    rb"PK\x03\x04": "a ZIP archive; unpack it, and import the .bin, .vec or .txt file inside",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it, and import the .bin, .vec or .txt file inside",
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as from gensim's save(), and loading one can run any code; in gensim, "
        "write it with save_facebook_model() or save_word2vec_format(), and import that"
    ),
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
}


@dataclass(frozen=True)
class ImportReport:
    """What `import_model` read.

    `format` is fasttext, ftz, vec, word2vec or glove.

    Without n-grams, unknown words are `empty`. `escaped_keys` were not valid UTF-8, and now spell
    such bytes as in `caf\xe9`. `skipped_keys` were empty, or repeated an earlier word.
    """

    format: str
    words: int
    dim: int
    has_ngrams: bool
    has_contexts: bool
    escaped_keys: int
    skipped_keys: int


def import_model(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    max_words: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Convert a fastText, word2vec or GloVe file into a model folder.

    Args:
        file: The file, compressed or not, or "-" for standard input.
        output: The folder to write.
        max_words: Keep only this many of the most frequent words.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.import_model("cc.en.300.bin.gz", "en", max_words=500_000)
    """
    if max_words is not None and (not isinstance(max_words, int | np.integer) or max_words < 1):
        raise InputError(f"`max_words` must be a whole number of at least 1, not {max_words!r}")
    path, progress = Path(file), progress or silent
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a fastText, word2vec or GloVe file")
    # The draft refuses values that are not finite, so NumPy need not warn of them.
    with draft_model(output, force) as draft, np.errstate(over="ignore", invalid="ignore"):
        with open_source(path) as source:
            report, description = _convert(
                Conversion(source, Keys(max_words), draft, progress), max_words
            )
        draft.publish(description, progress)
    return report


def _convert(conversion: Conversion, max_words: int | None) -> tuple[ImportReport, Description]:
    source, keys = conversion.source, conversion.keys
    if is_fasttext(source):
        converted = FastTextReader(conversion).convert()
    else:
        _refuse_near_misses(source)
        converted = convert_vectors(conversion, max_words)
    arrays = conversion.draft.arrays()
    report = ImportReport(
        format=converted.format,
        words=len(read_vocabulary(arrays)),
        dim=converted.settings.dim,
        has_ngrams=converted.settings.maxn > 0,
        has_contexts="context_vectors" in arrays,
        escaped_keys=keys.escaped,
        skipped_keys=keys.skipped,
    )
    step = {
        "step": "import",
        "file": Path(source.name).name,
        "format": report.format,
        "max_words": max_words and int(max_words),
        "escaped_keys": report.escaped_keys,
        "skipped_keys": report.skipped_keys,
    }
    return report, Description(
        settings=converted.settings,
        tokenizer=describe_tokenizer(get_tokenizer("whitespace")),
        tokens=converted.tokens,
        history=[step],
    )


def _refuse_near_misses(source: Source) -> None:
    head = source.peek(_SIGNATURE_BYTES)
    for signature, explanation in _NEAR_MISSES.items():
        if re.match(signature, head, re.DOTALL):
            raise InputError(f"{source.name} is {explanation}")
