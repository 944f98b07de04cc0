"""Stepwise choice of the squared and cross terms of a polynomial.

An F test alone takes a product of two rare parts for the sake of one odd row, or of one laboratory's bias. So a term
must also pass with errors clustered by group, and without the groups that favour it most.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import orth
from scipy.special import fdtri

from nearfield.models.polynomial import Basis, Terms, term_values

# Given a design and the rows it is for, fit it and return the least-squares problem that the fit solves:
# the square root of each row's weight, and the target.
Linearise = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

MOST_TERMS = 40
MOST_ROWS = 5000
# With fewer groups than this, their agreement cannot be judged, and each row counts alone.
FEWEST_GROUPS = 20
# A term must do without one of its most favourable groups for every so many groups, up to a limit.
GROUPS_PER_OMISSION, MOST_OMISSIONS = 30, 3


def select_terms(
    basis: Basis,
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    linearise: Linearise,
    significance: float,
    variance: float | None = None,
) -> Terms:
    """Return the first-order terms, and those second-order terms that pass an F test at `significance`.

    The best term joins, one at a time, and a term that later ones make needless leaves for good.
    `variance` is that of the weighted residuals, where it is known.
    """
    rows = np.linspace(0, len(y) - 1, min(len(y), MOST_ROWS)).astype(int)
    X, candidates = X[rows], basis.second_order(X, y)
    codes = np.unique(rows if groups is None else np.asarray(groups)[rows], return_inverse=True)[1]
    if codes.max() + 1 < FEWEST_GROUPS:
        codes = np.arange(len(rows))
    first_order = basis.design(X, basis.first_order)
    products = term_values((X - basis.centres) / basis.scales, candidates)
    chosen: list[int] = []
    untried = np.ones(len(candidates), bool)
    while True:
        design = np.hstack([first_order, products[:, chosen]])
        roots, target = linearise(design, rows)
        fit = _Regression(roots[:, None] * design, roots * target, significance, variance)
        losses = fit.losses()[first_order.shape[1] :] if chosen else np.array([np.inf])
        if losses.min() < fit.critical * (variance or fit.squares / max(fit.freedom, 1)):
            del chosen[losses.argmin()]
            continue
        room = len(chosen) < MOST_TERMS and 2 * (fit.freedom - 1) >= len(rows)
        best = fit.best_addition(roots[:, None] * products, untried, codes) if room else None
        if best is None:
            return basis.first_order + sorted(candidates[index] for index in chosen)
        chosen.append(best)
        untried[best] = False


class _Regression:
    """A least-squares fit by orthogonalisation, which may be rank deficient."""

    def __init__(self, design: np.ndarray, target: np.ndarray, significance: float, variance: float | None) -> None:
        self.design, self.target, self.significance, self.variance = design, target, significance, variance
        self.span = orth(design, rcond=1e-9)
        self.residuals, self.freedom = self._unexplained(target), len(target) - self.span.shape[1]
        # The floor keeps the rounding errors of an exact fit from earning terms.
        self.squares = self.residuals @ self.residuals + 1e-20 * (target @ target)
        self.critical = fdtri(1, max(self.freedom - 1, 1), 1 - significance)

    def losses(self) -> np.ndarray:
        """Return how much the residual sum of squares would rise without each column."""
        inverse = np.linalg.pinv(self.design, rcond=1e-9)
        return (inverse @ self.target) ** 2 / np.maximum(_sizes(inverse.T), np.finfo(float).tiny)

    def best_addition(self, columns: np.ndarray, untried: np.ndarray, groups: np.ndarray) -> int | None:
        """Return the `untried` column that most lowers the sum of squares, of those that pass all three tests."""
        gains = np.where(untried, self._significant_gains(columns), 0)
        omissions = min(1 + groups.max() // GROUPS_PER_OMISSION, MOST_OMISSIONS)
        for index in np.argsort(-gains)[: np.count_nonzero(gains)]:
            new = self._unexplained(columns[:, index])
            score = new @ self.residuals
            scatter = np.bincount(groups, new * (self.residuals - new * score / (new @ new)))
            if score**2 < self.critical * (scatter @ scatter):
                continue
            favourable = np.argsort(np.bincount(groups, score * new * self.residuals))[-omissions:]
            kept = ~np.isin(groups, favourable)
            rest = _Regression(self.design[kept], self.target[kept], self.significance, self.variance)
            if rest._significant_gains(columns[kept, index, None]).any():
                return int(index)
        return None

    def _significant_gains(self, columns: np.ndarray) -> np.ndarray:
        """Return each column's fall in the sum of squares, or 0 if it fails the F test."""
        whole = _sizes(columns)
        unexplained = whole - _sizes(self.span.T @ columns)
        gains = (self.residuals @ columns) ** 2 / np.where(unexplained > 1e-10 * whole, unexplained, np.inf)
        variance = self.variance or (self.squares - gains) / max(self.freedom - 1, 1)
        return np.where((gains > self.critical * variance) & (self.freedom > 1), gains, 0.0)

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return values - self.span @ (self.span.T @ values)


def _sizes(columns: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", columns, columns)
