"""The confidence with which a prediction meets a limit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nearfield.decide.limits import Limit
from nearfield.model.model import Estimate, Model
from nearfield.validation.intervals import Claim, Uncertainty, reach


@dataclass(frozen=True)
class Forecast:
    """What each row's value may be, on the modelled scale: a column per equally likely version of the row.

    `scale` is NaN where the model states no uncertainty.
    """

    centre: np.ndarray
    scale: np.ndarray
    uncertainty: Uncertainty | None

    @classmethod
    def of(cls, model: Model, X: np.ndarray, estimate: Estimate, claim: Claim, versions: int = 1) -> Self:
        """X holds the versions of its first row, then those of its second, and so on."""
        scale = np.full(len(X), np.nan)
        if model.uncertainty is not None:
            scale = model.uncertainty.scale(X, estimate.centre, estimate.distance, claim)
        return cls(estimate.centre.reshape(-1, versions), scale.reshape(-1, versions), model.uncertainty)

    @property
    def is_point(self) -> bool:
        return bool(np.isnan(self.scale).all())

    def probability(self, limit: Limit) -> np.ndarray:
        return self._within(np.reshape(limit.modelled, (-1, 1)), limit.side)

    def joint_probability(self, limits: list[Limit]) -> np.ndarray:
        """Return the probability of meeting a minimum and a maximum at once: no value can miss both."""
        return np.maximum(1 - np.sum([1 - self.probability(limit) for limit in limits], axis=0), 0)

    def bound(self, side: int, confidence: float) -> np.ndarray:
        """Return the one-sided bound on each row, or its prediction where no uncertainty is stated."""
        if self.uncertainty is None or self.is_point:
            return self.centre.mean(axis=1)
        ends = side * self.centre + self.scale * reach(self.uncertainty, side, confidence)
        # The bound of all versions together lies between their own bounds.
        short, enough = ends.min(axis=1), ends.max(axis=1)
        for _ in range(24 if ends.shape[1] > 1 else 0):
            middle = (short + enough) / 2
            holds = self._within(side * middle[:, None], side) >= confidence
            short, enough = np.where(holds, short, middle), np.where(holds, middle, enough)
        return side * enough

    def _within(self, threshold: np.ndarray, side: int) -> np.ndarray:
        if self.uncertainty is None or self.is_point:
            return np.full(len(self.centre), np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            standardised = np.nan_to_num((threshold - self.centre) / self.scale)
        return 0.5 + side * (self.uncertainty.cdf(standardised).mean(axis=1) - 0.5)
