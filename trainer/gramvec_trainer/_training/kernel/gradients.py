"""From scores to gradient steps, rate × (label - probability), in place.

`scores` is indexed by [tile, input, lane], and `labels` by target.
"""

import numpy as np

from gramvec._toolkit.arrays import Floats
from gramvec._toolkit.kernels import Lanes, inline, lanes_at, larger, row_of, smaller, splat
from gramvec_trainer._training.kernel.row_ops import TILE

_LEAST_PROBABILITY = 1e-7


@inline
def exp(x: Lanes) -> Lanes:
    """exp(x / 64) from its series, squared six times. x is held within ±32."""
    small = smaller(larger(x, splat(-32)), splat(32)) * splat(1 / 64)
    power = splat(1 / 120) * small + splat(1 / 24)
    for coefficient in (1 / 6, 1 / 2, 1.0, 1.0):
        power = power * small + splat(coefficient)
    for _ in range(6):
        power *= power
    return power


@inline
def sigmoid_steps(scores: Floats, labels: Floats, tiles: int, inputs: int, rate: float) -> None:
    for tile in range(tiles):
        row, label = row_of(scores, tile), lanes_at(labels, tile * TILE)
        for index in range(inputs):
            probability = splat(1) / (splat(1) + exp(splat(0) - row[index]))
            row[index] = splat(rate) * (label - probability)


@inline
def softmax_steps(scores: Floats, labels: Floats, tiles: int, inputs: int, rate: float) -> None:
    for index in range(inputs):
        highest, total = scores[0, index, 0], np.float32(0)
        for tile in range(tiles):
            for lane in range(TILE):
                highest = max(highest, scores[tile, index, lane])
        for tile in range(tiles):
            row = row_of(scores, tile)
            row[index] = exp(row[index] - splat(highest))
            for lane in range(TILE):
                total += scores[tile, index, lane]
        for tile in range(tiles):
            row, label = row_of(scores, tile), lanes_at(labels, tile * TILE)
            row[index] = splat(rate) * (label - row[index] / splat(total))


@inline
def loss_of_steps(
    steps: Floats, labels: Floats, tiles: int, inputs: int, rate: float, softmax: bool
) -> float:
    """The summed loss, for showing progress. A softmax's loss is that of its true target."""
    loss = 0.0
    for tile in range(tiles):
        for index in range(inputs):
            for lane in range(TILE):
                if labels[tile * TILE + lane] or not softmax:
                    correct = 1 - abs(steps[tile, index, lane]) / rate
                    loss -= np.log(max(correct, _LEAST_PROBABILITY))
    return loss
