"""Which experiment suits a tracer, how long to run it, and when to sample or how to slice it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.results import Result
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.fitting import fit_experiment
from nearfield.transport.cell.measurements import (
    FEWEST_SAMPLES,
    MOST_SAMPLES,
    Breakthrough,
    CellMeasurement,
    Depletion,
    Profile,
)
from nearfield.transport.cell.run import CellRun, History, Schedule, amounts_found
from nearfield.transport.cell.time_lag import STEADY_LAGS
from nearfield.transport.clay_body import DAY, FASTEST_DE
from nearfield.transport.intervals import Interval
from nearfield.transport.solver import time_lag

# Twice the time to a steady flux: the run still gets there if Da is half of what was expected.
RUN_LAGS = 2 * STEADY_LAGS
FIRST_SAMPLE_LAGS = 0.3
TRIALS = 5
# A profile from a constant source has fallen to 0.5% at this many times √(Da·t).
PROFILE_REACH = 4
# In m. Thinner slices than this need abrasive peeling.
THINNEST_CUT = 2e-4
# A source that falls by this many times the error of a sample is worth following.
CLEAR_DEPLETION = 3
THROUGH, IN = "through-diffusion", "in-diffusion"


@dataclass(frozen=True, repr=False)
class CellPlan(Result):
    """`lag` and `duration` are in seconds. `precision` holds relative half-widths of 90% intervals."""

    experiment: str
    advice: list[str]
    samples: pd.DataFrame
    lag: float
    duration: float
    noise: float
    precision: dict[str, float]

    @property
    def summary(self) -> list[str]:
        fixed = [f"{name} to ±{width:.1%}" for name, width in self.precision.items() if width < 1]
        free = [name for name, width in self.precision.items() if width >= 1]
        outcome = f"fix {', '.join(fixed)} (90% intervals)" if fixed else "fix nothing"
        outcome += f", but not {' or '.join(free)}" if fixed and free else ""
        return [*self.advice, f"With {self.noise:.0%} error in each sample, simulated runs {outcome}."]

    @property
    def values(self) -> dict[str, object]:
        return {"experiment": self.experiment, "lag": self.lag, "duration": self.duration, "precision": self.precision}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"samples": self.samples}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.samples


def plan_run(cell: Cell, De: float, alpha: float, samples: int, noise: float, longest: float) -> CellPlan:
    """Advise through-diffusion if its flux settles within `longest` seconds, and otherwise in-diffusion."""
    if not (1e-17 <= De <= FASTEST_DE and 1e-3 <= alpha <= 1e6):
        raise InputError(f"De must be 1e-17 to {FASTEST_DE:g} m²/s and α 0.001 to 1e6; they are {De:g} and {alpha:g}.")
    if not FEWEST_SAMPLES <= samples <= MOST_SAMPLES:
        raise InputError(f"A plan takes {FEWEST_SAMPLES} to {MOST_SAMPLES} samples, not {samples}.")
    if not 0.005 <= noise <= 0.2:
        raise InputError(f"The noise is a fraction from 0.005 to 0.2, and is {noise:g}. For 3%, give 0.03.")
    if not 0 < longest < math.inf:
        raise InputError("`days` is the longest that the cell can run, and must be above zero.")
    if not cell.source.concentration:
        raise InputError("A plan needs the concentration under [source] in the cell file. Add it.")
    lag = time_lag(cell.stack(De, alpha))
    if STEADY_LAGS * lag <= longest and not cell.receiver.closed:
        return _through(cell, De, alpha, lag, min(RUN_LAGS * lag, longest), samples, noise)
    return _in_diffusion(cell, De, alpha, lag, longest, samples, noise)


def _through(cell: Cell, De: float, alpha: float, lag: float, duration: float, samples: int, noise: float) -> CellPlan:
    """The schedule is dense on the rise, which fixes α, and sparse on the plateau, which fixes De."""
    times = np.linspace(math.sqrt(FIRST_SAMPLE_LAGS * lag), math.sqrt(duration), samples) ** 2
    schedule, unit = Schedule.regular(cell.receiver, times), cell.source.unit
    found = amounts_found(cell, De, alpha, schedule)
    table = {
        "time (d)": times / DAY,
        f"expected in receiver ({unit})": found,
        f"expected cumulative ({unit})": schedule.cumulative(found),
    }
    if cell.receiver.volume:
        table[f"expected concentration ({unit}/L)"] = found / cell.receiver.volume / 1000
    advice = [
        f"Use {THROUGH}. The time lag is {lag / DAY:.3g} days, and the flux is steady after "
        f"{STEADY_LAGS * lag / DAY:.3g}. Run for {duration / DAY:.3g} days."
    ]

    def trial(rng: np.random.Generator) -> list[CellMeasurement]:
        return [Breakthrough("The planned run", schedule.cumulative(found * rng.normal(1, noise, samples)), schedule)]

    precision = _precision(cell.but(duration=None), trial)
    return CellPlan(THROUGH, advice, pd.DataFrame(table), lag, duration, noise, precision)


def _in_diffusion(
    cell: Cell, De: float, alpha: float, lag: float, longest: float, samples: int, noise: float
) -> CellPlan:
    """The run ends as the profile nears the far face, or when time is up."""
    if not cell.sample.dry_density:
        raise InputError(f"This tracer needs {IN}, whose plan needs dry_density under [sample]. Add it.")
    duration = min((cell.sample.path / PROFILE_REACH) ** 2 * alpha / De, longest)
    edges = np.linspace(0, PROFILE_REACH * math.sqrt(De / alpha * duration), samples + 1)
    times = duration * (np.arange(1, samples + 1) / samples) ** 2
    schedule = Schedule(times, np.zeros(samples), np.zeros(samples, bool))
    run, unit = CellRun(cell, History(schedule, duration, earliest=times[0]), De, alpha), cell.source.unit
    per_mass = run.content(edges[:-1], edges[1:]) / cell.sample.dry_density
    exact: list[CellMeasurement] = [Profile("The planned profile", per_mass, edges[:-1], edges[1:], f"{unit}/kg")]
    reason = f"a steady flux through the sample would take {_span(STEADY_LAGS * lag)}"
    advice = [
        f"Use {IN}: {'the far face is closed' if cell.receiver.closed else reason}. Run for {duration / DAY:.3g} days, "
        f"then cut the first {1000 * edges[-1]:.2g} mm into {samples} slices of {1000 * edges[1]:.2g} mm."
    ]
    if edges[1] < THINNEST_CUT:
        advice.append("Slices so thin need abrasive peeling. Otherwise cut fewer, or allow more `days`.")
    left = run.source_concentration(times)
    if (fall := 1 - left[-1] / cell.source.strength) > CLEAR_DEPLETION * noise and cell.source.volume:
        exact.append(Depletion("The planned source", left, schedule))
        advice.append(f"The source will fall by {fall:.0%}: sample it too, most often at first, and fit both tables.")
    table = {
        "depth (mm)": 500 * (edges[1:] + edges[:-1]),
        "thickness (mm)": 1000 * np.diff(edges),
        f"expected amount ({unit}/kg)": per_mass,
    }

    def trial(rng: np.random.Generator) -> list[CellMeasurement]:
        return [replace(each, values=each.values * rng.normal(1, noise, samples)) for each in exact]

    return CellPlan(
        IN, advice, pd.DataFrame(table), lag, duration, noise, _precision(cell.but(duration=duration), trial)
    )


def _precision(cell: Cell, trial: Callable[[np.random.Generator], list[CellMeasurement]]) -> dict[str, float]:
    rng, widths = np.random.default_rng(0), []
    for _ in range(TRIALS):
        posterior = fit_experiment(Experiment.of(cell.but(out_diffusion=None), trial(rng)), rng)
        intervals = [Interval.of(x, 0.9) for x in (posterior.De, posterior.alpha, posterior.De / posterior.alpha)]
        widths.append([(interval.upper - interval.lower) / 2 / interval.value for interval in intervals])
    return dict(zip(("De", "α", "Da"), np.median(widths, axis=0).tolist(), strict=True))


def _span(seconds: float) -> str:
    days = seconds / DAY
    return f"{days:.0f} days" if days < 1000 else f"{float(f'{days / 365.25:.2g}'):,g} years"
