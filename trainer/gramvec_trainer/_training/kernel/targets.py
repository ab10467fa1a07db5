"""What each loss scores a position against: context rows, with a label and a score offset each."""

from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids, Longs, frozen
from gramvec._toolkit.kernels import LANES, inline
from gramvec._toolkit.losses import ROOT, Tree, build_tree, noise_probabilities
from gramvec_trainer._training.kernel.row_ops import TILE

SAMPLED, PATH, EVERY_WORD = range(3)
BUFFERS = 4

# An unused place in a tile has label 0 and a score so low that its error vanishes.
_UNUSED = -1e9


class Objective(NamedTuple):
    """A loss is a choice of targets, and of sigmoids or one softmax over their scores."""

    choice: int
    softmax: bool
    negatives: int
    words: int
    first_row: int  # of the context rows in the weights
    offsets: Floats  # for each word, added to its score; empty for none
    tree: Tree


class Targets(NamedTuple):
    """The context rows that positions are scored against.

    Flat arrays with room for `BUFFERS` positions, so that later ones can be fetched early.
    """

    rows: Ids
    labels: Floats
    offsets: Floats
    room: int  # for one position


def make_objective(loss: str, negatives: int, counts: Longs, first_row: int) -> Objective:
    choice = {"hs": PATH, "softmax": EVERY_WORD}.get(loss, SAMPLED)
    offsets = np.empty(0)
    if loss in ("nce", "sampled-softmax"):
        # Both correct for the noise. For NCE the factor V makes a score of 0 mean p = 1 / V.
        offsets = -np.log(negatives * noise_probabilities(counts) * len(counts))
    no_tree = Tree(np.empty(0, np.int32), np.empty(0, np.uint8))
    tree = build_tree(counts) if choice == PATH else no_tree
    return Objective(
        choice,
        loss.endswith("softmax"),
        negatives if choice == SAMPLED else 0,
        len(counts),
        first_row,
        frozen(offsets.astype(np.float32)),
        Tree(frozen(tree.parents), frozen(tree.turns)),
    )


def most_tiles(objective: Objective) -> int:
    targets = objective.words if objective.choice == EVERY_WORD else 1 + objective.negatives
    if objective.choice == PATH:
        nodes, targets = np.arange(objective.words), -1
        while len(nodes):
            nodes, targets = np.unique(objective.tree.parents[nodes]), targets + 1
            nodes = nodes[nodes != ROOT]
    return -(-targets // TILE)


def make_targets(tiles: int) -> Targets:
    size = BUFFERS * tiles * TILE + LANES
    labels, offsets = np.zeros(size, np.float32), np.zeros(size, np.float32)
    return Targets(np.zeros(size, np.int32), labels, offsets, tiles * TILE)


@inline
def _put(targets: Targets, place: int, row: int, label: float, offset: float) -> None:
    index = np.uint64(place)
    targets.rows[index], targets.labels[index], targets.offsets[index] = row, label, offset


@inline
def list_targets(objective: Objective, word: int, noise: Ids, targets: Targets, start: int) -> int:
    """From `start` on, list the targets for predicting `word`. Return the number of tiles."""
    first_row, end = objective.first_row, start
    if objective.choice == SAMPLED:
        _put(targets, end, first_row + word, 1, 0)
        for target in noise:
            end += 1
            _put(targets, end, first_row + target, 0, 0)
        end += 1
        if len(objective.offsets):
            for place in range(start, end):
                targets.offsets[place] = objective.offsets[targets.rows[place] - first_row]
    elif objective.choice == PATH:
        node, tree = word, objective.tree
        while tree.parents[node] != ROOT:
            _put(
                targets, end, first_row + tree.parents[node] - objective.words, tree.turns[node], 0
            )
            node, end = tree.parents[node], end + 1
    else:
        for target in range(objective.words):
            _put(targets, end, first_row + target, target == word, 0)
            end += 1

    tiles = (end - start + TILE - 1) // TILE
    for place in range(end, start + tiles * TILE):
        _put(targets, place, targets.rows[start], 0, _UNUSED)
    return tiles
