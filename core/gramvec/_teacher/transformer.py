"""A sentence transformer as a teacher: choosing what runs it, and sharing texts among threads."""

import importlib.util
import math
import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from gramvec._base.arrays import Floats, spans, unit
from gramvec._base.errors import InputError
from gramvec._base.extras import import_from_extra
from gramvec._base.resources import available_cpus
from gramvec._teacher.files import KINDS, TransformerFiles
from gramvec._teacher.onnx_runner import NeedsTorch, OnnxRunner

# The names that sentence-transformers' `encode_document` looks for.
_DOCUMENT_PROMPTS = ("document", "passage", "corpus")
# A long text is halved at the end of a sentence if one is near its middle, or else of a word.
_BREAKS = (re.compile(r"[.!?]\s|[\n。]"), re.compile(r"\s"))


class Runner(Protocol):
    """What runs a transformer. It reads the first `limit` tokens of a prompt and a text."""

    limit: int
    tokens_at_once: int

    def count_tokens(self, texts: list[str], prompt: str) -> list[int]:
        """Count the tokens that would be read of each text."""

    def prepare(self, texts: list[str], prompt: str) -> Callable[[], Floats]:
        """Tokenise texts of equally many tokens. Any thread may call the result for the vectors."""


class Transformer:
    """Encodes texts as sentence-transformers does, with the model's own prompts."""

    def __init__(self, files: TransformerFiles) -> None:
        try:
            config = files.settings("config_sentence_transformers.json")
            self._runner = _choose_runner(files)
        except InputError:
            raise
        except Exception as error:  # Several libraries read the files, and raise many kinds.
            raise _explain(files.name, error) from error
        self._name, self._dim = files.name, config.get("truncate_dim")
        prompts = config.get("prompts") or {}
        self._prompt = prompts.get(config.get("default_prompt_name")) or ""
        self._document_prompt = next(
            filter(None, map(prompts.get, _DOCUMENT_PROMPTS)), self._prompt
        )

    def encode(self, texts: list[str]) -> Floats:
        """Encode each text up to the model's limit."""
        return self._run(texts, self._runner.count_tokens(texts, self._prompt), self._prompt)

    def encode_documents(self, texts: list[str]) -> Floats:
        """Encode each text whole: one past the limit is halved until its passages fit.

        Its vector is the sum of theirs, each weighted by its tokens.
        """
        fitting: list[tuple[int, str, int]] = []
        waiting = list(enumerate(texts))
        while waiting:
            counts = self._runner.count_tokens([text for _, text in waiting], self._document_prompt)
            counted, waiting = zip(waiting, counts, strict=True), []
            for (row, text), count in counted:
                if count < self._runner.limit or len(text) < self._runner.limit // 8:
                    fitting.append((row, text, count))
                else:
                    waiting += [(row, half) for half in _halves(text)]
        rows, passages, counts = map(list, zip(*fitting, strict=True))
        vectors = unit(self._run(passages, counts, self._document_prompt))
        totals = np.zeros((len(texts), vectors.shape[1]), np.float32)
        np.add.at(totals, rows, vectors * np.array(counts, np.float32)[:, None])
        return totals

    def _run(self, texts: list[str], counts: list[int], prompt: str) -> Floats:
        """Run texts of equally many tokens together, since padding costs as much as text.

        Each batch has one thread to itself. Threads that shared a batch would spin while they wait
        for each other, which is many times slower when other programs use the cores too.
        """
        threads, lengths = available_cpus(), np.array(counts)
        tokens = min(self._runner.tokens_at_once, sum(counts) / threads)
        batches = []
        for length in np.unique(lengths)[::-1]:
            rows = np.flatnonzero(lengths == length)
            size = math.ceil(tokens / length) if length else len(rows)
            batches += [rows[start:stop] for start, stop in spans(len(rows), size)]
        jobs = (self._runner.prepare([texts[row] for row in rows], prompt) for rows in batches)
        with ThreadPoolExecutor(threads) as pool:
            parts = list(pool.map(self._call, jobs))
        vectors: Floats = np.concatenate(parts)[np.argsort(np.concatenate(batches)), : self._dim]
        return vectors

    def _call(self, job: Callable[[], Floats]) -> Floats:
        try:
            return job()
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise _explain(self._name, error) from error


def _choose_runner(files: TransformerFiles) -> Runner:
    """Take ONNX Runtime, unless PyTorch is needed or is installed beside an NVIDIA GPU."""
    has_torch = importlib.util.find_spec("sentence_transformers") is not None
    reason = ""
    if not (has_torch and shutil.which("nvidia-smi")):
        try:
            return OnnxRunner(files)
        except NeedsTorch as error:
            reason = f" {error}, so it"
        except InputError:  # ONNX Runtime is not installed, or the graph cannot be downloaded.
            if not has_torch:
                raise
    needed_by = f"the teacher {files.name}{reason}"
    module = import_from_extra("gramvec._teacher.torch_runner", needed_by, "teach-torch")
    runner: Runner = module.TorchRunner(files)
    return runner


def _halves(text: str) -> tuple[str, str]:
    middle = len(text) // 2
    found = (each.search(text, middle, middle + middle // 4) for each in _BREAKS)
    cut = next((match.end() for match in found if match), middle)
    return text[:cut], text[cut:]


def _explain(name: str, error: Exception) -> InputError:
    if "trust_remote_code" in str(error):
        return InputError(
            f"the teacher {name} comes with code of its own, which gramvec never runs; choose "
            "another `teacher`, or load it yourself in Python and pass its encode function"
        )
    reason = " ".join(str(error).split())
    return InputError(f"cannot run the teacher {name}, which must be {KINDS}: {reason:.300}")
