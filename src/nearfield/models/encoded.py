"""An estimator of plain numbers, made to work on a feature matrix with categories, logarithms and gaps."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import get_tags

from nearfield.models.arrhenius import absolute_zero, reciprocal, reciprocal_name
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import Folds, fit_copy


class Encoded(RegressorMixin, BaseEstimator):
    """Fit `estimator` on the encoded columns of `space`.

    Categories become one column per level, `log` features become logarithms, temperatures become 1000/T, and
    constant columns are left out.
    Gaps stay for an estimator that takes NaN, and become the training median for the others.

    `descriptors(X)` returns further columns, derived from several features. `baseline(X)` returns a prediction from
    theory or from another model, whose residuals the estimator then learns; a baseline with a `fit` is fitted first.
    With neither, each encoded column comes from one feature (`origins_`), which is what exact Shapley values need.

    An estimator whose `fit` names `kinds` gets the kind of each column: fraction, number, category or descriptor.
    """

    def __init__(self, estimator: Any, space: FeatureSpace, descriptors: Any = None, baseline: Any = None) -> None:
        self.estimator = estimator
        self.space = space
        self.descriptors = descriptors
        self.baseline = baseline

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
    ) -> Self:
        self.log_floors_ = np.array([log_floor(values) for values in X.T])
        zeros = {x.name: absolute_zero(x, values) for x, values in zip(self.space.features, X.T, strict=False)}
        self.absolute_zeros_ = {name: zero for name, zero in zeros.items() if not np.isnan(zero)}
        columns, origins, names = self._expand(X)
        self.kept_ = np.flatnonzero([len(np.unique(values)) > 1 for values in columns.T])
        if not len(self.kept_):
            self.kept_ = np.array([0])
        self.origins_ = np.array(origins)[self.kept_]
        self.names_ = [names[column] for column in self.kept_]
        self.medians_ = np.array([_median(values) for values in columns.T[self.kept_]])
        kinds = np.array(
            [self.space.features[origin].kind if origin >= 0 else "descriptor" for origin in self.origins_]
        )
        self.baseline_ = None
        if hasattr(self.baseline, "fit"):
            self.baseline_ = fit_copy(self.baseline, X, y, sources=sources, censoring=censoring)
        self.estimator_ = fit_copy(
            self.estimator,
            self.encode(X),
            y - self.baseline_values(X),
            sources=sources,
            groups=groups,
            censoring=censoring,
            kinds=kinds,
        )
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator_.predict(self.encode(X)) + self.baseline_values(X)

    def predict_held_out(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray | None:
        if not hasattr(self.estimator_, "predict_held_out"):
            return None
        baseline = self.baseline_values(X)
        residuals = self.estimator_.predict_held_out(self.encode(X), y - baseline, folds)
        return None if residuals is None else residuals + baseline

    def encode(self, X: np.ndarray) -> np.ndarray:
        """Return the columns that the estimator sees, which `names_` names."""
        columns = self._expand(X)[0][:, self.kept_]
        if get_tags(self.estimator).input_tags.allow_nan:
            return columns
        return np.where(np.isnan(columns), self.medians_, columns)

    def _expand(self, X: np.ndarray) -> tuple[np.ndarray, list[int], list[str]]:
        blocks, origins, names = [], [], []
        for column, feature in enumerate(self.space.features):
            values = X[:, [column]]
            if feature.kind == "category":
                block, labels = (
                    values == np.arange(len(feature.levels)),
                    [f"{feature.name}={x}" for x in feature.levels],
                )
            elif feature.log:
                block, labels = np.log10(np.maximum(values, self.log_floors_[column])), [f"log10 {feature.name}"]
            elif (zero := self.absolute_zeros_.get(feature.name)) is not None:
                block, labels = reciprocal(values, zero), [reciprocal_name(feature.name, zero)]
            else:
                block, labels = values, [feature.name]
            blocks.append(block)
            origins += [column] * len(labels)
            names += labels
        if self.descriptors is not None:
            blocks.append(self.descriptors(X))
            origins += [-1] * blocks[-1].shape[1]
            names += [f"descriptor {index + 1}" for index in range(blocks[-1].shape[1])]
        return np.hstack(blocks, dtype=float), origins, names

    def baseline_values(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(len(X)) if self.baseline is None else (self.baseline_ or self.baseline)(X)


def log_floor(values: np.ndarray) -> float:
    """Return what stands in for zero on a log scale: a tenth of the smallest positive value."""
    positive = values[values > 0]
    return float(positive.min() / 10) if len(positive) else 1.0


def _median(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else 0.0
