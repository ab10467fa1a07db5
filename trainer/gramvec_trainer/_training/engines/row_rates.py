"""A learning rate for each row: higher for one that is seldom updated, lower for a busy one."""

import numpy as np
from numpy.typing import NDArray

from gramvec._toolkit.arrays import Doubles, Floats, frozen
from gramvec._toolkit.losses import ROOT, Tree
from gramvec_trainer._training.kernel.targets import PATH, Objective
from gramvec_trainer._training.kernel.window import Rates
from gramvec_trainer._training.kernel.word_rows import WordRows

_POWER = -0.35
_LOWEST, _HIGHEST = 1 / 8, 8


def equal_rates(word_rows: WordRows, rows: int) -> Rates:
    ones = frozen(np.ones(max(rows, len(word_rows.rows)), np.float32))
    return Rates(ones, ones)


def rates_by_frequency(
    word_rows: WordRows, objective: Objective, kept: Doubles, trained: NDArray[np.bool_] | None
) -> Rates:
    """Set each row's rate by how often an epoch uses it, next to a typical token's word.

    `kept` are the words' counts after subsampling. Rows that an earlier run has `trained` are
    never sped up.
    """
    uses = np.zeros(objective.first_row + len(kept))
    starts, rows = word_rows.starts, word_rows.rows
    np.add.at(uses, rows, np.repeat(kept, np.diff(starts)))
    is_tree = objective.choice == PATH
    uses[objective.first_row :] = _node_uses(objective.tree, kept) if is_tree else kept

    typical = np.exp(np.average(np.log(kept), weights=kept))
    with np.errstate(divide="ignore"):
        rates: Floats = np.clip((uses / typical) ** _POWER, _LOWEST, _HIGHEST).astype(np.float32)
    if trained is not None:
        rates[trained] = np.minimum(rates[trained], 1)
    return Rates(frozen(rates), frozen(rates[rows]))


def _node_uses(tree: Tree, kept: Doubles) -> Doubles:
    """Sum the counts of the words below each inner node, by its context row."""
    uses, nodes, counts = np.zeros(len(kept)), tree.parents[: len(kept)], kept
    while len(nodes):
        np.add.at(uses, nodes - len(kept), counts)
        nodes = tree.parents[nodes]
        nodes, counts = nodes[nodes != ROOT], counts[nodes != ROOT]
    return uses
