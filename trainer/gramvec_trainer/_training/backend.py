"""Where a run takes place: it reads the corpus there, and starts an engine on it."""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from gramvec import Progress
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.config.config import TrainConfig
from gramvec_trainer._training.corpus.encoding import encode_corpus
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.engines.hogwild import Hogwild
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.protocol import Engine
from gramvec_trainer._training.engines.replicas import DEFAULT_REPLICAS, LocalReplicas
from gramvec_trainer._training.engines.schedule import IdFile
from gramvec_trainer._training.recipe.settings import min_count_for
from gramvec_trainer._training.table.layout import Layout
from gramvec_trainer._training.table.limits import check_memory
from gramvec_trainer._training.table.weights import initial_weights


class CorpusInfo(NamedTuple):
    """What reading a corpus found. `words` are the tokens that are in the vocabulary."""

    vocabulary: Vocabulary
    words: int
    tokens: int
    digest: str
    summary: dict[str, int]
    line_breaks: int

    @property
    def pairs(self) -> int:
        """How many words follow another on the same line."""
        return self.words - self.line_breaks - 1


class Backend(Protocol):
    """Where a run takes place: this machine or a cluster."""

    is_cluster: bool

    def default_replicas(self, config: TrainConfig) -> int | None:
        """Choose how many replicas to train, or None for one shared table."""

    def read(
        self, corpus: Corpus, config: TrainConfig, base: Vocabulary | None, progress: Progress
    ) -> CorpusInfo: ...

    def check_memory(self, config: TrainConfig, layout: Layout) -> None: ...

    def start(
        self, plan: TrainingPlan, layout: Layout, weights: Floats | None, position: int
    ) -> Engine:
        """Make the engine. Without `weights`, training starts from `initial_weights`."""

    def summary(self) -> dict[str, Any]:
        """Describe the threads or workers, for the manifest."""


class LocalBackend:
    is_cluster = False

    def __init__(self, scratch: Path, threads: int) -> None:
        self._scratch, self._threads = scratch, threads

    def default_replicas(self, config: TrainConfig) -> int | None:
        return DEFAULT_REPLICAS if config.deterministic else None

    def read(
        self, corpus: Corpus, config: TrainConfig, base: Vocabulary | None, progress: Progress
    ) -> CorpusInfo:
        rule = functools.partial(min_count_for, config)
        encoded = encode_corpus(
            corpus, config, self._scratch, self._threads, progress, base, min_count=rule
        )
        self._ids = IdFile(encoded.ids_path, 0, encoded.length)
        return CorpusInfo(
            encoded.vocabulary,
            encoded.words,
            encoded.tokens,
            encoded.digest,
            encoded.summary,
            encoded.length - encoded.words,
        )

    def check_memory(self, config: TrainConfig, layout: Layout) -> None:
        # A working copy for each thread, and a quarter of a table of changes from each replica.
        replicas = config.replicas or 0
        check_memory(config, layout, 1 + min(self._threads, replicas) + math.ceil(replicas / 4))

    def start(
        self, plan: TrainingPlan, layout: Layout, weights: Floats | None, position: int
    ) -> Engine:
        if weights is None:
            weights = initial_weights(layout, plan.config.dim, plan.config.seed)
        engine = LocalReplicas if plan.config.replicas else Hogwild
        return engine(plan, self._ids, weights, position, self._threads)

    def summary(self) -> dict[str, Any]:
        return {"threads": self._threads}
