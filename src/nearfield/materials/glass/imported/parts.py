"""The parts of a saved model that was published as coefficients, and not fitted here."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import special

from nearfield.materials.glass.lumping import LumpingReader
from nearfield.models.polynomial import Terms, term_values
from nearfield.validation.applicability import Applicability
from nearfield.validation.intervals import Claim

# In percent: a glass typed at the very end of a range must not leave it by rounding.
RANGE_ROUNDING = 1e-7
_RARE_EARTH = re.compile(r"(Sc|Y|La|Ce|Pr|Nd|Pm|Sm|Eu|Gd|Tb|Dy|Ho|Er|Tm|Yb|Lu)\d?O\d*|RE2O3|Ln2O3")


@dataclass(frozen=True)
class PublishedEquation:
    """`offset` plus a polynomial in the equation's own components, which are `fold` times the model's oxides.

    The components are rescaled to sum to `whole`. Terms that are `over_temperature` are divided by T - T0, with both
    in °C, where T is `temperature` or else the last feature.
    """

    fold: np.ndarray
    whole: float
    terms: Terms
    coefficients: np.ndarray
    offset: float
    over_temperature: np.ndarray
    T0: float
    temperature: float | None

    def design(self, X: np.ndarray) -> np.ndarray:
        parts = X[:, : len(self.fold)] @ self.fold
        values = term_values(self.whole * parts / np.maximum(parts.sum(axis=1, keepdims=True), 1e-300), self.terms)
        if self.over_temperature.any():
            excess = (X[:, -1:] if self.temperature is None else self.temperature) - self.T0
            values[:, self.over_temperature] /= np.where(excess > 0, excess, np.nan)
        return values

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.offset + self.design(X) @ self.coefficients


@dataclass(frozen=True)
class PublishedErrors:
    """Normal errors, or Student's with `freedom`. The covariance gives the mean's, and a measurement adds the RMSE.

    An RMSE alone stands for both, since it does not say how much of it is noise. A covariance alone says nothing
    about a measurement.
    """

    equation: PublishedEquation
    rmse: float | None
    covariance: np.ndarray | None
    freedom: int | None

    def scale(self, X: np.ndarray, centre: np.ndarray, distance: np.ndarray, claim: Claim) -> np.ndarray:
        rmse = np.nan if self.rmse is None else self.rmse
        if self.covariance is None:
            return np.full(len(X), rmse)
        design = self.equation.design(X)
        variance = np.maximum(np.sum(design @ self.covariance * design, axis=1), 0)
        return np.sqrt(variance if claim == "mean" else variance + rmse**2)

    def quantile(self, probability: float) -> float:
        return float(special.stdtrit(self.freedom, probability) if self.freedom else special.ndtri(probability))

    def cdf(self, standardised: np.ndarray) -> np.ndarray:
        return special.stdtr(self.freedom, standardised) if self.freedom else special.ndtr(standardised)


@dataclass(frozen=True)
class SumRange:
    """The range of the ratio of two weighted sums of a model's oxides."""

    name: str
    above: np.ndarray
    below: np.ndarray
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class PublishedRanges(Applicability):
    sums: list[SumRange]

    def objections(self, X: np.ndarray, distances: np.ndarray) -> np.ndarray:
        reasons = super().objections(X, distances)
        for bound in self.sums:
            oxides = X[:, : len(bound.above)]
            with np.errstate(divide="ignore", invalid="ignore"):
                values = oxides @ bound.above / (oxides @ bound.below)
            inside = (values >= bound.low - RANGE_ROUNDING) & (values <= bound.high + RANGE_ROUNDING)
            reasons[~inside & (reasons == "")] = (
                f"{bound.name} is outside the model's range, {bound.low:.4g} to {bound.high:.4g}"
            )
        return reasons


@dataclass(frozen=True)
class PublishedReader(LumpingReader):
    """A published model's Others, and its lump of rare earths, hold by definition whatever it does not name."""

    def counted_as(self, oxide: str) -> str:
        lumps = ["RE2O3", "Ln2O3"] if _RARE_EARTH.fullmatch(oxide) else []
        return next((name for name in [oxide, *lumps, "Others"] if name in self.space.oxides), oxide)
