"""The covariance of a Gaussian process on scaled columns."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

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
        return np.divmod(np.flatnonzero(self.sources[:, None] == self.sources), len(self.sources))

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

    def shared(self, A: np.ndarray, B: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
        """Return the covariance of the function that all sources share. `near` is k, if it is already known."""
        near = self.near(A, B) if near is None else near.copy()
        left = np.column_stack([self.linear * A, np.full(len(A), INTERCEPT_VARIANCE)])
        right = np.column_stack([B, np.ones(len(B))])
        # BLAS works on transposes, and adds the product to `near` as it makes it.
        return blas.dgemm(1.0, right.T, left.T, self.smooth, near.T, trans_a=True, overwrite_c=True).T

    def measured(self, rows: KernelRows, near: np.ndarray | None = None) -> np.ndarray:
        """Return the covariance of measurements."""
        near = self.near(rows.X, rows.X) if near is None else near
        return self.with_errors(self.shared(rows.X, rows.X, near), rows, near)

    def with_errors(self, matrix: np.ndarray, rows: KernelRows, near: np.ndarray) -> np.ndarray:
        """Add the sources' deviations and the noise to the `shared` covariance of the rows, in place."""
        matrix[rows.pairs] += self.deviation(rows, near)
        matrix[np.diag_indices_from(matrix)] += self.row_noise(rows)
        return matrix

    def deviation(self, rows: KernelRows, near: np.ndarray) -> np.ndarray:
        """Return the covariance of the sources' own deviations, at `rows.pairs`."""
        return rows.pair_factors * (self.source_offset + self.source_smooth * near[rows.pairs])

    def row_noise(self, rows: KernelRows) -> np.ndarray:
        """Return the variance of each row's noise."""
        return self.noise * rows.noise_factors + rows.fixed_noise

    def near(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Return k between two sets of points."""
        return correlation(self.kernel, squared_distances(A / self.length_scales, B / self.length_scales))


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """Return the lower Cholesky factor of a covariance matrix, which is overwritten."""
    # The transpose of a symmetric matrix is the same matrix in the order that LAPACK needs no copy of.
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
    return factor


def invert(matrix: np.ndarray) -> np.ndarray:
    """Return the inverse of a covariance matrix, which is overwritten."""
    lower = lapack.dpotri(cholesky(matrix), lower=True, overwrite_c=True)[0]
    inverse = np.add(lower, lower.T, order="C")
    inverse[np.diag_indices_from(inverse)] /= 2
    return inverse
