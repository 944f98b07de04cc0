"""How well a probability is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, ndtr, ndtri

from nearfield.validation.intervals import Claim


@dataclass(frozen=True)
class LogOddsErrors:
    """Normal errors in the log odds z, of variance `constant` + `quadratic`·z², which grow past a `usual_distance`."""

    constant: float
    quadratic: float
    usual_distance: float

    @classmethod
    def of(cls, log_odds: np.ndarray, refitted: np.ndarray, distance: np.ndarray) -> Self:
        """Add the jackknife variance over the fits without each fold (`refitted`) to that of the calibration."""
        from scipy.optimize import nnls

        design, chance = np.column_stack([np.ones(len(log_odds)), log_odds]), expit(log_odds)
        information = design.T @ (design * (chance * (1 - chance))[:, None]) + np.eye(2)
        variance = (len(refitted) - 1) * refitted.var(axis=0)
        variance += np.sum(design @ np.linalg.inv(information) * design, axis=1)
        weights = 1 / (1 + log_odds**2)
        constant, quadratic = nnls(design**2 * weights[:, None], variance * weights)[0]
        return cls(float(constant), float(quadratic), float(np.median(distance)) or 1.0)

    def scale(self, X: np.ndarray, centre: np.ndarray, distance: np.ndarray, claim: Claim) -> np.ndarray:
        """A probability already holds the chance of one test, so both claims have one scale."""
        return np.sqrt((self.constant + self.quadratic * centre**2) * np.maximum(distance / self.usual_distance, 1))

    def quantile(self, probability: float) -> float:
        return float(ndtri(probability))

    def cdf(self, standardised: np.ndarray) -> np.ndarray:
        return ndtr(standardised)
