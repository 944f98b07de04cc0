"""Stepwise elimination of the parts of a mixture that do not affect the response."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from nearfield.models.features import FeatureSpace

SIGNIFICANCE = 0.01
STRONG_CORRELATION = 0.7
PARTNERS = 4
# Renormalising without a main part would shift all the others, so a part with a larger mean fraction stays.
MAIN_PART = 0.04
FEWEST_PARTS = 3
_TINY = np.finfo(float).tiny


class Elimination(BaseEstimator):
    """Zero the dropped parts and renormalise the others. `reasons_` maps each dropped part's name to the reason.

    A part has an effect if it differs from the average mixture in a first-order model (Cox's direction), or if it
    changes the effect of the others. `keep` names the parts to keep, in place of the search. If `rest` names
    one of those, the dropped parts are added to it instead.
    """

    def __init__(self, space: FeatureSpace, keep: list[str] | None = None, rest: str | None = None) -> None:
        self.space = space
        self.keep = keep
        self.rest = rest

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        names = self.space.names
        self.kept_ = [column for column in self.space.columns("fraction") if X[:, column].any()]
        self.reasons_: dict[str, str] = {}
        if self.keep is not None:
            reason = "not asked for" + (f", so counted as {self.rest}" if self.rest else "")
            self.reasons_ = {names[column]: reason for column in self.kept_ if names[column] not in self.keep}
            self.kept_ = [names.index(name) for name in self.keep]
            return self
        self._drop_correlated(X, y)
        while len(self.kept_) > FEWEST_PARTS and (p_values := self._p_values(X, y)).max() > SIGNIFICANCE:
            self._drop(int(p_values.argmax()), f"no effect (p = {p_values.max():.2g})")
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        reduced = X.copy()
        dropped = [column for column in self.space.columns("fraction") if column not in self.kept_]
        if self.rest:
            reduced[:, self.space.names.index(self.rest)] += X[:, dropped].sum(axis=1)
        reduced[:, dropped] = 0
        reduced[:, self.kept_] = self._parts(reduced)
        return reduced

    def _parts(self, X: np.ndarray) -> np.ndarray:
        parts = X[:, self.kept_]
        return parts / np.maximum(parts.sum(axis=1, keepdims=True), _TINY)

    def _drop(self, position: int, reason: str) -> None:
        self.reasons_[self.space.names[self.kept_.pop(position)]] = reason

    def _p_values(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each kept part's p for having no effect, or 0 for a main part."""
        from scipy.stats import t

        parts, conditions = self._parts(X), X[:, self.space.columns("number")]
        design = np.hstack([parts, np.nan_to_num(conditions - np.nanmean(conditions, axis=0))])
        inverse = np.linalg.pinv(design)
        fitted = design @ (inverse @ y)
        freedom = max(len(y) - np.linalg.matrix_rank(design), 1)
        deviation = np.sqrt(np.sum((y - fitted) ** 2) / freedom)

        direct = (np.eye(len(self.kept_)) - parts.mean(axis=0)) @ inverse[: len(self.kept_)]
        # Tukey's test of additivity: a part times the fitted response, less what the model already holds.
        products = (parts - parts.mean(axis=0)) * (fitted - fitted.mean())[:, None]
        contrasts = np.stack([direct, (products - design @ (inverse @ products)).T])
        ratios = np.abs(contrasts @ y) / np.maximum(deviation * np.linalg.norm(contrasts, axis=2), _TINY)
        p_values = 1 - (1 - 2 * t.sf(ratios.max(axis=0), freedom)) ** 2
        return np.where(X[:, self.kept_].mean(axis=0) > MAIN_PART, 0, p_values)

    def _drop_correlated(self, X: np.ndarray, y: np.ndarray) -> None:
        """Of the parts without an effect of their own, drop first the one that a few others predict best."""
        if len(self.kept_) <= 2 * PARTNERS:
            return
        correlation = np.nan_to_num(np.corrcoef(self._parts(X).T))
        found = []
        for part in np.flatnonzero(self._p_values(X, y) > SIGNIFICANCE):
            partners = np.argsort(-np.abs(correlation[part]))[1 : PARTNERS + 1]
            weights = np.linalg.lstsq(correlation[np.ix_(partners, partners)], correlation[part, partners])[0]
            names = ", ".join(self.space.names[self.kept_[partner]] for partner in partners)
            found.append((float(np.sqrt(max(weights @ correlation[part, partners], 0))), int(part), names))
        if found and max(found)[0] > STRONG_CORRELATION:
            multiple, chosen, names = max(found)
            self._drop(chosen, f"strongly correlated with {names} (multiple R = {multiple:.2f})")
