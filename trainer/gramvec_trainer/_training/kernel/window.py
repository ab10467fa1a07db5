"""The training kernel: one sliding window for every model and loss.

A word is composed once, when it enters the window. Its vector then takes the gradient steps in a
small ring buffer, and their sum is added to its rows once, when it leaves.
"""

from typing import NamedTuple

import numpy as np

from gramvec._toolkit.arrays import Floats, Ids
from gramvec._toolkit.kernels import (
    LANES,
    aligned_zeros,
    inline,
    kernel,
    lanes_at,
    prefetch_item,
    row_of,
    splat,
)
from gramvec_trainer._training.kernel.draws import Draws
from gramvec_trainer._training.kernel.gradients import loss_of_steps, sigmoid_steps, softmax_steps
from gramvec_trainer._training.kernel.prefetch import FetchQueue, catch_up, make_queue, request
from gramvec_trainer._training.kernel.row_ops import (
    TILE,
    add,
    add_scaled,
    change_since,
    clear,
    copy,
    score_tile,
    update_tile,
)
from gramvec_trainer._training.kernel.targets import (
    BUFFERS,
    Objective,
    Targets,
    list_targets,
    make_targets,
)
from gramvec_trainer._training.kernel.word_rows import WordRows, compose, request_word, spread

# The loss is worked out at about this many positions of a step, however short the step is.
_LOSS_SAMPLES = 64
# Rows are requested this many positions before they are needed. It is below `BUFFERS`.
_LEAD = 2


class Rates(NamedTuple):
    """What each row's steps are multiplied by."""

    rows: Floats
    entries: Floats  # the same for each entry of `WordRows`, so that a word's lie together


class Network(NamedTuple):
    """What is trained, and how."""

    cbow: bool
    input_weights: Floats  # for the places from -reach to reach around the predicted word
    word_rows: WordRows
    objective: Objective
    rates: Rates


class Window(NamedTuple):
    """One thread's scratch space. After the ring's slots comes one for CBOW's bag of words."""

    vectors: Floats
    on_entry: Floats
    terms: Ids  # of the word in each slot
    inputs: Ids  # the slots that take part at this position
    bag: Ids
    scores: Floats
    targets: Targets
    tiles: Ids  # in each buffer of targets
    queue: FetchQueue


def make_window(network: Network, weights: Floats, tiles: int) -> Window:
    places, width = len(network.input_weights), weights.shape[1]
    ring = 1 << places.bit_length()
    return Window(
        aligned_zeros(ring + 1, width),
        aligned_zeros(ring + 1, width),
        np.empty(ring, np.int32),
        np.empty(places, np.int32),
        np.array([ring], np.int32),
        aligned_zeros(tiles, 1 if network.cbow else places, LANES),
        make_targets(tiles),
        np.zeros(BUFFERS, np.int32),
        make_queue(),
    )


@inline
def _slot(window: Window, position: int) -> int:
    return position & (len(window.terms) - 1)


@inline
def _first_target(window: Window, position: int) -> int:
    return position % BUFFERS * window.targets.room


@inline
def _request_targets(
    weights: Floats, network: Network, window: Window, draws: Draws, position: int
) -> None:
    start, targets, objective = _first_target(window, position), window.targets, network.objective
    tiles = list_targets(objective, draws.words[position], draws.noise[position], targets, start)
    window.tiles[position % BUFFERS] = tiles
    request(window.queue, weights, targets.rows[start : start + tiles * TILE])
    for place in range(start, start + tiles * TILE):
        prefetch_item(network.rates.rows, targets.rows[place])


@inline
def _request_word(weights: Floats, network: Network, window: Window, upcoming: Ids) -> None:
    word_rows = network.word_rows
    request_word(window.queue, weights, word_rows, upcoming[0])
    # Finding a word's rows takes two cache misses of its own, so those start earlier still.
    if len(upcoming) > 2:
        prefetch_item(word_rows.starts, upcoming[2])
        prefetch_item(word_rows.terms, upcoming[2])
        first, last = word_rows.starts[upcoming[1]], word_rows.starts[upcoming[1] + 1] - 1
        for entry in (first, (first + last) >> 1, last):
            prefetch_item(word_rows.rows, entry)
            prefetch_item(word_rows.shares, entry)
            prefetch_item(network.rates.entries, entry)


@inline
def _enter(
    weights: Floats, word_rows: WordRows, window: Window, word: int, slot: int, blocks: int
) -> None:
    vector = row_of(window.vectors, slot)
    compose(weights, word_rows, word, vector, blocks)
    copy(row_of(window.on_entry, slot), vector, blocks)
    window.terms[slot] = word_rows.terms[word]


@inline
def _leave(
    weights: Floats, network: Network, window: Window, word: int, slot: int, blocks: int
) -> None:
    gradient = row_of(window.on_entry, slot)
    change_since(gradient, row_of(window.vectors, slot), blocks)
    spread(weights, network.word_rows, network.rates.entries, word, gradient, window.queue, blocks)


@inline
def _choose_inputs(network: Network, window: Window, draws: Draws, count: int, centre: int) -> int:
    reach, inputs = len(network.input_weights) // 2, 0
    for position in range(max(centre - reach, 0), min(centre + reach + 1, count)):
        drawn = network.input_weights[position - centre + reach] > draws.levels[centre]
        window.inputs[inputs] = _slot(window, position)
        inputs += drawn & (draws.lines[position] == draws.lines[centre])
    return inputs


@inline
def _fill_bag(window: Window, inputs: int, blocks: int) -> None:
    """Average CBOW's inputs into the bag.

    As in fastText, the bag is the mean of all the inputs' terms, so long words weigh more.
    """
    bag, terms = row_of(window.vectors, window.bag[0]), 0
    for slot in window.inputs[:inputs]:
        terms += window.terms[slot]
    clear(bag, blocks)
    for slot in window.inputs[:inputs]:
        add_scaled(bag, row_of(window.vectors, slot), window.terms[slot] / terms, blocks)
    copy(row_of(window.on_entry, window.bag[0]), bag, blocks)


@inline
def _empty_bag(window: Window, inputs: int, blocks: int) -> None:
    gradient = row_of(window.on_entry, window.bag[0])
    change_since(gradient, row_of(window.vectors, window.bag[0]), blocks)
    for slot in window.inputs[:inputs]:
        add(row_of(window.vectors, slot), gradient, blocks)


@inline
def _learn(
    weights: Floats,
    rates: Floats,
    softmax: bool,
    window: Window,
    slots: Ids,
    centre: int,
    rate: float,
    scale: float,
    blocks: int,
) -> None:
    """One gradient step for every pair of an input and a target."""
    vectors, targets, scores, queue = window.vectors, window.targets, window.scores, window.queue
    start, tiles = _first_target(window, centre), window.tiles[centre % BUFFERS]
    for tile in range(tiles):
        first = start + tile * TILE
        ids, offsets = targets.rows[first:], lanes_at(targets.offsets, first)
        into = row_of(scores, tile)
        score_tile(vectors, slots, weights, ids, splat(scale), offsets, into, queue, blocks)
    if softmax:
        softmax_steps(scores, targets.labels[start:], tiles, len(slots), rate)
    else:
        sigmoid_steps(scores, targets.labels[start:], tiles, len(slots), rate)
    for tile in range(tiles):
        ids = targets.rows[start + tile * TILE :]
        update_tile(vectors, slots, weights, ids, rates, scores[tile], queue, blocks)


@kernel
def train_chunk(
    weights: Floats,
    blocks: int,
    network: Network,
    window: Window,
    draws: Draws,
    count: int,
    rate: float,
    scale: float,
) -> tuple[float, int]:
    """Train on the first `count` draws. Return a sample of predictions' loss, and their number.

    Every score is multiplied by `scale`, which is how weights decay without being touched.
    """
    reach, word_rows, words = len(network.input_weights) // 2, network.word_rows, draws.words
    softmax, loss, predictions, next_sample = network.objective.softmax, 0.0, 0, 0
    for centre in range(-reach - _LEAD, count + reach):
        entering, leaving = centre + reach, centre - reach
        if 0 <= centre + _LEAD < count:
            _request_targets(weights, network, window, draws, centre + _LEAD)
        if entering + _LEAD < count:
            _request_word(weights, network, window, words[entering + _LEAD : count])
        catch_up(window.queue, blocks)

        if 0 <= entering < count:
            _enter(weights, word_rows, window, words[entering], _slot(window, entering), blocks)

        inputs = _choose_inputs(network, window, draws, count, centre) if 0 <= centre < count else 0
        if inputs:
            slots = window.bag if network.cbow else window.inputs[:inputs]
            if network.cbow:
                _fill_bag(window, inputs, blocks)
            _learn(weights, network.rates.rows, softmax, window, slots, centre, rate, scale, blocks)
            if network.cbow:
                _empty_bag(window, inputs, blocks)
            if centre >= next_sample:
                next_sample = centre + count // _LOSS_SAMPLES
                labels = window.targets.labels[_first_target(window, centre) :]
                tiles = window.tiles[centre % BUFFERS]
                loss += loss_of_steps(window.scores, labels, tiles, len(slots), rate, softmax)
                predictions += len(slots)

        if leaving >= 0:
            _leave(weights, network, window, words[leaving], _slot(window, leaving), blocks)
    return loss, predictions
