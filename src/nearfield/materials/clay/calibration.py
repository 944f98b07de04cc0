"""The physics model, fitted to published values, with the band that a new laboratory's value should fall in."""

from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import approx_fprime, least_squares

from nearfield.materials.clay.literature import Point, Trend, published_points, published_trends
from nearfield.materials.clay.physics import Conditions, Parameters, accessible_porosity, effective_diffusivity
from nearfield.materials.clay.species import NO_HYDROLYSIS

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
    "further_exclusion": 0.6,
    "edge_binding": 1.5,
    "exchange_gain": 1.0,
}
# A clay with published anion values gets its own exposure, almost freely. Any other has 1, less surely.
OWN_EXPOSURE_SPREAD = 2.0
UNKNOWN_EXPOSURE_SPREAD = 0.3
# A clay without a name may be like GMZ, which lets ten or more times as many anions through.
UNNAMED_EXPOSURE_SPREAD = 0.7
# The model knows no selectivity among cations of one charge. Per unit of charge.
SELECTIVITY_SPREAD = 0.45
# In acid water a cation that hydrolyses may be exchangeable after all. That lies this many spreads above the model.
ALL_EXCHANGEABLE_SPREADS = 3
# One value backs an anion of charge -2. Each doubling of the charge, up to -4, adds this share of the exclusion at -1.
MULTIVALENT_SPREAD = 0.5
_COUNT = len(PRIOR_SPREADS)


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

    def exposure(self, clay: str) -> float:
        return float(np.exp(self.logs[_COUNT + self.clays.index(clay)])) if clay in self.clays else 1.0

    def band(self, conditions: Conditions, clay: str, level: float, doubt: float = 0.0) -> tuple[float, float]:
        """Return De, and the factor either side of it that holds a new laboratory's value with probability `level`.

        `doubt` is a further spread, such as that of an assumed Dw.
        """

        def ln_De(logs: np.ndarray, **changes: float) -> float:
            exposed = _exposed(replace(conditions, **changes), clay, self.clays, logs)
            return float(np.log(effective_diffusivity(exposed, _parameters(logs))))

        slopes = approx_fprime(self.logs, ln_De, 1e-6)
        exposure_spread = UNKNOWN_EXPOSURE_SPREAD if clay else UNNAMED_EXPOSURE_SPREAD
        other_clay = ln_De(self.logs, exposure=np.exp(exposure_spread)) - ln_De(self.logs)
        variance = slopes @ self.covariance @ slopes + LABORATORY_SPREAD**2 + REPEAT_SPREAD**2 + other_clay**2
        variance += doubt**2 + (SELECTIVITY_SPREAD * np.clip(conditions.charge, 0, 3)) ** 2
        variance += ((ln_De(self.logs, hydrolysis=NO_HYDROLYSIS) - ln_De(self.logs)) / ALL_EXCHANGEABLE_SPREADS) ** 2
        if conditions.charge < -1:
            monovalent = self.in_clay(replace(conditions, charge=-1), clay)
            exclusion = np.log(accessible_porosity(monovalent, self.parameters) / conditions.porosity)
            variance += np.log2(min(-conditions.charge, 4)) ** 2 * (
                (MULTIVALENT_SPREAD * exclusion) ** 2 + REPEAT_SPREAD**2
            )
        reach = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance)
        return float(np.exp(ln_De(self.logs))), float(np.exp(reach))


def calibrate(points: list[Point], trends: list[Trend]) -> Calibration:
    """Return the most probable parameters, and their covariance. The values of one source share an offset."""
    clays = sorted({point.clay for point in points if point.conditions.charge < 0})
    start = np.concatenate([np.log([getattr(Parameters(), name) for name in PRIOR_SPREADS]), np.zeros(len(clays))])
    spreads = [*PRIOR_SPREADS.values()] + [OWN_EXPOSURE_SPREAD] * len(clays)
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
    return Parameters(**dict(zip(PRIOR_SPREADS, np.exp(logs).tolist(), strict=False)))


def _exposed(conditions: Conditions, clay: str, clays: list[str], logs: np.ndarray) -> Conditions:
    return replace(conditions, exposure=np.exp(logs[_COUNT + clays.index(clay)])) if clay in clays else conditions
