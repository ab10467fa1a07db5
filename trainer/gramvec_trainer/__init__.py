"""Offline training of gramvec models. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._lazy import lazy_names
from gramvec_trainer._config import ContextWeight, Loss, ModelKind, TokenizerName, TrainConfig
from gramvec_trainer._errors import TrainingDiverged, TrainingInterrupted

if TYPE_CHECKING:
    from gramvec_trainer._objective import ObjectiveResult, evaluate_objective
    from gramvec_trainer._sources import Corpus
    from gramvec_trainer._train import train

__all__ = [
    "ContextWeight",
    "Corpus",
    "Loss",
    "ModelKind",
    "ObjectiveResult",
    "TokenizerName",
    "TrainConfig",
    "TrainingDiverged",
    "TrainingInterrupted",
    "evaluate_objective",
    "train",
]

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_objective": ["ObjectiveResult", "evaluate_objective"],
            "_sources": ["Corpus"],
            "_train": ["train"],
        },
    )
