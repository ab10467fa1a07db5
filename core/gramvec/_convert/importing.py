"""Making a model folder of a fastText, word2vec or GloVe file."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, silent
from gramvec._convert.fitting.ngrams import add_ngrams
from gramvec._convert.formats.conversion import Conversion
from gramvec._convert.formats.fasttext_header import is_fasttext
from gramvec._convert.formats.fasttext_reader import FastTextReader
from gramvec._convert.formats.recognising import near_miss, open_source
from gramvec._convert.formats.vectors_reader import convert_vectors
from gramvec._io.arguments import check_whole
from gramvec._io.choices import check_encoding
from gramvec._io.textfiles import FilePath, display_name
from gramvec._model.manifest import Description
from gramvec._model.writer import describe_tokenizer, draft_model
from gramvec._text.tokenizers import get_tokenizer


@dataclass(frozen=True)
class ImportReport:
    r"""What `import_model` read.

    `format` is fasttext, ftz, vec, word2vec or glove.

    Without n-grams, unknown words are `empty`. `escaped_keys` were not valid in the `encoding`, and
    now spell such bytes as in `caf\xe9`. `skipped_keys` were empty, or repeated an earlier word.
    `member` is the file that was read, if it came from an archive.

    After `fit_ngrams`, `held_out_cosine` is the mean cosine between composed and true vectors, over
    words that were left out of the fit. A file of under 50 words has none to spare.
    """

    format: str
    words: int
    dim: int
    has_ngrams: bool
    has_contexts: bool
    escaped_keys: int
    skipped_keys: int
    member: str | None = None
    held_out_cosine: float | None = None


def import_model(
    file: FilePath,
    output: FilePath,
    *,
    max_words: int | None = None,
    tokenizer: str | None = None,
    encoding: str = "utf-8",
    member: str | None = None,
    fit_ngrams: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Convert a fastText, word2vec or GloVe file into a model folder.

    Args:
        file: The file, compressed or not, a ZIP or tar archive of it, or "-" for standard input.
        output: The folder to write.
        max_words: Keep only this many of the most frequent words.
        tokenizer: What splits and folds queries. By default they are split at spaces, and only what
            the file lacks is cut and folded further. `whitespace` reads them as fastText does.
        encoding: The encoding of the file's words.
        member: The file to read, if an archive holds several with vectors.
        fit_ngrams: If the file has no n-grams, fit some, so that unknown words get vectors.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.import_model("cc.en.300.bin.gz", "en", max_words=500_000)
    """
    check_whole(1, max_words=max_words, optional=True)
    path, progress = Path(file), progress or silent
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a fastText, word2vec or GloVe file")
    reader = get_tokenizer(tokenizer or "whitespace", as_written=tokenizer != "whitespace")
    check_encoding(encoding)
    # The draft refuses values that are not finite, so NumPy need not warn of them.
    with draft_model(output, force) as draft, np.errstate(over="ignore", invalid="ignore"):
        with open_source(path, member) as source:
            job = Conversion(source, draft, progress, max_words and int(max_words), encoding)
            if is_fasttext(source):
                settings = FastTextReader(job).convert()
            elif explanation := near_miss(source):
                raise InputError(explanation)
            else:
                settings = convert_vectors(job)
        cosine = None
        if fit_ngrams and settings.maxn:
            message = f"{source.name} has n-grams of its own, so `fit_ngrams=True` changes nothing"
            warnings.warn(message, stacklevel=2)
        elif fit_ngrams:
            settings, cosine = add_ngrams(draft, settings, progress)
        facts: dict[str, Any] = {
            "member": source.member,
            "format": job.format,
            "escaped_keys": job.escaped,
            "skipped_keys": job.skipped,
            "held_out_cosine": cosine,
        }
        step = {"step": "import", "file": Path(display_name(path)).name, "encoding": encoding}
        description = Description(
            settings=settings,
            tokenizer=describe_tokenizer(reader),
            tokens=job.tokens,
            history=[{**step, "max_words": job.most_words, **facts}],
        )
        has_contexts = "context_vectors" in draft.arrays()
        draft.publish(description, progress)
    return ImportReport(
        words=len(job.keys),
        dim=settings.dim,
        has_ngrams=settings.maxn > 0,
        has_contexts=has_contexts,
        **facts,
    )
