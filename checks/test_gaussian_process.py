"""Our Gaussian process beside scikit-learn's, at fixed hyperparameters, on real glasses."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct

from nearfield.materials.glass.borosilicates import VISCOSITY, sciglass
from nearfield.models import GaussianProcess
from nearfield.models.covariance import Covariance, KernelRows
from nearfield.models.marginal import MarginalLikelihood

OXIDES = ["SiO2", "B2O3", "Al2O3", "Na2O", "K2O", "Li2O", "CaO", "MgO"]
FIXED = {"length_scales": np.linspace(1, 4, len(OXIDES)), "smooth": 0.6, "linear": 0.1, "noise": 0.03}


@pytest.fixture(scope="module")
def fits():
    glasses = sciglass().dropna(subset=VISCOSITY)
    X, y = glasses[OXIDES].to_numpy(), glasses[VISCOSITY].to_numpy()
    Z = (X - X[::2].mean(axis=0)) / X[::2].std(axis=0)
    kernel = 1.0 + FIXED["linear"] * DotProduct(1e-12) + FIXED["smooth"] * RBF(FIXED["length_scales"])
    peer = GaussianProcessRegressor(kernel, alpha=FIXED["noise"], optimizer=None, normalize_y=True).fit(Z[::2], y[::2])
    return GaussianProcess(kernel="linear+rbf", hyperparameters=FIXED).fit(X[::2], y[::2]), X[1::2], peer, Z[1::2]


def test_the_mean_and_its_standard_deviation_match(fits):
    ours, X, peer, Z = fits
    np.testing.assert_allclose(ours.predict(X, return_std=True), peer.predict(Z, return_std=True), rtol=1e-8)


def test_the_likelihood_matches(fits):
    ours, _, peer, _ = fits
    ones = np.ones(len(ours.centres_))
    rows = KernelRows(ours.centres_, peer.y_train_, ours.sources_, ones, ones, 0 * ones)
    value = MarginalLikelihood(Covariance("rbf", **ours.hyperparameters_), rows).logarithm
    assert value == pytest.approx(peer.log_marginal_likelihood_value_, rel=1e-10)
