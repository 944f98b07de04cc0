"""The physics model, fitted to published values, with the band that a new laboratory's value should fall in."""

from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from statistics import NormalDist

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import approx_fprime, least_squares

from nearfield.materials.clay.literature import Point, Trend, published_points, published_trends
from nearfield.materials.clay.physics import Conditions, Parameters, effective_diffusivity

# All spreads are standard deviations of natural logarithms. Laboratories differ by a factor of 2 as a rule.
LABORATORY_SPREAD = float(np.log(2))
REPEAT_SPREAD = 0.25
# Too few values are published to fix every parameter, so each is held near its starting value by this much.
PRIOR_SPREADS = {
    "porosity_exponent": 0.1,
    "alignment": 0.25,
    "divalent_gain": 0.25,
    "exclusion_exponent": 0.15,
    "closing_charge": 0.15,
    "cation_mobility": 0.3,
    "most_enrichment": 0.4,
    "activation_energy": 0.2,
}
# A clay with published anion values gets its own exposure, almost freely. Any other has 1, less surely.
OWN_EXPOSURE_SPREAD = 2.0
UNKNOWN_EXPOSURE_SPREAD = 0.3
# A clay without a name may be like GMZ, which lets ten or more times as many anions through.
UNNAMED_EXPOSURE_SPREAD = 0.7
# The model knows a cation only by its charge, though the clay prefers some to others. Per unit of charge.
SELECTIVITY_SPREAD = 0.45
_COUNT = len(fields(Parameters))


@dataclass(frozen=True)
class Calibration:
    """`logs` holds the logarithms of the parameters, then of the exposure of each of `clays`."""

    logs: np.ndarray
    covariance: np.ndarray
    clays: list[str]

    @property
    def parameters(self) -> Parameters:
        return _parameters(self.logs)

    def in_clay(self, conditions: Conditions, clay: str) -> Conditions:
        """Return the conditions with what calibration has learnt of this clay."""
        return _exposed(conditions, clay, self.clays, self.logs)

    def band(self, conditions: Conditions, clay: str, level: float) -> tuple[float, float]:
        """Return De, and the factor either side of it that holds a new laboratory's value with probability `level`."""

        def ln_De(logs: np.ndarray, exposure: float = 1.0) -> float:
            exposed = _exposed(replace(conditions, exposure=exposure), clay, self.clays, logs)
            return float(np.log(effective_diffusivity(exposed, _parameters(logs))))

        slopes = approx_fprime(self.logs, ln_De, 1e-6)
        exposure_spread = UNKNOWN_EXPOSURE_SPREAD if clay else UNNAMED_EXPOSURE_SPREAD
        other_clay = ln_De(self.logs, np.exp(exposure_spread)) - ln_De(self.logs)
        variance = slopes @ self.covariance @ slopes + LABORATORY_SPREAD**2 + REPEAT_SPREAD**2 + other_clay**2
        variance += (SELECTIVITY_SPREAD * np.maximum(conditions.charge, 0)) ** 2
        reach = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance)
        return float(np.exp(ln_De(self.logs))), float(np.exp(reach))


def calibrate(points: list[Point], trends: list[Trend]) -> Calibration:
    """Return the most probable parameters, and their covariance. The values of one source share an offset."""
    clays = sorted({point.clay for point in points if point.conditions.charge < 0})
    start = np.concatenate([np.log(astuple(Parameters())), np.zeros(len(clays))])
    spreads = [PRIOR_SPREADS[field.name] for field in fields(Parameters)] + [OWN_EXPOSURE_SPREAD] * len(clays)
    sources = np.array([point.source for point in points])
    noise = LABORATORY_SPREAD**2 * (sources[:, None] == sources) + REPEAT_SPREAD**2 * np.eye(len(points))
    root = np.linalg.cholesky(noise)

    def misfits(logs: np.ndarray) -> np.ndarray:
        parameters = _parameters(logs)
        ratios = [
            effective_diffusivity(_exposed(point.conditions, point.clay, clays, logs), parameters) / point.De
            for point in points
        ]
        of_trends = [(trend.modelled(parameters) - trend.value) / trend.spread for trend in trends]
        return np.concatenate(
            [solve_triangular(root, np.log(np.array(ratios)), lower=True), of_trends, (logs - start) / spreads]
        )

    fit = least_squares(misfits, start)
    return Calibration(fit.x, np.linalg.inv(fit.jac.T @ fit.jac), clays)


@cache
def published_calibration() -> Calibration:
    """Return the calibration on all that ships with the package."""
    return calibrate(published_points(), published_trends())


def _parameters(logs: np.ndarray) -> Parameters:
    return Parameters(*np.exp(logs[:_COUNT]).tolist())


def _exposed(conditions: Conditions, clay: str, clays: list[str], logs: np.ndarray) -> Conditions:
    return replace(conditions, exposure=np.exp(logs[_COUNT + clays.index(clay)])) if clay in clays else conditions
