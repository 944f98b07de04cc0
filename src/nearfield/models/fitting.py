"""Fitting any estimator with what is known of the rows, whether or not it can use it."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

Folds = list[tuple[np.ndarray, np.ndarray]]
# Up to this many samples without sources are one laboratory's matrix. A cluster of them is a corner of the design, or
# its whole centre, and no other rows can stand in for it.
MOST_MATRIX_SAMPLES = 80


def fit_copy(estimator: Any, X: np.ndarray, y: np.ndarray, **row_facts: np.ndarray | None) -> Any:
    """Fit a fresh copy of `estimator`, passing on those of `row_facts` that its `fit` names.

    The facts are `sources` (a code per laboratory or publication), `groups` (a code per set of rows that must stay
    on one side of a split) and `censoring` (+1 where the true value is above y, -1 where below, else 0).
    An estimator that takes no `censoring` sees each bound as a value.
    """
    usable = {name: fact for name, fact in row_facts.items() if fact is not None and has_fit_parameter(estimator, name)}
    return clone(estimator).fit(X, y, **usable)


def take_facts(rows: np.ndarray, row_facts: dict[str, np.ndarray | None]) -> dict[str, np.ndarray | None]:
    """Return the facts of some rows."""
    return {name: None if fact is None else np.asarray(fact)[rows] for name, fact in row_facts.items()}


def held_out_predictions(
    fitted: Any, X: np.ndarray, y: np.ndarray, folds: Folds, **row_facts: np.ndarray | None
) -> np.ndarray:
    """Predict each of the rows that `fitted` was fitted on, without the rows of its own fold.

    The predictions serve to weigh the estimator against others, and may be those of a quicker likeness of it. One
    with a shortcut offers `predict_held_out(X, y, folds)`, which returns None if it does not apply. Of the others,
    a `draft` is refitted.
    """
    shortcut = fitted.predict_held_out(X, y, folds) if hasattr(fitted, "predict_held_out") else None
    if shortcut is not None:
        return shortcut
    quick, predicted = draft(fitted), np.empty(len(y))
    for train, test in folds:
        predicted[test] = fit_copy(quick, X[train], y[train], **take_facts(train, row_facts)).predict(X[test])
    return predicted


def draft(estimator: Any) -> Any:
    """Return the quicker likeness that an estimator, or the one that it wraps, offers as `draft()`; or else itself."""
    if hasattr(estimator, "draft"):
        return estimator.draft()
    if hasattr(estimator, "estimator"):
        return clone(estimator).set_params(estimator=draft(estimator.estimator))
    return estimator


def errors(y: np.ndarray, predicted: np.ndarray, censoring: np.ndarray | None = None) -> np.ndarray:
    """Return measured minus predicted. A prediction beyond a censored row's bound has no error.

    >>> errors(np.array([5.0, 5.0, 5.0]), np.array([7.0, 7.0, 4.0]), np.array([0, 1, 1])).tolist()
    [-2.0, 0.0, 1.0]
    """
    residual = y - predicted
    return residual if censoring is None else np.where(residual * censoring < 0, 0.0, residual)


def grouped_folds(groups: np.ndarray, count: int, seed: int) -> Folds:
    """Split rows into up to `count` folds of like size, keeping each group whole. Targets play no part."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = min(count, len(sizes))
    # Large groups go first, so that small ones even out the folds; the jitter lets the seed matter.
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(0.5, 1.5, len(sizes)))
    fold_of_group, filled = np.empty(len(sizes), int), np.zeros(count, int)
    for group in order:
        fold_of_group[group] = fold = filled.argmin()
        filled[fold] += sizes[group]
    fold_of_row = fold_of_group[codes]
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(count)]
