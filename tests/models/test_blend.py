import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from nearfield.models import Blend, BoostedTrees, Encoded, MeanOf, RobustTrees
from nearfield.models.blend import blend_weights
from nearfield.models.features import Feature, FeatureSpace
from nearfield.models.fitting import draft

rng = np.random.default_rng(0)
Y, FIRST, SECOND = rng.normal(size=(3, 4000))


@pytest.mark.parametrize("unit", [1.0, 1e-11])
def test_independent_errors_are_weighted_by_their_inverse_variance(unit):
    held_out = np.column_stack([Y + FIRST, Y + 1.15 * SECOND])
    assert blend_weights(unit * held_out, unit * Y)[0] == pytest.approx(1 / (1 + 1.15**-2), abs=0.02)


def test_a_much_worse_member_gets_no_weight():
    assert blend_weights(np.column_stack([Y + FIRST, Y + 2 * SECOND]), Y).tolist() == [1, 0]


def test_a_members_weight_never_jumps_as_it_worsens():
    weights = [blend_weights(np.column_stack([Y + FIRST, Y + x * SECOND]), Y)[1] for x in np.arange(1, 1.4, 0.01)]
    assert weights[0] > 0.45 and weights[-1] == 0
    assert np.abs(np.diff(weights)).max() < 0.11


def test_few_groups_keep_the_weights_near_equal():
    held_out = np.column_stack([Y + FIRST, Y + 1.1 * FIRST])
    assert blend_weights(held_out, Y)[0] == 1
    assert 0.5 < blend_weights(held_out, Y, groups=np.arange(4000) % 4)[0] < 0.55


def test_a_member_that_trails_on_one_group_alone_is_forgiven_more_than_one_that_trails_on_all():
    groups = np.arange(4000) % 4
    on_one, on_all = np.where(groups == 0, 2.2, 1.0), 1.3
    weights = [
        blend_weights(np.column_stack([Y + FIRST, Y + x * FIRST]), Y, groups=groups)[1] for x in (on_one, on_all)
    ]
    assert weights[0] > 0.3 and weights[1] == 0


@pytest.mark.parametrize(("error", "wins"), [(1.0, False), (0.99, False), (0.8, True)])
def test_a_member_that_must_win_gets_nothing_for_a_tie(error, wins):
    held_out = np.column_stack([Y + FIRST, Y + error * SECOND])
    assert blend_weights(held_out, Y)[1] > 0.4
    assert (blend_weights(held_out, Y, must_win=np.array([False, True]))[1] > 0) == wins


def test_a_draft_of_wrapped_trees_has_a_third_of_the_trees_and_nearly_their_error():
    X = np.column_stack([FIRST, SECOND])
    y = np.sin(2 * FIRST) + SECOND + 0.3 * Y
    full = Encoded(MeanOf([BoostedTrees(), RobustTrees()]), FeatureSpace([Feature("a"), Feature("b")]))
    fits = [model.fit(X[:500], y[:500]) for model in (full, draft(full))]
    plain, robust = fits[1].estimator_.members_
    assert len(plain.tree_arrays()[1]) == len(robust.trees_.tree_arrays()[1]) == 100
    errors = [np.abs(model.predict(X[500:]) - y[500:]).mean() for model in fits]
    assert errors[1] == pytest.approx(errors[0], rel=0.04)


@pytest.mark.parametrize(("groups", "fits"), [(60, 2), (9, 4)])
def test_a_hopeless_member_is_spared_the_later_folds_if_the_first_has_enough_groups(groups, fits):
    fitted = []

    class Counted(KNeighborsRegressor):
        def fit(self, X, y):
            fitted.append(len(y))
            return super().fit(X, y)

    X = np.column_stack([FIRST, SECOND])[:300]
    blend = Blend({"line": LinearRegression(), "near": Counted()})
    blend.fit(X, X.sum(axis=1) + 0.01 * Y[:300], groups=np.arange(300) % groups)
    assert blend.weights_ == {"line": 1, "near": 0}
    assert len(fitted) == fits


def test_a_prediction_past_a_bound_is_no_error():
    above = Y > 0
    held_out = np.column_stack([Y, np.minimum(Y, 0) - 0.3 * above]) + 0.05 * FIRST[:, None]
    assert blend_weights(held_out, np.minimum(Y, 0), above.astype(int)).tolist() == [1, 0]
    assert blend_weights(held_out, np.minimum(Y, 0)).tolist() == [0, 1]


@pytest.mark.parametrize("rows", [300, 4000])
def test_a_member_that_memorises_groups_wins_only_on_ungrouped_folds(rows):
    groups = np.arange(rows) // 10
    X = FIRST[groups, None] + 1e-6 * SECOND[:rows, None]
    y = X[:, 0] + Y[groups]
    blend = Blend({"line": LinearRegression(), "memory": KNeighborsRegressor(1)})
    assert blend.fit(X, y).weights_["memory"] == 1
    assert blend.fit(X, y, groups=groups).weights_["line"] > 0.6


def test_a_favoured_member_leads_on_a_small_table_only():
    held_out, favoured = np.column_stack([Y + FIRST, Y + SECOND]), np.array([True, False])
    assert blend_weights(held_out[:20], Y[:20], favoured=favoured)[0] > blend_weights(held_out[:20], Y[:20])[0] + 0.15
    assert blend_weights(held_out, Y, favoured=favoured)[0] == pytest.approx(0.5, abs=0.03)
