"""Running a sentence-transformers model from its ONNX file, with NumPy for the later modules."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gramvec._base.arrays import Floats, Longs, unit
from gramvec._base.extras import import_from_extra
from gramvec._teacher.files import TransformerFiles

Step = Callable[[Floats], Floats]

# Each takes [texts, tokens, values], and each token's place in its text, counted from 1.
_POOLINGS: dict[str, Callable[[Floats, Longs], Any]] = {
    "cls": lambda tokens, _: tokens[:, 0],
    "max": lambda tokens, _: tokens.max(axis=1),
    "mean": lambda tokens, _: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens, places: tokens.sum(axis=1) / len(places) ** 0.5,
    "weightedmean": lambda tokens, places: np.average(tokens, axis=1, weights=places),
    "lasttoken": lambda tokens, _: tokens[:, -1],
}
# Before version 6, sentence-transformers stored a flag for each.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ACTIVATIONS: dict[str, Step] = {"Tanh": np.tanh, "Identity": np.asarray}
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}
# BERT's limit, for a model that states none.
_USUAL_LIMIT = 512


class NeedsTorch(Exception):
    """The model cannot be run from an ONNX file. The message says what it has or lacks."""


class OnnxRunner:
    """Gives the answers that sentence-transformers would. A batch runs on the caller's thread."""

    # Measured with all-MiniLM-L6-v2: larger batches outgrow a core's cache, and are slower.
    tokens_at_once = 256

    def __init__(self, files: TransformerFiles) -> None:
        if not (graph := files.graph()):
            raise NeedsTorch("has no ONNX file")
        runtime = import_from_extra("onnxruntime", f"the teacher {files.name}")
        modules = files.settings("modules.json") or []
        self._modes, self._pools_prompt = _read_pooling(files, modules)
        self._steps = [_read_step(files, each) for each in modules[2:]]
        self._tokenizer, self.limit = _read_tokenizer(files, modules[0]["path"] if modules else "")

        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3  # Only errors are logged.
        self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        inputs = self._session.get_inputs()
        self._inputs = {each.name: np.int32 if "32" in each.type else np.int64 for each in inputs}
        self._output = _choose_output(self._session, bool(modules))
        if self._inputs.keys() - _INPUTS or self._output == "logits":
            raise NeedsTorch("has an ONNX file that was not exported for embeddings")

    def count_tokens(self, texts: list[str], prompt: str) -> list[int]:
        return [len(self._tokenizer.encode(prompt + text)) for text in texts]

    def prepare(self, texts: list[str], prompt: str) -> Callable[[], Floats]:
        encoded = [self._tokenizer.encode(prompt + text) for text in texts]
        ids = np.array([each.ids for each in encoded])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.array([each.type_ids for each in encoded]),
            "position_ids": np.indices(ids.shape)[1],
        }
        feed = {name: inputs[name].astype(dtype) for name, dtype in self._inputs.items()}
        skipped = 0
        if prompt and not self._pools_prompt:
            is_special = self._tokenizer.encode(prompt).special_tokens_mask
            skipped = min(len(is_special) - is_special[-1], ids.shape[1] - 1)
        return lambda: self._finish(self._session.run([self._output], feed)[0], skipped)

    def _finish(self, output: Floats, skipped: int) -> Floats:
        """Pool the tokens after the first `skipped`, and apply the modules that follow."""
        vectors = output.astype(np.float32)
        if vectors.ndim == 2:  # The graph holds all the modules.
            return vectors
        places = np.arange(skipped, vectors.shape[1]) + 1
        vectors = np.hstack([_POOLINGS[mode](vectors[:, skipped:], places) for mode in self._modes])
        for step in self._steps:
            vectors = step(vectors)
        return vectors


def _kind(module: dict[str, str]) -> str:
    """The class of one of sentence-transformers' own modules, and the full name of any other."""
    name = module["type"]
    return name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name


def _read_pooling(files: TransformerFiles, modules: list[Any]) -> tuple[list[str], bool]:
    """Return the modes of pooling, and whether they take in the prompt's tokens."""
    if not modules:
        config = files.settings("config.json")
        is_decoder = any(name.endswith("ForCausalLM") for name in config.get("architectures") or ())
        return ["lasttoken" if is_decoder and config.get("is_causal", True) else "mean"], True
    if (kinds := list(map(_kind, modules[:2]))) != ["Transformer", "Pooling"]:
        raise NeedsTorch(f"starts with the modules {' and '.join(kinds)}")
    config = files.settings(f"{modules[1]['path']}/config.json")
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)]
    modes = config.get("pooling_mode") or flagged or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    if set(modes) - _POOLINGS.keys():
        raise NeedsTorch(f"pools by {' and '.join(modes)}")
    return modes, config.get("include_prompt", True)


def _read_step(files: TransformerFiles, module: dict[str, str]) -> Step:
    """Read a module that follows the pooling."""
    if _kind(module) == "Normalize":
        return unit
    config = files.settings(f"{module['path']}/config.json")
    activation = _ACTIVATIONS.get(config.get("activation_function", "").rpartition(".")[2])
    path = files.folder / module["path"] / "model.safetensors"
    is_plain = _kind(module) == "Dense" and not config.get("use_residual") and path.exists()
    if not (is_plain and activation):
        raise NeedsTorch(f"has a {_kind(module)} module of a kind that only PyTorch runs")
    weights = import_from_extra("safetensors.numpy", f"the teacher {files.name}").load_file(path)
    matrix, bias = weights["linear.weight"].astype(np.float32), weights.get("linear.bias", 0)
    # Unlike a product by BLAS, einsum starts no threads of its own.
    return lambda vectors: activation(np.einsum("ti,oi->to", vectors, matrix) + bias)


def _read_tokenizer(files: TransformerFiles, folder: str) -> tuple[Any, int]:
    """Load the tokeniser, set to cut at the model's limit and never to pad. Return both."""
    tokenizers = import_from_extra("tokenizers", f"the teacher {files.name}")
    if not (path := files.folder / folder / "tokenizer.json").exists():
        raise NeedsTorch("has no tokenizer.json")
    own, model, written = (
        files.settings(f"{folder or '.'}/{name}.json")
        for name in ("sentence_bert_config", "config", "tokenizer_config")
    )
    stated = (written.get("model_max_length"), model.get("max_position_embeddings"))
    # Files say "no limit" with -1 or with 10 ** 30.
    limits = [int(each) for each in stated if each and 0 < each < 1 << 31]
    limit = own.get("max_seq_length") or min(limits, default=_USUAL_LIMIT)
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit, direction=written.get("truncation_side", "right"))
    if own.get("do_lower_case"):
        steps = [tokenizers.normalizers.Lowercase(), tokenizer.normalizer]
        tokenizer.normalizer = tokenizers.normalizers.Sequence([s for s in steps if s is not None])
    return tokenizer, limit


def _choose_output(session: Any, has_modules: bool) -> str:
    """Take the tokens' vectors if the model says how to pool them, and else a finished vector."""
    names = [each.name for each in session.get_outputs()]
    wanted = ["last_hidden_state", "token_embeddings"]
    wanted.insert(len(wanted) if has_modules else 0, "sentence_embedding")
    return str(next((name for name in wanted if name in names), names[0]))
