"""Each matrix against a calculation by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import shortest_path

from absa_lib.graphs import structured, tree
from absa_lib.graphs.normalise import normalise

# "the soup was awful": the <- soup <- was -> awful. The aspect is "soup".
HEADS = (1, 2, -1, 2)
TAGS = ("DT", "NN", "VBD", "JJ")
ASPECT = np.array([False, True, False, False])
SCORES = np.array([0.5, 0.0, 0.0, -0.9])
D = [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]]


def test_d():
    assert_array_equal(tree.adjacency(HEADS), D)


def test_p():
    expected = [
        [1 / 2, 1 / 2, 1 / 2, 5 / 12],
        [1 / 2, 1, 1 / 2, 1 / 3],
        [1 / 2, 1 / 2, 1 / 2, 5 / 12],
        [5 / 12, 1 / 3, 5 / 12, 1 / 3],
    ]
    assert_allclose(structured.position_matrix(ASPECT), expected)


def test_p_measures_from_the_start_of_a_longer_aspect():
    p = structured.position_matrix(np.array([True, True, False]))
    assert_allclose(p, [[1, 1, 1 / 3], [1, 1, 1 / 3], [1 / 3, 1 / 3, 1 / 3]])


def test_e():
    expected = [[1, 0.5, 0.5, -0.4], [0.5, 0, 0, -0.9], [0.5, 0, 0, -0.9], [-0.4, -0.9, -0.9, -1.8]]
    assert_allclose(structured.sentiment_matrix(SCORES), expected)


def test_a():
    expected = [[0, 1, 0, 0], [1, 1, 1, 1], [0, 1, 0, 0], [0, 1, 0, 0]]
    assert_array_equal(structured.aspect_matrix(ASPECT), expected)


def test_w_adj():
    expected = [
        [1.5, 2, 0, 0],
        [2, 2, 1.5, 0],
        [0, 1.5, 0.5, 5 / 12 - 0.9],
        [0, 0, 5 / 12 - 0.9, 1 / 3 - 1.8],
    ]
    assert_allclose(structured.adjacency_weights(np.array(D), ASPECT, SCORES), expected)


def test_w_sub():
    distance, pivotal = tree.tree_distance(HEADS), structured.pivotal_words(TAGS, ASPECT)
    expected = [[0, 0.75, 0, 0.25], [0.75, 2, 0.75, 1.5], [0, 0.75, 0, 0.75], [0.25, 1.5, 0.75, 2]]
    assert_allclose(structured.subadjacency_weights(distance, pivotal), expected)
    distant = [[0, 0, 0, 0.25], [0, 0, 0, 1.5], [0, 0, 0, 0], [0.25, 1.5, 0, 0]]
    assert_allclose(structured.subadjacency_weights(distance, pivotal, distant_only=True), distant)


def test_pivotal_words():
    tags, aspect = ("DT", "VBG", "CC", "RB", "IN", "NNS"), np.arange(6) == 1
    assert structured.pivotal_words(tags, aspect).tolist() == [0, 1, 1, 1, 0, 1]
    assert structured.pivotal_words(tags, aspect, True).tolist() == [1, 1, 1, 1, 0, 1]


def test_negative_weights_stay_bounded_when_normalised():
    # "awful rude staff", with both adjectives on the aspect "staff".
    aspect, scores = np.array([False, False, True]), np.array([-0.9, -0.8, 0])
    w = structured.adjacency_weights(tree.adjacency((2, 2, -1)), aspect, scores)
    assert_allclose(w, [[1 / 3 - 1.8, 0, 4 / 3 - 0.9], [0, -1.1, 0.7], [4 / 3 - 0.9, 0.7, 2]])
    assert_allclose(normalise(w)[1], [0, -1.1 / 2.8, 0.7 / 2.8])
    assert_allclose(normalise(w, "signed")[1], [0, -1.1 / 0.6, 0.7 / 0.6])
    assert_allclose(normalise(w, "symmetric")[0, 2], (13 / 30) / np.sqrt(2.9 * 124 / 30))


@pytest.mark.parametrize("method", ["absolute", "signed", "symmetric"])
def test_a_divisor_of_zero_stays_finite(method):
    assert np.isfinite(normalise(np.array([[-1.0, 0], [0, 0]]), method)).all()


def test_distance_is_defined_in_a_forest():
    expected = [[0, 1, 4, 3], [1, 0, 3, 2], [4, 3, 0, 1], [3, 2, 1, 0]]
    assert_array_equal(tree.tree_distance((1, -1, 3, -1)), expected)


@pytest.mark.parametrize("length", [1, 2, 9, 40])
def test_distance_is_the_shortest_path(length):
    heads = tree.random_tree(length, np.random.default_rng(length))
    assert_array_equal(tree.tree_distance(heads), shortest_path(tree.adjacency(heads)))


def test_position_decay():
    assert_allclose(tree.position_decay(6, 2, 4), [0.5, 0.75, 0, 0, 0.75, 0.5])
    assert_array_equal(tree.position_decay(2, 0, 2), [0, 0])
