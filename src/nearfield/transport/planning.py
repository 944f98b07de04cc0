"""How long to run a cell and when to sample it, for an expected De and α."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.results import Result
from nearfield.transport.cell import Cell, Schedule, amounts_found
from nearfield.transport.cell_result import STEADY_LAGS
from nearfield.transport.clay_body import DAY
from nearfield.transport.curve import FEWEST_SAMPLES, MOST_SAMPLES, Curve
from nearfield.transport.fitting import FASTEST_DE, fit_curve
from nearfield.transport.intervals import Interval
from nearfield.transport.solver import time_lag

# Twice the time to a steady flux: the run still gets there if Da is half of what was expected.
RUN_LAGS = 2 * STEADY_LAGS
FIRST_SAMPLE_LAGS = 0.3
TRIALS = 7


@dataclass(frozen=True, repr=False)
class CellPlan(Result):
    """`lag` and `duration` are in seconds. The precisions are relative half-widths of 90% intervals."""

    samples: pd.DataFrame
    lag: float
    duration: float
    noise: float
    De_precision: float
    alpha_precision: float

    @property
    def summary(self) -> list[str]:
        return [
            f"The time lag is {self.lag / DAY:.3g} days, and the flux is steady after "
            f"{STEADY_LAGS * self.lag / DAY:.3g}. Run for {self.duration / DAY:.3g} days.",
            f"With {self.noise:.0%} error in each sample, simulated runs fix De to ±{self.De_precision:.1%} "
            f"and α to ±{self.alpha_precision:.1%} (90% intervals).",
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"samples": self.samples}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.samples


def plan_run(cell: Cell, De: float, alpha: float, samples: int, noise: float) -> CellPlan:
    """Return a schedule that is dense on the rise, which fixes α, and sparse on the plateau, which fixes De."""
    if not (1e-17 <= De <= FASTEST_DE and 1e-3 <= alpha <= 1e5):
        raise InputError(f"De must be 1e-17 to {FASTEST_DE:g} m²/s and α 0.001 to 1e5; they are {De:g} and {alpha:g}.")
    if not FEWEST_SAMPLES <= samples <= MOST_SAMPLES:
        raise InputError(f"A plan takes {FEWEST_SAMPLES} to {MOST_SAMPLES} samples, not {samples}.")
    if not 0.005 <= noise <= 0.2:
        raise InputError(f"The noise is a fraction from 0.005 to 0.2, and is {noise:g}. For 3%, give 0.03.")
    lag = time_lag(cell.stack(De, alpha))
    schedule = Schedule.regular(cell, lag * np.linspace(FIRST_SAMPLE_LAGS**0.5, RUN_LAGS**0.5, samples) ** 2)
    found = amounts_found(cell, De, alpha, schedule)
    unit = cell.source.concentration.counted_in
    table = {
        "time (d)": schedule.times / DAY,
        f"expected in receiver ({unit})": found,
        f"expected cumulative ({unit})": schedule.cumulative(found),
    }
    if cell.receiver.volume:
        table[f"expected concentration ({unit}/L)"] = found / cell.receiver.volume / 1000
    rng, widths = np.random.default_rng(0), []
    for _ in range(TRIALS):
        measured = schedule.cumulative(found * rng.normal(1, noise, samples))
        posterior = fit_curve(cell, Curve("The planned run", schedule, measured), rng)
        intervals = [Interval.of(draws, 0.9) for draws in (posterior.De, posterior.alpha)]
        widths.append([(interval.upper - interval.lower) / 2 / interval.value for interval in intervals])
    return CellPlan(pd.DataFrame(table), lag, float(schedule.times[-1]), noise, *np.median(widths, axis=0))
