"""Word vectors that cover every word. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._errors import GramvecError, InputError, ModelError, QueryError
from gramvec._lazy import lazy_names
from gramvec._progress import Progress, ProgressEvent
from gramvec._resources import available_cpus

if TYPE_CHECKING:
    from gramvec._alignment import AlignmentReport, MovedWord, align
    from gramvec._answers import (
        Composition,
        Context,
        Embeddings,
        Lookup,
        Neighbor,
        Ngram,
        Pooling,
        Status,
    )
    from gramvec._arrays import Floats, unit
    from gramvec._compression import CompressionMethod, CompressionReport, compress
    from gramvec._evaluation import (
        AnalogyResult,
        AnalogyScore,
        MisspellingResult,
        PairResult,
        evaluate_analogies,
        evaluate_misspellings,
        evaluate_pairs,
    )
    from gramvec._formats.exporting import ExportFormat, ExportReport, export_model
    from gramvec._formats.importing import ImportReport, import_model
    from gramvec._model import Model, load
    from gramvec._textfiles import FilePath, read_texts

__version__ = "0.2.0"

__all__ = [
    "AlignmentReport",
    "AnalogyResult",
    "AnalogyScore",
    "Composition",
    "CompressionMethod",
    "CompressionReport",
    "Context",
    "Embeddings",
    "ExportFormat",
    "ExportReport",
    "FilePath",
    "Floats",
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
    "Pooling",
    "Progress",
    "ProgressEvent",
    "QueryError",
    "Status",
    "align",
    "available_cpus",
    "compress",
    "evaluate_analogies",
    "evaluate_misspellings",
    "evaluate_pairs",
    "export_model",
    "import_model",
    "load",
    "read_texts",
    "unit",
]

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_alignment": ["AlignmentReport", "MovedWord", "align"],
            "_answers": [
                "Composition",
                "Context",
                "Embeddings",
                "Lookup",
                "Neighbor",
                "Ngram",
                "Pooling",
                "Status",
            ],
            "_arrays": ["Floats", "unit"],
            "_compression": ["CompressionMethod", "CompressionReport", "compress"],
            "_evaluation": [
                "AnalogyResult",
                "AnalogyScore",
                "MisspellingResult",
                "PairResult",
                "evaluate_analogies",
                "evaluate_misspellings",
                "evaluate_pairs",
            ],
            "_formats.exporting": ["ExportFormat", "ExportReport", "export_model"],
            "_formats.importing": ["ImportReport", "import_model"],
            "_model": ["Model", "load"],
            "_textfiles": ["FilePath", "read_texts"],
        },
    )


def __dir__() -> list[str]:
    """List the public names for `help` and tab completion, even those not yet imported."""
    return [*__all__, "__version__"]
