"""What a cell's fit means: porosities and Kd, the classical time-lag line, and reasons for doubt."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nearfield.results import Result
from nearfield.transport.cell import Cell
from nearfield.transport.clay_body import DAY, distribution_coefficient
from nearfield.transport.curve import Curve
from nearfield.transport.fitting import Posterior
from nearfield.transport.intervals import Interval
from nearfield.transport.noise import CORRELATED, DRIFTING
from nearfield.transport.solver import Stack, time_lag

UNITS = {"De": "m²/s", "alpha": "", "Da": "m²/s", "total_porosity": "", "accessible_porosity": "", "Kd": "m³/kg"}
# In a slab the flux is within 2% of steady after this many time lags.
STEADY_LAGS = 2.8
# A systematic miss below this share of the curve's height widens the intervals, but does not reject the model.
MISFIT = 0.01


@dataclass(frozen=True)
class TimeLagLine:
    """The straight line through the curve from `start` on, and the De and α that it gives for a bare sample."""

    start: float
    slope: float
    lag: float
    De: float
    alpha: float


@dataclass(frozen=True, repr=False)
class CellFit(Result):
    """`draws` holds joint draws of each quantity in UNITS that is known. `porosity_basis` says what Kd rests on."""

    cell: Cell
    curve: Curve
    posterior: Posterior
    draws: dict[str, np.ndarray]
    porosity_basis: str
    level: float

    @property
    def Kd_assumed(self) -> bool:
        """Whether Kd is zero only because α itself was taken as the accessible porosity."""
        return self.draws.get("accessible_porosity") is self.draws["alpha"]

    @cached_property
    def estimates(self) -> dict[str, Interval]:
        return {name: Interval.of(draws, self.level) for name, draws in self.draws.items()}

    @property
    def stack(self) -> Stack:
        return self.cell.stack(self.estimates["De"].value, self.estimates["alpha"].value)

    @cached_property
    def lags_run(self) -> float:
        """The length of the run, in time lags of the sample with its filters."""
        return float(self.curve.schedule.times[-1]) / time_lag(self.stack)

    @property
    def filter_share(self) -> float:
        """The filters' share of the resistance to diffusion."""
        resistances = self.stack.resistances
        return float(1 - resistances[1 if self.cell.source.filter else 0] / resistances.sum())

    @property
    def largest_miss(self) -> float:
        """How far even the closest curve of the model strays from the measured one, as a share of its height."""
        return float(np.abs(self.curve.cumulative - self.posterior.closest).max() / self.curve.cumulative.max())

    @property
    def systematic(self) -> bool:
        """Whether the residuals run in waves that independent errors of the readings do not explain."""
        return self.posterior.noise.get(DRIFTING, 0) + self.posterior.noise.get(CORRELATED, 0) > 0.95

    @property
    def misfit(self) -> bool:
        return self.systematic and self.largest_miss > MISFIT

    @cached_property
    def time_lag_line(self) -> TimeLagLine | None:
        """The line through the steady part, or through the last third of a run that ended before that.

        There is none if the line has no lag, as when the source has run down or the receiver has filled.
        """
        times, cumulative = self.curve.schedule.times, self.curve.cumulative
        start = min(STEADY_LAGS * times[-1] / self.lags_run, 2 * times[-1] / 3, times[-3])
        slope, intercept = np.polyfit(times[times >= start], cumulative[times >= start], 1)
        if slope <= 0 or intercept >= 0:
            return None
        unit, lag = self.cell.sample.stack(1.0, 1.0), -intercept / slope
        De = slope * unit.resistances.sum() / self.cell.source.concentration.value
        return TimeLagLine(*map(float, (start, slope, lag, De, De * lag / time_lag(unit))))

    @cached_property
    def warnings(self) -> list[str]:
        alpha, warnings = self.estimates["alpha"], list(self.curve.remarks)
        if self.misfit:
            warnings.append(
                f"Misfit: the residuals reject the model, whose closest curve misses systematically, by up to "
                f"{self.largest_miss:.1%} of the height. Do not rely on De or α. Check that the cell file describes "
                "the source and receiver as they were; then suspect non-linear sorption, a leak or a change of species."
            )
        elif self.systematic and self.largest_miss > MISFIT / 10:
            warnings.append(
                f"The residuals are correlated, though within {self.largest_miss:.1%} of the curve's height. "
                "The intervals are widened for it."
            )
        if self.lags_run < STEADY_LAGS:
            warnings.append(
                f"The run was too short to fix α apart from De: it lasted {self.lags_run:.1f} time lags, and a steady "
                f"flux takes {STEADY_LAGS:g} ({STEADY_LAGS * time_lag(self.stack) / DAY:.3g} days). "
                "Both rest on the shape of the early curve, which the residuals can hardly test."
            )
        elif alpha.upper > 2 * alpha.lower and not self.misfit:
            warnings.append("α is not fixed to within a factor of 2. It needs more samples around the breakthrough.")
        if not (self.cell.source.filter or self.cell.receiver.filter):
            warnings.append("No filters are declared. If the cell has any, De is too low and α is biased.")
        elif self.filter_share > 0.5:
            warnings.append(
                f"The filters dominate: they make {self.filter_share:.0%} of the resistance, so De is no better than "
                "the De stated for them. Give their De_sd, or use a thicker sample."
            )
        if self.cell.source.concentration.counted_in not in ("mol", "kg") and "decay" not in self.cell.model_fields_set:
            warnings.append(
                "The tracer is counted by its activity, with no [decay]. It is taken as corrected for decay."
            )
        if self.cell.decay.constant and not self.cell.source.volume:
            warnings.append("The source is taken as topped up against decay. If it decayed too, give its volume.")
        if "Kd" in self.estimates and alpha.upper < 0.9 * self.estimates["accessible_porosity"].lower:
            warnings.append("Kd is negative: α is well below the accessible porosity. Check the densities and sizes.")
        return warnings

    @property
    def table(self) -> pd.DataFrame:
        rows = [{"quantity": name, **asdict(value), "unit": UNITS[name]} for name, value in self.estimates.items()]
        return pd.DataFrame(rows)

    @property
    def values(self) -> dict[str, Any]:
        """Return the results in SI, for JSON."""
        return {name: asdict(interval) for name, interval in self.estimates.items()} | {
            "level": self.level,
            "porosity_basis": self.porosity_basis,
            "time_lag_line": asdict(self.time_lag_line) if self.time_lag_line else None,
            "misfit": self.misfit,
            "too_short": self.lags_run < STEADY_LAGS,
            "filter_share": self.filter_share,
            "noise": self.posterior.noise,
            "warnings": self.warnings,
            "simulated": self.cell.simulated,
        }

    @property
    def summary(self) -> list[str]:
        label = " (simulated data)" if self.cell.simulated else ""
        sentences = [f"{self.curve.file_name}{label}, with {self.level:.0%} intervals.", self.porosity_basis]
        if line := self.time_lag_line:
            sentences.append(f"The classical time-lag line gives De = {line.De:.3g} m²/s and α = {line.alpha:.3g}.")
        return sentences

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"parameters": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table


def interpret(
    cell: Cell,
    curve: Curve,
    posterior: Posterior,
    charge: int | None,
    companion: np.ndarray | None,
    level: float,
    rng: np.random.Generator,
) -> CellFit:
    """Add Da, the porosities and Kd to a fit. `companion` holds draws of α from a non-sorbing anion."""
    sample, alpha = cell.sample, posterior.alpha
    draws = {"De": posterior.De, "alpha": alpha, "Da": posterior.De / alpha}
    density = rng.normal(sample.dry_density or np.nan, sample.dry_density_sd, len(alpha))
    total = 1 - density / (sample.grain_density or np.nan)
    accessible = None
    if sample.accessible_porosity:
        accessible = rng.normal(sample.accessible_porosity, sample.accessible_porosity_sd, len(alpha))
        basis = "The accessible porosity is the one stated in the cell file."
    elif companion is not None:
        accessible, basis = rng.choice(companion, len(alpha)), "The accessible porosity is α of the companion cell."
    elif sample.total_porosity is None:
        basis = "Porosities and Kd need dry_density and grain_density in the cell file."
    elif charge is not None and charge >= 0:
        accessible, basis = total, f"{cell.species} is no anion, so all of the porosity is accessible."
    elif np.mean(alpha < total) > (0.95 if charge is None else 0.5):
        accessible = alpha
        basis = "α is below the total porosity, so it is taken as an anion's accessible porosity. Kd is assumed zero."
    elif charge is None:
        accessible = total
        basis = "No known species is named, so all of the porosity is taken as accessible. For an anion, Kd is higher."
    else:
        least, most = (np.median(distribution_coefficient(alpha, porosity, density)) for porosity in (total, 0 * total))
        basis = (
            f"{cell.species} is an anion that sorbs, so Kd is only known to lie between {least:.2g} and {most:.2g} "
            "m³/kg. To fix it, give accessible_porosity or a companion."
        )
    if sample.total_porosity is not None:
        draws["total_porosity"] = total
    if accessible is not None:
        draws["accessible_porosity"] = accessible
        if sample.dry_density:
            draws["Kd"] = distribution_coefficient(alpha, accessible, density)
    return CellFit(cell, curve, posterior, draws, basis, level)
