"""Local linear regression (LLR): a plane fitted afresh about each point, to the rows near it."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.kernels import correlation, squared_distances
from nearfield.models.scaling import column_scales
from nearfield.models.search import Range, SearchSpace

# A larger table bends its plane by a sample of this many rows, along this many principal directions.
MOST_CENTRES = 3000
MOST_SLOPES = 20
CHUNK_ROWS = 256
# What holds the plane through all rows together when columns are collinear, in rows.
GLOBAL_RIDGE = 0.1


class LocalLinear(RegressorMixin, BaseEstimator):
    """Weighted least squares under a Gaussian window, whose `bandwidth` is a share of the table's RMS radius.

    The plane through all rows counts as `shrinkage` rows in each window. Where data is thin, the prediction falls
    back on that plane, and does not swing with the two or three rows nearby.
    """

    search_space: ClassVar[SearchSpace] = {
        "bandwidth": Range(0.15, 2.0, log=True),
        "shrinkage": Range(0.03, 10.0, log=True),
    }
    grid: ClassVar[dict[str, list[Any]]] = {"bandwidth": [0.3, 0.45, 0.7, 1.0], "shrinkage": [0.3, 3.0]}

    def __init__(self, bandwidth: float = 0.5, shrinkage: float = 1.0, random_state: int = 0) -> None:
        self.bandwidth = bandwidth
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, kinds: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        self.x_mean_, scales = X.mean(axis=0), column_scales(X, kinds)
        scaled = (X - self.x_mean_) / scales
        strengths, directions = np.linalg.eigh(scaled.T @ scaled)
        self.rotation_ = directions[:, ::-1] / scales[:, None]
        self.window_ = self.bandwidth * float(np.sqrt(strengths.sum() / len(y)) or 1.0)
        self.most_slopes_ = MOST_SLOPES
        points = self._points(X)
        inverse = 1 / np.append(len(y), strengths[::-1] + GLOBAL_RIDGE)
        self.plane_ = inverse * (y @ points)
        rows = np.sort(np.random.default_rng(self.random_state).permutation(len(y))[:MOST_CENTRES])
        self.centres_, self.residuals_ = points[rows], (y - points @ self.plane_)[rows]
        # The smoother is G + L·(1 − G), for the global plane's hat matrix G and the local planes' L.
        trace = np.sum(points**2 @ inverse)
        for start, smoother in self._smoothers(self.centres_):
            own = self.centres_[start : start + CHUNK_ROWS]
            trace += np.trace(smoother, start) - np.vdot(smoother @ self.centres_, own * inverse)
        self.effective_parameters_ = float(trace)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        points = self._points(validate_data(self, X, reset=False, dtype=float))
        bends = [smoother @ self.residuals_ for _, smoother in self._smoothers(points)]
        return points @ self.plane_ + np.concatenate(bends)

    def _points(self, X: np.ndarray) -> np.ndarray:
        """Return a 1 for the intercept, then the coordinates along the principal directions, widest first."""
        return np.column_stack([np.ones(len(X)), (X - self.x_mean_) @ self.rotation_])

    def _smoothers(self, points: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each chunk's first position, and the weight of every centre's residual in each of its predictions."""
        design = self.centres_[:, : self.most_slopes_ + 1]
        size = design.shape[1]
        upper = np.triu_indices(size)
        products = design[:, upper[0]] * design[:, upper[1]]
        unpack = np.zeros((size, size), int)
        unpack[upper] = unpack[upper[::-1]] = np.arange(products.shape[1])
        slopes = np.diag(np.arange(size) > 0)
        for start in range(0, len(points), CHUNK_ROWS):
            chunk = points[start : start + CHUNK_ROWS]
            weights = correlation("rbf", squared_distances(chunk[:, 1:], self.centres_[:, 1:]) / self.window_**2)
            # Far from every row the weights vanish whatever the plane, and the clip keeps its equations solvable.
            at = np.clip(chunk[:, :size, None], -1e4, 1e4)
            moments = (weights @ products)[:, unpack] + self.shrinkage * (at * at.mT + slopes)
            yield start, weights * (np.linalg.solve(moments, at)[:, :, 0] @ design.T)
