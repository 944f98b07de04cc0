"""A weighted mean of models, weighted by how they do on groups of rows that they have not seen."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.fitting import Folds, errors, fit_copy, grouped_folds, held_out_predictions

# A lighter member changes no decision, yet costs its full time in every prediction and explanation.
SMALLEST_WEIGHT = 0.05
# Between these multiples of the best member's error, the most that a member may weigh falls from 1 to 0. A worse one
# earns weight by luck, and tends to extrapolate worst; a sudden cut would make the blend differ from fold to fold.
ERROR_RATIOS = (1.1, 1.3)
# On a few groups the best member is often just lucky, so the others are forgiven this many standard errors. More
# would keep poor members in the blend of a compilation (benchmarks/durability.py).
FORGIVEN = 0.5
# A clear difference is of this many standard errors.
CLEARLY = 2.0
# A fold of this many groups can show that a member is hopeless, which spares it the other folds.
TELLING_GROUPS = 10
# The pull towards the weights expected beforehand, in groups' worth of evidence.
PULL = 8.0
# A favoured member is expected to earn this over the number of rows times another's weight, and at least as much.
FAVOUR_ROWS = 400
# More held-out rows than this would not change the weights, so a large table's further folds are skipped.
ENOUGH_ROWS = 1000


class Blend(RegressorMixin, BaseEstimator):
    """Fit `members` (a dict of name to estimator) and weight them on `folds` grouped folds of the training rows.

    A member named in `must_win` gets weight only if it clearly beats all the others. This suits a polynomial, which
    now and then misses by far more than a few folds will show. One named in `favoured` is the better bet on
    a small table, where trees have too few rows to learn from, and the folds too few to show it.
    """

    def __init__(
        self,
        members: dict[str, Any],
        folds: int = 3,
        random_state: int = 0,
        must_win: Sequence[str] = (),
        favoured: Sequence[str] = (),
    ) -> None:
        self.members = members
        self.folds = folds
        self.random_state = random_state
        self.must_win = must_win
        self.favoured = favoured

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_all_finite="allow-nan")
        facts = {"sources": sources, "groups": groups, "censoring": censoring}
        self.members_ = {name: fit_copy(member, X, y, **facts) for name, member in self.members.items()}
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        folds = grouped_folds(groups, self.folds, self.random_state)
        weights = dict.fromkeys(self.members, 1 / len(self.members))
        if len(self.members) > 1 and len(folds) > 1:
            sides = np.zeros(len(y)) if censoring is None else np.asarray(censoring)
            weights = self._weigh(X, y, _enough_of(folds, groups), groups, sides, facts)
        self.weights_ = {name: weights.get(name, 0.0) for name in self.members}
        return self

    def _weigh(
        self, X: np.ndarray, y: np.ndarray, folds: Folds, groups: np.ndarray, sides: np.ndarray, facts: dict[str, Any]
    ) -> dict[str, float]:
        def predicted(names: list[str], some: Folds) -> np.ndarray:
            rows = np.concatenate([test for _, test in some])
            return np.array([held_out_predictions(self.members_[x], X, y, some, **facts)[rows] for x in names])

        names, first = list(self.members), folds[0][1]
        held_out = predicted(names, folds[:1])
        hopeful = ~_hopeless(np.abs(errors(y[first], held_out, sides[first])), groups[first])
        names, held_out = list(compress(names, hopeful)), held_out[hopeful]
        if len(names) == 1:
            return {names[0]: 1.0}
        if len(folds) > 1:
            held_out = np.hstack([held_out, predicted(names, folds[1:])])
        rows = np.concatenate([test for _, test in folds])
        return self.weights_by(dict(zip(names, held_out, strict=True)), y[rows], sides[rows], groups[rows])

    def weights_by(
        self, held_out: dict[str, np.ndarray], y: np.ndarray, censoring: np.ndarray, groups: np.ndarray
    ) -> dict[str, float]:
        """Return the weights that these members earn by their held-out predictions."""
        names, predicted = list(held_out), np.column_stack(list(held_out.values()))
        must_win, favoured = np.isin(names, self.must_win), np.isin(names, self.favoured)
        weights = blend_weights(predicted, y, censoring, groups, must_win, favoured)
        return dict(zip(names, weights.tolist(), strict=True))

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, ensure_all_finite="allow-nan")
        return np.sum([weight * self.members_[name].predict(X) for name, weight in self.weights_.items() if weight], 0)


def _enough_of(folds: Folds, groups: np.ndarray) -> Folds:
    for count in range(1, len(folds)):
        rows = np.concatenate([test for _, test in folds[:count]])
        if len(rows) >= ENOUGH_ROWS and len(np.unique(groups[rows])) > 1:
            return folds[:count]
    return folds


def blend_weights(
    held_out: np.ndarray,
    y: np.ndarray,
    censoring: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    must_win: np.ndarray | None = None,
    favoured: np.ndarray | bool = False,
) -> np.ndarray:
    """Return weights, none negative and summing to 1, for the columns of `held_out`.

    They give the least smoothed absolute error, and stay nearer to those expected the fewer `groups` there are.
    """
    codes = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.array([np.abs(errors(y, predicted, censoring)) for predicted in held_out.T])
    most = _greatest_weights(sizes, codes, np.zeros(len(sizes), bool) if must_win is None else must_win)
    able = most > 0
    # In units of the best member's error, so that the optimiser works alike on 1e-11 and on 1e3.
    misses = (y[:, None] - held_out[:, able]) / (sizes[able].mean(axis=1).min() or 1.0)
    odds = most * np.where(favoured, max(FAVOUR_ROWS / len(y), 1.0), 1.0)
    expected = odds[able] / odds.sum()
    pull = PULL / (codes.max() + 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        error, surprise = errors(misses @ weights, np.zeros(len(y)), censoring), weights - expected
        smooth = np.sqrt(error**2 + 0.1)
        gradient = (error / smooth) @ misses / len(y)
        return smooth.mean() + pull * surprise @ surprise, gradient + 2 * pull * surprise

    on_simplex = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    weights = np.zeros(len(able))
    bounds = [(0, limit) for limit in most[able]]
    weights[able] = minimize(loss, expected, jac=True, method="SLSQP", bounds=bounds, constraints=on_simplex).x
    weights[weights < min(SMALLEST_WEIGHT, weights.max())] = 0
    return weights / weights.sum()


def _greatest_weights(sizes: np.ndarray, groups: np.ndarray, must_win: np.ndarray) -> np.ndarray:
    """Return the most that each member may weigh, given a row of the `sizes` of its errors."""
    own = sizes.mean(axis=1)
    admitted = np.ones(len(own), bool)
    if not must_win.all():
        rival = np.where(must_win, np.inf, own).argmin()
        admitted = ~must_win | (own + CLEARLY * _standard_errors(sizes - sizes[rival], groups) < own[rival])
    best = np.where(admitted, own, np.inf).argmin()
    hopeful = own - FORGIVEN * _standard_errors(sizes - sizes[best], groups)
    most = np.interp(hopeful, np.multiply(ERROR_RATIOS, own[best] + np.finfo(float).tiny), [1, 0])
    return np.where(admitted, most, 0.0)


def _hopeless(sizes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Mark the members whose errors are clearly too large to earn any weight."""
    distinct, codes = np.unique(groups, return_inverse=True)
    if len(distinct) < TELLING_GROUPS:
        return np.zeros(len(sizes), bool)
    own = sizes.mean(axis=1)
    excess = sizes - ERROR_RATIOS[1] * sizes[own.argmin()]
    return excess.mean(axis=1) > CLEARLY * _standard_errors(excess, codes)


def _standard_errors(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return the standard error of the mean of each row of `values`, whose entries of one group vary together."""
    totals = np.array([np.bincount(groups, row - row.mean()) for row in values])
    count = totals.shape[1]
    return np.sqrt((totals**2).sum(axis=1) * count / max(count - 1, 1)) / len(groups)
