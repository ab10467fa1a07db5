"""What each loss scores a position against: context rows, with a label and a score offset each."""

from typing import NamedTuple

import numpy as np

from gramvec._arrays import Floats, Ids, Longs, frozen
from gramvec._huffman import ROOT, Tree, build_tree
from gramvec._jit import inline
from gramvec._sampling import noise_probabilities
from gramvec_trainer._config import Loss
from gramvec_trainer._lanes import LANES, aligned_zeros
from gramvec_trainer._row_ops import TILE

SAMPLED, PATH, EVERY_WORD = range(3)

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
    """Indexed by [buffer, tile, lane]. One buffer is used while the other's rows are fetched."""

    rows: Ids
    labels: Floats
    offsets: Floats


def make_objective(loss: Loss, negatives: int, counts: Longs, first_row: int) -> Objective:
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
    shape = (2, tiles, LANES)
    targets = Targets(np.zeros(shape, np.int32), aligned_zeros(*shape), aligned_zeros(*shape))
    targets.offsets[:] = _UNUSED
    return targets


@inline
def _put(targets: Targets, buffer: int, place: int, row: int, label: float, offset: float) -> None:
    tile, lane = divmod(np.uint32(place), np.uint32(TILE))
    targets.rows[buffer, tile, lane] = row
    targets.labels[buffer, tile, lane] = label
    targets.offsets[buffer, tile, lane] = offset


@inline
def list_targets(objective: Objective, word: int, noise: Ids, targets: Targets, buffer: int) -> int:
    """Fill a buffer for predicting `word`, and return the number of tiles."""
    first_row, count = objective.first_row, 0
    if objective.choice == SAMPLED:
        count = 1 + len(noise)
        for place in range(count):
            target = noise[place - 1] if place else word
            offset = objective.offsets[target] if len(objective.offsets) else np.float32(0)
            _put(targets, buffer, place, first_row + target, np.float32(place == 0), offset)
    elif objective.choice == PATH:
        node = word
        while objective.tree.parents[node] != ROOT:
            parent, turn = objective.tree.parents[node], np.float32(objective.tree.turns[node])
            _put(targets, buffer, count, first_row + parent - objective.words, turn, np.float32(0))
            node, count = parent, count + 1
    else:
        count = objective.words
        for place in range(count):
            _put(
                targets, buffer, place, first_row + place, np.float32(place == word), np.float32(0)
            )

    tiles = (count + TILE - 1) // TILE
    harmless_row = targets.rows[buffer, 0, 0]
    for place in range(count, tiles * TILE):
        _put(targets, buffer, place, harmless_row, np.float32(0), np.float32(_UNUSED))
    return tiles
