"""Training one model, with gramvec or a peer, in a process of its own, and scoring it."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import gramvec

# fastText randomises its whole table only with 10 threads or more, and is no slower that way.
FASTTEXT_THREADS = 12


@dataclass(frozen=True)
class Corpus:
    """Plain, tokenised text with its evaluation sets."""

    path: Path
    pairs: Sequence[Path] = ()
    analogies: Path | None = None

    def head(self, share: float, path: Path) -> "Corpus":
        """The lines in the first `share` of the bytes."""
        with self.path.open("rb") as text:
            path.write_bytes(text.read(int(share * self.path.stat().st_size)) + text.readline())
        return Corpus(path, self.pairs, self.analogies)


@dataclass(frozen=True)
class Trial:
    """`training` is the summary in gramvec's manifest."""

    seconds: float
    peak_mb: float
    scores: dict[str, float]
    training: dict[str, Any] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores.values())

    def quality(self) -> list[str]:
        return [f"{score:.1f}" for score in (*self.scores.values(), self.mean)]

    def quality_header(self) -> list[str]:
        return [*self.scores, "Mean"]


@dataclass(frozen=True)
class Bench:
    """Results stay in `work` by name, so an interrupted run goes on where it stopped."""

    work: Path
    threads: int
    quick: bool
    turns: int = 3

    def gramvec(
        self,
        name: str,
        corpus: Corpus,
        *flags: object,
        env: Mapping[str, str] | None = None,
        turn: int = 0,
    ) -> Trial:
        """The whole `train` command, from starting Python to the indexed model."""
        folder, name = self.work / name, f"{name}.{turn}"
        if trial := self._recall(name):
            return trial
        options = ["--tokenizer", "whitespace", "--threads", self.threads, "--force", *flags]
        seconds, peak_mb = _run(
            "gramvec_app", "train", corpus.path, "-o", folder, *options, env=env
        )
        model = gramvec.load(folder)
        training = model.info()["training"]
        return self._keep(name, Trial(seconds, peak_mb, _score(model, corpus), training))

    def peer(self, name: str, peer: str, corpus: Corpus, *flags: object) -> Trial:
        """Reading and training, without saving. The model is imported, to be scored as ours are."""
        if trial := self._recall(name):
            return trial
        file, imported = self.work / f"{name}.bin", self.work / f"{name}-imported"
        if not file.with_suffix(".json").exists():
            threads = FASTTEXT_THREADS if peer == "fasttext" else self.threads
            _run("benchmarks.peer_training", peer, corpus.path, file, "--threads", threads, *flags)
        gramvec.import_model(file, imported, force=True)
        cost = json.loads(file.with_suffix(".json").read_text())
        trial = self._keep(name, Trial(**cost, scores=_score(gramvec.load(imported), corpus)))
        shutil.rmtree(imported)
        file.unlink()
        return trial

    def in_turns(self, *runs: Callable[..., Trial]) -> list[Trial]:
        """Each run's trial of median time. They take turns, because a machine's speed drifts."""
        turns = [
            [run(turn=turn) for run in runs] for turn in range(1 if self.quick else self.turns)
        ]
        ordered = (sorted(each, key=attrgetter("seconds")) for each in zip(*turns, strict=True))
        return [trials[len(trials) // 2] for trials in ordered]

    def fifth(self, corpus: Corpus) -> Corpus:
        """For slow comparisons. The quick mode's corpus is small already."""
        return corpus if self.quick else corpus.head(0.2, self.work / "fifth.txt")

    def warm_up(self, corpus: Corpus, *flags: object, env: Mapping[str, str] | None = None) -> None:
        """Compile for these settings, which only a machine's first run pays for."""
        sample = corpus.head(
            min(200_000 / corpus.path.stat().st_size, 1), self.work / "warm-up.txt"
        )
        output = ["-o", self.work / "warm-up", "--force", "--epochs", 1, "--min-count", 2]
        _run(
            "gramvec_app",
            "train",
            sample.path,
            *output,
            "--tokenizer",
            "whitespace",
            *flags,
            env=env,
        )

    def _recall(self, name: str) -> Trial | None:
        path = self.work / f"{name}.result.json"
        return Trial(**json.loads(path.read_text())) if path.exists() else None

    def _keep(self, name: str, trial: Trial) -> Trial:
        (self.work / f"{name}.result.json").write_text(json.dumps(asdict(trial), indent=2))
        print(f"{name}: {trial.seconds:.1f} s", file=sys.stderr)
        return trial


def _run(
    module: str, *arguments: object, env: Mapping[str, str] | None = None
) -> tuple[float, float]:
    """Return the seconds taken and the peak resident memory in MB."""
    command = [sys.executable, "-m", "benchmarks.measured", module, *map(str, arguments)]
    started = time.perf_counter()
    result = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **(env or {})}
    )
    if result.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")
    return time.perf_counter() - started, float(result.stdout.split()[-1])


def _score(model: gramvec.Model, corpus: Corpus) -> dict[str, float]:
    scores = {path.stem: gramvec.evaluate_pairs(model, path).spearman for path in corpus.pairs}
    if corpus.analogies:
        result = gramvec.evaluate_analogies(model, corpus.analogies)
        scores |= {"Semantic": result.semantic.accuracy, "Syntactic": result.syntactic.accuracy}
    return scores
