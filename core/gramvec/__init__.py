"""Word vectors that cover every word. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._errors import GramvecError, InputError, ModelError, QueryError
from gramvec._lazy import lazy_names
from gramvec._progress import ProgressEvent

if TYPE_CHECKING:
    from gramvec._answers import Composition, Context, Lookup, Neighbor, Ngram
    from gramvec._evaluation import (
        AnalogyResult,
        AnalogyScore,
        MisspellingResult,
        PairResult,
        evaluate_analogies,
        evaluate_misspellings,
        evaluate_pairs,
    )
    from gramvec._model import Model, load

__version__ = "0.1.0"

__all__ = [
    "AnalogyResult",
    "AnalogyScore",
    "Composition",
    "Context",
    "GramvecError",
    "InputError",
    "Lookup",
    "MisspellingResult",
    "Model",
    "ModelError",
    "Neighbor",
    "Ngram",
    "PairResult",
    "ProgressEvent",
    "QueryError",
    "evaluate_analogies",
    "evaluate_misspellings",
    "evaluate_pairs",
    "load",
]

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_answers": ["Composition", "Context", "Lookup", "Neighbor", "Ngram"],
            "_evaluation": [
                "AnalogyResult",
                "AnalogyScore",
                "MisspellingResult",
                "PairResult",
                "evaluate_analogies",
                "evaluate_misspellings",
                "evaluate_pairs",
            ],
            "_model": ["Model", "load"],
        },
    )
