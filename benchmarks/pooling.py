"""Each way of pooling texts: its score on sentence pairs, and the cosine of unrelated sentences.

python -m benchmarks.pooling MODEL SENTENCES
"""

import argparse
from pathlib import Path
from typing import get_args

import numpy as np

import gramvec
from benchmarks.report import table
from gramvec._evaluation.scoring import spearman
from gramvec._text.tokenizers import get_tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("sentences", type=Path, help="two sentences and a score on each line")
    options = parser.parse_args()
    model = gramvec.load(options.model)
    lines = [line.split("\t") for line in options.sentences.read_text("utf-8").splitlines()]
    texts, scores = [text for line in lines for text in line[:2]], [line[2] for line in lines]
    if model.info()["tokenizer"]["normalizer"] == "none":
        # Punctuation and capitals should not count against a model of prepared tokens.
        texts = [text.decode() for text in get_tokenizer("words").segment_all(texts)]
    others = np.random.default_rng(0).permutation(len(lines))
    rows = []
    for pooling in get_args(gramvec.Pooling):
        vectors = gramvec.unit(model.embed(texts, pooling))
        first, second = vectors[::2], vectors[1::2]
        score = 100 * spearman(np.vecdot(first, second), np.array(scores, float))
        rows.append([pooling, f"{score:.1f}", f"{np.median(np.vecdot(first, second[others])):.2f}"])
    print(table(["Pooling", "Spearman", "Median cosine of random pairs"], rows))


if __name__ == "__main__":
    main()
