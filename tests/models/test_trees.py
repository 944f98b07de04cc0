import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

from nearfield.models import BoostedTrees, MeanOf, RandomForest

LIBRARIES = ["lightgbm", "catboost", "xgboost"]
MODELS = {name: BoostedTrees(name, trees=20) for name in LIBRARIES} | {"forest": RandomForest(trees=10)}
each_library = pytest.mark.parametrize("library", LIBRARIES)
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def walk(tree, X):
    node = np.zeros(len(X), int)
    while len(rows := np.flatnonzero(tree.left[node] >= 0)):
        at = node[rows]
        x = X[rows, tree.feature[at]]
        goes_left = np.where(np.isnan(x), tree.missing_left[at], x <= tree.threshold[at])
        node[rows] = np.where(goes_left, tree.left[at], tree.right[at])
    return tree.value[node]


@pytest.fixture
def gappy():
    X, y = make_friedman1(200, 5, noise=0.5, random_state=0)
    X[::3, 3] = np.nan
    return X - 0.5, y


@each_model
def test_arrays_give_the_librarys_prediction_at_thresholds_and_gaps(model, gappy):
    X, y = gappy
    model = clone(model).fit(X, y)
    constant, trees = model.tree_arrays()
    probes = [X, *(np.where(np.arange(5) == column, np.nan, X[:20]) for column in range(5))]
    for tree in trees:
        for threshold in tree.threshold[0], np.nextafter(tree.threshold[0], np.inf):
            probes.append(np.where(np.arange(5) == tree.feature[0], np.clip(threshold, -9, 9), X[:5]))
    rows = np.vstack(probes)
    np.testing.assert_allclose(constant + sum(walk(tree, rows) for tree in trees), model.predict(rows), atol=1e-5)


@each_model
def test_the_stored_booster_repeats_and_predicts_alike(model, gappy):
    X, y = gappy
    first, reordered = clone(model).fit(X, y), clone(model).fit(X[::-1], y[::-1])
    assert first.booster_ == reordered.booster_
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(first)).predict(X), first.predict(X))


@each_model
def test_weights_decide_between_rows_that_disagree(model):
    X, y = np.tile(np.arange(40.0), 2)[:, None], np.repeat([0.0, 1.0], 40)
    predicted = clone(model).fit(X, y, sample_weight=np.repeat([1, 9], 40)).predict(X)
    assert predicted.mean() == pytest.approx(0.9, abs=0.05)


@each_library
def test_defaults_do_as_well_as_scikit_learns_boosting(library):
    X, y = make_friedman1(1400, noise=1, random_state=0)
    peer = GradientBoostingRegressor(random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:])
    assert BoostedTrees(library).fit(X[:400], y[:400]).score(X[400:], y[400:]) > peer - 0.04


def test_forest_does_as_well_as_scikit_learns():
    X, y = make_friedman1(1300, noise=1, random_state=0)
    peer = RandomForestRegressor(50, max_features=0.5, random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:])
    assert RandomForest(trees=50).fit(X[:300], y[:300]).score(X[300:], y[300:]) > peer - 0.03


@pytest.mark.parametrize("rows", [12, 30])
def test_a_forest_keeps_sampling_a_tiny_table(rows):
    rng = np.random.default_rng(0)
    X, noise = rng.random((rows, 4)), rng.normal(size=rows)
    assert 0.3 < RandomForest(min_leaf=1, row_fraction=0.95).fit(X, noise).score(X, noise) < 0.97


@each_library
def test_huber_loss_resists_misprints(library):
    X = np.random.default_rng(0).random((300, 2))
    misprinted = X[:, 0] + 20 * (np.arange(300) % 50 == 0)
    squared, huber = (BoostedTrees(library, 100, loss=loss).fit(X, misprinted) for loss in ("squared", "huber"))
    assert np.abs(huber.predict(X) - X[:, 0]).mean() < 0.4 * np.abs(squared.predict(X) - X[:, 0]).mean()


@each_model
def test_survives_columns_that_cannot_be_split(model):
    X = np.column_stack([np.full(40, np.nan), np.ones(40), np.arange(40) == 0])
    assert np.isfinite(clone(model).fit(X, np.arange(40.0)).predict(X)).all()


@pytest.mark.parametrize("settings", [{"library": "lgbm"}, {"loss": "absolute"}])
def test_refuses_unknown_settings(settings, gappy):
    with pytest.raises(ValueError, match="must be"):
        BoostedTrees(**settings).fit(*gappy)


def test_a_mean_is_its_members_mean(gappy):
    X, y = gappy
    members = [MODELS["lightgbm"], MODELS["catboost"]]
    mean, expected = MeanOf(members).fit(X, y), sum(clone(member).fit(X, y).predict(X) for member in members) / 2
    np.testing.assert_allclose(mean.predict(X), expected)
    np.testing.assert_allclose(sum(weight * part.predict(X) for weight, part in mean.parts()), expected)
