"""Stationary kernels, and the weighted sum of them by which every kernel model predicts."""

from dataclasses import dataclass

import numpy as np

from nearfield.models.precision import working_type

# Kernel values are made in pieces of this size, which stay in the processor's cache.
CHUNK_BYTES = 2**18
# Weights that are this many times the spread of their sum leave it 3 or 4 figures in single precision. Those of a
# table with little noise reach 1e6.
MOST_CANCELLATION = 3000
# What each kernel's formula multiplies the squared distance by.
_STRETCH = {"rbf": -0.5, "matern32": 3.0, "matern52": 5.0}

# glibc hands freed arrays back to the system unless it has once seen a larger one freed, of up to 32 MiB (mallopt(3)).
# Fetching the pages of each new kernel matrix again would take a fifth of a fit's time. This array is never touched.
np.empty(31 * 2**20, np.uint8)


@dataclass(frozen=True)
class KernelSum:
    """The function Σᵢ weights[i] · k(|(x − centres[i]) / length_scales|), with k "rbf", "matern32" or "matern52"."""

    kernel: str
    centres: np.ndarray
    length_scales: np.ndarray
    weights: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        if not len(self.centres):
            return np.zeros(len(X))
        return self._summed(X, np.float64 if working_type() is np.float64 or self._cancels() else np.float32)

    def _cancels(self) -> bool:
        spread = self._summed(self.centres[:: len(self.centres) // 16 + 1], np.float64).std()
        return bool(np.linalg.norm(self.weights) > MOST_CANCELLATION * spread)

    def _summed(self, X: np.ndarray, kind: type[np.floating]) -> np.ndarray:
        predicted = np.zeros(len(X))
        # Centring keeps the digits that |a|² + |b|² − 2a·b would lose far from the origin.
        middle = self.centres.mean(axis=0)
        right = _right_factor((self.centres - middle) / self.length_scales).astype(kind)
        weights, step = self.weights.astype(right.dtype), max(CHUNK_BYTES // right[0].nbytes, 64)
        for start in range(0, len(X), step):
            left = _left_factor((X[start : start + step] - middle) / self.length_scales).astype(right.dtype)
            predicted[start : start + step] = correlation(self.kernel, left @ right) @ weights
        return predicted


@dataclass(frozen=True)
class Expansion:
    """The function intercept + x·slopes + the sum of `parts`, on an estimator's own input columns."""

    intercept: float
    slopes: np.ndarray
    parts: list[KernelSum]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.intercept + X @ self.slopes + sum(part.predict(X) for part in self.parts)


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return |a − b|² for each row of A and each of B, to rounding: a zero may come out just below zero."""
    return _left_factor(A) @ _right_factor(B)


def correlation(kernel: str, squared: np.ndarray) -> np.ndarray:
    """Return the kernel at squared distances, which are in length scales and are overwritten.

    >>> correlation("rbf", np.array([0.0, 1.0])).round(4).tolist()
    [1.0, 0.6065]
    """
    squared *= _STRETCH[kernel]
    if kernel == "rbf":
        return np.exp(squared, out=squared)
    distance = np.sqrt(np.abs(squared, out=squared))
    if kernel == "matern52":
        squared *= 1 / 3
        squared += distance
        squared += 1
    else:
        np.add(distance, 1, out=squared)
    squared *= np.exp(np.negative(distance, out=distance), out=distance)
    return squared


def _left_factor(A: np.ndarray) -> np.ndarray:
    return np.column_stack([A, np.einsum("ij,ij->i", A, A), np.ones(len(A))])


def _right_factor(B: np.ndarray) -> np.ndarray:
    return np.vstack([-2 * B.T, np.ones(len(B)), np.einsum("ij,ij->i", B, B)])
