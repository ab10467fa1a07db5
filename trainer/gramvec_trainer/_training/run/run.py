"""One training run, from a corpus to a published model."""

import time
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gramvec import InputError, Progress, ProgressEvent
from gramvec._toolkit.arrays import Floats, frozen
from gramvec._toolkit.models import Description, ModelDraft, ModelFolder, describe_tokenizer
from gramvec._toolkit.system import release_freed_memory
from gramvec._toolkit.text import get_tokenizer, syllabic_share
from gramvec._toolkit.words import Vocabulary
from gramvec_trainer._stopping import TrainingInterrupted, on_stop_signals
from gramvec_trainer._training.corpus.checks import check_pairs
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.engines.backend import Backend, LocalBackend
from gramvec_trainer._training.engines.monitor import Monitor
from gramvec_trainer._training.engines.plan import TrainingPlan
from gramvec_trainer._training.engines.replicas import default_rounds, share_done
from gramvec_trainer._training.recipe.config import TrainConfig
from gramvec_trainer._training.recipe.rules import with_derived
from gramvec_trainer._training.run.checkpoints import Checkpoint, RunIdentity, State
from gramvec_trainer._training.table.continuing import EarlierText, inherit_weights
from gramvec_trainer._training.table.layout import make_layout
from gramvec_trainer._training.table.outcome import check_learnt, judge_vectors
from gramvec_trainer._training.table.publishing import stored_settings, subwords_of, write_tables


@dataclass
class Run:
    """The stages of one training: call `read`, `learn` and `publish` in turn."""

    backend: Backend
    checkpoint: Checkpoint
    resumed: State | None
    base: ModelFolder | None
    progress: Progress

    def read(self, corpus: Corpus, given: TrainConfig) -> None:
        """Encode the corpus, and make the plan for it."""
        base = self.base
        given = replace(given, replicas=given.replicas or self.backend.default_replicas(given))
        read = self.backend.read(corpus, given, base.vocabulary if base else None, self.progress)
        if self.resumed and self.resumed.run.corpus != read.digest:
            raise self.checkpoint.refusal("was made from a different corpus", "use the same text")
        check_pairs(read.words, pairs=read.words - (read.length - read.words) - 1)

        found, earlier_tokens = read.vocabulary, base.manifest.tokens if base else None
        syllabic = given.maxn != 0 and syllabic_share(found, found.counts) > 0.5
        config = with_derived(given, read.tokens, earlier_tokens, syllabic)
        if config.replicas and not config.rounds:
            config = replace(config, rounds=default_rounds(read.words, config.replicas))

        self.progress(ProgressEvent("preparing"))
        # Words imported without counts may not occur in this corpus either.
        vocabulary = Vocabulary(found.table, frozen(np.maximum(found.counts, 1)))
        inherited = base.tables.ngram_index.buckets() if base else None
        layout = make_layout(vocabulary, subwords_of(config), config.whole_words, inherited)
        earlier = EarlierText.of(base, found, config.loss) if base else None
        self._tokens = read.tokens + (earlier_tokens or 0)
        self._plan = TrainingPlan.prepare(config, layout, vocabulary.counts, self._tokens, earlier)
        self._corpus = read._replace(vocabulary=vocabulary)
        release_freed_memory()
        self.backend.check_memory(self._plan)

    def learn(self, force: bool) -> None:
        """Train, with checkpoints on the way."""
        plan, config = self._plan, self._plan.config
        state = self._state = self._starting_state(force)
        engine = self.backend.start(plan, self._starting_weights(), state.position)
        total = self._corpus.words * config.epochs
        share = share_done(config, engine.position, engine.end)
        monitor = Monitor(self.progress, share, total, config.checkpoint_seconds, state.losses)

        # A signal only sets a flag here, so that the weights are whole when they are saved.
        with on_stop_signals(monitor.note_signal):
            monitor.report()
            while True:
                started = time.perf_counter()
                self._weights, state.position = engine.advance(monitor), engine.position
                state.seconds += time.perf_counter() - started
                # The last checkpoint too is saved, so that a failure in indexing costs no training.
                self._save(must=monitor.stopping)
                monitor.checkpoint_saved()
                if monitor.signal_number is not None:
                    share = share_done(config, engine.position, engine.end)
                    raise self._interruption(share, monitor.signal_number)
                if engine.position == engine.end:
                    break
        self._loss = monitor.loss

    def publish(self, draft: ModelDraft, threads: int) -> None:
        """Judge the weights, and write them as a model."""
        plan = self._plan
        outcome = plan.config, plan.layout, self._weights, plan.scale(share_left=0)
        try:
            check_learnt(*outcome)
        except InputError:
            self.checkpoint.remove()
            raise
        try:
            mean_cosine = judge_vectors(*outcome, is_continued=self.base is not None)
            self.progress(ProgressEvent("saving"))
            write_tables(draft, self._corpus.vocabulary, *outcome)
            del self._weights, outcome  # Indexing needs the memory.
            draft.publish(self._description(mean_cosine), self.progress, threads)
        except TrainingInterrupted as stop:
            raise self._interruption(1, stop.signal_number) from None
        self.checkpoint.remove()

    def _starting_state(self, force: bool) -> State:
        config, base = self._plan.config, self.base
        run = RunIdentity(
            settings=vars(config) | {"scheduler": not isinstance(self.backend, LocalBackend)},
            base_model=base.manifest.fingerprint if base else None,
            base_path=Path(base.path).absolute() if base else None,
            corpus=self._corpus.digest,
        )
        state = self.resumed or State(run=run, position=0, seconds=0, force=force)
        state.run, state.force = run, force
        state.losses += [(0.0, 0)] * (config.epochs - len(state.losses))
        return state

    def _starting_weights(self) -> Floats | None:
        if self.resumed:
            return self.checkpoint.weights(self.resumed, self._plan.shape)
        if self.base is None:
            return None
        plan, weights = self._plan, self._plan.initial_weights()
        inherit_weights(weights, self.base, self._corpus.vocabulary, plan.layout, plan.config)
        return weights

    def _save(self, must: bool) -> None:
        self._is_saved = False
        try:
            self.checkpoint.save(self._state, self._weights)
            self._is_saved = True
        except InputError as error:
            if must:
                raise
            # Stopping would lose more than going on without this checkpoint.
            warnings.warn(f"no checkpoint was saved: {error}", stacklevel=2)

    def _interruption(self, share: float, signal_number: int) -> TrainingInterrupted:
        message = "stopped before the model was saved, and the last checkpoint had failed"
        if self._is_saved:
            message = (
                f"stopped at {share:.0%}, with a checkpoint in {self.checkpoint.path}; "
                "run it again with `resume=True` to go on"
            )
        return TrainingInterrupted(message, signal_number)

    def _description(self, mean_cosine: float) -> Description:
        corpus, config, state, base = self._corpus, self._plan.config, self._state, self.base
        training: dict[str, Any] = {
            "seconds": round(state.seconds, 3),
            "words_per_second": round(corpus.words * config.epochs / (state.seconds or 1)),
            "loss": None if self._loss is None else round(self._loss, 4),
            "epoch_losses": [round(loss / n, 4) if n else None for loss, n in state.losses],
            "mean_cosine": round(mean_cosine, 3),
            "tokens": corpus.tokens,
            "kept_tokens": corpus.words,
            **corpus.summary,
            **self.backend.summary(),
        }
        history = []
        tokenizer = describe_tokenizer(get_tokenizer(config.tokenizer))
        if base:
            # An imported model's words stay reachable as they are written.
            normalizer = base.manifest.tokenizer.normalizer
            tokenizer = tokenizer.model_copy(update={"normalizer": normalizer})
            added = len(corpus.vocabulary) - len(base.vocabulary)
            step = {"step": "continue", "from": base.manifest.fingerprint, "new_words": added}
            history = [*base.manifest.history, step]
        return Description(
            settings=stored_settings(config),
            tokenizer=tokenizer,
            tokens=self._tokens,
            training=training,
            history=history,
        )
