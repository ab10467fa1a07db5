"""Running a sentence-transformers model on PyTorch, which is slow to import."""

import sys
from collections.abc import Callable

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device
from transformers import logging

from gramvec._base.arrays import Floats
from gramvec._teacher.files import TransformerFiles


class TorchRunner:
    """Runs on a GPU if there is one. On a CPU, a batch runs on the caller's thread."""

    def __init__(self, files: TransformerFiles) -> None:
        source, revision = (files.name, files.revision) if files.is_on_hub else (files.folder, None)
        # Otherwise a table of harmless leftovers in the default teachers' weights is printed.
        verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        if has_bars and not sys.stderr.isatty():
            logging.disable_progress_bar()
        try:
            model = SentenceTransformer(str(source), revision=revision, trust_remote_code=False)
        finally:
            logging.set_verbosity(verbosity)
            if has_bars:
                logging.enable_progress_bar()
        is_on_cpu = model.device.type == "cpu"
        # A CPU is several times slower in half precision.
        self._model = (model.float() if is_on_cpu else model).eval()
        self._threads = torch.get_num_threads()
        self.limit = model.max_seq_length or sys.maxsize
        # Not tuned: larger than ONNX Runtime's, since PyTorch takes longer to start a batch.
        self.tokens_at_once = 1024 if is_on_cpu else 8192

    def count_tokens(self, texts: list[str], prompt: str) -> list[int]:
        mask = self._model.preprocess(texts, prompt=prompt).get("attention_mask")
        return [1] * len(texts) if mask is None else list(mask.sum(dim=1).tolist())

    def prepare(self, texts: list[str], prompt: str) -> Callable[[], Floats]:
        features = batch_to_device(self._model.preprocess(texts, prompt=prompt), self._model.device)

        def run() -> Floats:
            torch.set_num_threads(1)
            try:
                with torch.inference_mode():
                    vectors: Floats = (
                        self._model(features)["sentence_embedding"].cpu().float().numpy()
                    )
            finally:
                torch.set_num_threads(self._threads)
            return vectors

        return run
