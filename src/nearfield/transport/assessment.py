"""The release through a buffer, with bands from the uncertainty of its parameters."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nearfield.results import Result
from nearfield.transport.barrier import MOST_DECAY_LENGTHS, Barrier, Release
from nearfield.transport.clay_body import YEAR
from nearfield.transport.intervals import Interval, quantiles
from nearfield.transport.solver import ARRIVAL

SAMPLES = 401
BREAKTHROUGH = 0.01
LIMITS = (
    "One nuclide, with no daughters; saturated clay that does not change; linear sorption; no advection. "
    "This is a scoping calculation, not a safety assessment."
)


@dataclass(frozen=True)
class BufferDraws:
    """Joint draws for a buffer, with sentences on their `origin` and `warnings` about it."""

    De: np.ndarray
    alpha: np.ndarray
    accessible_porosity: np.ndarray
    origin: list[str]
    warnings: list[str]
    simulated: bool = False


def spread(interval: Interval, level: float, rng: np.random.Generator) -> np.ndarray:
    """Return evenly stratified draws, in random order, from a log-normal whose halves reach the interval's ends."""
    if interval.lower == interval.upper:
        return np.full(SAMPLES, interval.value)
    scores = ndtri((rng.permutation(SAMPLES) + 0.5) / SAMPLES) / ndtri(0.5 + level / 2)
    return interval.value * (np.where(scores < 0, interval.lower, interval.upper) / interval.value) ** np.abs(scores)


@dataclass(frozen=True, repr=False)
class Assessment(Result):
    """`estimates` are in SI, and a breakthrough that never comes is infinite. `curve` is in years."""

    barrier: Barrier
    parameters: BufferDraws
    level: float
    estimates: dict[str, Interval]
    curve: pd.DataFrame
    warnings: list[str]

    @property
    def shown(self) -> dict[str, tuple[Interval, str]]:
        """Each estimate in the unit that a reader expects."""
        amount = self.barrier.counted_in
        units = {
            "breakthrough_time": (1 / YEAR, "yr"),
            "peak_flux": (YEAR, f"{amount}/m²/yr"),
            "peak_rate": (YEAR, f"{amount}/yr"),
            "released": (1.0, amount),
            "fraction_released": (1.0, ""),
            "De": (1.0, "m²/s"),
            "alpha": (1.0, ""),
        }
        return {name: (self.estimates[name].times(factor), unit) for name, (factor, unit) in units.items()}

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"quantity": name, **asdict(each), "unit": unit} for name, (each, unit) in self.shown.items()
        )

    @property
    def values(self) -> dict[str, Any]:
        """Return the results in SI, for JSON, which writes a time that never comes as null."""
        estimates = {
            name: {end: value if math.isfinite(value) else None for end, value in asdict(interval).items()}
            for name, interval in self.estimates.items()
        }
        return estimates | {
            "level": self.level,
            "counted_in": self.barrier.counted_in,
            "decay_constant": self.barrier.decay,
            "duration": self.barrier.duration,
            "origin": self.parameters.origin,
            "warnings": self.warnings,
            "limits": LIMITS,
            "simulated": self.parameters.simulated,
        }

    @property
    def summary(self) -> list[str]:
        label = " (from simulated data)" if self.parameters.simulated else ""
        title = (
            f"{self.barrier.nuclide} over {self.barrier.duration / YEAR:.3g} years, with {self.level:.0%} bands{label}."
        )
        return [title, *self.parameters.origin, LIMITS]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"results": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table


def assess(barrier: Barrier, parameters: BufferDraws, level: float) -> Assessment:
    """Return the release for each draw of the parameters, summed up as medians and bands."""
    pairs, which = np.unique(np.column_stack([parameters.De, parameters.alpha]), axis=0, return_inverse=True)
    releases = [Release(barrier, De, alpha) for De, alpha in pairs]
    first = min(ARRIVAL * min(release.stack.crossing_time for release in releases), barrier.duration / 100)
    times = np.geomspace(first, barrier.duration, 200)
    figures = pd.DataFrame([_figures(release) for release in releases]).iloc[which.ravel()]
    estimates = {str(name): Interval.of(column.to_numpy(), level) for name, column in figures.items()}
    estimates |= {"De": Interval.of(parameters.De, level), "alpha": Interval.of(parameters.alpha, level)}
    curve = {"time (yr)": times / YEAR}
    for name, unit, values in (
        ("rate", f"{barrier.counted_in}/yr", [release.rate(times) * YEAR for release in releases]),
        ("released", barrier.counted_in, [release.released(times) for release in releases]),
    ):
        bands = quantiles(np.array(values)[which.ravel()], level)
        curve |= {f"{name}{end} ({unit})": band for end, band in zip(("", " lower", " upper"), bands, strict=True)}
    warnings = list(parameters.warnings)
    if stopped := np.mean([not releases[index].resolved for index in which.ravel()]):
        warnings.append(
            f"In {stopped:.0%} of the samples the buffer is over {MOST_DECAY_LENGTHS:g} decay lengths thick. Less than "
            "1e-10 of what enters it gets through, which is reported as zero, with no breakthrough."
        )
    if barrier.duration < estimates["breakthrough_time"].value < math.inf:
        warnings.append("The breakthrough comes after the end of the period, so most of the release is not counted.")
    return Assessment(barrier, parameters, level, estimates, pd.DataFrame(curve), warnings)


def rise_time(release: Release, share: float) -> float:
    """Return when the rate first reaches a share of its highest value, even if that is after the period."""
    times = np.geomspace(ARRIVAL * release.stack.crossing_time, release.settling_time, 400)
    rates = release.rate(times)
    if not rates.any():
        return math.inf
    after = int(np.argmax(rates >= share * rates.max()))
    around = slice(max(after - 1, 0), after + 1)
    return float(np.interp(math.log(share * rates.max()), np.log(rates[around] + 1e-300), times[around]))


def _figures(release: Release) -> dict[str, float]:
    barrier = release.barrier
    end = min(release.settling_time, barrier.duration)
    peak = release.rate(np.geomspace(min(ARRIVAL * release.stack.crossing_time, end), end, 400)).max()
    released = release.released(np.array([barrier.duration]))[0]
    return {
        "breakthrough_time": rise_time(release, BREAKTHROUGH),
        "peak_flux": peak / barrier.buffer.outer_face,
        "peak_rate": peak,
        "released": released,
        "fraction_released": min(released / release.supplied(barrier.duration), 1.0),
    }
