"""The log odds of a yes, from the scores of several models, calibrated on rows that they had not seen."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin

from nearfield.models.fitting import fit_copy, grouped_folds, held_out_predictions
from nearfield.models.logistic import LogisticMixture
from nearfield.models.polynomial import evaluate

INNER_FOLDS = 4
# The prior spread of the log odds per standard deviation of a score. It keeps them finite where the classes part.
SLOPE_SPREAD = 4.0


class LogOdds(RegressorMixin, BaseEstimator):
    """The logistic mixture model as a score, for a target that is above 0 for a yes."""

    def __init__(self, quadratic: bool = True) -> None:
        self.quadratic = quadratic

    def fit(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None, kinds: np.ndarray | None = None
    ) -> Self:
        self.terms_, self.coef_ = [], np.zeros(0)
        if len(np.unique(y > 0)) == 2:
            fitted = LogisticMixture(self.quadratic).fit(X, y > 0, groups, kinds)
            self.terms_, self.coef_ = fitted.terms_, fitted.coef_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return evaluate(X, self.terms_, self.coef_) if len(self.coef_) else np.zeros(len(X))


class Calibrated(RegressorMixin, BaseEstimator):
    """Platt's scaling of the `members`' held-out scores, with no slope below zero. The target is above 0 for a yes."""

    def __init__(self, members: dict[str, Any], random_state: int = 0) -> None:
        self.members = members
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        groups = np.arange(len(y)) if groups is None else groups
        signs, folds = np.where(y > 0, 1.0, -1.0), grouped_folds(groups, INNER_FOLDS, self.random_state)
        if len(folds) < 2:
            folds = grouped_folds(np.arange(len(y)), INNER_FOLDS, self.random_state)
        self.scorers_ = [fit_copy(member, X, signs, groups=groups) for member in self.members.values()]
        scores = np.column_stack([held_out_predictions(x, X, signs, folds, groups=groups) for x in self.scorers_])
        means, spreads = scores.mean(axis=0), np.where(np.ptp(scores, axis=0) > 0, scores.std(axis=0), 1.0)
        intercept, *slopes = _platt((scores - means) / spreads, y > 0)
        self.slopes_ = np.array(slopes) / spreads
        self.intercept_ = float(intercept - self.slopes_ @ means)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.intercept_ + np.column_stack([scorer.predict(X) for scorer in self.scorers_]) @ self.slopes_


def _platt(scores: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """Each outcome is softened by Laplace's rule, so that a few rows never prove a probability of 0 or 1."""
    soft = np.where(yes, (yes.sum() + 1) / (yes.sum() + 2), 1 / ((~yes).sum() + 2))
    design, count = np.column_stack([np.ones(len(yes)), scores]), scores.shape[1]
    precision = np.array([0, *[count / SLOPE_SPREAD**2] * count])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ weights
        value = np.sum(np.logaddexp(0, log_odds) - soft * log_odds) + precision @ weights**2 / 2
        return value, design.T @ (expit(log_odds) - soft) + precision * weights

    return minimize(loss, np.zeros(count + 1), jac=True, bounds=[(None, None), *[(0, None)] * count]).x
