"""The `train` function."""

import contextlib
import dataclasses
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import gramvec
from gramvec import InputError
from gramvec._folder import Folder
from gramvec._progress import Progress, silent
from gramvec._resources import available_cpus
from gramvec._staging import scratch_beside
from gramvec._writer import draft_model
from gramvec_trainer._checkpoints import Checkpoint, State
from gramvec_trainer._config import TrainConfig
from gramvec_trainer._corpus import Corpus
from gramvec_trainer._errors import TrainingInterrupted
from gramvec_trainer._monitor import on_stop_signals
from gramvec_trainer._run import Run
from gramvec_trainer._venue import ThisMachine, Venue

if TYPE_CHECKING:
    from distributed import Client


def train(
    corpus: Corpus,
    output: str | os.PathLike[str],
    config: TrainConfig | None = None,
    *,
    force: bool = False,
    resume: bool = False,
    from_model: str | os.PathLike[str] | None = None,
    scheduler: "str | Client | None" = None,
    progress: Progress | None = None,
) -> gramvec.Model:
    """Train on files, folders or an iterable of lines, write the model to `output`, and load it.

    `force` replaces an existing model or checkpoint, and `resume` goes on from the checkpoint.
    `from_model` starts from that model and adds the new words. `scheduler` runs the job on a Dask
    cluster. `progress` is called with `gramvec.ProgressEvent`s, in the calling thread.
    """
    config, base = config or TrainConfig(), None
    if from_model is not None:
        config, base = _continued(config, from_model), Folder(from_model)
        base.verify()
    if (config.replicas or config.rounds) and not config.deterministic and scheduler is None:
        raise InputError("--replicas and --rounds need --deterministic or --scheduler")

    target = Path(output).resolve()
    checkpoint = Checkpoint(target)
    resumed = _state_to_resume(checkpoint, resume, force)
    force = force or bool(resumed and resumed.force)
    threads = config.threads or available_cpus()
    with contextlib.ExitStack() as stack:
        stack.enter_context(on_stop_signals(_stop_now))
        draft = stack.enter_context(draft_model(output, force))
        venue: Venue
        if scheduler is None:
            venue = ThisMachine(stack.enter_context(scratch_beside(target)), threads)
        else:
            from gramvec_trainer._dask.connection import connect

            venue = stack.enter_context(connect(scheduler))
        run = Run(config, venue, checkpoint, resumed, base, force, threads, progress or silent)
        run.read(corpus)
        run.learn()
        run.publish(draft)
    return gramvec.load(output)


def _continued(config: TrainConfig, model: str | os.PathLike[str]) -> TrainConfig:
    """A field left at its default counts as not given."""
    defaults = dataclasses.asdict(TrainConfig())
    fields = dataclasses.asdict(config).items()
    given = {name: value for name, value in fields if value != defaults[name]}
    return TrainConfig.from_model(model, **given)


def _state_to_resume(checkpoint: Checkpoint, resume: bool, force: bool) -> State | None:
    if not checkpoint.path.exists():
        if resume:
            warnings.warn(
                f"there is no {checkpoint.path}; starting from the beginning", stacklevel=3
            )
        return None
    if not resume and not force:
        raise InputError(
            f"{checkpoint.path} holds an unfinished run; pass --resume to go on with it, or "
            "--force to start over"
        )
    return checkpoint.state() if resume else None


def _stop_now(signal_number: int) -> NoReturn:
    raise TrainingInterrupted("stopped; nothing was changed", signal_number)
