# The public names. Type checkers read this file, and so does `__init__.py`.
from ._objective import (
    ObjectiveResult as ObjectiveResult,
    evaluate_objective as evaluate_objective,
)
from ._stopping import (
    TrainingDiverged as TrainingDiverged,
    TrainingInterrupted as TrainingInterrupted,
)
from ._teaching.teach import Teacher as Teacher, teach as teach
from ._training.corpus.sources import Corpus as Corpus
from ._training.recipe.config import (
    ContextWeight as ContextWeight,
    Loss as Loss,
    ModelKind as ModelKind,
    Recipe as Recipe,
    TokenizerName as TokenizerName,
    TrainConfig as TrainConfig,
)
from ._training.run.train import train as train
from ._tuning.tune import tune as tune
