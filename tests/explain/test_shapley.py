from itertools import product
from math import comb

import numpy as np
import pytest

from nearfield import models
from nearfield.explain import products
from nearfield.explain.samples import representative
from nearfield.explain.sampling import Sampling, sampled_values
from nearfield.explain.shapley import shapley_values
from nearfield.models.features import Feature, FeatureSpace
from nearfield.models.kernels import KernelSum

SPACE = FeatureSpace(
    [
        Feature("a"),
        Feature("b"),
        Feature("c", log=True),
        Feature("kind", "category", levels=["x", "y", "z"]),
        Feature("constant"),
    ]
)


def enumerated(function, X, background):
    """Shapley's own formula, over every coalition."""
    count, values = X.shape[1], np.zeros(X.shape)
    for members in map(np.array, product([False, True], repeat=count)):
        mixed = np.where(members, X[:, None], background).reshape(-1, count)
        worth, size = function(mixed).reshape(len(X), -1).mean(axis=1), members.sum()
        for player, member in enumerate(members):
            values[:, player] += (worth if member else -worth) / (count * comb(count - 1, size - member))
    return values


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    a, b, c, kind = *rng.normal(size=(3, 90)), rng.integers(3, size=90)
    y = a + a * b + np.sin(a * b * c) + (kind == 1) * c + rng.normal(0, 0.05, 90)
    X = np.column_stack([a, b, 10**c, kind, np.ones(90)])
    X[::7, 1], X[::11, 3] = np.nan, np.nan
    return X, y


def encoded(estimator, **parts):
    return models.Encoded(estimator, SPACE, **parts)


def twist(X):
    return np.tanh(X[:, 0] * np.nan_to_num(X[:, 1]) * np.log10(X[:, 2]))


EXACT = {
    "quadratic": encoded(models.MixtureModel(terms=[[0, 1], [0, 0], [2, 4]])),
    "rbf": encoded(models.GaussianProcess("linear+rbf")),
    "matern": encoded(models.GaussianProcess()),
    "svm": encoded(models.SupportVectors()),
    **{name: encoded(models.BoostedTrees(name, trees=30)) for name in ("lightgbm", "catboost", "xgboost")},
    "forest": encoded(models.RandomForest(trees=10)),
    "robust trees": encoded(models.RobustTrees()),
    "blend": models.Blend(
        {
            "line": encoded(models.MixtureModel(terms=[[0, 1]])),
            "mean": encoded(models.MeanOf([models.BoostedTrees(trees=30), models.SupportVectors()])),
        }
    ),
}
SAMPLED = {
    "local": encoded(models.LocalLinear()),
    "descriptors": encoded(models.SupportVectors(), descriptors=lambda X: twist(X)[:, None]),
    "baseline": encoded(models.BoostedTrees(trees=30), baseline=twist),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_values_match_enumeration(table, name):
    X, y = table
    model = EXACT[name].fit(X, y)
    found = shapley_values(model, SPACE, X[:12], X[70:80])
    assert found.exact and not found.errors.any()
    np.testing.assert_allclose(found.values, enumerated(model.predict, X[:12], X[70:80]), atol=1e-5)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), model.predict(X[:12]), rtol=0, atol=1e-5)
    assert not found.values[:, 4].any()


@pytest.mark.parametrize("name", SAMPLED)
def test_sampled_values_miss_enumeration_by_their_standard_errors(table, name):
    X, y = table
    model = SAMPLED[name].fit(X, y)
    truth, misses, claimed = enumerated(model.predict, X[:12], X[70:80]), [], []
    for seed in range(8):
        found = shapley_values(model, SPACE, X[:12], X[70:80], seed)
        np.testing.assert_allclose(found.base + found.values.sum(axis=1), model.predict(X[:12]), rtol=0, atol=1e-9)
        misses.append(np.mean((found.values - truth) ** 2))
        claimed.append(np.mean(found.errors**2))
    assert not found.exact
    assert 0.6 < np.sqrt(np.mean(misses) / np.mean(claimed)) < 1.6
    assert np.sqrt(np.mean(misses)) < 0.2 * truth.std()


@pytest.mark.parametrize(("fault", "noticed"), [(1e-6, False), (1e-2, True)])
def test_a_residual_is_never_spread_and_a_large_one_is_not_passed_on(table, monkeypatch, caplog, fault, noticed):
    X, y = table
    model = EXACT["quadratic"].fit(X, y)
    right = products.polynomial_values
    monkeypatch.setattr("nearfield.explain.shapley.polynomial_values", lambda *given: (1 + fault) * right(*given))
    found = shapley_values(model, SPACE, X[:12], X[70:80])
    residual = found.base + found.values.sum(axis=1) - model.predict(X[:12])
    assert (found.exact, "so they are sampled" in caplog.text) == (not noticed, noticed)
    np.testing.assert_allclose(residual, 0 if noticed else fault * (found.output - found.base), rtol=0, atol=1e-11)
    np.testing.assert_allclose(found.values, enumerated(model.predict, X[:12], X[70:80]), atol=1e-4)


def test_sampling_is_exact_for_pairs_and_ignores_the_other_rows():
    X = np.random.default_rng(1).integers(3, size=(20, 6)).astype(float)

    def function(rows):
        return rows[:, 0] * rows[:, 1] + np.exp(rows[:, 2] - rows[:, 5])

    values = sampled_values(function, X, X[:5], Sampling(1))[0]
    np.testing.assert_allclose(values, enumerated(function, X, X[:5]), atol=1e-12)
    np.testing.assert_array_equal(sampled_values(function, X[7:8], X[:5], Sampling(1))[0], values[7:8])


def test_only_an_unsure_row_is_sampled_further_and_until_it_is_as_sure_as_asked():
    rng, seen = np.random.default_rng(1), []
    background, X = rng.normal(size=(16, 5)), np.outer([0.1, 3], np.ones(5))

    def function(rows):
        seen.extend(rows.max(axis=1) == 3)
        return np.maximum(rows - 2.5, 0)[:, :3].prod(axis=1) * 8

    values, errors = sampled_values(function, X, background, Sampling(2, 0, 200, tolerance=0.005))
    assert 0.004 < np.sqrt(np.mean(errors[1] ** 2)) <= 0.005
    assert sum(seen) > 0.95 * len(seen)
    np.testing.assert_allclose(values, [[0] * 5, [1 / 3] * 3 + [0] * 2], atol=0.02)


@pytest.mark.parametrize("method", [products.by_coalitions, products.by_quadrature])
@pytest.mark.parametrize("kernel", ["rbf", "matern32", "matern52"])
@pytest.mark.parametrize("count", [1, 2, 7])
def test_both_kernel_methods_match_enumeration(monkeypatch, method, kernel, count):
    monkeypatch.setattr(products, "_cheaper_method", lambda *_: (method, 0, 64))
    rng = np.random.default_rng(2)
    part = KernelSum(kernel, rng.normal(size=(9, count)), rng.uniform(0.3, 3, count), rng.normal(size=9))
    X, background = rng.normal(size=(2, 4, count))
    X[0, 0] = 1e4
    values = products.kernel_values(part, X, background, np.arange(count))
    np.testing.assert_allclose(values, enumerated(part.predict, X, background), atol=1e-6)


def test_each_of_many_features_gets_its_own_value_from_trees():
    X = np.random.default_rng(3).integers(2, size=(300, 70)).astype(float)
    model = models.BoostedTrees(trees=60, depth=1, learning_rate=0.5).fit(X, X[:, [3, 20, 69]] @ [1, 2, 3])
    found = shapley_values(model, FeatureSpace([Feature(str(x)) for x in range(70)]), X[:5], X[5:25])
    expected = np.zeros((5, 70))
    expected[:, [3, 20, 69]] = (X[:5] - X[5:25].mean(axis=0))[:, [3, 20, 69]] * [1, 2, 3]
    np.testing.assert_allclose(found.values, expected, atol=0.05)


@pytest.mark.parametrize("offset", [0, 500])
def test_a_part_of_a_mixture_counts_against_what_it_displaces(offset):
    space = FeatureSpace([Feature(name, "fraction") for name in "abc"])
    X, slopes = np.random.default_rng(4).dirichlet([5, 3, 2], 40), np.array([1.0, 4.0, -6.0])
    model = models.Encoded(models.MixtureModel(), space).fit(X, offset + X @ slopes)
    cox_effects = slopes - X.mean(axis=0) @ slopes
    np.testing.assert_allclose(shapley_values(model, space, X, X).values, cox_effects * (X - X.mean(axis=0)), atol=1e-3)


def test_a_few_representative_rows_keep_the_means_and_spreads():
    X = np.random.default_rng(5).gamma(2, size=(2000, 6))
    rows = representative(FeatureSpace([Feature(name) for name in "abcdef"]), X, 32)
    assert len(set(rows)) == 32
    # Random rows would miss the mean by 0.18 standard deviations as a rule, and by 0.3 in the worst column.
    assert np.abs(X[rows].mean(axis=0) - X.mean(axis=0)).max() < 0.07 * X.std()
    np.testing.assert_allclose(X[rows].std(axis=0), X.std(axis=0), rtol=0.2)
