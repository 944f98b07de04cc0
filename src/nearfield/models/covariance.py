"""The covariance of a Gaussian process on scaled columns, and the gradient of its likelihood."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from nearfield.models.kernels import correlation, squared_distances

# The prior variance of the intercept, for a target of unit spread.
INTERCEPT_VARIANCE = 1.0
VARIANCES = ["smooth", "linear", "noise", "source_offset", "source_smooth"]


@dataclass(frozen=True)
class KernelRows:
    """Scaled measurements, with what multiplies each one's noise variance and its source's deviation variance.

    `fixed_noise` is a further variance, which no hyperparameter scales.
    """

    X: np.ndarray
    y: np.ndarray
    sources: np.ndarray
    noise_factors: np.ndarray
    source_factors: np.ndarray
    fixed_noise: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def pairs(self) -> tuple[np.ndarray, ...]:
        """The two positions of every pair of rows from one source."""
        return np.nonzero(self.sources[:, None] == self.sources)

    @property
    def pair_factors(self) -> np.ndarray:
        root = np.sqrt(self.source_factors)
        return root[self.pairs[0]] * root[self.pairs[1]]


@dataclass(frozen=True)
class Covariance:
    """1 + linear·x·x′ + smooth·k, plus source_offset + source_smooth·k within a source, plus noise within a row.

    k is the `kernel` ("rbf" or "matern52") at |(x − x′) / length_scales|. The other fields are variances.
    """

    kernel: str
    length_scales: np.ndarray
    smooth: float
    linear: float
    noise: float
    source_offset: float = 0.0
    source_smooth: float = 0.0

    def shared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Return the covariance of the function that all sources share, between two sets of points."""
        return self._shared(A, B, self.near(A, B))

    def measured(self, rows: KernelRows, near: np.ndarray | None = None) -> np.ndarray:
        """Return the covariance of measurements. `near` is k between the rows, if it is already known."""
        near = self.near(rows.X, rows.X) if near is None else near
        matrix = self._shared(rows.X, rows.X, near)
        matrix[rows.pairs] += self.deviation(rows, near)
        matrix[np.diag_indices_from(matrix)] += self.row_noise(rows)
        return matrix

    def deviation(self, rows: KernelRows, near: np.ndarray) -> np.ndarray:
        """Return the covariance of the sources' own deviations, at `rows.pairs`."""
        return rows.pair_factors * (self.source_offset + self.source_smooth * near[rows.pairs])

    def row_noise(self, rows: KernelRows) -> np.ndarray:
        """Return the variance of each row's noise."""
        return self.noise * rows.noise_factors + rows.fixed_noise

    def log_likelihood(self, rows: KernelRows) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the log marginal likelihood, its gradient, and the average information (about minus its Hessian).

        Derivatives are by the logarithms of the length scales, then of `VARIANCES`. With α = K⁻¹y and v = ∂K·α for
        each, the gradient is (αᵀv − tr(K⁻¹∂K)) / 2, and the information of a pair is vᵀK⁻¹v′ / 2.
        """
        z, (first, second) = rows.X / self.length_scales, rows.pairs
        near, steepness = _correlation_and_steepness(self.kernel, squared_distances(z, z))
        precision, log_determinant = invert(self.measured(rows, near))
        alpha = precision @ rows.y
        value = -0.5 * (rows.y @ alpha + log_determinant + len(alpha) * np.log(2 * np.pi))

        within = [self.source_offset * rows.pair_factors, self.source_smooth * rows.pair_factors * near[rows.pairs]]
        noise = self.noise * rows.noise_factors
        pushes = [self.smooth * (near @ alpha), self.linear * rows.X @ (alpha @ rows.X), noise * alpha]
        pushes += [np.bincount(first, part * alpha[second]) for part in within]
        traces = [self.smooth * np.vdot(precision, near), self.linear * np.vdot(precision @ rows.X, rows.X)]
        traces += [np.diag(precision) @ noise, *(precision[rows.pairs] @ part for part in within)]

        # For a length scale, ∂Kᵢⱼ = steepnessᵢⱼ·(zᵢ − zⱼ)². Expanding the square needs no n × n array per column.
        own = self.source_smooth * rows.pair_factors * steepness[rows.pairs]
        steepness *= self.smooth
        steepness[rows.pairs] += own
        powers = steepness @ (alpha[:, None] * np.column_stack([np.ones(len(z)), z, z**2]))
        constant, linear, square = np.split(powers, [1, 1 + z.shape[1]], axis=1)
        steepness *= precision
        length_traces = 2 * (steepness.sum(axis=1) @ z**2 - (steepness @ z * z).sum(axis=0))
        v = np.column_stack([z**2 * constant - 2 * z * linear + square, *pushes])
        return value, (alpha @ v - np.append(length_traces, traces)) / 2, v.T @ (precision @ v) / 2

    def near(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Return k between two sets of points."""
        return correlation(self.kernel, squared_distances(A / self.length_scales, B / self.length_scales))

    def _shared(self, A: np.ndarray, B: np.ndarray, near: np.ndarray) -> np.ndarray:
        matrix = (self.linear * A) @ B.T
        matrix += INTERCEPT_VARIANCE
        matrix += self.smooth * near
        return matrix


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
    decay /= 3
    decay += distance
    distance *= 5 / 3
    return decay, distance


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """Return the lower Cholesky factor of a covariance matrix, which is overwritten."""
    # The transpose of a symmetric matrix is the same matrix in the order that LAPACK needs no copy of.
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
    return factor


def invert(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the inverse and the log determinant of a covariance matrix, which is overwritten."""
    factor = cholesky(matrix)
    log_determinant = 2 * np.log(np.diag(factor)).sum()
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = np.add(lower, lower.T, order="C")
    inverse[np.diag_indices_from(inverse)] /= 2
    return inverse, log_determinant
