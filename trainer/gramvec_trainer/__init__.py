"""Training and teaching gramvec models. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._base.lazy import keep_pickled_paths, lazy_names
from gramvec_trainer._config.choices import (
    ContextWeight,
    Loss,
    ModelKind,
    Recipe,
    TokenizerName,
)
from gramvec_trainer._config.config import TrainConfig
from gramvec_trainer._config.errors import TrainingDiverged, TrainingInterrupted

if TYPE_CHECKING:
    from gramvec_trainer._corpus.sources import Corpus
    from gramvec_trainer._objective import ObjectiveResult, evaluate_objective
    from gramvec_trainer._run.train import train
    from gramvec_trainer._teaching.teach import teach
    from gramvec_trainer._teaching.teachers import Teacher

__all__ = [
    "ContextWeight",
    "Corpus",
    "Loss",
    "ModelKind",
    "ObjectiveResult",
    "Recipe",
    "Teacher",
    "TokenizerName",
    "TrainConfig",
    "TrainingDiverged",
    "TrainingInterrupted",
    "evaluate_objective",
    "teach",
    "train",
]

keep_pickled_paths(__name__, {"_errors": "_config.errors"})

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_objective": ["ObjectiveResult", "evaluate_objective"],
            "_corpus.sources": ["Corpus"],
            "_run.train": ["train"],
            "_teaching.teach": ["teach"],
            "_teaching.teachers": ["Teacher"],
        },
    )
