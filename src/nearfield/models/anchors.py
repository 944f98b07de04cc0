"""Values that hold exactly at some rows, and fade smoothly to a common value around them."""

from dataclasses import dataclass

import numpy as np

ROWS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Anchors:
    """A row of `values` for each of `points`. Further than `reach` from all of them, the values are `elsewhere`.

    Between, the weights are the inverse squared distances of Franke and Nielson (1980).

    >>> anchors = Anchors(np.array([[0.0]]), np.array([[5.0]]), np.array([1.0]), reach=2.0)
    >>> anchors.at(np.array([[0.0], [1.0], [2.0]])).round(6).ravel().tolist()
    [5.0, 3.0, 1.0]
    """

    points: np.ndarray
    values: np.ndarray
    elsewhere: np.ndarray
    reach: float

    def at(self, points: np.ndarray) -> np.ndarray:
        sums, totals = np.tile(self.elsewhere, (len(points), 1)), np.ones(len(points))
        lengths = (self.points**2).sum(axis=1) - self.reach**2
        for start in range(0, len(points), ROWS_AT_ONCE):
            chunk = points[start : start + ROWS_AT_ONCE]
            rows, near = np.nonzero(2 * chunk @ self.points.T - lengths > (chunk**2).sum(axis=1, keepdims=True))
            distances = np.linalg.norm(chunk[rows] - self.points[near], axis=1) / self.reach
            weights = (1 / np.maximum(distances, 1e-8) - 1) ** 2
            np.add.at(sums, start + rows, weights[:, None] * self.values[near])
            np.add.at(totals, start + rows, weights)
        return sums / totals[:, None]
