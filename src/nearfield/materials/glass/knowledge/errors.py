"""How far the networks err on sources that they have not seen."""

from dataclasses import dataclass

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.knowledge.components import COMPONENTS
from nearfield.materials.glass.knowledge.networks import shipped_networks
from nearfield.validation.intervals import Claim

# The distance of a glass that is only just no twin. A nearer one is no surer: errors were measured without twins.
LEAST_DISTANCE = 0.01


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """The logarithm of an error's scale is linear in `error_terms`. `sizes` are quantiles of errors, in scales.

    `probabilities` belong to `sizes`, and `centre_range` bounds the predictions that the terms tell apart.
    """

    coefficients: np.ndarray
    centre_range: np.ndarray
    probabilities: np.ndarray
    sizes: np.ndarray

    def scale(self, X: np.ndarray, centre: np.ndarray, distance: np.ndarray, claim: Claim) -> np.ndarray:
        """Both claims get one scale, since the published values do not say how much of an error is noise."""
        terms = error_terms(X[:, : len(COMPONENTS)], centre, distance, self.centre_range)
        return np.exp(self.coefficients[0] + terms @ self.coefficients[1:])

    def quantile(self, probability: float) -> float:
        if not self.probabilities[0] <= probability <= self.probabilities[-1]:
            raise InputError(
                f"The built-in models support levels up to {np.ptp(self.probabilities):.3g}. Ask for less."
            )
        return float(np.interp(probability, self.probabilities, self.sizes))

    def cdf(self, standardised: np.ndarray) -> np.ndarray:
        return np.interp(standardised, self.sizes, self.probabilities)


def error_terms(weights: np.ndarray, centre: np.ndarray, distance: np.ndarray, centre_range: np.ndarray) -> np.ndarray:
    """Return what an error's size depends on: the distance from measured glasses, the prediction and the chemistry."""
    position = np.interp(centre, centre_range, [0, 1])
    remoteness = np.log(np.maximum(distance, LEAST_DISTANCE) / LEAST_DISTANCE)
    # The first three are enlarged, so that the penalty on the many terms of chemistry leaves them free.
    return np.column_stack([5 * remoteness, 20 * position, 20 * position**0.5, shipped_networks().inputs(weights)])
