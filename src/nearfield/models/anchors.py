"""Values that hold exactly at some rows, and fade smoothly to a common value around them."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

ROWS_AT_ONCE = 2048
# A tree prunes badly in many dimensions. On glasses, this many leave about three candidates for each pair in reach.
SEARCHED_DIRECTIONS = 6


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

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def at(self, points: np.ndarray) -> np.ndarray:
        sums, totals = np.tile(self.elsewhere, (len(points), 1)), np.ones(len(points))
        for start in range(0, len(points) if len(self.points) else 0, ROWS_AT_ONCE):
            chunk = points[start : start + ROWS_AT_ONCE]
            rows, near = self._candidates(chunk)
            distances = np.linalg.norm(chunk[rows] - self.points[near], axis=1) / self.reach
            weights = np.where(distances < 1, (1 / np.maximum(distances, 1e-8) - 1) ** 2, 0)
            np.add.at(sums, start + rows, weights[:, None] * self.values[near])
            np.add.at(totals, start + rows, weights)
        return sums / totals[:, None]

    def _candidates(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions of the pairs that are within reach along the widest directions."""
        directions, tree = self._index
        seen = KDTree(np.nan_to_num(points, posinf=0, neginf=0) @ directions, balanced_tree=False)
        pairs = seen.sparse_distance_matrix(tree, self.reach, output_type="ndarray")
        return pairs["i"], pairs["j"]

    @cached_property
    def _index(self) -> tuple[np.ndarray, KDTree]:
        centred = self.points - self.points.mean(axis=0)
        directions = np.linalg.eigh(centred.T @ centred)[1][:, -SEARCHED_DIRECTIONS:]
        return directions, KDTree(self.points @ directions)
