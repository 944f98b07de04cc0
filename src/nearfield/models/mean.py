"""The plain mean of several models, such as LightGBM and CatBoost."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.fitting import draft, fit_copy


class MeanOf(RegressorMixin, BaseEstimator):
    """Fit each estimator in the list `members`, and predict their mean."""

    def __init__(self, members: list[Any]) -> None:
        self.members = members

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_all_finite="allow-nan")
        facts = {"sources": sources, "groups": groups, "censoring": censoring, "kinds": kinds}
        self.members_ = [fit_copy(member, X, y, **facts) for member in self.members]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, ensure_all_finite="allow-nan")
        return np.mean([member.predict(X) for member in self.members_], axis=0)

    def draft(self) -> "MeanOf":
        return MeanOf([draft(member) for member in self.members])

    def parts(self) -> list[tuple[float, Any]]:
        return [(1 / len(self.members_), member) for member in self.members_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = all(get_tags(member).input_tags.allow_nan for member in self.members)
        return tags
