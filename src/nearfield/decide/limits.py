"""Limits on a model's target, and the confidence with which a prediction meets them."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from nearfield.errors import InputError
from nearfield.model.model import Estimate, Model
from nearfield.model.target import Target
from nearfield.validation.intervals import Claim, Uncertainty, reach

CLAIMS: dict[Claim, str] = {"measurement": "one new measurement", "mean": "the true mean"}
# As a share of the measured range. A limit further beyond it is more likely a wrong unit than a lenient rule.
FARTHEST_LIMIT = 0.5
_LOGARITHM = re.compile(r"(?<![a-z])(ln|lg|log)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Limit:
    """A `value` in the target's own unit. `side` is +1 for a maximum and -1 for a minimum."""

    target: Target
    value: float
    side: int

    def __str__(self) -> str:
        return f"{'at most' if self.side > 0 else 'at least'} {self.value:g} {self.target.unit}".strip()

    @property
    def key(self) -> str:
        return "max" if self.side > 0 else "min"

    @property
    def modelled(self) -> float:
        return float(self.target.modelled(np.array(self.value)))


def read_limits(target: Target, low: float | None, high: float | None) -> list[Limit]:
    """Return the limits that are given, the minimum first."""
    limits = [Limit(target, value, side) for value, side in ((low, -1), (high, 1)) if value is not None]
    if not limits:
        raise InputError(f"No limit is given for {target.title}. Give a max, a min or both.")
    for limit in limits:
        if not np.isfinite(limit.value):
            raise InputError(f"The {limit.key} of {target.title} is {limit.value}. Give a number, or leave it out.")
        if target.transform != "none" and limit.value <= 0:
            raise InputError(
                f"The {limit.key} is {limit.value:g}, but {target.title} is always above zero. "
                "Give the limit in the target's own unit, not as a logarithm."
            )
    if low is not None and high is not None and low >= high:
        raise InputError(f"The min of {target.title}, {low:g}, is not below its max, {high:g}. Correct one of them.")
    return limits


def check_claim(confidence: float, claim: str) -> None:
    # Below one half, the margin would widen the limit, and a worse model would pass more.
    if not 0.5 <= confidence < 1:
        raise InputError(f"A confidence of {confidence:g} is not from 0.5 to below 1. For 90%, give 0.9.")
    if claim not in CLAIMS:
        raise InputError(f'"{claim}" is not a claim. Give measurement or mean.')


def doubt(model: Model, limit: Limit) -> str:
    """Return why the limit looks like a mistake, or an empty string."""
    if model.evidence is None:
        return ""
    low, high = model.evidence.data.y.min(), model.evidence.data.y.max()
    logged = model.target.transform == "none" and _LOGARITHM.search(model.target.title)
    reach = FARTHEST_LIMIT * (high - low)
    # A limit in the plain unit lies above its own logarithm, often by less than the usual reach.
    if low - reach <= limit.modelled <= high + (0 if logged else reach):
        return ""
    lowest, highest = model.target.natural(np.array([low, high]))
    remedy = "This column is a logarithm, so its limit must be one too." if logged else "Check its unit."
    return (
        f'The limit "{limit}" is far from every measured {model.target.title}, {lowest:.3g} to {highest:.3g}. '
        f"{remedy} If the limit is right, leave it out or give a stricter one within that range."
    )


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
        return self._within(np.array(limit.modelled), limit.side)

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
