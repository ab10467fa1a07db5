# The public names. Type checkers read this file, and so does `__init__.py`.
from ._base.arrays import Floats as Floats, unit as unit
from ._base.errors import (
    GramvecError as GramvecError,
    InputError as InputError,
    ModelError as ModelError,
    QueryError as QueryError,
    ResourceError as ResourceError,
)
from ._base.progress import Progress as Progress, ProgressEvent as ProgressEvent
from ._base.resources import available_cpus as available_cpus
from ._base.results import (
    Change as Change,
    Composition as Composition,
    Context as Context,
    Correction as Correction,
    Embeddings as Embeddings,
    Hit as Hit,
    Hits as Hits,
    Lookup as Lookup,
    Match as Match,
    Neighbor as Neighbor,
    Ngram as Ngram,
    Pooling as Pooling,
    Prediction as Prediction,
    Status as Status,
    WriteReport as WriteReport,
)
from ._collection.building import build_collection as build_collection
from ._collection.collection import Collection as Collection, load_collection as load_collection
from ._collection.manifest import is_collection as is_collection
from ._collection.matching.duplicates import DedupeReport as DedupeReport, dedupe as dedupe
from ._collection.matching.joining import MatchReport as MatchReport
from ._collection.records.filters import Filter as Filter
from ._convert.alignment import (
    AlignmentReport as AlignmentReport,
    MovedWord as MovedWord,
    align as align,
)
from ._convert.compression import (
    CompressionMethod as CompressionMethod,
    CompressionReport as CompressionReport,
    compress as compress,
)
from ._convert.embedding import EmbeddingReport as EmbeddingReport, embed_to_file as embed_to_file
from ._convert.exporting import ExportReport as ExportReport, export_model as export_model
from ._convert.formats.endings import ExportFormat as ExportFormat
from ._convert.importing import ImportReport as ImportReport, import_model as import_model
from ._convert.reindexing import reindex as reindex, upgrade as upgrade
from ._evaluation.labels import (
    Confusion as Confusion,
    LabelResult as LabelResult,
    classify_to_file as classify_to_file,
    evaluate_labels as evaluate_labels,
)
from ._evaluation.scoring import (
    AnalogyResult as AnalogyResult,
    AnalogyScore as AnalogyScore,
    MisspellingResult as MisspellingResult,
    PairResult as PairResult,
    SentenceResult as SentenceResult,
    evaluate_analogies as evaluate_analogies,
    evaluate_misspellings as evaluate_misspellings,
    evaluate_pairs as evaluate_pairs,
    evaluate_sentences as evaluate_sentences,
)
from ._evaluation.searches import (
    CollectionResult as CollectionResult,
    Threshold as Threshold,
    evaluate_collection as evaluate_collection,
)
from ._io.choices import EncodingErrors as EncodingErrors
from ._io.decimals import json_arrays as json_arrays
from ._io.sources import Lines as Lines
from ._io.textfiles import FilePath as FilePath
from ._io.texts import read_texts as read_texts
from ._model.model import Model as Model, load as load

__version__: str
