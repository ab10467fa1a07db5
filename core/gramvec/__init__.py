"""Word vectors that cover every word. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING

from gramvec._base.errors import GramvecError, InputError, ModelError, QueryError, ResourceError
from gramvec._base.lazy import keep_pickled_paths, lazy_names
from gramvec._base.progress import Progress, ProgressEvent
from gramvec._base.resources import available_cpus

if TYPE_CHECKING:
    from gramvec._base.arrays import Floats, unit
    from gramvec._base.choices import EncodingErrors
    from gramvec._base.textfiles import FilePath
    from gramvec._collections.building import build_collection
    from gramvec._collections.collection import Collection, load_collection
    from gramvec._collections.manifest import is_collection
    from gramvec._collections.matching.joining import MatchReport
    from gramvec._collections.records.filters import Filter
    from gramvec._evaluation.scoring import (
        AnalogyResult,
        AnalogyScore,
        MisspellingResult,
        PairResult,
        evaluate_analogies,
        evaluate_misspellings,
        evaluate_pairs,
    )
    from gramvec._evaluation.sentences import SentenceResult, evaluate_sentences
    from gramvec._formats.embedding import EmbeddingReport, embed_to_file
    from gramvec._formats.endings import ExportFormat
    from gramvec._formats.exporting import ExportReport, export_model
    from gramvec._formats.importing import ImportReport, import_model
    from gramvec._model import Model, load
    from gramvec._results import (
        Change,
        Composition,
        Context,
        Correction,
        Embeddings,
        Hit,
        Lookup,
        Neighbor,
        Ngram,
        Pooling,
        Status,
    )
    from gramvec._text.records.sources import Lines
    from gramvec._text.records.texts import read_texts
    from gramvec._transform.alignment import AlignmentReport, MovedWord, align
    from gramvec._transform.compression import CompressionMethod, CompressionReport, compress
    from gramvec._transform.reindexing import reindex

__version__ = "0.3.0"

__all__ = [
    "AlignmentReport",
    "AnalogyResult",
    "AnalogyScore",
    "Change",
    "Collection",
    "Composition",
    "CompressionMethod",
    "CompressionReport",
    "Context",
    "Correction",
    "EmbeddingReport",
    "Embeddings",
    "EncodingErrors",
    "ExportFormat",
    "ExportReport",
    "FilePath",
    "Filter",
    "Floats",
    "GramvecError",
    "Hit",
    "ImportReport",
    "InputError",
    "Lines",
    "Lookup",
    "MatchReport",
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
    "ResourceError",
    "SentenceResult",
    "Status",
    "align",
    "available_cpus",
    "build_collection",
    "compress",
    "embed_to_file",
    "evaluate_analogies",
    "evaluate_misspellings",
    "evaluate_pairs",
    "evaluate_sentences",
    "export_model",
    "import_model",
    "is_collection",
    "load",
    "load_collection",
    "read_texts",
    "reindex",
    "unit",
]

keep_pickled_paths(
    __name__,
    {
        "_alignment": "_transform.alignment",
        "_answers": "_results",
        "_compression": "_transform.compression",
        "_errors": "_base.errors",
        "_progress": "_base.progress",
        "_vocabulary": "_tables.vocabulary",
    },
)

if not TYPE_CHECKING:
    __getattr__ = lazy_names(
        __name__,
        {
            "_transform.alignment": ["AlignmentReport", "MovedWord", "align"],
            "_results": [
                "Change",
                "Composition",
                "Context",
                "Correction",
                "Embeddings",
                "Hit",
                "Lookup",
                "Neighbor",
                "Ngram",
                "Pooling",
                "Status",
            ],
            "_base.arrays": ["Floats", "unit"],
            "_transform.compression": ["CompressionMethod", "CompressionReport", "compress"],
            "_evaluation.scoring": [
                "AnalogyResult",
                "AnalogyScore",
                "MisspellingResult",
                "PairResult",
                "evaluate_analogies",
                "evaluate_misspellings",
                "evaluate_pairs",
            ],
            "_evaluation.sentences": ["SentenceResult", "evaluate_sentences"],
            "_formats.endings": ["ExportFormat"],
            "_formats.exporting": ["ExportReport", "export_model"],
            "_formats.importing": ["ImportReport", "import_model"],
            "_transform.reindexing": ["reindex"],
            "_model": ["Model", "load"],
            "_collections.building": ["build_collection"],
            "_collections.collection": ["Collection", "load_collection"],
            "_collections.manifest": ["is_collection"],
            "_collections.matching.joining": ["MatchReport"],
            "_collections.records.filters": ["Filter"],
            "_base.textfiles": ["FilePath"],
            "_base.choices": ["EncodingErrors"],
            "_text.records.sources": ["Lines"],
            "_text.records.texts": ["read_texts"],
            "_formats.embedding": ["EmbeddingReport", "embed_to_file"],
        },
    )


def __dir__() -> list[str]:
    """List the public names for `help` and tab completion, even those not yet imported."""
    return [*__all__, "__version__"]
