import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import RBF, Matern

from nearfield.models.covariance import Covariance, KernelRows
from nearfield.models.inducing import inducing_rows, inducing_weights, source_blocks
from nearfield.models.kernels import Expansion, KernelSum
from nearfield.models.marginal import MarginalLikelihood

LENGTHS = np.array([0.7, 1.5, 3.0])
PEERS = {"rbf": RBF(LENGTHS), "matern32": Matern(LENGTHS, nu=1.5), "matern52": Matern(LENGTHS, nu=2.5)}


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    return KernelRows(
        rng.normal(size=(40, 3)), rng.normal(size=40), rng.integers(5, size=40), *rng.uniform(0.5, 2, (3, 40))
    )


@pytest.mark.parametrize("kernel", PEERS)
def test_an_expansion_matches_scikit_learns_kernels_far_from_the_origin(kernel, rows):
    X, centres = 1e6 + np.random.default_rng(1).normal(size=(3000, 3)), 1e6 + rows.X
    expansion = Expansion(2.0, np.array([1.0, -1, 0]), [KernelSum(kernel, centres, LENGTHS, rows.y)])
    expected = 2 + X[:, 0] - X[:, 1] + PEERS[kernel](X, centres) @ rows.y
    np.testing.assert_allclose(expansion.predict(X), expected, atol=1e-8)


@pytest.mark.parametrize("kernel", ["rbf", "matern52"])
def test_the_likelihood_is_the_normal_density_and_its_derivatives_are_exact(kernel, rows):
    def matrix(logs):
        smooth, linear, noise, offset, deviation = np.exp(logs[3:])
        near, root = PEERS[kernel].clone_with_theta(logs[:3])(rows.X), np.sqrt(rows.source_factors)
        within = np.equal.outer(rows.sources, rows.sources) * np.outer(root, root)
        K = 1 + linear * rows.X @ rows.X.T + smooth * near + within * (offset + deviation * near)
        return K + np.diag(noise * rows.noise_factors + rows.fixed_noise)

    def density(logs):
        return multivariate_normal(cov=matrix(logs)).logpdf(rows.y)

    def slopes(function):
        return np.array([(function(at + step) - function(at - step)) / 2e-5 for step in 1e-5 * np.eye(len(at))])

    variances = [0.8, 0.2, 0.1, 0.3, 0.4]
    at = np.log([*LENGTHS, *variances])
    likelihood = MarginalLikelihood(Covariance(kernel, LENGTHS, *variances), rows)
    gradient, information = likelihood.derivatives()
    assert likelihood.logarithm == pytest.approx(density(at))
    np.testing.assert_allclose(gradient, slopes(density), rtol=1e-5)
    pushes = slopes(matrix) @ np.linalg.solve(matrix(at), rows.y)
    np.testing.assert_allclose(information, pushes @ np.linalg.solve(matrix(at), pushes.T) / 2, atol=1e-5)


def test_inducing_points_at_every_row_give_the_exact_process_even_where_sources_span_blocks(rows):
    covariance = Covariance("matern52", LENGTHS, smooth=0.8, linear=0.2, noise=0.1, source_offset=0.3)
    weights, freedom = inducing_weights(covariance, rows.X, rows, np.array_split(np.arange(40), 4))
    smoother = covariance.shared(rows.X, rows.X) @ np.linalg.inv(covariance.measured(rows))
    np.testing.assert_allclose(covariance.shared(rows.X, rows.X) @ weights, smoother @ rows.y, atol=1e-6)
    assert freedom == pytest.approx(np.trace(smoother), rel=1e-5)


def test_inducing_rows_reach_every_distinct_row_among_many_replicates():
    X = np.vstack([np.zeros((1900, 3)), 3 * np.random.default_rng(0).normal(size=(100, 3))])
    chosen = inducing_rows(Covariance("matern52", LENGTHS, 0.8, 0.2, 0.1), X, np.random.default_rng(0))
    assert len(set(chosen)) == 800
    assert set(chosen) > set(range(1900, 2000))


def test_blocks_hold_each_row_once_and_mix_large_sources():
    sources = np.repeat(np.arange(4), 1500)
    blocks = source_blocks(sources, 300, np.random.default_rng(0))
    assert sorted(np.concatenate(blocks)) == list(range(6000))
    assert max(map(len, blocks)) <= 300
    assert len(np.unique(sources[np.concatenate(blocks[:3])])) > 2
