"""One training run, from a corpus to a published model."""

import dataclasses
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.arrays import Floats, frozen
from gramvec._toolkit.models import Description, ModelDraft, ModelFolder, describe_tokenizer
from gramvec._toolkit.system import release_freed_memory
from gramvec._toolkit.text import get_tokenizer
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._training.backend import Backend
from gramvec_trainer._training.config.config import TrainConfig
from gramvec_trainer._training.config.errors import TrainingInterrupted
from gramvec_trainer._training.corpus.scripts import with_ngram_lengths
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.engines.monitor import EpochLosses, Monitor, on_stop_signals
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.replicas import default_rounds
from gramvec_trainer._training.recipe.outcome import check_learnt, judge_vectors
from gramvec_trainer._training.recipe.settings import with_derived
from gramvec_trainer._training.run.checkpoints import (
    Checkpoint,
    RunIdentity,
    State,
    comparable_settings,
)
from gramvec_trainer._training.table.continuing import inherit_weights, trained_rows
from gramvec_trainer._training.table.layout import make_layout
from gramvec_trainer._training.table.limits import check_pairs, check_softmax
from gramvec_trainer._training.table.publishing import stored_settings, subwords_of, write_tables
from gramvec_trainer._training.table.weights import initial_weights


@dataclass
class Run:
    """The stages of one training.

    Call `read`, `learn` and `publish` in turn. `resumed` is the checkpoint to go on from.
    """

    config: TrainConfig
    backend: Backend
    checkpoint: Checkpoint
    resumed: State | None
    base: ModelFolder | None
    force: bool
    threads: int
    progress: Progress
    _last_save_failed: bool = dataclasses.field(default=False, init=False)

    def read(self, corpus: Corpus) -> None:
        self._settle_replicas()
        self._check_resumable(corpus_digest="")
        base = self.base
        self._reading = self.backend.read(
            corpus, self.config, base.vocabulary if base else None, self.progress
        )
        check_pairs(self._reading.words, self._reading.pairs)
        self.config = with_ngram_lengths(self.config, self._reading.vocabulary)
        earlier_tokens = base.manifest.tokens if base else None
        self.config = with_derived(self.config, self._reading.tokens, earlier_tokens)
        if self.config.replicas and not self.config.rounds:
            rounds = default_rounds(self._reading.words, self.config.replicas)
            self.config = dataclasses.replace(self.config, rounds=rounds)
        self._check_resumable(self._reading.digest)

        # Words imported without counts may not occur in this corpus either.
        found = self._reading.vocabulary
        self._vocabulary = Vocabulary(found.table, frozen(np.maximum(found.counts, 1)))
        self._tokens = self._reading.tokens + (earlier_tokens or 0)
        check_softmax(self.config, len(self._vocabulary))
        self.progress(ProgressEvent("preparing"))
        inherited = base.tables.ngram_index.buckets() if base else None
        subwords, whole_words = subwords_of(self.config), self.config.whole_words
        self._layout = make_layout(self._vocabulary, subwords, whole_words, inherited)
        release_freed_memory()
        self.backend.check_memory(self.config, self._layout)

    def learn(self) -> None:
        config, resumed = self.config, self.resumed
        vocabulary, layout = self._vocabulary, self._layout
        trained = trained_rows(self.base, vocabulary, layout) if self.base else None
        plan = TrainingPlan.prepare(config, layout, vocabulary.counts, self._tokens, trained)
        position = resumed.position if resumed else 0
        engine = self.backend.start(plan, layout, self._starting_weights(), position)
        total = self._reading.words * config.epochs
        done = round(total * engine.share_done)
        self._losses = EpochLosses(config.epochs, resumed.losses if resumed else ())
        monitor = Monitor(self.progress, done, total, config.checkpoint_seconds, self._losses)
        self._seconds = resumed.seconds if resumed else 0.0

        # A signal only sets a flag here, so that the weights are whole when they are saved.
        with on_stop_signals(monitor.note_signal):
            monitor.report()
            while True:
                started = time.perf_counter()
                engine.advance(monitor)
                self._seconds += time.perf_counter() - started
                # The last checkpoint too is saved, so that a failure in indexing costs no training.
                self._weights = engine.weights()
                self._save(engine.position, must=monitor.stopping)
                monitor.checkpoint_saved()
                if monitor.signal_number is not None:
                    raise self._interruption(engine.share_done, monitor.signal_number)
                if engine.position == engine.end:
                    break
        self._loss, self._scale = monitor.loss, plan.scale(share_left=0)
        self._judge()

    def publish(self, draft: ModelDraft) -> None:
        try:
            self.progress(ProgressEvent("saving"))
            write_tables(
                draft, self.config, self._vocabulary, self._layout, self._weights, self._scale
            )
            del self._weights  # Indexing needs the memory.
            draft.publish(self._description(), self.progress, self.threads)
        except TrainingInterrupted as stop:
            raise self._interruption(1, stop.signal_number) from None
        self.checkpoint.remove()

    def _judge(self) -> None:
        outcome = self.config, self._layout, self._weights, self._scale
        try:
            check_learnt(*outcome)
        except InputError:
            self.checkpoint.remove()
            raise
        self._mean_cosine = judge_vectors(*outcome, is_continued=self.base is not None)

    def _settle_replicas(self) -> None:
        if not self.config.replicas and (default := self.backend.default_replicas(self.config)):
            self.config = dataclasses.replace(self.config, replicas=default)

    def _identity(self, corpus_digest: str) -> RunIdentity:
        return RunIdentity(
            settings=comparable_settings(self.config, scheduler=self.backend.is_cluster),
            base_model=self.base.manifest.fingerprint if self.base else None,
            corpus=corpus_digest,
        )

    def _check_resumable(self, corpus_digest: str) -> None:
        if self.resumed:
            self._identity(corpus_digest).check_same(self.resumed.run, self.checkpoint.path)

    def _starting_weights(self) -> Floats | None:
        if self.resumed:
            return self.checkpoint.weights(self.resumed)
        if self.base is None:
            return None
        weights = initial_weights(self._layout, self.config.dim, self.config.seed)
        inherit_weights(weights, self.base, self._vocabulary, self._layout, self.config)
        return weights

    def _save(self, position: int, must: bool) -> None:
        identity = self._identity(self._reading.digest)
        try:
            self.checkpoint.save(
                identity, self._weights, position, self._seconds, self.force, self._losses.sums
            )
            self._last_save_failed = False
        except InputError as error:
            if must:
                raise
            self._last_save_failed = True
            # Stopping would lose more than going on without this checkpoint.
            warnings.warn(f"no checkpoint was saved: {error}", stacklevel=2)

    def _interruption(self, share: float, signal_number: int) -> TrainingInterrupted:
        if self._last_save_failed:
            message = "stopped before the model was saved, and the last checkpoint had failed"
            return TrainingInterrupted(message, signal_number)
        return TrainingInterrupted(
            f"stopped at {share:.0%}, with a checkpoint in {self.checkpoint.path}; "
            "run it again with `resume=True` to go on",
            signal_number,
        )

    def _description(self) -> Description:
        reading, base = self._reading, self.base
        training: dict[str, Any] = {
            "seconds": round(self._seconds, 3),
            "words_per_second": round(reading.words * self.config.epochs / (self._seconds or 1)),
            "loss": None if self._loss is None else round(self._loss, 4),
            "epoch_losses": self._losses.means(),
            "mean_cosine": round(self._mean_cosine, 3),
            "tokens": reading.tokens,
            "kept_tokens": reading.words,
            **reading.summary,
            **self.backend.summary(),
        }
        history = []
        tokenizer = describe_tokenizer(get_tokenizer(self.config.tokenizer))
        if base:
            # An imported model's words stay reachable as they are written.
            normalizer = base.manifest.tokenizer.normalizer
            tokenizer = tokenizer.model_copy(update={"normalizer": normalizer})
            added = len(self._vocabulary) - len(base.vocabulary)
            step = {"step": "continue", "from": base.manifest.fingerprint, "new_words": added}
            history = [*base.manifest.history, step]
        return Description(
            settings=stored_settings(self.config),
            tokenizer=tokenizer,
            tokens=self._tokens,
            training=training,
            history=history,
        )
