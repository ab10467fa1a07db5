"""The Huffman tree of hierarchical softmax, built as fastText builds it."""

from typing import NamedTuple

import numpy as np

from gramvec._base.arrays import Bytes, Doubles, Floats, Ids, Longs
from gramvec._native.jit import allocating_kernel

ROOT = -1


class Tree(NamedTuple):
    """A binary tree with a word at each leaf.

    Words are nodes 0 to n - 1. Inner node n + k decides with context row k.
    """

    parents: Ids
    turns: Bytes  # the label, 0 or 1, of the step from a node's parent to it


@allocating_kernel
def build_tree(counts: Longs) -> Tree:
    """Build the Huffman tree of word counts.

    `counts` are in falling order, so the two lightest nodes are at the ends of two queues.
    """
    words = len(counts)
    weights = np.empty(2 * words - 1, np.int64)
    parents, turns = np.empty(2 * words - 1, np.int32), np.empty(2 * words - 1, np.uint8)
    for word in range(words):
        weights[word] = counts[word]
    leaf, inner = words - 1, words
    for parent in range(words, 2 * words - 1):
        weights[parent] = 0
        for turn in range(2):
            if leaf >= 0 and (inner == parent or weights[leaf] < weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            parents[child], turns[child] = parent, turn
            weights[parent] += weights[child]
    parents[-1], turns[-1] = ROOT, 0
    return Tree(parents, turns)


@allocating_kernel
def leaf_log_probabilities(tree: Tree, scores: Floats) -> Doubles:
    """For each row of inner-node scores, the log probability of reaching each word."""
    words = scores.shape[1]
    reached, leaves = np.empty(len(tree.parents)), np.empty((len(scores), words))
    reached[-1] = 0
    for query in range(len(scores)):
        for node in range(len(reached) - 2, -1, -1):
            score = scores[query, tree.parents[node] - words]
            against = -score if tree.turns[node] else score
            step = max(against, 0.0) + np.log1p(np.exp(-abs(against)))
            reached[node] = reached[tree.parents[node]] - step
        for word in range(words):
            leaves[query, word] = reached[word]
    return leaves
