"""A line that misprints cannot tilt, with boosted trees for what the line leaves."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.fitting import errors
from nearfield.models.scaling import column_scales, tamed
from nearfield.models.trees import BoostedTrees

# Huber's usual threshold, 1.345 standard deviations of Gaussian noise, in median absolute errors.
HUBER_THRESHOLD = 2.0
REWEIGHTINGS = 15


def source_weights(sources: np.ndarray | None, count: int) -> np.ndarray:
    """Return row weights, 1 on average, that fall as 1/√(rows of the source): a source's rows share its errors."""
    if sources is None:
        return np.ones(count)
    _, codes, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    weights = sizes[codes] ** -0.5
    return weights / weights.mean()


class RobustLine(RegressorMixin, BaseEstimator):
    """Ridge regression under Huber's loss. `penalty` is on the slopes of the scaled columns."""

    def __init__(self, penalty: float = 4.0) -> None:
        self.penalty = penalty

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        middle, scales = X.mean(axis=0), column_scales(X, kinds)
        design = np.column_stack([np.ones(len(y)), (X - middle) / scales])
        ridge = np.diag([0.0] + [self.penalty] * X.shape[1])
        weights = by_source = source_weights(sources, len(y))
        target = tamed(y)
        for _ in range(REWEIGHTINGS):
            weighted = design.T * weights
            coef = np.linalg.solve(weighted @ design + ridge, weighted @ target)
            error = errors(y, design @ coef, censoring)
            target = design @ coef + error
            threshold = HUBER_THRESHOLD * np.median(np.abs(y - design @ coef))
            if threshold == 0:
                break
            weights = by_source * threshold / np.maximum(np.abs(error), threshold)
        slopes = coef[1:] / scales
        self.terms_ = [[], *([column] for column in range(X.shape[1]))]
        self.coef_ = np.concatenate([[coef[0] - middle @ slopes], slopes])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.coef_[0] + validate_data(self, X, reset=False, dtype=float) @ self.coef_[1:]


class RobustTrees(RegressorMixin, BaseEstimator):
    """`RobustLine` plus boosted trees on its residuals. The line carries a trend past the data, as trees cannot."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        self.line_ = RobustLine().fit(X, y, sources, censoring, kinds)
        self.trees_ = self._unfitted_trees()
        self.trees_.fit(X, tamed(errors(y, self.line_.predict(X), censoring)), source_weights(sources, len(y)))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        return self.line_.predict(X) + self.trees_.predict(X)

    def parts(self) -> list[tuple[float, BaseEstimator]]:
        return [(1.0, self.line_), (1.0, self.trees_)]

    def draft(self) -> "DraftRobustTrees":
        return DraftRobustTrees(self.random_state)

    def _unfitted_trees(self) -> BoostedTrees:
        return BoostedTrees("lightgbm", loss="huber", random_state=self.random_state)


class DraftRobustTrees(RobustTrees):
    """`RobustTrees` whose trees are a draft."""

    def _unfitted_trees(self) -> BoostedTrees:
        return super()._unfitted_trees().draft()
