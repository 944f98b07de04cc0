"""How far a row lies from the experiments that a model has seen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from nearfield.models.features import FeatureSpace

# A tree pays if it visits less than this share of the rows. It does for glasses, which lie in clusters, and would be
# twenty times as slow on independent columns.
FEWEST_TREE_ROWS, MOST_VISITED = 20_000, 0.05
Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Neighbours:
    """The distinct training rows, with the scale on which distances are measured. A distance is to `count` rows."""

    space: FeatureSpace
    X: np.ndarray
    positions: np.ndarray
    floors: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    count: int = 3

    @classmethod
    def of(cls, space: FeatureSpace, X: np.ndarray) -> Self:
        floors = np.where(X > 0, X, np.inf).min(axis=0) / 10
        floors[np.isinf(floors)] = 1.0
        values = np.ma.masked_invalid(_logged(space, X, floors))
        centres, spreads = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
        # One scale for all parts of a mixture: on its own scale, a trace would count as much as a main part.
        if fractions := space.columns("fraction"):
            spreads[fractions] = spreads[fractions].max()
        positions = np.unique(matching_rows(X), return_index=True)[1]
        return cls(space, X[positions], positions, floors, centres, np.where(spreads > 0, spreads, 1.0))

    def coordinates(self, X: np.ndarray) -> np.ndarray:
        """Return the points between which distances are Euclidean. A gap sits at the mean."""
        scaled = np.nan_to_num((_logged(self.space, X, self.floors) - self.centres) / self.spreads)
        categories = self.space.columns("category")
        levels = [X[:, [column]] == np.arange(len(self.space.features[column].levels)) for column in categories]
        return np.hstack([np.delete(scaled, categories, axis=1), *levels], dtype=float)

    def query(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's mean distance to its nearest training rows, and the position of the nearest."""
        distances, found = self._search(self.coordinates(X))
        # Rounding in the search depends on the other rows of the batch; one row must always give one answer.
        return distances.mean(axis=1).round(6), self.positions[found[:, 0]]

    @cached_property
    def _search(self) -> Search:
        from sklearn.neighbors import NearestNeighbors

        points, count = self.coordinates(self.X), min(self.count, len(self.X))
        tree = _tree_search(points, count) if len(points) >= FEWEST_TREE_ROWS else None
        return tree or NearestNeighbors(n_neighbors=count).fit(points).kneighbors


def _tree_search(points: np.ndarray, count: int) -> Search | None:
    """Return a search along the points' principal axes, if a trial shows that it beats comparing all pairs."""
    from sklearn.neighbors import KDTree

    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    tree, trial = KDTree(points @ axes, leaf_size=16), points[:: len(points) // 100]
    # A row's nearest are often of its own series. Asking for more makes the trial as hard as a new row.
    tree.query(trial @ axes, 5 * count)
    if tree.get_n_calls() > MOST_VISITED * len(trial) * len(points):
        return None
    return partial(_query_along, tree, axes, count)


def _query_along(tree: Any, axes: np.ndarray, count: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return tree.query(points @ axes, count)


def matching_rows(X: np.ndarray) -> np.ndarray:
    """Return a code per row, shared by rows that agree to about seven figures.

    >>> matching_rows(np.array([[1e-11, np.nan], [2e-11, 0.0], [1e-11, np.nan]])).tolist()
    [0, 1, 0]
    """
    rounded = np.nan_to_num(X, nan=-np.inf).astype(np.float32)
    return np.unique(rounded, axis=0, return_inverse=True)[1].ravel()


def _logged(space: FeatureSpace, X: np.ndarray, floors: np.ndarray) -> np.ndarray:
    logged = [feature.log for feature in space.features]
    values = X.copy()
    values[:, logged] = np.log10(np.maximum(X[:, logged], floors[logged]))
    return values
