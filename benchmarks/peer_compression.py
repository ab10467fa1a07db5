"""Compress a fastText .bin with compress-fasttext to a given size, and write vectors from it.

This file is run by the Python of another virtual environment, so it imports nothing of ours.
"""

import argparse
import json
import time
from pathlib import Path

import compress_fasttext
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

# Its pickle spends about this much on a word or an n-gram, apart from the code.
_BYTES_A_WORD, _BYTES_AN_NGRAM = 22, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("size", type=int, help="in bytes")
    parser.add_argument("folder", type=Path, help="holds words.json, and receives the results")
    options = parser.parse_args()

    original = load_facebook_vectors(options.binary)
    # It takes one code size for both tables, which must divide the dimension. Half a byte a
    # value is the largest that leaves room for the whole vocabulary and most n-grams.
    dim = original.vector_size
    code = max(size for size in range(1, dim // 2 + 1) if dim % size == 0)
    ngrams = (options.size - len(original) * (code + _BYTES_A_WORD)) // (code + _BYTES_AN_NGRAM)
    started = time.process_time()
    small = compress_fasttext.prune_ft_freq(
        original, new_vocab_size=len(original), new_ngrams_size=ngrams, qdim=code
    )
    saved = options.folder / "compressed.bin"
    small.save(str(saved), separately=[])
    cost = {"seconds": time.process_time() - started, "bytes": saved.stat().st_size}

    words = json.loads((options.folder / "words.json").read_text())
    vectors = KeyedVectors(dim)
    vectors.add_vectors(words, np.array([small[word] for word in words], np.float32))
    vectors.save_word2vec_format(str(options.folder / "vectors.w2v"), binary=True)
    (options.folder / "cost.json").write_text(json.dumps(cost))


if __name__ == "__main__":
    main()
