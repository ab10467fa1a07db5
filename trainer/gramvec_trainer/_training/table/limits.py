"""Refusing a run that cannot work, before its tables are allocated."""

import warnings

from gramvec import InputError
from gramvec._toolkit.system import memory_limit
from gramvec_trainer._training.config.config import TrainConfig
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.weights import row_width

MOST_SOFTMAX_WORDS = 20_000

_FEWEST_PAIRS_PER_WORD, _FEW_PAIRS_PER_WORD = 0.01, 0.2
# Python with its libraries, and the buffers of reading and indexing.
_OTHER_BYTES = 400_000_000


def check_pairs(words: int, pairs: int) -> None:
    """Refuse a corpus whose words have next to no neighbours on their lines."""
    problem = (
        f"only {pairs:,} of the corpus's {words:,} words follow another on the same line, and "
        "vectors are learnt from neighbouring words"
    )
    remedy = "put a sentence or a paragraph on each line, or lower `min_count` if words are rare"
    if pairs < _FEWEST_PAIRS_PER_WORD * words:
        raise InputError(f"nothing would be learnt: {problem}; {remedy}")
    if pairs < _FEW_PAIRS_PER_WORD * words:
        warnings.warn(f"little will be learnt: {problem}; {remedy}", stacklevel=2)


def check_softmax(config: TrainConfig, words: int) -> None:
    if config.loss == "softmax" and words > MOST_SOFTMAX_WORDS:
        raise InputError(
            f"the vocabulary of {words:,} words is too large for `loss='softmax'`, which scores "
            f"every word at every step (the limit is {MOST_SOFTMAX_WORDS:,}); use "
            "`loss='sampled-softmax'` or raise `min_count`"
        )


def check_memory(
    config: TrainConfig, layout: Layout, copies: int, limit: int | None = None, place: str = "here"
) -> None:
    needed = copies * 4 * layout.all_rows * row_width(config.dim) + _OTHER_BYTES
    limit = limit or memory_limit()
    if needed > limit:
        fewer_copies = ", `replicas` or `threads`" if config.deterministic else ""
        raise InputError(
            f"training needs about {needed / 1e9:.1f} GB of memory ({layout.all_rows:,} rows of "
            f"{config.dim} values), but the limit {place} is {limit / 1e9:.1f} GB; raise "
            f"`min_count`, or lower `dim` or `buckets`{fewer_copies}"
        )
