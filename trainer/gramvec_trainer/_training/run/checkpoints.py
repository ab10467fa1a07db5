"""The checkpoint: a folder beside the model with the weights and how far they have come."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from pydantic import BaseModel

from gramvec import InputError, __version__
from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.kernels import aligned_zeros
from gramvec._toolkit.system import (
    FINDER_NOTES,
    check_only_holds,
    entry_names,
    explain_write_errors,
    move_into_place,
    scratch_beside,
)
from gramvec_trainer._training.recipe.config import RUNNING_SETTINGS, TrainConfig, given

# Raised when an older release would resume a checkpoint wrongly. Version 2 has recipes and decay,
# and version 3 the rows of stand-ins.
_FORMAT_VERSION = 3
_AS_IN_VERSION_1: dict[str, Any] = {"recipe": "fasttext", "decay": 0.0}
_STATE, _WEIGHTS = "checkpoint.json", "weights.f32"


class RunIdentity(BaseModel):
    """What a run was started with."""

    version: str = __version__
    settings: dict[str, Any]  # `TrainConfig`'s, and whether there was a `scheduler`
    base_model: str | None  # a fingerprint
    base_path: Path | None = None
    corpus: str  # a digest


class State(BaseModel):
    """The contents of `checkpoint.json`."""

    format_version: int = 1
    run: RunIdentity
    position: int
    seconds: float
    force: bool
    losses: list[tuple[float, int]] = []  # for each epoch, a sum and its number of terms
    shape: tuple[int, int] = (0, 0)
    xxh128: str = ""


class Checkpoint:
    def __init__(self, model: Path) -> None:
        self.path = model.with_name(model.name + ".checkpoint")
        self._check_ours()

    def state(self) -> State:
        try:
            state = State.model_validate_json((self.path / _STATE).read_bytes())
        except (OSError, ValueError):
            raise self.refusal(f"has a damaged {_STATE}", "restore it") from None
        if state.format_version > _FORMAT_VERSION:
            raise self.refusal(f"was saved by gramvec {state.run.version}", "upgrade gramvec")
        return state

    def settings(self, state: State, config: TrainConfig, on_cluster: bool) -> TrainConfig:
        """Return the run's own settings. `config` may change only how it reads and runs."""
        saved = _AS_IN_VERSION_1 | state.run.settings
        if (was_on_cluster := saved.pop("scheduler", False)) != on_cluster:
            made = f"was made {'with' if was_on_cluster else 'without'} a `scheduler`"
            raise self.refusal(made, "run it in the same way")
        before = TrainConfig(**saved)
        asked = replace(before, **given(config)).with_defaults()
        for name in saved:
            value, now = getattr(before, name), getattr(asked, name)
            if value != now and name not in RUNNING_SETTINGS:
                made = f"was made with `{name}={value!r}`, not {now!r}"
                raise self.refusal(made, "leave that out")
        return asked

    def weights(self, state: State, shape: tuple[int, int]) -> Floats:
        """Read the weights. Before version 3 they had fewer rows, and the others stay zero."""
        weights = aligned_zeros(*shape)
        with contextlib.suppress(OSError), (self.path / _WEIGHTS).open("rb") as file:
            file.readinto(weights.data)
        if _checksum(weights[: state.shape[0]]) != state.xxh128:
            raise self.refusal(f"has a damaged {_WEIGHTS}", "restore it")
        return weights

    def save(self, state: State, weights: Floats) -> None:
        """Write the checkpoint. The previous one stays until this one is whole."""
        state.format_version, state.run.version = _FORMAT_VERSION, __version__
        state.shape, state.xxh128 = (len(weights), weights.shape[1]), _checksum(weights)
        with scratch_beside(self.path) as scratch, explain_write_errors(self.path):
            staged = scratch / "checkpoint"
            staged.mkdir()
            (staged / _WEIGHTS).write_bytes(weights.data)
            (staged / _STATE).write_text(state.model_dump_json(indent=2), encoding="utf-8")
            move_into_place(staged, self.path, self._check_ours)

    def remove(self) -> None:
        """Delete the checkpoint's own files, and then its folder if that leaves it empty."""
        with contextlib.suppress(OSError):
            if self._has_own_state():
                for name in (_WEIGHTS, _STATE, FINDER_NOTES):
                    (self.path / name).unlink(missing_ok=True)
            self.path.rmdir()

    def refusal(self, problem: str, remedy: str) -> InputError:
        return InputError(
            f"cannot resume: {self.path} {problem}; {remedy}, or restart with `force=True` and no "
            "`resume`"
        )

    def _check_ours(self) -> None:
        """Refuse to write over anything but a checkpoint of gramvec's."""
        if not self.path.exists():
            return
        if not self.path.is_dir() or (entry_names(self.path) and not self._has_own_state()):
            raise InputError(
                f"{self.path} is not a checkpoint, or has a damaged {_STATE}; move or delete it, "
                "or choose another output"
            )
        check_only_holds(self.path, (_STATE, _WEIGHTS), "checkpoint")

    def _has_own_state(self) -> bool:
        """Recognise the state by fields that every version has, whatever their values."""
        try:
            fields = json.loads((self.path / _STATE).read_bytes())
        except (OSError, ValueError, RecursionError):
            return False
        return isinstance(fields, dict) and fields.keys() >= {"run", "position", "xxh128"}


def _checksum(weights: Floats) -> str:
    return xxhash.xxh3_128_hexdigest(np.ravel(weights).data)
