"""Copying a model's vectors as they are, with a new index or with today's defaults."""

from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._convert.rewriting import after_step
from gramvec._io.textfiles import FilePath
from gramvec._model.folder import ModelFolder
from gramvec._model.manifest import Description
from gramvec._model.model import Model, load
from gramvec._model.writer import describe_tokenizer, draft_model
from gramvec._text.tokenizers import get_tokenizer


def reindex(
    model: Model | FilePath,
    output: FilePath,
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Copy a model with a new index, built by the installed FAISS, and load the copy.

    The old index is never read, so it may be damaged, missing or from a FAISS that stored it
    differently. The vectors and the fingerprint stay as they are.

    Args:
        model: A model, or its folder.
        output: The folder to write. With `force` it may be the model's own.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        model = gramvec.reindex("my-model", "my-model", force=True)
    """
    source = _open_without_index(model)
    return _copy(source, after_step(source, {"step": "reindex"}), output, force, progress)


def upgrade(
    model: Model | FilePath,
    output: FilePath,
    *,
    force: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Copy a model from an older release with today's defaults for texts, and load the copy.

    `mean` pooling becomes `centered`, and an imported model that split only at spaces gets the
    tokeniser of a new import. Known words keep their vectors, but texts must be embedded again.

    Args:
        model: A model, or its folder.
        output: The folder to write. With `force` it may be the model's own.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        model = gramvec.upgrade("my-model", "my-model-2")
    """
    source = _open_without_index(model)
    description = after_step(source, {"step": "upgrade"})
    settings, tokenizer = description.settings, description.tokenizer
    if settings.pooling == "mean":
        settings = settings.model_copy(update={"pooling": "centered"})
    if description.history[0]["step"] == "import" and tokenizer.name == "whitespace":
        tokenizer = describe_tokenizer(get_tokenizer("whitespace", as_written=True))
    description = description.model_copy(update={"settings": settings, "tokenizer": tokenizer})
    return _copy(source, description, output, force, progress)


def _open_without_index(model: Model | FilePath) -> ModelFolder:
    return model._folder if isinstance(model, Model) else ModelFolder(model, skip=[INDEX_FILE])


def _copy(
    source: ModelFolder,
    description: Description,
    output: FilePath,
    force: bool,
    progress: Progress | None,
) -> Model:
    progress = progress or silent
    with draft_model(output, force) as draft:
        progress(ProgressEvent("copying the model"))
        source.verify(*source.arrays.maps.keys() - {INDEX_FILE})
        draft.copy_files(source, skip=[INDEX_FILE])
        steps = [step for step in description.history if step["step"] not in ("reindex", "upgrade")]
        is_compact = bool(steps) and steps[-1].get("method") == "pq"
        draft.publish(description, progress, compact_index=is_compact)
    return load(output)
