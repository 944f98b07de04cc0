"""A logistic mixture model, which predicts pass or fail where a value is too noisy to predict."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.polynomial import Basis, equation, evaluate
from nearfield.models.stepwise import select_terms

# The prior spread of each scaled coefficient, in log odds. It keeps them finite where a plane parts the classes.
PRIOR_SPREAD = 5.0


class LogisticMixture(ClassifierMixin, BaseEstimator):
    """The log odds of the second of two classes, as a polynomial whose terms are chosen as in `MixtureModel`."""

    def __init__(self, quadratic: bool = True, significance: float = 0.005) -> None:
        self.quadratic = quadratic
        self.significance = significance

    def fit(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None, kinds: np.ndarray | None = None
    ) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, outcomes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported, and y holds {len(self.classes_)} class(es).")

        def linearise(design: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            log_odds = design @ _coefficients(design, outcomes[rows])
            chance = expit(log_odds)
            weights = np.maximum(chance * (1 - chance), 1e-6)
            return np.sqrt(weights), log_odds + (outcomes[rows] - chance) / weights

        basis = Basis(X, kinds)
        self.terms_ = basis.first_order
        if self.quadratic:
            self.terms_ = select_terms(basis, X, outcomes, groups, linearise, self.significance, variance=1.0)
        self.coef_ = basis.to_plain(self.terms_) @ _coefficients(basis.design(X, self.terms_), outcomes)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return evaluate(validate_data(self, X, reset=False, dtype=float), self.terms_, self.coef_)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return expit(self.decision_function(X)[:, None] * [-1, 1])

    def predict(self, X: np.ndarray) -> np.ndarray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def equation(self, names: Sequence[str]) -> str:
        """Return the log odds as text, given the names of the columns."""
        return equation(self.terms_, self.coef_, names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _coefficients(design: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    # Two rows of zeros change no coefficient, and give a sample of a lopsided table both classes.
    design, outcomes = np.vstack([design, np.zeros((2, design.shape[1]))]), np.append(outcomes, [0, 1])
    # Scaling the columns sets the prior, whose own parameter has another name in each version of scikit-learn.
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    return PRIOR_SPREAD * regression.fit(PRIOR_SPREAD * design, outcomes).coef_[0]
