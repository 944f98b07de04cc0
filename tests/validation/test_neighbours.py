import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nearfield.models.anchors import Anchors
from nearfield.models.features import Feature, FeatureSpace
from nearfield.validation import neighbours


@pytest.mark.parametrize(("directions", "by_tree"), [(2, True), (20, False)])
def test_a_large_table_is_searched_by_a_tree_where_that_pays_and_gives_the_nearest(monkeypatch, directions, by_tree):
    monkeypatch.setattr(neighbours, "FEWEST_TREE_ROWS", 1000)
    rng = np.random.default_rng(0)
    X, new = np.split(rng.normal(size=(4100, directions)) @ rng.normal(size=(directions, 20)), [4000])
    assert (neighbours._tree_search(X, 3) is not None) == by_tree
    found = neighbours.Neighbours.of(FeatureSpace([Feature(str(x)) for x in range(20)]), X).query(new)
    distances = cdist(new / X.std(axis=0), X / X.std(axis=0))
    np.testing.assert_allclose(found[0], np.sort(distances)[:, :3].mean(axis=1), atol=1e-6)
    np.testing.assert_array_equal(found[1], distances.argmin(axis=1))


def test_anchors_weigh_every_point_in_reach_and_no_other():
    rng = np.random.default_rng(0)
    points, new, values = rng.normal(size=(300, 10)), rng.normal(size=(200, 10)), rng.normal(size=(300, 1))
    weights = np.maximum(2.5 / cdist(new, points) - 1, 0) ** 2
    assert 0 < weights.any(axis=1).sum() < len(new)
    expected = (7 + weights @ values) / (1 + weights.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(Anchors(points, values, np.array([7.0]), 2.5).at(new), expected)
