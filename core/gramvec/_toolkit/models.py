"""Opening a stored model, and writing a new one."""

from gramvec._model.contexts import ContextModel
from gramvec._model.folder import MODEL, ModelFolder
from gramvec._model.manifest import Description, Settings
from gramvec._model.model import verified_folder
from gramvec._model.pooling import SIF_SMOOTHING, weighting_of
from gramvec._model.writer import ModelDraft, describe_tokenizer, draft_model
from gramvec._tables.composing import composed_vectors
from gramvec._tables.ngram_index import build_ngram_index
from gramvec._tables.rows import Rows, blocks, take
