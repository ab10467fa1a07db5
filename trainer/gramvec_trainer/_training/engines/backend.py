"""Where a run takes place: it reads the corpus there, and starts an engine on it."""

import math
from pathlib import Path
from typing import Any, Protocol

from gramvec import Progress
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.corpus.encoding import IDS_FILE, EncodedCorpus, encode_corpus
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.engines.hogwild import Hogwild
from gramvec_trainer._training.engines.monitor import Monitor
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.replicas import DEFAULT_REPLICAS, LocalReplicas
from gramvec_trainer._training.engines.schedule import IdFile
from gramvec_trainer._training.recipe.config import TrainConfig


class Engine(Protocol):
    """A way to run training. `position` counts the steps or rounds done, out of `end`."""

    position: int
    end: int

    def advance(self, monitor: Monitor) -> Floats:
        """Train until the end, a signal or a due checkpoint, and return the weights."""


class Backend(Protocol):
    """Where a run takes place: this machine or a cluster."""

    def default_replicas(self, config: TrainConfig) -> int | None:
        """Choose how many replicas to train, or None for one shared table."""

    def read(
        self, corpus: Corpus, config: TrainConfig, base: Vocabulary | None, progress: Progress
    ) -> EncodedCorpus: ...

    def check_memory(self, plan: TrainingPlan) -> None: ...

    def start(self, plan: TrainingPlan, weights: Floats | None, position: int) -> Engine:
        """Make the engine. Without `weights`, training starts from random ones."""

    def summary(self) -> dict[str, Any]:
        """Describe the threads or workers, for the manifest."""


class LocalBackend:
    def __init__(self, scratch: Path, threads: int) -> None:
        self._scratch, self._threads = scratch, threads

    def default_replicas(self, config: TrainConfig) -> int | None:
        return DEFAULT_REPLICAS if config.deterministic else None

    def read(
        self, corpus: Corpus, config: TrainConfig, base: Vocabulary | None, progress: Progress
    ) -> EncodedCorpus:
        encoded = encode_corpus(corpus, config, self._scratch, self._threads, progress, base)
        self._ids = IdFile(self._scratch / IDS_FILE, 0, encoded.length)
        return encoded

    def check_memory(self, plan: TrainingPlan) -> None:
        # A working copy for each thread, and a quarter of a table of changes from each replica.
        replicas = plan.config.replicas or 0
        plan.check_memory(1 + min(self._threads, replicas) + math.ceil(replicas / 4))

    def start(self, plan: TrainingPlan, weights: Floats | None, position: int) -> Engine:
        engine = LocalReplicas if plan.config.replicas else Hogwild
        weights = plan.initial_weights() if weights is None else weights
        return engine(plan, self._ids, weights, position, self._threads)

    def summary(self) -> dict[str, Any]:
        return {"threads": self._threads}
