"""The `train` function."""

import contextlib
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import gramvec
from gramvec import InputError, Progress, available_cpus
from gramvec._toolkit.models import MODEL, ModelDraft, verified_folder
from gramvec._toolkit.system import check_output, scratch_beside, silent
from gramvec_trainer._stopping import on_stop_signals
from gramvec_trainer._training.corpus.sources import Corpus
from gramvec_trainer._training.engines.backend import Backend, LocalBackend
from gramvec_trainer._training.recipe.config import TrainConfig, given
from gramvec_trainer._training.run.checkpoints import Checkpoint, State
from gramvec_trainer._training.run.precompiling import precompiling_meanwhile
from gramvec_trainer._training.run.run import Run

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
    """Train a model on text, write it, and load it.

    Args:
        corpus: Files and folders, or an iterable of lines.
        output: The folder to write.
        config: The settings.
        force: Replace an existing model or checkpoint.
        resume: Go on from the checkpoint, with the settings of the run that saved it.
        from_model: Start from this model, and add the new words. With `force` it may be `output`.
        scheduler: Run on the Dask cluster with this address or client.
        progress: Called with `gramvec.ProgressEvent`s, in the calling thread.

    Example:
        model = train("corpus.txt", "my-model", TrainConfig(dim=300))
    """
    config, target = config or TrainConfig(), Path(output).resolve()
    check_output(Path(output), MODEL, force=True)  # The checkpoint may yet supply `force`.
    with contextlib.ExitStack() as stack:
        stack.enter_context(on_stop_signals())
        # From here on no other run can touch the checkpoint.
        scratch = stack.enter_context(scratch_beside(target))
        checkpoint, base = Checkpoint(target), None
        if resumed := _state_to_resume(checkpoint, resume, force):
            force, from_model = force or resumed.force, from_model or resumed.run.base_path
        if from_model is not None:
            config = TrainConfig.from_model(from_model, **given(config))
            base = verified_folder(from_model)
        if resumed:
            if resumed.run.base_model not in (base.manifest.fingerprints() if base else [None]):
                raise checkpoint.refusal("was made with another `from_model`", "use the same one")
            config = checkpoint.settings(resumed, config, on_cluster=scheduler is not None)
        if (config.replicas or config.rounds) and not config.deterministic and scheduler is None:
            raise InputError("`replicas` and `rounds` need `deterministic=True` or `scheduler`")

        threads = config.threads or available_cpus()
        draft = ModelDraft(scratch, target, MODEL, force)
        stack.enter_context(precompiling_meanwhile(scratch, threads))
        backend: Backend = LocalBackend(scratch, threads)
        if scheduler is not None:
            from gramvec_trainer._training.dask.connection import connect

            backend = stack.enter_context(connect(scheduler))
        run = Run(backend, checkpoint, resumed, base, progress or silent)
        run.read(corpus, config)
        run.learn(force)
        run.publish(draft, threads)
    return gramvec.load(output)


def _state_to_resume(checkpoint: Checkpoint, resume: bool, force: bool) -> State | None:
    if not checkpoint.path.exists():
        if resume:
            warnings.warn(
                f"there is no {checkpoint.path}; starting from the beginning", stacklevel=3
            )
        return None
    if not resume and not force:
        raise InputError(
            f"{checkpoint.path} holds an unfinished run; pass `resume=True` to go on with it, or "
            "`force=True` to start over"
        )
    return checkpoint.state() if resume else None
