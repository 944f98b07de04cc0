"""First-order and partial quadratic mixture models (PQM), the glass paper's Eqs. 1 and 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.special import erfcx
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.fitting import Folds
from nearfield.models.lumps import lump_minor_parts, spelt_out, summed
from nearfield.models.polynomial import Basis, Terms, equation, evaluate, term_name, term_values
from nearfield.models.scaling import spread
from nearfield.models.search import Range, SearchSpace
from nearfield.models.stepwise import select_terms

if TYPE_CHECKING:
    import pandas as pd

# No scaled coefficient is believed to be much larger than this, in standard deviations of the target.
PLAUSIBLE_COEFFICIENT = 3.0
MOST_TOBIT_STEPS = 100


class MixtureModel(RegressorMixin, BaseEstimator):
    """Least squares on every column and, if `quadratic`, on the squares and products that pass at `significance`.

    `terms` names the second-order terms instead, as pairs of columns. There is no intercept where the parts of a
    mixture have a fixed total; on any other table this is ordinary linear or quadratic regression. Censored rows
    count as bounds (Tobit). A coefficient that the table cannot fix, such as that of a trace in one row, is shrunk.

    Where the table is small for its parts, the minor ones share a coefficient, as Others. `terms_` and `coef_` spell
    that out column by column. The equation, the coefficient table and `covariance_` have the one term.
    """

    def __init__(self, quadratic: bool = False, significance: float = 0.005, terms: Terms | None = None) -> None:
        self.quadratic = quadratic
        self.significance = significance
        self.terms = terms

    @property
    def search_space(self) -> SearchSpace:
        return {"significance": Range(1e-5, 0.1, log=True)} if self._selects else {}

    @property
    def grid(self) -> dict[str, list[Any]]:
        return {"significance": [0.0005, 0.005, 0.05]} if self._selects else {}

    @property
    def _selects(self) -> bool:
        return self.quadratic and self.terms is None

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=float)
        sides = np.zeros(len(y)) if censoring is None else np.asarray(censoring)
        parts = Basis(X, kinds).parts & (self.terms is None)
        self._lumps = lump_minor_parts(X, y, parts)
        X, kinds = summed(X, self._lumps), None if kinds is None else np.asarray(kinds)[[x[0] for x in self._lumps]]
        basis, mean, scale = Basis(X, kinds), y.mean(), spread(y)
        level = mean * term_values(X, basis.first_order) @ basis.one
        scaled = (y - level) / scale

        def linearise(design: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            filled = _least_squares(design, scaled[rows], sides[rows]).filled if sides.any() else scaled[rows]
            return np.ones(len(rows)), filled

        if self._selects:
            self._terms = select_terms(basis, X, y, groups, linearise, self.significance)
        else:
            self._terms = basis.first_order + _pairs(self.terms or [], X.shape[1])
        fit = _least_squares(basis.design(X, self._terms), scaled, sides)
        to_plain = scale * basis.to_plain(self._terms)
        self._coefficients = to_plain @ fit.coefficients
        self._coefficients[: len(basis.one)] += mean * basis.one
        self.terms_, self.coef_ = spelt_out(self._terms, self._coefficients, self._lumps)
        self.covariance_ = to_plain @ fit.covariance @ to_plain.T
        self.effective_parameters_ = fit.parameters
        # Terms or lumps chosen, or bounds filled in, with a fold's own targets would flatter the closed form.
        chosen = self._selects or len(self._lumps) < self.n_features_in_
        self._basis, self._floor = basis, None if chosen or sides.any() else fit.floor
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return evaluate(validate_data(self, X, reset=False, dtype=float), self.terms_, self.coef_)

    def predict_held_out(self, X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray | None:
        """Predict each fold from all the other rows, if plain least squares determines every fold's fit."""
        if (floor := getattr(self, "_floor", None)) is None:
            return None
        design, predicted = self.design(X), np.empty(len(y))
        for train, test in folds:
            strengths, directions = np.linalg.eigh(design[train].T @ design[train])
            if strengths[0] < max(floor, 1e-10 * strengths[-1]):
                return None
            predicted[test] = design[test] @ directions @ (y[train] @ design[train] @ directions / strengths)
        return predicted

    def design(self, X: np.ndarray) -> np.ndarray:
        """Return a column for each term, scaled as it was for the fit."""
        return self._basis.design(summed(X, self._lumps), self._terms)

    def lumped(self, names: Sequence[str]) -> list[str]:
        """Return the names of the columns that count together, as Others."""
        return [names[column] for lump in self._lumps if len(lump) > 1 for column in lump]

    def equation(self, names: Sequence[str]) -> str:
        """Return the fitted polynomial as text, given the names of the columns."""
        return equation(self._terms, self._coefficients, self._names(names))

    def coefficient_table(self, names: Sequence[str]) -> "pd.DataFrame":
        """Return each term with its coefficient and standard error, which takes the choice of terms as given."""
        import pandas as pd

        return pd.DataFrame(
            {
                "term": [term_name(term, self._names(names)) for term in self._terms],
                "coefficient": self._coefficients,
                "standard_error": np.sqrt(np.diag(self.covariance_)),
            }
        )

    def _names(self, names: Sequence[str]) -> list[str]:
        taken = "Others" in names and "Others" not in self.lumped(names)
        return [names[lump[0]] if len(lump) == 1 else "minor parts" if taken else "Others" for lump in self._lumps]


def _pairs(terms: Terms, columns: int) -> Terms:
    pairs = [sorted(map(int, term)) for term in terms]
    if any(len(pair) != 2 or pair[0] < 0 or pair[1] >= columns or pairs.count(pair) > 1 for pair in pairs):
        raise ValueError(f"terms must be distinct pairs of columns from 0 to {columns - 1}, not {terms}")
    return pairs


@dataclass(frozen=True)
class _Fit:
    coefficients: np.ndarray
    covariance: np.ndarray
    parameters: float
    floor: float
    filled: np.ndarray


def _least_squares(design: np.ndarray, y: np.ndarray, sides: np.ndarray) -> _Fit:
    """Fit a target of unit spread, whose rows with `sides` of ±1 are bounds, by expectation-maximisation.

    Along a direction where the standard error would exceed a plausible coefficient, the design's strength is raised
    to the `floor` at which it would not. Where there is no such direction, the fit is exactly least squares.
    """
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    left *= singular > 1e-9 * singular[0]
    freedom = len(y) - np.count_nonzero(left.any(axis=0))
    bounded = np.flatnonzero(sides)
    filled, unknown = y.copy(), np.zeros(len(y))
    for _ in range(MOST_TOBIT_STEPS):
        scores = left.T @ filled
        # A fit with no freedom left says nothing of the noise, which may then be all of the spread.
        squares = np.sum((filled - left @ scores) ** 2) + unknown.sum() * freedom / len(y)
        variance = max(squares / freedom, 1e-24) if freedom else 1.0
        floor = variance / PLAUSIBLE_COEFFICIENT**2
        strengths = np.maximum(singular**2, floor)
        coefficients = right.T @ (scores * singular / strengths)
        before = filled[bounded]
        filled[bounded], unknown[bounded] = _beyond_bounds(
            design[bounded] @ coefficients, variance, y[bounded], sides[bounded]
        )
        if np.abs(filled[bounded] - before).max(initial=0) < 1e-6:
            break
    # A bound tells less than a value, by the share of the noise that it leaves unknown.
    information, directions = np.linalg.eigh(design.T @ (design * (1 - unknown / variance)[:, None]))
    covariance = variance * (directions / np.maximum(information, max(floor, 1e-14 * information[-1]))) @ directions.T
    return _Fit(coefficients, covariance, float(left.any(axis=0) @ (singular**2 / strengths)), floor, filled)


def _beyond_bounds(
    mean: np.ndarray, variance: float, bound: np.ndarray, side: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and variance of normal values, given that each lies on `side` of its bound."""
    margin = np.clip(side * (mean - bound) / variance**0.5, -1e3, 30)
    hazard = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))
    return mean + side * variance**0.5 * hazard, variance * (1 - hazard * (hazard + margin))
