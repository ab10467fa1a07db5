"""Rotating one model onto another (orthogonal Procrustes), so that stored vectors stay useful."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gramvec._base.arrays import ABSENT, Floats, Longs, spans, unit
from gramvec._base.errors import InputError
from gramvec._base.progress import Progress, silent
from gramvec._convert.rewriting import after_step, tracked_rows
from gramvec._io.arguments import check_whole
from gramvec._io.textfiles import FilePath
from gramvec._model.folder import TABLES, ModelFolder
from gramvec._model.model import Model, verified_folder
from gramvec._model.writer import draft_model
from gramvec._tables.rows import take

_MOVED_WORDS = 20
_BLOCK_WORDS = 8192


@dataclass(frozen=True)
class MovedWord:
    """A word whose meaning differs between two aligned models.

    `cosine` is between the word's rotated vector and its vector in the old model.
    """

    word: str
    cosine: float


@dataclass(frozen=True)
class AlignmentReport:
    """How well `align` brought two models together.

    An agreement is the mean cosine between words' vectors in the two models.

    The rotation is fitted on the `anchors` most frequent of the `shared_words`. `agreement_before`
    and `agreement` are over the anchors, and `agreement_elsewhere` is over the other shared words,
    if there are any. `moved` lists the anchors that agree least.
    """

    shared_words: int
    anchors: int
    agreement_before: float
    agreement: float
    agreement_elsewhere: float | None
    moved: tuple[MovedWord, ...]


def align(
    model: Model | FilePath,
    to: Model | FilePath,
    output: FilePath,
    *,
    anchors: int = 20_000,
    force: bool = False,
    progress: Progress | None = None,
) -> AlignmentReport:
    """Write a copy of a model, rotated onto another. Its similarities do not change.

    Args:
        model: A model, or its folder.
        to: The model whose space to take.
        output: The folder to write. With `force` it may be that of `model` or `to`.
        anchors: Fit the rotation on this many of the most frequent shared words.
        force: Replace a model at `output`.
        progress: Called with `ProgressEvent`s.

    Example:
        gramvec.align("new", "old", "new-aligned").agreement
    """
    new, old, progress = verified_folder(model), verified_folder(to), progress or silent
    pairs = _shared_words(new, old)
    _check_fit(new, old, len(pairs), anchors)
    with draft_model(output, force) as draft:
        rotation = _fit_rotation(new, old, pairs[:anchors])
        report = _report(new, old, pairs, min(int(anchors), len(pairs)), rotation)
        draft.write_vocabulary(new.vocabulary)
        draft.write_ngram_index(new.tables.ngram_index)
        for name, rows in new.all_rows().items():
            blocks = tracked_rows(rows, f"rotating the {TABLES[name]}", progress)
            draft.write_table(name, rows.dim, (block @ rotation for block in blocks))
        for name, extra in new.extra_rows().items():
            draft.write_array(name, extra @ rotation)
        step = {
            "step": "align",
            "to": old.manifest.fingerprint,
            "anchors": report.anchors,
            "agreement": round(report.agreement, 4),
        }
        draft.publish(after_step(new, step), progress)
    return report


def _shared_words(new: ModelFolder, old: ModelFolder) -> Longs:
    """(new id, old id) pairs. Words that are frequent in both models come first."""
    old_ids = old.vocabulary.find(new.vocabulary.strings)
    pairs = np.column_stack([np.arange(len(old_ids)), old_ids])[old_ids != ABSENT]
    pairs = pairs[(new.tables.norms[pairs[:, 0]] > 0) & (old.tables.norms[pairs[:, 1]] > 0)]
    ordered: Longs = pairs[np.argsort(pairs.max(axis=1), kind="stable")]
    return ordered


def _check_fit(new: ModelFolder, old: ModelFolder, shared: int, anchors: int) -> None:
    dim, old_dim = new.manifest.settings.dim, old.manifest.settings.dim
    if dim != old_dim:
        raise InputError(
            f"{new.path} has {dim} dimensions and {old.path} has {old_dim}, so no rotation joins "
            f"them; train the new model with `dim={old_dim}`"
        )
    check_whole(dim, anchors=anchors)
    if shared < dim:
        raise InputError(
            f"{new.path} and {old.path} share {shared:,} words, and fixing a rotation takes at "
            f"least {dim}; align models of the same language and tokeniser"
        )


def _unit_vectors(
    new: ModelFolder, old: ModelFolder, pairs: Longs
) -> Iterator[tuple[Floats, Floats]]:
    for start, stop in spans(len(pairs), _BLOCK_WORDS):
        new_ids, old_ids = pairs[start:stop].T
        yield unit(take(new.tables.vectors, new_ids)), unit(take(old.tables.vectors, old_ids))


def _fit_rotation(new: ModelFolder, old: ModelFolder, pairs: Longs) -> Floats:
    """The orthogonal R that minimises |XR - Y| is UVᵀ, where UΣVᵀ = XᵀY."""
    products = sum(x.T.astype(np.float64) @ y for x, y in _unit_vectors(new, old, pairs))
    left, _, right = np.linalg.svd(products)
    rotation: Floats = (left @ right).astype(np.float32)
    return rotation


def _cosines(new: ModelFolder, old: ModelFolder, pairs: Longs, rotation: Floats) -> Floats:
    parts = [np.einsum("ij,ij->i", x @ rotation, y) for x, y in _unit_vectors(new, old, pairs)]
    cosines: Floats = np.concatenate(parts).clip(-1, 1)
    return cosines


def _report(
    new: ModelFolder, old: ModelFolder, pairs: Longs, anchors: int, rotation: Floats
) -> AlignmentReport:
    before = _cosines(new, old, pairs[:anchors], np.eye(len(rotation), dtype=np.float32))
    fitted, elsewhere = np.split(_cosines(new, old, pairs, rotation), [anchors])
    least = np.argsort(fitted)[:_MOVED_WORDS]
    words = new.vocabulary.spell(pairs[least, 0].tolist())
    return AlignmentReport(
        shared_words=len(pairs),
        anchors=anchors,
        agreement_before=float(before.mean()),
        agreement=float(fitted.mean()),
        agreement_elsewhere=float(elsewhere.mean()) if len(elsewhere) else None,
        moved=tuple(map(MovedWord, words, fitted[least].tolist())),
    )
