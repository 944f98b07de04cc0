"""Fitting a plan's candidates on folds, and measuring their errors and intervals on the rows held out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nearfield.model.dataset import Dataset
from nearfield.model.predictor import Predictor, fit_predictors, with_members
from nearfield.models.fitting import Folds, errors
from nearfield.validation.intervals import Intervals, calibrate, central_interval
from nearfield.validation.neighbours import Neighbours

LEVEL = 0.9


@dataclass(frozen=True)
class FoldFit:
    """The predictors fitted on one fold's training rows, and what they and their members predict for its test rows."""

    predictors: dict[str, Predictor]
    predicted: dict[str, np.ndarray]


def fit_fold(
    steps: list[Any], candidates: dict[str, Any], data: Dataset, groups: np.ndarray, train: np.ndarray, test: np.ndarray
) -> FoldFit:
    """Fit on the rows `train` alone, and predict the rows `test`."""
    predictors = fit_predictors(steps, candidates, *_training_rows(data, groups, train, test))
    if not len(test):
        return FoldFit(predictors, {})
    prepared = next(iter(predictors.values())).prepare(data.X[test])
    return FoldFit(predictors, {name: x.estimator.predict(prepared) for name, x in with_members(predictors).items()})


def _training_rows(
    data: Dataset, groups: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[Dataset, np.ndarray]:
    """Return the rows `train` and their groups, with the unscored rows that give no test row away."""
    rows, extra = data.take(train), data.unscored
    if extra is None:
        return rows, groups[train]
    by_source = data.sources is not None and np.array_equal(groups, data.sources)
    codes = extra.sources if by_source and extra.sources is not None else groups.max() + 1 + extra.replicates
    apart = ~np.isin(codes, groups[test]) & ~np.isin(extra.replicates, data.replicates[test])
    added = vars(extra.take(apart))
    joined = {name: np.concatenate([x, added[name]]) for name, x in vars(rows).items() if isinstance(x, np.ndarray)}
    return replace(rows, **joined), np.concatenate([groups[train], codes[apart]])  # type: ignore[arg-type]


def gather(fits: list[FoldFit], folds: Folds, lowest: float = -np.inf) -> dict[str, np.ndarray]:
    """Return each model's held-out prediction for every row, and none below `lowest`."""
    order = np.argsort(np.concatenate([test for _, test in folds]))
    joined = {name: np.concatenate([fit.predicted[name] for fit in fits]) for name in fits[0].predicted}
    return {name: np.maximum(predicted[order], lowest) for name, predicted in joined.items()}


def fold_distances(data: Dataset, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return each test row's distance from the training rows."""
    return Neighbours.of(data.space, data.X[train]).query(data.X[test])[0]


@dataclass(frozen=True)
class HeldOut:
    """One model's prediction for each row, made without the row's group, and the row's distance from the rest."""

    data: Dataset
    groups: np.ndarray
    predicted: np.ndarray
    distance: np.ndarray

    def intervals(self, rows: np.ndarray | slice = slice(None), noise: float = 0.0) -> Intervals:
        """Calibrate on some rows."""
        predicted, censoring = self.predicted[rows], self.data.censoring[rows]
        error = errors(self.data.y[rows], predicted, censoring)
        return calibrate(error, predicted, self.distance[rows], censoring, self.groups[rows], noise)

    def bounds(self, folds: Folds) -> np.ndarray:
        """Return the ends of each row's 90% interval, calibrated on the other folds. NaN where they are too small."""
        ends = np.full((2, len(self.data)), np.nan)
        for _, test in folds:
            others = np.setdiff1d(np.arange(len(self.data)), test)
            if len(others) + 1 >= round(1 / (1 - LEVEL)):
                X, centre, distance = self.data.X[test], self.predicted[test], self.distance[test]
                ends[:, test] = central_interval(self.intervals(others), X, centre, distance, LEVEL)
        return ends
