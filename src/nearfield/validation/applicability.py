"""The region in which a model's predictions rest on data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nearfield.models.features import FeatureSpace

RANGE_MARGIN = 0.02
DISTANCE_QUANTILE = 0.99
# As shares of a mixture. A part that never exceeds the first is a trace, and may be absent. Any part may pass its
# range by the second, which is less than a chemical analysis can tell.
TRACE, LEAST_MARGIN = 0.005, 0.001


@dataclass(frozen=True)
class Applicability:
    """Each feature's range in shown units, whether it may have gaps, and the farthest that a row may be from data."""

    space: FeatureSpace
    low: np.ndarray
    high: np.ndarray
    gaps_allowed: np.ndarray
    farthest: float = np.inf

    @classmethod
    def of(cls, space: FeatureSpace, X: np.ndarray, held_out_distances: np.ndarray) -> Self:
        """Cover the rows of X, and the distances at which the model's errors were measured."""
        shown = np.ma.masked_invalid(space.shown(X))
        low, high = shown.min(axis=0).filled(np.nan), shown.max(axis=0).filled(np.nan)
        logged = [feature.log for feature in space.features]
        below = RANGE_MARGIN * np.where(logged, np.abs(low), high - low) + 1e-6 * np.abs(low)
        above = RANGE_MARGIN * (high - low) + 1e-6 * np.abs(high)
        if parts := space.columns("fraction"):
            whole = float(shown[:, parts].sum(axis=1).mean())
            below[parts] = np.where(high[parts] < TRACE * whole, np.inf, np.maximum(below[parts], LEAST_MARGIN * whole))
            above[parts] = np.where(high[parts] > 0, np.maximum(above[parts], LEAST_MARGIN * whole), 0)
        lowest = np.where(low >= 0, np.maximum(low - below, 0), low - below)
        farthest = float(np.quantile(held_out_distances, DISTANCE_QUANTILE))
        return cls(space, lowest, high + above, np.isnan(X).any(axis=0), farthest)

    def objections(self, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Return, for each row, why it is outside: the first reason found, or an empty string."""
        reasons = np.full(len(X), "", dtype=object)
        reasons[distances > self.farthest] = "far from every measured row"
        shown = self.space.shown(X)
        for column, feature in reversed(list(enumerate(self.space.features))):
            values, low, high = shown[:, column], self.low[column], self.high[column]
            span = f"{_rounded(low)} to {_rounded(high)} {self.space.shown_units[column]}".strip()
            problem = "has a value that the model never saw"
            if feature.kind != "category":
                problem = f"is outside the model's range, {span}"
            reasons[(values < low) | (values > high)] = f"{feature.name} {problem}"
            if not self.gaps_allowed[column]:
                reasons[np.isnan(values)] = f"{feature.name} is empty, which it never was in the measured rows"
        return reasons


def _rounded(value: float) -> str:
    """Return three figures, or all of a whole number such as 1264."""
    return f"{value:.0f}" if 999.5 <= abs(value) < 1e6 else f"{value:.3g}"
