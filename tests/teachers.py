"""A tiny teacher in the files of a real one, which needs neither a network nor PyTorch."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from tests.helpers import TOPIC_OF, topic_teacher

TOKENS = ["[UNK]", "[CLS]", "[SEP]", "query", "passage", ":", *TOPIC_OF]
# As for `topic_teacher`, a word is its topic and a little of its own.
TOKEN_VECTORS = topic_teacher(TOKENS).astype(np.float32)


def write_onnx_teacher(folder, *, limit=32, pooling=None, later=(), settings=None):
    """Write a sentence-transformers folder whose graph looks each token up in `TOKEN_VECTORS`."""
    (folder / "onnx").mkdir(parents=True)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "attention_mask")
    ]
    shape = ["texts", "tokens", TOKEN_VECTORS.shape[1]]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, shape)
    node = helper.make_node("Gather", ["table", "input_ids"], [output.name])
    table = numpy_helper.from_array(TOKEN_VECTORS, "table")
    graph = helper.make_graph([node], "teacher", inputs, [output], [table])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    save(model, folder / "onnx" / "model.onnx")

    tokenizer = Tokenizer(models.WordLevel({token: i for i, token in enumerate(TOKENS)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    # Published files pad and cut in ways that the model's own settings overrule.
    tokenizer.enable_padding(length=8)
    tokenizer.enable_truncation(8)
    tokenizer.save(str(folder / "tokenizer.json"))

    kinds = ["Transformer", "Pooling", *later]
    files = {
        "modules.json": [
            {"path": f"{i}_{kind}" if i else "", "type": f"sentence_transformers.models.{kind}"}
            for i, kind in enumerate(kinds)
        ],
        "sentence_bert_config.json": {"max_seq_length": limit},
        "config_sentence_transformers.json": settings or {},
        "1_Pooling/config.json": pooling or {"pooling_mode_mean_tokens": True},
    }
    for name, contents in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(contents))
    return folder
