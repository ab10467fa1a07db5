"""Word vectors that cover every word. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._errors import GramvecError, InputError, ModelError, QueryError
from gramvec._lazy import lazy_names
from gramvec._progress import ProgressEvent

if TYPE_CHECKING:
    from gramvec._alignment import AlignmentReport, MovedWord, align
    from gramvec._answers import Composition, Context, Lookup, Neighbor, Ngram
    from gramvec._compression import CompressionReport, compress
    from gramvec._evaluation import (
        AnalogyResult,
        AnalogyScore,
        MisspellingResult,
        PairResult,
        evaluate_analogies,
        evaluate_misspellings,
        evaluate_pairs,
    )
    from gramvec._formats.exporting import ExportReport, export_model
    from gramvec._formats.importing import ImportReport, import_model
    from gramvec._model import Model, load

__version__ = "0.2.0"

__all__ = [
    "AlignmentReport",
    "AnalogyResult",
    "AnalogyScore",
    "Composition",
    "CompressionReport",
    "Context",
    "ExportReport",
    "GramvecError",
    "ImportReport",
    "InputError",
    "Lookup",
    "MisspellingResult",
    "Model",
    "ModelError",
    "MovedWord",
    "Neighbor",
    "Ngram",
    "PairResult",
    "ProgressEvent",
    "QueryError",
    "align",
    "compress",
    "evaluate_analogies",
    "evaluate_misspellings",
    "evaluate_pairs",
    "export_model",
    "import_model",
    "load",
]

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_alignment": ["AlignmentReport", "MovedWord", "align"],
            "_answers": ["Composition", "Context", "Lookup", "Neighbor", "Ngram"],
            "_compression": ["CompressionReport", "compress"],
            "_evaluation": [
                "AnalogyResult",
                "AnalogyScore",
                "MisspellingResult",
                "PairResult",
                "evaluate_analogies",
                "evaluate_misspellings",
                "evaluate_pairs",
            ],
            "_formats.exporting": ["ExportReport", "export_model"],
            "_formats.importing": ["ImportReport", "import_model"],
            "_model": ["Model", "load"],
        },
    )


def __dir__() -> list[str]:
    """`help` and tab completion would miss the names that are not imported yet."""
    return [*__all__, "__version__"]
