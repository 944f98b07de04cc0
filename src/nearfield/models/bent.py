"""A model that learns on a bent scale, on which the effects of the parts of a melt come closer to adding up."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

from nearfield.models.blend import Blend
from nearfield.models.fitting import Folds, fit_copy
from nearfield.models.mixture import MixtureModel

# The bend is eased until no row's 1 + bend·(y − centre) is less than this, so that one low value cannot take over.
LEAST_FACTOR = 0.25
# No prediction goes past this factor. It is far outside any melt, and only keeps the numbers finite.
MOST_FACTOR = 10.0


class Bent(RegressorMixin, BaseEstimator):
    """`estimator` learns ln(1 + bend·(y − centre)) / bend, which near the median of y is y itself, less the median."""

    def __init__(self, estimator: Any, bend: float) -> None:
        self.estimator = estimator
        self.bend = bend

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
    ) -> Self:
        self.centre_ = float(np.median(y))
        self.bend_ = self.bend / max(1.0, float(np.max(self.bend * (self.centre_ - y))) / (1 - LEAST_FACTOR))
        self.estimator_ = fit_copy(
            self.estimator, X, self._bent(y), sources=sources, groups=groups, censoring=censoring
        )
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._straight(self.estimator_.predict(X))

    def predict_held_out(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray | None:
        if not hasattr(self.estimator_, "predict_held_out"):
            return None
        held_out = self.estimator_.predict_held_out(X, self._bent(y), folds)
        return None if held_out is None else self._straight(held_out)

    def _bent(self, y: np.ndarray) -> np.ndarray:
        return np.log1p(self.bend_ * (y - self.centre_)) / self.bend_

    def _straight(self, bent: np.ndarray) -> np.ndarray:
        return self.centre_ + np.expm1(np.minimum(self.bend_ * bent, np.log(MOST_FACTOR))) / self.bend_


def on_bent_scale(estimator: Any, bend: float) -> Any:
    """Return the model, or each member of a blend, on a bent scale.

    A polynomial keeps the scale on which it was asked for, and a model with a start keeps the scale of its start.
    """
    if isinstance(estimator, Blend):
        members = {name: on_bent_scale(member, bend) for name, member in estimator.members.items()}
        return clone(estimator).set_params(members=members)
    is_polynomial = isinstance(getattr(estimator, "estimator", None), MixtureModel)
    has_start = getattr(estimator, "baseline", None) is not None
    return estimator if is_polynomial or has_start or not bend else Bent(estimator, bend)
