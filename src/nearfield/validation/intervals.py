"""Intervals and probabilities from a model's own errors on rows that it had not seen (conformal prediction)."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from nearfield.errors import InputError

Claim = Literal["measurement", "mean"]


class Uncertainty(Protocol):
    """An error is `scale` times a variable with the distribution that `quantile` and `cdf` describe."""

    def scale(self, X: np.ndarray, centre: np.ndarray, distance: np.ndarray, claim: Claim) -> np.ndarray: ...

    def quantile(self, probability: float) -> float: ...

    def cdf(self, standardised: np.ndarray) -> np.ndarray: ...


def central_interval(
    uncertainty: Uncertainty,
    X: np.ndarray,
    centre: np.ndarray,
    distance: np.ndarray,
    level: float,
    claim: Claim = "measurement",
) -> np.ndarray:
    """Return the lower and the upper ends, as two rows."""
    quantiles = [uncertainty.quantile(0.5 + side * level / 2) for side in (-1, 1)]
    return centre + np.outer(quantiles, uncertainty.scale(X, centre, distance, claim))


def reach(uncertainty: Uncertainty, side: int, confidence: float) -> float:
    """Return how many scales above (`side` +1) or below (-1) the prediction a one-sided bound lies."""
    return side * uncertainty.quantile(0.5 + side * (confidence - 0.5))


@dataclass(frozen=True)
class Intervals:
    """How far errors reach `above` and `below` the prediction, sorted and in scales, and how the scale varies.

    The scale grows with the distance from data, and may rise or fall with the prediction within `centre_range`.
    `noise` is a low estimate of the replicate standard deviation, which a claim about the mean leaves out. However
    close the error comes to the noise, `least_model_share` of its variance is the model's.
    """

    above: np.ndarray
    below: np.ndarray
    growth: float
    tilt: float
    centre_range: list[float]
    mean_square_error: float
    noise: float = 0.0
    least_model_share: float = 0.1

    def scale(self, X: np.ndarray, centre: np.ndarray, distance: np.ndarray, claim: Claim) -> np.ndarray:
        scale = _scale(self.growth, self.tilt, _position(centre, self.centre_range), distance)
        if claim == "measurement" or not self.noise:
            return scale
        variance = scale**2 * np.mean(np.minimum(self.above, self.below) ** 2)
        # Where errors are smaller than usual the noise may be too, so it never takes more than its usual share.
        variance = np.maximum(variance, self.mean_square_error)
        return scale * np.sqrt(np.maximum(1 - self.noise**2 / variance, self.least_model_share))

    def quantile(self, probability: float) -> float:
        count, level = len(self.above), abs(2 * probability - 1)
        rank = int(np.ceil((count + 1) * level - 1e-9))
        if rank > count:
            raise InputError(
                f"This model's {count} rows are too few for that level: they support intervals up to "
                f"{count / (count + 1):.4g} and one-sided bounds up to {(count + 0.5) / (count + 1):.4g}. "
                "Ask for a lower level, or fit more rows."
            )
        return float((self.above if probability > 0.5 else -self.below)[rank - 1]) if rank else 0.0

    def cdf(self, standardised: np.ndarray) -> np.ndarray:
        above, below = (np.searchsorted(x, np.abs(standardised), side="right") for x in (self.above, self.below))
        return 0.5 + np.where(standardised > 0, above, -below) / (2 * len(self.above) + 2)


def calibrate(
    errors: np.ndarray,
    centre: np.ndarray,
    distance: np.ndarray,
    censoring: np.ndarray,
    groups: np.ndarray,
    noise: float = 0.0,
) -> Intervals:
    """Return the intervals that fit held-out `errors`, made at predictions `centre` and at `distance` from data."""
    centre_range = np.quantile(centre, [0.05, 0.95]).tolist()
    position = _position(centre, centre_range)
    measured = censoring == 0 if (censoring == 0).any() else np.ones(len(errors), bool)
    growth, tilt = _fit_scale(np.abs(errors[measured]), position[measured], distance[measured])
    standardised = errors / _scale(growth, tilt, position, distance)
    standardised *= _widening(standardised, groups)
    # Both sides together are the larger sample, but skewed errors reach further on one: take whichever is wider.
    either = _sorted_scores(np.abs(standardised), censoring != 0)
    upper_half = (len(errors) + np.arange(len(errors))) // 2
    above, below = (
        np.maximum(either, _sorted_scores(side * standardised, censoring == side)[upper_half]) for side in (1, -1)
    )
    return Intervals(above, below, growth, tilt, centre_range, float(np.mean(errors**2)), noise)


def _position(centre: np.ndarray, centre_range: list[float]) -> np.ndarray:
    low, high = centre_range
    return np.clip((centre - low) / (high - low or 1.0), 0, 1) - 0.5


def _scale(growth: float, tilt: float, position: np.ndarray, distance: np.ndarray) -> np.ndarray:
    return (1 + growth * distance) * np.exp(tilt * position)


def _fit_scale(sizes: np.ndarray, position: np.ndarray, distance: np.ndarray) -> tuple[float, float]:
    """Maximise a Laplace likelihood. The priors count as much as 10% of the rows, since sources repeat errors."""
    from scipy.optimize import minimize

    typical = float(np.median(distance)) or float(distance.max()) or 1.0
    sizes = np.minimum(sizes, np.quantile(sizes, 0.98))
    if not sizes.any():
        return 1 / typical, 0.0
    prior_weight = 0.02 + 2 / len(sizes)

    def loss(parameters: np.ndarray) -> float:
        log_growth, tilt = parameters
        scale = _scale(np.exp(log_growth) / typical, tilt, position, distance)
        return np.log(np.mean(sizes / scale)) + np.log(scale).mean() + prior_weight * (log_growth**2 / 10 + tilt**2)

    log_growth, tilt = minimize(loss, [0.0, 0.0], method="L-BFGS-B", bounds=[(-2.5, 1.5), (-2.5, 2.5)]).x
    return float(np.exp(log_growth) / typical), float(tilt)


def _sorted_scores(sizes: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """A censored row's error is at least its size, so its share goes to the larger errors (Kaplan-Meier)."""
    if not censored.any():
        return np.sort(sizes)
    from scipy.stats import CensoredData, ecdf

    curve = ecdf(CensoredData.right_censored(sizes, censored)).cdf
    found = np.searchsorted(curve.probabilities, (np.arange(len(sizes)) + 0.5) / len(sizes))
    return curve.quantiles[np.minimum(found, len(curve.quantiles) - 1)]


def _widening(standardised: np.ndarray, groups: np.ndarray) -> float:
    """Errors shared within a few groups are a small sample: widen by Student's t, with Satterthwaite's freedom."""
    from scipy.stats import norm, t

    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shared = (np.bincount(codes, standardised) / sizes)[codes]
    if not shared.any():
        return 1.0
    share = np.sum(shared**2) / np.sum(standardised**2)
    group_count = sizes.sum() ** 2 / np.sum(sizes**2)
    return float(t.ppf(0.95, max(group_count - 1, 1) / share**2) / norm.ppf(0.95))
