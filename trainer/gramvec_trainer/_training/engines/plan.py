"""All that is fixed for a run, in the form that the kernels take."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gramvec import InputError
from gramvec._toolkit.arrays import Doubles, Floats, Longs, frozen
from gramvec._toolkit.losses import keep_probabilities, offset_weights
from gramvec._toolkit.system import memory_limit
from gramvec_trainer._training.engines.copying import with_hot_rows
from gramvec_trainer._training.engines.row_rates import equal_rates, rates_by_frequency
from gramvec_trainer._training.engines.schedule import IdSource, Schedule
from gramvec_trainer._training.kernel.draws import SamplingTables, make_sampling_tables
from gramvec_trainer._training.kernel.targets import make_objective, most_tiles
from gramvec_trainer._training.kernel.window import Network
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.weights import initial_weights, row_width

# Chosen so that replicas' English analogy scores stay near those of a shared table.
_RATE_POWER = 0.08
_SHORT_CHUNK = 256
# A step's multiplications: about a tenth of a second, so that a stop is noticed soon.
_MOST_STEP_WORK = 5e8
_LARGEST_STEP = 16_384
_FEWEST_STEPS = 64
_MOST_SOFTMAX_WORDS = 20_000
# Python with its libraries, and the buffers of reading and indexing.
_OTHER_BYTES = 400_000_000


@dataclass(frozen=True)
class TrainingPlan:
    """What the threads and replicas of a run share."""

    config: FullConfig
    layout: Layout
    network: Network
    sampling: SamplingTables
    tiles: int
    kept: Doubles  # each word's count after subsampling
    kept_share: float

    @classmethod
    def prepare(
        cls,
        config: FullConfig,
        layout: Layout,
        counts: Longs,
        tokens: int,
        trained: NDArray[np.bool_] | None = None,
    ) -> "TrainingPlan":
        """Make the plan. `trained` marks the rows that come from an earlier model."""
        if config.loss == "softmax" and len(counts) > _MOST_SOFTMAX_WORDS:
            raise InputError(
                f"the vocabulary of {len(counts):,} words is too large for `loss='softmax'`, which "
                f"scores every word at every step (the limit is {_MOST_SOFTMAX_WORDS:,}); use "
                "`loss='sampled-softmax'` or raise `min_count`"
            )
        weights = offset_weights(config.context_weight, config.window).astype(np.float32)
        cbow, word_rows = config.model == "cbow", layout.word_rows
        objective = make_objective(config.loss, config.negatives, counts, layout.input_rows)
        # Skip-gram predicts the context, so its input stands at minus the offset from the target.
        input_weights = frozen(weights if cbow else weights[::-1])
        kept = counts * keep_probabilities(counts, tokens, config.sample)
        if config.recipe == "fasttext":
            rates = equal_rates(word_rows, layout.all_rows)
        else:
            rates = rates_by_frequency(word_rows, objective, kept, trained)
        return cls(
            config,
            layout,
            Network(cbow, input_weights, word_rows, objective, rates),
            make_sampling_tables(counts, tokens, config.sample),
            most_tiles(objective),
            kept,
            kept.sum() / counts.sum(),
        )

    def initial_weights(self) -> Floats:
        return initial_weights(self.layout, self.config.dim, self.config.seed)

    def check_memory(self, tables: int, limit: int | None = None, place: str = "here") -> None:
        """Refuse a run that needs room for so many `tables`, before any is allocated."""
        config, rows = self.config, self.layout.all_rows
        needed = tables * 4 * rows * row_width(config.dim) + _OTHER_BYTES
        if needed > (limit := limit or memory_limit()):
            fewer_copies = ", `replicas` or `threads`" if config.deterministic else ""
            raise InputError(
                f"training needs about {needed / 1e9:.1f} GB of memory ({rows:,} rows of "
                f"{config.dim} values), but the limit {place} is {limit / 1e9:.1f} GB; raise "
                f"`min_count`, or lower `dim` or `buckets`{fewer_copies}"
            )

    def shared_by(self, threads: int, schedule: Schedule) -> "TrainingPlan":
        """Adapt the plan to threads that train one table."""
        if threads == 1:
            return self
        step_words = self.kept_share * schedule.chunk_size * schedule.chunks_per_step
        return replace(self, network=with_hot_rows(self.network, self.kept, step_words, threads))

    @property
    def starting_rate(self) -> float:
        """The first learning rate, raised for replicas because merging shortens their steps."""
        return self.config.lr * math.pow(self.config.replicas or 1, _RATE_POWER)

    def scale(self, share_left: float) -> float:
        """Find what the table's values are to be multiplied by, to give the decayed weights.

        Decay keeps in step with the learning rate. It is never written into the table, so it costs
        no time, and replicas and checkpoints need not know of it.
        """
        return math.exp(-self.config.decay * (1 - share_left**2))

    def schedule(self, ids: IdSource, shard: int = 0) -> Schedule:
        config = self.config
        inputs = 1 + float(self.network.input_weights.sum())
        affordable = int(_MOST_STEP_WORK / (18 * self.tiles * inputs * config.dim))
        size = min(max(len(ids) // _FEWEST_STEPS, _SHORT_CHUNK), _LARGEST_STEP)
        size = min(size, max(affordable, _SHORT_CHUNK // 4))
        # On a long run of one topic, busy rows take up what the word vectors should. A tree's top
        # nodes are the busiest, so `hs` gets short chunks from many places in either recipe.
        is_short = config.recipe == "balanced" or config.loss == "hs"
        chunk = min(size, _SHORT_CHUNK) if is_short else size
        return Schedule(ids, chunk, config.epochs, config.seed, shard, size // chunk)
