import numpy as np
import pandas as pd
import pytest

from nearfield import models
from nearfield.explain.overfitting import CROWDED, Sweep, illustration, sweep_noise
from nearfield.models.features import Feature, FeatureSpace
from nearfield.validation.extremes import FEATURES, RESPONSE, extreme_splits, for_extrapolation, with_noise

SPACE = FeatureSpace([Feature("a"), Feature("b")])


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 2))
    return X, 2 * X[:, 0] + np.sin(2 * X[:, 1]) + rng.normal(0, 0.3, 120)


def test_the_extremes_are_held_out_with_their_replicates(table):
    X, y = np.tile(table[0], (2, 1)), np.tile(table[1], 2)
    splits = extreme_splits(SPACE, X, y)
    train, test = splits[RESPONSE]
    assert np.sum(y[test] > y[train].max()) == np.sum(y[test] < y[train].min()) == 18
    train, test = splits[FEATURES]
    radius = np.linalg.norm((X - X.mean(axis=0)) / X.std(axis=0), axis=1)
    assert len(test) == 36 and radius[test].min() > radius[train].max()


@pytest.mark.parametrize("kernel", ["linear+rbf", "linear+matern"])
def test_a_noise_factor_scales_the_standard_deviation(table, kernel):
    learnt = models.Encoded(models.GaussianProcess(kernel), SPACE).fit(*table)
    assert with_noise(learnt, 4).fit(*table).estimator_.noise_ == pytest.approx(4 * learnt.estimator_.noise_)


def test_the_sweep_finds_the_planted_noise_and_more_overfitting_below_it(table):
    sweep = sweep_noise(SPACE, *table, seed=0)
    levels = sweep.levels.set_index("factor")
    assert levels["noise"][1] == pytest.approx(0.3, rel=0.2)
    assert levels["test"][1] == pytest.approx(0.3, rel=0.25)
    assert levels["train"].is_monotonic_increasing
    assert levels["gap"][0.125] > levels["gap"][8]
    bands = sweep.bands[sweep.bands["factor"] == 1]
    assert np.average(bands["test"] ** 2, weights=bands["rows"]) == pytest.approx(levels["test"][1] ** 2, rel=0.1)
    assert levels["mean_band_gap"][1] == pytest.approx((bands["test"] - bands["train"]).abs().mean())


def test_verdicts_follow_the_data_for_or_against_the_paper():
    levels = {"factor": [0.5, 1, 2], "mean_band_gap": [0.3, 0.2, 0.1], RESPONSE: [0.8, 1, 2], FEATURES: [2, 1, 0.9]}
    gap, response, features = Sweep(pd.DataFrame(levels), pd.DataFrame()).verdicts
    assert "it falls, where the paper found a rise" in gap
    assert "by 20%: overfitting helps" in response
    assert "by 10%: overfitting harms" in features


def test_in_the_illustration_slight_overfitting_is_best_at_the_ends():
    curves = illustration()[1].pivot(index="x", columns="curve", values="y")
    ends = curves[(curves.index < CROWDED[0]) | (curves.index > CROWDED[1])]
    misses = ends.drop(columns="true function").sub(ends["true function"], axis=0).abs().mean()
    assert misses.idxmin() == "slightly overfitted"


def test_tuning_for_extrapolation_moves_the_weight_from_trees_to_a_line():
    rng = np.random.default_rng(1)
    X = rng.uniform(-1, 1, (600, 2))
    y = 3 * X[:, 0] + 0.8 * np.sign(X[:, 1]) * (np.abs(X).max(axis=1) < 0.6) + rng.normal(0, 0.05, 600)
    members = {"line": models.MixtureModel(), "trees": models.BoostedTrees(trees=100)}
    blend = models.Blend({name: models.Encoded(member, SPACE) for name, member in members.items()})
    tuned = for_extrapolation(blend, SPACE, 0).fit(X, y)
    assert tuned.weights_["line"] > 0.7 and blend.fit(X, y).weights_["line"] < 0.5


def test_a_tuned_process_has_the_noise_level_that_best_predicts_the_extremes(table):
    X, y = table
    process = models.Encoded(models.GaussianProcess("linear+rbf"), SPACE)
    tuned = for_extrapolation(process, SPACE, 0).fit(X, y).estimator_

    def squares(model):
        splits = extreme_splits(SPACE, X, y).values()
        return sum(np.sum((model.fit(X[train], y[train]).predict(X[test]) - y[test]) ** 2) for train, test in splits)

    rivals = [with_noise(tuned, factor) for factor in (0.5, 2)]
    assert squares(tuned) < min(map(squares, rivals))
