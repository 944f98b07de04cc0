"""A correction to a baseline that is applied only as far as it has helped on rows that it had not seen."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from nearfield.models.fitting import Folds, errors, fit_copy, grouped_folds, held_out_predictions

# Shares above 1 let strong evidence reach 1 itself.
SHARES = np.linspace(-0.3, 1.3, 33)
FOLDS = 3
# These are enough for one share, and few enough for a Gaussian process to hold out without a new fit.
MOST_FOLD_ROWS = 900


class Shy(RegressorMixin, BaseEstimator):
    """`share_` times the prediction of `estimator`.

    Between sources, most of what a baseline misses is each source's own error, and learning that harms new sources.
    Within one source it is what the user wants learnt, so the share is 1.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        facts = {"sources": sources, "groups": groups, "censoring": censoring}
        self.estimator_, self.share_ = fit_copy(self.estimator, X, y, kinds=kinds, **facts), 1.0
        groups = sources if groups is None else groups
        if sources is None or groups is None or min(len(np.unique(sources)), len(np.unique(groups))) < 2:
            return self
        folds = [(_thinned(train), _thinned(test)) for train, test in grouped_folds(groups, FOLDS, 0)]
        rows = np.concatenate([test for _, test in folds])
        held_out = held_out_predictions(self.estimator_, X, y, folds, **facts)[rows]
        y, groups, censoring = y[rows], groups[rows], None if censoring is None else censoring[rows]
        misfits = np.array([np.abs(errors(y, share * held_out, censoring)).mean() for share in SHARES])
        if misfits.all():
            odds = (misfits.min() / misfits) ** len(np.unique(groups))
            self.share_ = float(np.clip(odds @ SHARES / odds.sum(), 0, 1))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.share_ * self.estimator_.predict(X)

    def parts(self) -> list[tuple[float, Any]]:
        return [(self.share_, self.estimator_)]

    def predict_held_out(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray | None:
        held_out = self.estimator_.predict_held_out(X, y, folds)
        return None if held_out is None else self.share_ * held_out


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_FOLD_ROWS)).round().astype(int)]
