"""All that is fixed for a run, in the form that the kernels take."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from gramvec import InputError
from gramvec._toolkit.arrays import Floats, Longs, frozen
from gramvec._toolkit.kernels import aligned_zeros
from gramvec._toolkit.losses import keep_probabilities, noise_probabilities, offset_weights
from gramvec._toolkit.system import memory_limit
from gramvec_trainer._training.engines.deferral import Deferral, defer_frequent_words
from gramvec_trainer._training.engines.row_rates import held_back, rates_by_frequency, row_uses
from gramvec_trainer._training.engines.schedule import IdSource, Schedule
from gramvec_trainer._training.kernel.draws import SamplingTables, make_sampling_tables
from gramvec_trainer._training.kernel.targets import make_objective, most_tiles
from gramvec_trainer._training.kernel.window import Network, Rates
from gramvec_trainer._training.recipe.config import FullConfig
from gramvec_trainer._training.table.continuing import EarlierText
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.weights import randomize_inputs, row_width

# Chosen so that replicas' English analogy scores stay near those of a shared table.
_RATE_POWER = 0.08
_SHORT_CHUNK = 256
# Noise words are half of the rows that training fetches. Using each twice cost nothing in the
# English benchmark's scores, and four times was hardly faster.
_NOISE_USES = 2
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
    kept_share: float  # of the words, after subsampling
    deferral: Deferral | None

    @classmethod
    def prepare(
        cls,
        config: FullConfig,
        layout: Layout,
        counts: Longs,
        tokens: int,
        earlier: EarlierText | None = None,
    ) -> "TrainingPlan":
        """Make the plan. `counts` and `tokens` include any `earlier` text."""
        if config.loss == "softmax" and len(counts) > _MOST_SOFTMAX_WORDS:
            raise InputError(
                f"the vocabulary of {len(counts):,} words is too large for `loss='softmax'`, which "
                f"scores every word at every step (the limit is {_MOST_SOFTMAX_WORDS:,}); use "
                "`loss='sampled-softmax'` or raise `min_count`"
            )
        objective = make_objective(config.loss, config.negatives, counts, layout.input_rows)
        keep, noise = keep_probabilities(counts, tokens, config.sample), noise_probabilities(counts)
        new_counts = earlier.new_counts if earlier else counts
        rates, is_balanced = np.ones(layout.all_rows, np.float32), config.recipe == "balanced"
        if is_balanced:
            uses = functools.partial(row_uses, layout.word_rows, objective)
            rates = rates_by_frequency(uses(counts * keep), counts * keep)
        if is_balanced and earlier:
            old_uses = uses(earlier.old_counts * keep)
            old_uses[layout.input_rows :] *= earlier.keeps_contexts
            rates = held_back(rates, old_uses, uses(new_counts * keep), config.epochs)
            noise = earlier.shifted(noise)

        weights = offset_weights(config.context_weight, config.window).astype(np.float32)
        # Skip-gram predicts the context, so its input stands at minus the offset from the target.
        input_weights = frozen(weights if config.model == "cbow" else weights[::-1])
        all_rates = Rates(frozen(rates), frozen(rates[layout.word_rows.rows]))
        network = Network(
            config.model == "cbow", input_weights, layout.word_rows, objective, all_rates
        )
        deferral = None
        if is_balanced:
            network, deferral = defer_frequent_words(network, new_counts * keep, layout.all_rows)
        sampling = make_sampling_tables(keep, noise, _NOISE_USES if deferral else 1)
        kept_share = np.average(keep, weights=new_counts)
        return cls(config, layout, network, sampling, most_tiles(objective), kept_share, deferral)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the weights: the layout's rows, and then two for each stand-in."""
        stand_ins = len(self.deferral.frequencies) if self.deferral else 0
        return self.layout.all_rows + 2 * stand_ins, row_width(self.config.dim)

    def initial_weights(self) -> Floats:
        weights = aligned_zeros(*self.shape)
        randomize_inputs(weights, self.layout, self.config.dim, self.config.seed)
        return weights

    def check_memory(self, tables: int, limit: int | None = None, place: str = "here") -> None:
        """Refuse a run that needs room for so many `tables`, before any is allocated."""
        config, (rows, width) = self.config, self.shape
        needed = tables * 4 * rows * width + _OTHER_BYTES
        if needed > (limit := limit or memory_limit()):
            fewer_copies = ", `replicas` or `threads`" if config.deterministic else ""
            raise InputError(
                f"training needs about {needed / 1e9:.1f} GB of memory ({rows:,} rows of "
                f"{config.dim} values), but the limit {place} is {limit / 1e9:.1f} GB; raise "
                f"`min_count`, or lower `dim` or `buckets`{fewer_copies}"
            )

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
