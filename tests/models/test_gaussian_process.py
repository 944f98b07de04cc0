import numpy as np
import pytest
from scipy.stats import norm

from nearfield.models import GaussianProcess, gaussian_process
from nearfield.models.fitting import grouped_folds
from nearfield.models.precision import single_precision


def truth(X):
    return np.sin(1.5 * X[:, 0]) + 0.5 * X[:, 1] * X[:, 2] + X[:, 3]


def table(rows, seed=0, noise=0.2):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    return X, truth(X) + rng.normal(0, noise, rows)


def error(model):
    X = table(1000, seed=99)[0]
    return np.abs(model.predict(X) - truth(X)).mean()


def test_the_papers_process_recovers_the_noise_and_the_idle_columns():
    model = GaussianProcess(kernel="linear+rbf").fit(*table(250))
    lengths = model.hyperparameters_["length_scales"]
    assert model.noise_ == pytest.approx(0.2, rel=0.15)
    assert lengths[4:].min() > 3 * lengths[:3].max()


def test_the_noise_is_set_in_the_targets_unit_and_smooths_the_fit():
    X, y = table(100)
    tight, loose = (GaussianProcess(kernel="linear+rbf", noise=noise).fit(X, 1e-11 * y) for noise in (1e-12, 1e-11))
    assert (tight.noise_, loose.noise_) == pytest.approx((1e-12, 1e-11), abs=0, rel=1e-9)
    assert loose.effective_parameters_ < tight.effective_parameters_ / 2


def test_a_line_has_about_as_many_effective_parameters_as_coefficients():
    X, y = table(200)
    model = GaussianProcess(kernel="linear+rbf").fit(X, y - truth(X) + X.sum(axis=1))
    assert 6.5 < model.effective_parameters_ < 14


def test_the_std_is_of_the_mean_and_grows_away_from_the_data():
    X = np.repeat([[0.0], [1.0]], 50, axis=0)
    y = X[:, 0] + np.random.default_rng(0).normal(0, 0.1, 100)
    std = GaussianProcess(kernel="linear+rbf", noise=0.1).fit(X, y).predict([[0.0], [5.0]], return_std=True)[1]
    assert std[0] == pytest.approx(0.1 / np.sqrt(50), rel=0.02)
    assert std[1] > 5 * std[0]


@pytest.mark.parametrize("kernel", ["linear+matern", "linear+rbf"])
@pytest.mark.parametrize("most_centres", [1000, 60])
def test_exact_replicates_are_ordinary_input(kernel, most_centres, monkeypatch):
    monkeypatch.setattr(gaussian_process, "MOST_CENTRES", most_centres)
    X = np.repeat(table(10)[0], 10, axis=0)
    model = GaussianProcess(kernel).fit(X, truth(X), sources=np.arange(100) % 3)
    np.testing.assert_allclose(model.predict(X), truth(X), atol=0.02)


def test_a_large_sources_offset_is_not_learnt_as_an_effect():
    X, y = table(200)
    sources = np.where(X[:, 4] > 0.3, 0, 1 + np.arange(200) % 12)
    y = y + 1.5 * (sources == 0)
    assert error(GaussianProcess().fit(X, y, sources=sources)) < 0.4 * error(GaussianProcess().fit(X, y))


@pytest.mark.parametrize("slip", [8, 1e4])
def test_misprints_do_little_harm(slip):
    X, y = table(200)
    clean = error(GaussianProcess().fit(X, y))
    y[:4] += slip
    assert error(GaussianProcess().fit(X, y)) < 1.3 * clean
    assert error(GaussianProcess(kernel="linear+rbf").fit(X, y)) > 2 * clean


@pytest.mark.parametrize("side", [1, -1])
def test_bounds_are_not_taken_as_values(side):
    X, y = table(200)
    bound = np.quantile(y, 0.5 + 0.2 * side)
    censoring = side * (side * (y - bound) > 0)
    y = np.where(censoring, bound, y)
    model = GaussianProcess().fit(X, y, censoring=censoring)
    assert error(model) < 0.6 * error(GaussianProcess().fit(X, y))
    assert 0.12 < model.noise_ < 0.28


def test_a_bound_that_the_trend_clears_by_far_changes_nothing():
    X = np.linspace(0, 1, 41)[:, None]
    y = 10 * X[:, 0] + norm.ppf(np.random.default_rng(0).random(41), scale=0.1)
    y[-1] = 5
    model = GaussianProcess().fit(X, y, censoring=(np.arange(41) == 40).astype(int))
    assert model.predict([[1.0]])[0] == pytest.approx(10, abs=0.15)


def test_a_trace_part_of_a_mixture_is_not_blown_up():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.uniform(0.3, 0.7, 40), rng.uniform(0, 1e-4, 40)])
    model = GaussianProcess().fit(X, X[:, 0] + rng.normal(0, 0.05, 40), kinds=np.array(["fraction"] * 2))
    assert np.ptp(model.predict([[0.5, 0.0], [0.5, 0.01]])) < 0.001


def test_held_out_predictions_equal_those_of_a_fit_without_the_rows():
    X, y = table(60)
    model = GaussianProcess(kernel="linear+rbf").fit(X, y)
    found, Z = model.hyperparameters_, (X - X.mean(axis=0)) / X.std(axis=0)
    squared = (((Z[:, None] - Z) / found["length_scales"]) ** 2).sum(axis=2)
    K = 1 + found["linear"] * Z @ Z.T + found["smooth"] * np.exp(-squared / 2)
    folds = grouped_folds(np.arange(60) // 5, 3, 0)
    for train, test in folds:
        weights = np.linalg.solve(K[train][:, train] + found["noise"] * np.eye(len(train)), y[train] - y.mean())
        expected = y.mean() + K[test][:, train] @ weights
        np.testing.assert_allclose(model.predict_held_out(X, y, folds)[test], expected, atol=1e-7)


def test_a_glass_tested_many_times_in_another_regime_is_one_odd_glass():
    rng = np.random.default_rng(0)
    glasses, glass = rng.dirichlet([8, 4, 4], 40), np.arange(200) // 10
    X, new = np.column_stack([glasses[glass], rng.random(200)]), np.column_stack([glasses[20:], rng.random(20)])
    slopes = np.array([-2.0, 1.0, 2.0, 1.0])
    y = X @ slopes - 3 * (glass < 2) + rng.normal(0, 0.1, 20)[glass] + rng.normal(0, 0.1, 200)
    model = GaussianProcess().fit(X, y, kinds=np.array(["fraction"] * 3 + ["number"]))
    assert np.abs(model.predict(new) - new @ slopes).mean() < 0.15


def test_a_held_out_fold_does_not_decide_which_of_the_other_rows_to_trust():
    X, y = table(90)
    sources, folds = np.arange(90) % 9, [(np.arange(60), np.arange(60, 90))]
    fixed = GaussianProcess(hyperparameters=GaussianProcess().fit(X, y, sources).hyperparameters_)
    # Reordering the fold's values leaves the target's mean and spread as they were.
    predicted = [fixed.fit(X, x, sources).predict_held_out(X, x, folds)[60:] for x in (y, np.r_[y[:60], y[:59:-1]])]
    np.testing.assert_allclose(*predicted, atol=1e-9)


@pytest.mark.parametrize(
    "switch", [gaussian_process.BLOCK_ROWS, gaussian_process.MOST_CENTRES, gaussian_process.LEARNING_ROWS]
)
def test_accuracy_does_not_jump_where_the_method_changes(switch):
    X, y = table(switch + 1)
    sources = np.arange(len(y)) % 40
    y += 0.3 * (-1) ** sources
    below, above = (error(GaussianProcess().fit(X[:n], y[:n], sources=sources[:n])) for n in (switch, switch + 1))
    assert below < 0.08
    # The error is against the truth, and may move by a twentieth of the noise.
    assert above == pytest.approx(below, abs=0.01)


def test_an_unknown_kernel_is_refused():
    with pytest.raises(ValueError, match=r"linear\+rbf"):
        GaussianProcess(kernel="rbf").fit(*table(10))


def test_in_one_laboratorys_matrix_a_minor_part_may_matter_most():
    rng = np.random.default_rng(0)
    X = rng.dirichlet([40, 20, 20, 10, 10, 2], 240)
    y, kinds = np.tanh(60 * (X[:, 5] - 0.02)) + rng.normal(0, 0.02, 240), np.full(6, "fraction")
    matrix, compilation = (
        GaussianProcess().fit(X[:40], y[:40], sources=sources, kinds=kinds) for sources in (None, np.arange(40))
    )
    assert np.abs(matrix.predict(X) - y)[40:].mean() < 0.5 * np.abs(compilation.predict(X) - y)[40:].mean()


@pytest.mark.parametrize("kernel", ["linear+matern", "linear+rbf"])
@pytest.mark.parametrize("noise", [0, 0.001, 0.1])
def test_single_precision_keeps_three_figures_however_little_the_noise(kernel, noise):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (100, 3))
    y = np.sin(2 * X[:, 0]) + X[:, 1] ** 2 * X[:, 2] + rng.normal(0, noise, 100)
    model = GaussianProcess(kernel=kernel).fit(X, y)
    with single_precision():
        rough = model.predict(X)
    assert np.std(rough - model.predict(X)) < 1e-3 * y.std()
