"""How well a model predicts the difference between two rows.

Two like rows of one laboratory share most of their error, so their difference is known better than either. How much
better is measured here, on pairs of rows that the model had not seen.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import ndtri, stdtrit

PARTNERS = 6
FEWEST_PAIRS = 30
MOST_ROWS = 4000
# A smooth error would grow with the square of the distance, and a rough one in proportion. Pairs are seldom as close
# as a small swap, and this exponent errs on the wide side there (checks/test_differences.py).
ROUGHNESS = 1.5
# A minor oxide may act this many times as strongly as the usual one, as Cr2O3 does on the liquidus.
STEEPEST = 30


@dataclass(frozen=True, eq=False)
class PairErrors:
    """The variance of a difference's error, in the model's own scales, is `weights` times `_terms`, plus a leverage.

    The first weight is the scatter of the two measurements. `sizes` are the pairs' errors, sorted and in their scales.
    """

    weights: np.ndarray
    precision: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(
        cls, points: np.ndarray, predicted: np.ndarray, errors: np.ndarray, scales: np.ndarray, sources: np.ndarray
    ) -> Self | None:
        """Pair each row with its nearest of the same source. Return None if that gives too few pairs."""
        first, second = near_pairs(points, sources)
        if len(first) < FEWEST_PAIRS:
            return None
        scale = (scales[first] + scales[second]) / 2
        sizes = np.abs(errors[first] - errors[second]) / scale
        terms = _terms(points[first] - points[second], (predicted[first] - predicted[second]) / scale)
        even = (np.mean(sizes) ** 2 + 1e-24) / (terms.mean(axis=0) + 1e-24) / 3

        def loss(logs: np.ndarray) -> float:
            """Laplace's likelihood, with a prior worth a few pairs, so that chance does not wipe a term out."""
            spread = np.sqrt(terms @ (even * np.exp(logs)))
            return float(np.sum(np.log(spread) + sizes / spread) + np.sum(np.exp(logs) - logs) / 2) / len(sizes)

        weights = even * np.exp(minimize(loss, np.zeros(3), method="L-BFGS-B", bounds=[(-12, 4)] * 3).x)
        precision = _slope_precision(points, predicted, float(np.mean(errors**2)))
        sizes = np.sort(sizes / np.sqrt(terms @ weights))
        return cls(
            weights,
            precision * np.mean((errors / scales) ** 2) / (np.mean(sizes**2) or 1.0),
            sizes * _widening(sources[first]),
        )

    def reach(
        self, steps: np.ndarray, changes: np.ndarray, scales: np.ndarray, level: float, measured: bool
    ) -> np.ndarray:
        """Return the half width of the interval, for a true difference or for that of two `measured` values."""
        weights = self.weights * [measured, 1, 1]
        # The leverage is that of a linear fit: it widens a step in a direction that the rows hardly varied.
        variance = _terms(steps, changes / scales) @ weights + np.einsum("ij,ij->i", steps @ self.precision, steps)
        rank = int(np.ceil((len(self.sizes) + 1) * level))
        return scales * np.sqrt(variance) * (self.sizes[rank - 1] if rank <= len(self.sizes) else np.inf)


def _slope_precision(points: np.ndarray, predicted: np.ndarray, error_variance: float) -> np.ndarray:
    """Return the covariance of a linear fit's slopes, per unit of the variance of its errors.

    Along a direction that the rows never varied, the slope is unknown but not endless. Otherwise a change of basis,
    which moves a fixed oxide by a trace, would swamp every difference.
    """
    centred = points - points.mean(axis=0)
    information = centred.T @ centred
    noise_share = error_variance / (predicted.var() + error_variance or 1.0)
    ridge = (np.trace(information) or 1.0) * max(noise_share / (len(points) * STEEPEST**2), 1e-9)
    return np.linalg.inv(information + ridge * np.eye(len(information)))


def near_pairs(points: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return the two rows' positions for each pair, as two rows."""
    pairs = [np.empty((0, 2), int)]
    for source in np.unique(sources):
        rows = np.flatnonzero(sources == source)
        nearest = np.argsort(cdist(points[rows], points[rows]), axis=1, kind="stable")[:, : PARTNERS + 1]
        pairs.append(np.column_stack([np.repeat(rows, nearest.shape[1]), rows[nearest].ravel()]))
    found = np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)
    return found[found[:, 0] != found[:, 1]].T


def _widening(sources: np.ndarray) -> float:
    """The pairs of one source are alike, so a few sources are a small sample: widen by Student's t."""
    counts = np.unique(sources, return_counts=True)[1]
    if len(counts) < 3:
        return 1.0
    return float(stdtrit(max(counts.sum() ** 2 / np.sum(counts**2) - 1, 2), 0.95) / ndtri(0.95))


def _terms(steps: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(steps)), np.linalg.norm(steps, axis=1) ** ROUGHNESS, changes**2])
