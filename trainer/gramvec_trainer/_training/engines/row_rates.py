"""A learning rate for each row: higher for one that is seldom updated, lower for a busy one."""

import numpy as np

from gramvec._toolkit.arrays import Doubles, Floats
from gramvec._toolkit.losses import ROOT, Tree
from gramvec_trainer._training.kernel.targets import PATH, Objective
from gramvec_trainer._training.kernel.word_rows import WordRows

# Chosen with the other rules of the recipe; see `recipe/rules.py`.
_POWER = -0.35
_LOWEST, _HIGHEST = 1 / 8, 8
# Chosen by training the English benchmark model further on 110,000 words of support questions. At
# three times this, its WS353 score falls by 1.6 points.
_PLASTICITY = 500


def row_uses(word_rows: WordRows, objective: Objective, kept: Doubles) -> Doubles:
    """Count how often an epoch uses each row, from the words' counts after subsampling."""
    inputs = np.bincount(
        word_rows.rows, np.repeat(kept, np.diff(word_rows.starts)), objective.first_row
    )
    contexts = _node_uses(objective.tree, kept) if objective.choice == PATH else kept
    return np.concatenate([inputs, contexts])


def rates_by_frequency(uses: Doubles, kept: Doubles) -> Floats:
    """Set each row's rate by its `uses`, next to the count of a typical token's word."""
    typical = np.exp(np.average(np.log(kept), weights=kept))
    with np.errstate(divide="ignore"):
        return np.asarray(np.clip((uses / typical) ** _POWER, _LOWEST, _HIGHEST), np.float32)


def held_back(rates: Floats, old_uses: Doubles, new_uses: Doubles, epochs: int) -> Floats:
    """Lower the rates of the rows that an earlier model has learnt from `old_uses`.

    As in a running mean, a step is inversely proportional to the evidence so far. So new text
    moves a row by about its share of all the uses, however many epochs it is read for.
    """
    with np.errstate(divide="ignore"):
        most = _PLASTICITY / (epochs * old_uses)
    most[(new_uses == 0) & (old_uses > 0)] = 0
    return np.minimum(rates, most, dtype=np.float32)


def _node_uses(tree: Tree, kept: Doubles) -> Doubles:
    """Sum the counts of the words below each inner node, by its context row."""
    uses, nodes, counts = np.zeros(len(kept)), tree.parents[: len(kept)], kept
    while len(nodes):
        np.add.at(uses, nodes - len(kept), counts)
        nodes = tree.parents[nodes]
        nodes, counts = nodes[nodes != ROOT], counts[nodes != ROOT]
    return uses
