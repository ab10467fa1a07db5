"""The checkpoint: a folder beside the model with the weights and how far they have come."""

import contextlib
import dataclasses
import json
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
from gramvec_trainer._training.config.config import RUNNING_SETTINGS, TrainConfig, given_settings

# Raised when an older release would resume a checkpoint wrongly. Version 2 has recipes and decay.
_FORMAT_VERSION = 2
_AS_IN_VERSION_1 = {"recipe": "fasttext", "decay": 0.0}
_STATE, _WEIGHTS = "checkpoint.json", "weights.f32"


class RunIdentity(BaseModel):
    """All that must be the same for a run to be resumed."""

    version: str = __version__
    settings: dict[str, Any]
    base_model: str | None
    corpus: str

    def fill_in(self, config: TrainConfig) -> TrainConfig:
        """Give the settings that `config` leaves open this run's values, whatever the defaults."""
        names = {field.name for field in dataclasses.fields(config)}
        open_names = names - given_settings(config).keys()
        saved = {name: self.settings[name] for name in open_names & self.settings.keys()}
        if isinstance(weights := saved.get("context_weight"), dict):
            saved["context_weight"] = {int(offset): weight for offset, weight in weights.items()}
        return dataclasses.replace(config, **saved)

    def check_same(self, saved: "RunIdentity", path: Path) -> None:
        """Refuse to resume a different run.

        Settings that this identity leaves at None are not compared, nor is an empty corpus.
        """
        for name, value in self.settings.items():
            if value not in (None, before := saved.settings.get(name)):
                problem = f"was made with `{name}={before!r}`, not {value!r}"
                raise _refusal(path, problem, "use the same settings")
        if saved.base_model != self.base_model:
            raise _refusal(path, "was made with another `from_model`", "use the same one")
        if self.corpus not in ("", saved.corpus):
            raise _refusal(path, "was made from a different corpus", "use the same text")


class State(BaseModel):
    """The contents of `checkpoint.json`."""

    format_version: int = 1
    run: RunIdentity
    position: int
    seconds: float
    force: bool
    losses: list[tuple[float, int]] = []  # for each epoch so far, a sum and its number of terms
    shape: tuple[int, int]
    xxh128: str


def comparable_settings(config: TrainConfig, **more: object) -> dict[str, Any]:
    settings = dataclasses.asdict(config) | more
    settings["minn"], settings["maxn"] = config.ngram_lengths
    kept = {name: value for name, value in settings.items() if name not in RUNNING_SETTINGS}
    as_stored: dict[str, Any] = json.loads(json.dumps(kept))
    return as_stored


class Checkpoint:
    def __init__(self, model: Path) -> None:
        self.path = model.with_name(model.name + ".checkpoint")
        self._check_ours()

    def state(self) -> State:
        try:
            state = State.model_validate_json((self.path / _STATE).read_bytes())
        except (OSError, ValueError):
            raise self._damaged(_STATE) from None
        if state.format_version > _FORMAT_VERSION:
            raise _refusal(
                self.path, f"was saved by gramvec {state.run.version}", "upgrade gramvec"
            )
        state.run.settings = _AS_IN_VERSION_1 | state.run.settings
        return state

    def weights(self, state: State) -> Floats:
        weights = aligned_zeros(*state.shape)
        try:
            with (self.path / _WEIGHTS).open("rb") as file:
                file.readinto(weights.data)
        except OSError:
            raise self._damaged(_WEIGHTS) from None
        if _checksum(weights) != state.xxh128:
            raise self._damaged(_WEIGHTS)
        return weights

    def save(
        self,
        run: RunIdentity,
        weights: Floats,
        position: int,
        seconds: float,
        force: bool,
        losses: list[tuple[float, int]],
    ) -> None:
        """Write the checkpoint. The previous one stays until this one is whole."""
        state = State(
            format_version=_FORMAT_VERSION,
            run=run,
            position=position,
            seconds=seconds,
            force=force,
            losses=losses,
            shape=(len(weights), weights.shape[1]),
            xxh128=_checksum(weights),
        )
        with scratch_beside(self.path) as scratch, explain_write_errors(self.path):
            staged = scratch / "checkpoint"
            staged.mkdir()
            (staged / _WEIGHTS).write_bytes(weights.data)
            (staged / _STATE).write_text(state.model_dump_json(indent=2))
            move_into_place(staged, self.path, self._check_ours)

    def remove(self) -> None:
        """Delete the checkpoint's own files, and then its folder if that leaves it empty."""
        with contextlib.suppress(OSError):
            if self._has_own_state():
                for name in (_WEIGHTS, _STATE, FINDER_NOTES):
                    (self.path / name).unlink(missing_ok=True)
            self.path.rmdir()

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

    def _damaged(self, name: str) -> InputError:
        return _refusal(self.path, f"has a damaged {name}", "restore it")


def _checksum(weights: Floats) -> str:
    return xxhash.xxh3_128_hexdigest(np.ravel(weights).data)


def _refusal(path: Path, problem: str, remedy: str) -> InputError:
    return InputError(
        f"cannot resume: {path} {problem}; {remedy}, or restart with `force=True` and no `resume`"
    )
