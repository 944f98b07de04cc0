"""Everything that is fitted: the preparation of the features, then an estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nearfield.model.dataset import Dataset
from nearfield.models.fitting import fit_copy


@dataclass(frozen=True)
class Predictor:
    """Fitted `steps`, each of which returns a matrix of the same columns, and an estimator fitted on their result."""

    steps: list[Any]
    estimator: Any

    def prepare(self, X: np.ndarray) -> np.ndarray:
        for step in self.steps:
            X = step.transform(X)
        return X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator.predict(self.prepare(X))

    def members(self) -> dict[str, Self]:
        """Return the members of a blend, each as a predictor of its own."""
        members = self.estimator.members_ if hasattr(self.estimator, "weights_") else {}
        return {name: type(self)(self.steps, member) for name, member in members.items()}


def fit_predictors(
    steps: list[Any], candidates: dict[str, Any], data: Dataset, groups: np.ndarray
) -> dict[str, Predictor]:
    """Fit the steps once, and each candidate after them, on these rows alone."""
    X, fitted = data.X, []
    for step in steps:
        fitted.append(fit_copy(step, X, data.y, groups=groups))
        X = fitted[-1].transform(X)
    facts = {"sources": data.sources, "groups": groups, "censoring": data.censoring}
    return {name: Predictor(fitted, fit_copy(candidate, X, data.y, **facts)) for name, candidate in candidates.items()}


def with_members(predictors: dict[str, Predictor]) -> dict[str, Predictor]:
    """Return the predictors, followed by the members of any blend among them."""
    members = {name: member for blend in predictors.values() for name, member in blend.members().items()}
    return predictors | {name: member for name, member in members.items() if name not in predictors}
