"""p(context | word), derived from the scores that each loss learns."""

import numpy as np

from gramvec._ann.ranking import row_products
from gramvec._base.arrays import Doubles, Floats
from gramvec._base.errors import QueryError
from gramvec._model.folder import ModelFolder
from gramvec._model.losses.huffman import build_tree, leaf_log_probabilities
from gramvec._model.losses.sampling import keep_probabilities, noise_probabilities
from gramvec._tables.rows import blocks


class ContextModel:
    def __init__(self, folder: ModelFolder) -> None:
        if folder.manifest.settings.pooling == "weighted":
            raise QueryError(
                "a taught model has no context vectors, nor has a tuned one, because their words "
                "were not fitted to predict contexts; use the trained model that it came from",
                "model",
            )
        if (rows := folder.context_rows()) is None:
            raise QueryError(
                "this model has no context vectors; use one from `gramvec train` or from an "
                "unsupervised fastText .bin, and not compressed with pq, which drops them",
                "model",
            )
        settings, counts = folder.manifest.settings, folder.vocabulary.counts
        self._rows = rows
        self._tree = build_tree(counts) if settings.loss == "hs" else None
        # Training met each context word only as often as subsampling kept it.
        kept = keep_probabilities(counts, folder.manifest.tokens, settings.sample or 0)
        self._offsets = -np.log(kept)
        if settings.loss == "ns":
            # Negative sampling learns log p(c | w) - log(k × noise(c)).
            self._offsets += np.log(noise_probabilities(counts))

    def log_probabilities(self, vectors: Floats) -> Doubles:
        """One row for each input vector, with a column for each word of the vocabulary."""
        if len(vectors) == 1:
            scores = row_products(self._rows, np.arange(len(self._offsets)), vectors[0])[None]
        else:
            scores = np.hstack([vectors @ block.T for _, block in blocks(self._rows)])
        logits = scores if self._tree is None else leaf_log_probabilities(self._tree, scores)
        shifted: Doubles = np.add(logits, self._offsets, dtype=np.float64)
        shifted -= shifted.max(axis=1, keepdims=True)
        shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        return shifted
