"""A sentence-transformers model as a teacher. PyTorch is imported only when one is loaded."""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gramvec import FilePath, InputError, ResourceError
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.system import checksum, map_file

_TEXTS_AT_ONCE = 128
_KINDS = "a sentence-transformers name or folder, or a gramvec model"


class Transformer:
    """A model from the Hugging Face Hub or a folder, on a GPU if there is one.

    `revision` is its commit, or a digest of a folder's files.
    """

    def __init__(self, source: FilePath) -> None:
        name, path = os.fspath(source), Path(source)
        if path.is_file():
            raise InputError(
                f"the teacher {name} is a file, but must be {_KINDS}; published vectors become "
                f"one with `gramvec import {name} -o MODEL`"
            )
        if not name or not (path.is_dir() or _could_be_on_hub(source)):
            raise InputError(f"the teacher {name!r} does not exist; `teacher` must be {_KINDS}")
        self._model = _load(name)
        self.name: str
        self.revision: str | None
        if path.is_dir():
            self.name, self.revision = path.resolve().name, _digest(path)
        else:
            card = self._model.model_card_data
            self.name, self.revision = card.base_model or name, card.base_model_revision

    def encode(self, texts: list[str]) -> Floats:
        """Encode texts of equally many tokens together, since padding costs as much as text."""
        mask = self._model.preprocess(texts).get("attention_mask")
        lengths = np.zeros(len(texts)) if mask is None else mask.sum(dim=1).numpy()
        groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        parts = [
            self._model.encode(
                [texts[row] for row in rows], batch_size=_TEXTS_AT_ONCE, show_progress_bar=False
            )
            for rows in groups
        ]
        vectors: Floats = np.concatenate(parts)[np.argsort(np.concatenate(groups))]
        return vectors


def _could_be_on_hub(source: FilePath) -> bool:
    return isinstance(source, str) and source.count("/") <= 1 and source[0] not in "./~"


def _load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers import logging
    except ImportError as error:
        raise InputError(
            f"the teacher {name} needs the teach extra ({error}); run: pip install "
            "'sentence-transformers>=6' wordfreq"
        ) from None
    # Otherwise a table of harmless leftovers in the default teachers' weights is printed.
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if has_bars and not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        return SentenceTransformer(name, trust_remote_code=False)
    except Exception as error:  # Three libraries and a network raise many kinds.
        raise _explain(name, error) from error
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def _explain(name: str, error: Exception) -> InputError:
    from huggingface_hub import errors

    if "trust_remote_code" in str(error):
        return InputError(
            f"the teacher {name} comes with code of its own, which gramvec never runs; choose "
            "another `teacher`, or load it yourself in Python and pass its encode function"
        )
    if _has_cause(error, errors.RepositoryNotFoundError):
        return InputError(
            f"the teacher {name} is no folder, and the Hugging Face Hub has no such model that is "
            "open to you; check its name, or set HF_TOKEN if it is private or gated"
        )
    if _has_cause(error, errors.LocalEntryNotFoundError):
        return ResourceError(
            f"the teacher {name} is no folder and has not been downloaded, and the Hugging Face "
            "Hub cannot be reached; check the network, or name a folder that holds it"
        )
    reason = " ".join(str(error).split())
    return InputError(f"cannot load the teacher {name}, which must be {_KINDS}: {reason:.300}")


def _has_cause(error: BaseException | None, kind: type[Exception]) -> bool:
    while error and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error is not None


def _digest(folder: Path) -> str:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size)
    shown = (path for path in files if "/." not in f"/{path.relative_to(folder)}")
    return xxhash.xxh3_64_hexdigest("".join(checksum(map_file(path)) for path in shown).encode())
