"""The marginal likelihood of a Gaussian process, and its derivatives."""

import numpy as np
from scipy.linalg import blas, cho_solve, lapack

from nearfield.models.covariance import Covariance, KernelRows, cholesky
from nearfield.models.kernels import correlation, squared_distances


class MarginalLikelihood:
    """Its `logarithm` costs a third of its derivatives, which the last step of a search does without."""

    def __init__(self, covariance: Covariance, rows: KernelRows) -> None:
        self.covariance, self.rows, self.z = covariance, rows, rows.X / covariance.length_scales
        self.near, self.steepness = _correlation_and_steepness(covariance.kernel, squared_distances(self.z, self.z))
        self.root = cholesky(covariance.measured(rows, self.near))
        self.alpha = cho_solve((self.root, True), rows.y, check_finite=False)
        self.logarithm = -(rows.y @ self.alpha + len(rows.y) * np.log(2 * np.pi)) / 2 - np.log(np.diag(self.root)).sum()

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the gradient, and the average information (about minus the Hessian). This uses up `root`.

        Derivatives are by the logarithms of the length scales, then of `VARIANCES`. With α = K⁻¹y and v = ∂K·α for
        each, the gradient is (αᵀv − tr(K⁻¹∂K)) / 2, and the information of a pair is vᵀK⁻¹v′ / 2.
        """
        covariance, rows, z = self.covariance, self.rows, self.z
        pair_factors, noise = rows.pair_factors, covariance.noise * rows.noise_factors
        offset = covariance.source_offset * pair_factors
        within = [offset, covariance.source_smooth * pair_factors * self.near[rows.pairs]]
        # For a length scale, ∂Kᵢⱼ = smooth·steepnessᵢⱼ·(zᵢ − zⱼ)². Expanding the square spares an array per column.
        steepness = self.steepness
        if covariance.source_smooth:
            steepness = steepness.copy()
            steepness[rows.pairs] *= 1 + covariance.source_smooth / covariance.smooth * pair_factors
        v = self._pushes(steepness, noise, within)
        whitened, whitened_X = (blas.dtrsm(1.0, self.root, columns, lower=True) for columns in (v, rows.X))

        # With one triangle of K⁻¹ and half of its diagonal, a sum over the entries is half of a trace.
        half = lapack.dpotri(self.root, lower=True, overwrite_c=True)[0].T
        half[np.diag_indices_from(half)] /= 2
        traces = [covariance.smooth * np.vdot(half, self.near), covariance.linear * np.square(whitened_X).sum() / 2]
        traces += [np.diag(half) @ noise, *(half[rows.pairs] @ part for part in within)]
        half *= steepness
        crossed = (blas.dtrmm(1.0, half.T, z, lower=True) * z).sum(axis=0)
        length_traces = covariance.smooth * ((half.sum(axis=0) + half.sum(axis=1)) @ z**2 - 2 * crossed)
        return self.alpha @ v / 2 - np.append(length_traces, traces), whitened.T @ whitened / 2

    def _pushes(self, steepness: np.ndarray, noise: np.ndarray, within: list[np.ndarray]) -> np.ndarray:
        """Return v, with a column for each hyperparameter."""
        covariance, X, z, alpha, (first, second) = self.covariance, self.rows.X, self.z, self.alpha, self.rows.pairs
        powers = steepness @ (covariance.smooth * alpha[:, None] * np.column_stack([np.ones(len(z)), z, z**2]))
        constant, linear, square = np.split(powers, [1, 1 + z.shape[1]], axis=1)
        variances = [covariance.smooth * (self.near @ alpha), covariance.linear * (X @ (alpha @ X)), noise * alpha]
        variances += [np.bincount(first, part * alpha[second]) for part in within]
        return np.column_stack([z**2 * constant - 2 * z * linear + square, *variances])


def _correlation_and_steepness(kernel: str, squared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return k and −2 ∂k/∂r² at the squared distances r², which are overwritten."""
    if kernel == "rbf":
        near = correlation(kernel, squared)
        return near, near
    squared *= 5
    distance = np.sqrt(np.abs(squared, out=squared))
    decay = np.exp(-distance)
    distance += 1
    distance *= decay
    # With d = √5·r, k = (1 + d + d²/3)·exp(−d), and −2 ∂k/∂r² = 5/3·(1 + d)·exp(−d).
    decay *= squared
    decay *= 1 / 3
    decay += distance
    distance *= 5 / 3
    return decay, distance
