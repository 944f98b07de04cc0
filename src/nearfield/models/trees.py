"""Boosted trees and random forests. Both take gaps (NaN) as they are."""

import math
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from nearfield.models.boosters import LIBRARIES, Booster, Growth
from nearfield.models.search import Range, SearchSpace
from nearfield.models.tree_arrays import Tree

# Below this many rows, a sample of them may be too small to split at all.
FEWEST_SAMPLED_ROWS = 12
# A draft takes steps this many times as long, and as many times fewer. Steps past the limit would overshoot.
DRAFT_STRIDE, MOST_DRAFT_RATE = 3, 0.3


class _Trees(RegressorMixin, BaseEstimator):
    """Trees grown by `library` on the standardised target, and kept in that library's own format."""

    library: str

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float, ensure_all_finite="allow-nan")
        X, y, weights = _distinct_rows(X, y, _check_sample_weight(sample_weight, X, ensure_non_negative=True))
        growth = self._growth(len(y))
        self.centre_ = float(np.median(y) if growth.huber else np.average(y, weights=weights))
        self.scale_ = float(np.sqrt(np.pi / 2) * np.average(np.abs(y - self.centre_), weights=weights))
        self.booster_, self._booster = b"", None
        single = X.astype(np.float32)
        if np.ptp(y) > 0 and (np.fmax.reduce(single) > np.fmin.reduce(single)).any():
            self._booster = LIBRARIES[self.library].grow(X, (y - self.centre_) / self.scale_, weights, growth)
            self.booster_ = self._booster.dump()
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return self.centre_ + self.scale_ * (self._booster.predict(X) if self._booster else np.zeros(len(X)))

    def tree_arrays(self) -> tuple[float, list[Tree]]:
        """Return a constant and the trees, whose sum is the prediction."""
        trees = self._booster.trees() if self._booster else []
        return self.centre_, [replace(tree, value=self.scale_ * tree.value) for tree in trees]

    @cached_property
    def _booster(self) -> Booster | None:
        return LIBRARIES[self.library].load(self.booster_) if self.booster_ else None

    def _growth(self, rows: int) -> Growth:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name != "_booster"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class BoostedTrees(_Trees):
    """Gradient boosting by "lightgbm", "catboost" or "xgboost", under a "squared" or a "huber" loss.

    `learning_rate` and `min_leaf` grow with the table unless they are given. CatBoost's symmetric trees have no
    least leaf size. `l2` shrinks the leaves; each tree sees `row_fraction` and `column_fraction` of the table.
    """

    def __init__(
        self,
        library: str = "lightgbm",
        trees: int = 300,
        learning_rate: float | None = None,
        depth: int = 6,
        min_leaf: int | None = None,
        l2: float = 2.0,
        row_fraction: float = 0.8,
        column_fraction: float = 0.7,
        loss: str = "squared",
        random_state: int = 0,
    ) -> None:
        self.library = library
        self.trees = trees
        self.learning_rate = learning_rate
        self.depth = depth
        self.min_leaf = min_leaf
        self.l2 = l2
        self.row_fraction = row_fraction
        self.column_fraction = column_fraction
        self.loss = loss
        self.random_state = random_state

    @property
    def search_space(self) -> SearchSpace:
        space: SearchSpace = {
            "trees": Range(80, 400, log=True),
            "learning_rate": Range(0.02, 0.3, log=True),
            "depth": Range(2, 7),
            "l2": Range(0.1, 30.0, log=True),
            "row_fraction": Range(0.5, 1.0),
            "column_fraction": Range(0.3, 1.0),
        }
        return space if self.library == "catboost" else space | {"min_leaf": Range(1, 30, log=True)}

    def draft(self) -> "DraftTrees":
        return DraftTrees(**self.get_params())

    def _growth(self, rows: int) -> Growth:
        if self.library not in LIBRARIES:
            raise ValueError(f"library must be one of {', '.join(LIBRARIES)}, not {self.library!r}")
        if self.loss not in ("squared", "huber"):
            raise ValueError(f"loss must be squared or huber, not {self.loss!r}")
        # CatBoost's symmetric trees are weaker, and bear longer steps.
        usual_rate, usual_bins = (0.08, 32) if self.library == "catboost" else (0.05, 64)
        growth = float(np.clip(rows / 1000, 1, 100) ** 0.25)
        return Growth(
            trees=self.trees,
            learning_rate=self.learning_rate or usual_rate * growth,
            depth=self.depth,
            leaves=min(2**self.depth, round(24 * growth)),
            min_leaf=_least_leaf(self.min_leaf or min(round(rows**0.5 / 4), 20), rows),
            l2=self.l2,
            row_fraction=_sampled_share(self.row_fraction, rows),
            column_fraction=self.column_fraction,
            bins=round(usual_bins * growth),
            huber=self.loss == "huber",
            seed=self.random_state,
        )


class DraftTrees(BoostedTrees):
    """Boosted trees in fewer, longer steps: nearly as good, and enough to judge the full ones by."""

    def _growth(self, rows: int) -> Growth:
        full = super()._growth(rows)
        assert full.learning_rate is not None
        stride = float(np.clip(MOST_DRAFT_RATE / full.learning_rate, 1, DRAFT_STRIDE))
        return replace(full, trees=math.ceil(full.trees / stride), learning_rate=full.learning_rate * stride)


class RandomForest(_Trees):
    """The mean of deep trees, each grown on `row_fraction` of the rows with `column_fraction` tried at each split."""

    library = "lightgbm"
    search_space: ClassVar[SearchSpace] = {
        "min_leaf": Range(1, 10, log=True),
        "row_fraction": Range(0.5, 0.95),
        "column_fraction": Range(0.2, 1.0),
    }

    def __init__(
        self,
        trees: int = 100,
        min_leaf: int = 2,
        row_fraction: float = 0.8,
        column_fraction: float = 0.5,
        random_state: int = 0,
    ) -> None:
        self.trees = trees
        self.min_leaf = min_leaf
        self.row_fraction = row_fraction
        self.column_fraction = column_fraction
        self.random_state = random_state

    def _growth(self, rows: int) -> Growth:
        return Growth(
            trees=self.trees,
            learning_rate=None,
            depth=30,
            leaves=min(max(rows, 2), 1024),
            min_leaf=_least_leaf(self.min_leaf, rows),
            l2=0.0,
            # LightGBM refuses a forest that samples nothing.
            row_fraction=min(_sampled_share(self.row_fraction, rows), 0.999),
            column_fraction=self.column_fraction,
            bins=64,
            huber=False,
            seed=self.random_state,
        )


def _least_leaf(wanted: int, rows: int) -> int:
    """Return a leaf size that leaves room to split the table, which would otherwise get a constant model."""
    return max(1, min(wanted, rows // 8))


def _sampled_share(wanted: float, rows: int) -> float:
    """Return a share of the rows that hardly ever draws them all, after which LightGBM would stop sampling."""
    return 1.0 if wanted == 1 or rows < FEWEST_SAMPLED_ROWS else min(wanted, max(1e-3 ** (1 / rows), 0.6))


def _distinct_rows(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row once, in a fixed order, with its total weight (1 on average).

    The trees then depend neither on the order of the table, nor on whether a row is repeated or weighted.
    """
    table = np.ascontiguousarray(np.column_stack([X, y])[weights > 0])
    as_bytes = table.view(f"V{table.itemsize * table.shape[1]}").ravel()
    _, first, codes = np.unique(as_bytes, return_index=True, return_inverse=True)
    totals = np.bincount(codes, weights[weights > 0])
    return table[first, :-1], table[first, -1], totals / totals.mean()
