"""Building a model's index again from its vectors."""

from gramvec._ann.index_info import INDEX_FILE
from gramvec._base.progress import Progress, ProgressEvent, silent
from gramvec._convert.rewriting import after_step
from gramvec._io.textfiles import FilePath
from gramvec._model.folder import ModelFolder
from gramvec._model.model import Model, load
from gramvec._model.writer import draft_model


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
    progress = progress or silent
    source = model._folder if isinstance(model, Model) else ModelFolder(model, skip=[INDEX_FILE])
    with draft_model(output, force) as draft:
        progress(ProgressEvent("copying the model"))
        source.verify(*source.manifest.files.keys() - {INDEX_FILE})
        draft.copy_files(source, skip=[INDEX_FILE])
        steps = [step for step in source.manifest.history if step["step"] != "reindex"]
        is_compact = bool(steps) and steps[-1].get("method") == "pq"
        draft.publish(after_step(source, {"step": "reindex"}), progress, compact_index=is_compact)
    return load(output)
