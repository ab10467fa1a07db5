"""The learner against NumPy, and against the slope of its loss."""

import numpy as np
import pytest

from gramvec_trainer._tuning import learner
from gramvec_trainer._tuning.examples import Lists

TEXTS = Lists(np.array([0, 3, 3, 4, 8]), np.array([0, 1, 1, 2, 3, 0, 4, 2], np.int32))
CHOSEN = np.array([3, 0, 1, 2])


@pytest.mark.parametrize("dropout", [0.0, 0.5])
def test_the_words_that_were_added_take_a_step_of_adagrad(dropout):
    uses = np.zeros((4, 5), np.float32)
    learner.add_words(TEXTS, CHOSEN, 7, dropout, np.eye(5, dtype=np.float32), uses)
    whole = np.array([[1, 0, 1, 1, 1], [1, 2, 0, 0, 0], [0] * 5, [0, 0, 1, 0, 0]])
    assert (uses <= whole).all()
    assert (uses == whole).all() == (not dropout)
    table, gradients = np.random.default_rng(0).standard_normal((2, 5, 9), np.float32)
    expected, squares = table.copy(), np.ones(5)
    for text, word in zip(*np.nonzero(uses), strict=True):
        for _ in range(int(uses[text, word])):
            squares[word] += gradients[text] @ gradients[text]
            expected[word] -= 0.1 * gradients[text] / np.sqrt(squares[word])
    learner.move_words(TEXTS, CHOSEN, 7, dropout, table, gradients, np.ones(5, np.float32), 0.1)
    np.testing.assert_allclose(table, expected, atol=1e-6)


@pytest.mark.parametrize("several", [False, True])
def test_the_errors_are_the_slope_of_the_loss(several):
    is_right = np.array([[True, False, True, False]])

    def loss(cosines):
        logits = (cosines - learner._COSINE_OF_NONE) / 0.07
        if several:
            return np.log1p(np.exp(logits[~is_right]).sum()) + np.log1p(
                np.exp(-logits[is_right]).sum()
            )
        return np.log1p(np.exp(logits).sum()) - logits[is_right].mean()

    cosines = np.array([[0.3, 0.4, 0.1, 0.2]])
    slopes = [(loss(cosines + step) - loss(cosines - step)) / 2e-6 for step in 1e-6 * np.eye(4)]
    assert learner._errors(cosines, is_right, several, 0.07)[0] == pytest.approx(slopes, abs=1e-4)
