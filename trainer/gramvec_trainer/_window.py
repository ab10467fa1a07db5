"""The training kernel: one sliding window for every model and loss.

A word is composed once, when it enters the window. Its vector then takes the gradient steps in a
small ring buffer, and their sum is added to its rows once, when it leaves.
"""

from typing import NamedTuple

import numpy as np

from gramvec._arrays import Floats, Ids
from gramvec._jit import inline, kernel
from gramvec_trainer._draws import Draws
from gramvec_trainer._gradients import loss_of_steps, sigmoid_steps, softmax_steps
from gramvec_trainer._lanes import LANES, aligned_zeros, row_of
from gramvec_trainer._layout import Recipes, compose, spread
from gramvec_trainer._row_ops import (
    TILE,
    add,
    add_scaled,
    change_since,
    clear,
    copy,
    prefetch_row,
    score_tile,
    update_tile,
)
from gramvec_trainer._targets import Objective, Targets, list_targets, make_targets

_POSITIONS_PER_LOSS = 128


class Network(NamedTuple):
    """What is trained, and how."""

    blocks: int
    cbow: bool
    input_weights: Floats  # for the places from -reach to reach around the predicted word
    recipes: Recipes
    objective: Objective


class Window(NamedTuple):
    """One thread's scratch space. After the ring's slots comes one for CBOW's bag of words."""

    vectors: Floats
    on_entry: Floats
    inputs: Ids  # the slots that take part at this position
    bag: Ids
    scores: Floats
    targets: Targets


def make_window(network: Network, width: int, tiles: int) -> Window:
    places = len(network.input_weights)
    ring = 1 << places.bit_length()
    return Window(
        aligned_zeros(ring + 1, width),
        aligned_zeros(ring + 1, width),
        np.empty(places, np.int32),
        np.array([ring], np.int32),
        aligned_zeros(tiles, 1 if network.cbow else places, LANES),
        make_targets(tiles),
    )


@inline
def _slot(window: Window, position: int) -> int:
    return position & (len(window.vectors) - 2)


@inline
def _enter(weights: Floats, network: Network, window: Window, word: int, slot: int) -> None:
    vector = row_of(window.vectors, slot)
    compose(weights, network.recipes, word, vector, network.blocks)
    copy(row_of(window.on_entry, slot), vector, network.blocks)


@inline
def _leave(weights: Floats, network: Network, window: Window, word: int, slot: int) -> None:
    gradient = row_of(window.on_entry, slot)
    change_since(gradient, row_of(window.vectors, slot), network.blocks)
    spread(weights, network.recipes, word, gradient, network.blocks)


@inline
def _choose_inputs(network: Network, window: Window, draws: Draws, count: int, centre: int) -> int:
    reach = len(network.input_weights) // 2
    inputs = 0
    for position in range(max(centre - reach, 0), min(centre + reach + 1, count)):
        drawn = network.input_weights[position - centre + reach] > draws.levels[centre]
        window.inputs[inputs] = _slot(window, position)
        inputs += drawn & (draws.lines[position] == draws.lines[centre])
    return inputs


@inline
def _fill_bag(network: Network, window: Window, draws: Draws, centre: int, inputs: int) -> None:
    """As in fastText, the bag is the mean of all the inputs' terms, so long words weigh more."""
    first = centre - len(network.input_weights) // 2
    bag, terms = row_of(window.on_entry, window.bag[0]), 0
    clear(bag, network.blocks)
    for slot in window.inputs[:inputs]:
        own_terms = network.recipes.terms[draws.words[first + _slot(window, slot - first)]]
        add_scaled(bag, row_of(window.vectors, slot), own_terms, network.blocks)
        terms += own_terms
    mean = row_of(window.vectors, window.bag[0])
    clear(mean, network.blocks)
    add_scaled(mean, bag, 1 / terms, network.blocks)
    copy(bag, mean, network.blocks)


@inline
def _empty_bag(network: Network, window: Window, inputs: int) -> None:
    gradient = row_of(window.on_entry, window.bag[0])
    change_since(gradient, row_of(window.vectors, window.bag[0]), network.blocks)
    for slot in window.inputs[:inputs]:
        add(row_of(window.vectors, slot), gradient, network.blocks)


@inline
def _learn(
    weights: Floats,
    network: Network,
    window: Window,
    slots: Ids,
    buffer: int,
    tiles: int,
    rate: float,
) -> None:
    """One gradient step for every pair of an input and a target."""
    vectors, targets, scores, blocks = window.vectors, window.targets, window.scores, network.blocks
    for tile in range(tiles):
        ids, offsets = targets.rows[buffer, tile], row_of(targets.offsets[buffer], tile)[0]
        score_tile(vectors, slots, weights, ids, offsets, row_of(scores, tile), blocks)
    if network.objective.softmax:
        softmax_steps(scores, targets.labels[buffer], tiles, len(slots), rate)
    else:
        sigmoid_steps(scores, targets.labels[buffer], tiles, len(slots), rate)
    for tile in range(tiles):
        update_tile(vectors, slots, weights, targets.rows[buffer, tile], scores[tile], blocks)


@kernel
def train_chunk(
    weights: Floats, network: Network, window: Window, draws: Draws, count: int, rate: float
) -> tuple[float, int]:
    """Train on the first `count` draws. Return the loss of a sample of predictions, and its size."""
    reach, recipes = len(network.input_weights) // 2, network.recipes
    loss, predictions, next_tiles = 0.0, 0, 0
    for centre in range(-reach, count + reach):
        entering, leaving, following = centre + reach, centre - reach, centre + 1
        if entering < count:
            _enter(weights, network, window, draws.words[entering], _slot(window, entering))
        if entering + 1 < count:
            word = draws.words[entering + 1]
            for entry in range(recipes.starts[word], recipes.starts[word + 1]):
                prefetch_row(weights, recipes.rows[entry])

        tiles = next_tiles
        if 0 <= following < count:
            word, noise, buffer = draws.words[following], draws.noise[following], following & 1
            next_tiles = list_targets(network.objective, word, noise, window.targets, buffer)
            for tile in range(next_tiles):
                for lane in range(TILE):
                    prefetch_row(weights, window.targets.rows[buffer, tile, lane])

        inputs = _choose_inputs(network, window, draws, count, centre) if 0 <= centre < count else 0
        if inputs:
            slots = window.bag if network.cbow else window.inputs[:inputs]
            if network.cbow:
                _fill_bag(network, window, draws, centre, inputs)
            _learn(weights, network, window, slots, centre & 1, tiles, rate)
            if network.cbow:
                _empty_bag(network, window, inputs)
            if centre % _POSITIONS_PER_LOSS == 0:
                labels, softmax = window.targets.labels[centre & 1], network.objective.softmax
                loss += loss_of_steps(window.scores, labels, tiles, len(slots), rate, softmax)
                predictions += len(slots)

        if leaving >= 0:
            _leave(weights, network, window, draws.words[leaving], _slot(window, leaving))
    return loss, predictions
