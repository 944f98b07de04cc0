"""The release of one nuclide, with bands from the uncertainty of its parameters."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.parallel import run_tasks
from nearfield.results import Result
from nearfield.transport.barrier.assembly import InBuffer, buffer_samples
from nearfield.transport.barrier.case import MOST_DECAY_LENGTHS
from nearfield.transport.barrier.exact import ExactRelease
from nearfield.transport.barrier.file import Barrier
from nearfield.transport.barrier.ranges import BarrierInputs, sample_of
from nearfield.transport.barrier.ranking import leading_inputs, rank_inputs
from nearfield.transport.clay_body import YEAR
from nearfield.transport.intervals import Interval, quantiles
from nearfield.transport.nuclides import Chain, Nuclide, find_nuclide
from nearfield.transport.solver import ARRIVAL

BATCH = 250
BREAKTHROUGH = 0.01
LIMITS = (
    "One nuclide, with no daughters; saturated clay that does not change; linear sorption; no advection. "
    "This is a scoping calculation, not a safety assessment."
)


@dataclass(frozen=True, repr=False)
class Assessment(Result):
    """`estimates` are in SI, and a breakthrough that never comes is infinite. `curve` is in years.

    `daughters` are the long-lived descendants, which are not followed.
    """

    barrier: Barrier
    parameters: BarrierInputs
    level: float
    estimates: dict[str, Interval]
    curve: pd.DataFrame
    ranking: pd.DataFrame
    samples: pd.DataFrame
    daughters: list[str]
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
            "daughters_left_out": self.daughters,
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
        leading = leading_inputs(self.ranking, self.barrier.nuclide)
        moves = [f"The peak moves most with these inputs, by rank correlation: {leading}."] if leading else []
        return [title, *moves, *self.parameters.origin, LIMITS]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"results": self.table, "release": self.curve, "ranking": self.ranking, "samples": self.samples}
        return tables | {"inputs": self.parameters.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table


def known_nuclide(barrier: Barrier) -> Nuclide | None:
    """Return the file's nuclide, unless that is only a label with a half-life."""
    try:
        return find_nuclide(barrier.nuclide)
    except InputError:
        return None


def barrier_samples(barrier: Barrier, parameters: BarrierInputs) -> list[Barrier]:
    """Return the barrier as stated, and then as each sample has it."""
    source, outer = parameters.all_of(barrier.source, "source"), parameters.all_of(barrier.outer, "outer")
    own = {"half_life": parameters.of(barrier, "half_life")} if barrier.half_life else {}
    return [
        sample_of(barrier, own, index).but(
            buffer=buffer, source=sample_of(barrier.source, source, index), outer=sample_of(barrier.outer, outer, index)
        )
        for index, buffer in enumerate(buffer_samples(barrier.buffer, parameters))
    ]


def assess(barriers: list[Barrier], in_buffer: InBuffer, parameters: BarrierInputs, level: float) -> Assessment:
    """Return the release in each of `barrier_samples`, summed up as medians and bands."""
    barrier, count = barriers[0], parameters.count if parameters.uncertain else 0
    cases = list(zip(barriers, in_buffer.De, in_buffer.alpha, strict=True))[: count + 1]
    fastest = min(each.buffer.path**2 * alpha / De for each, De, alpha in cases)
    times = np.geomspace(min(ARRIVAL * fastest, barrier.duration / 100), barrier.duration, 200)
    batches = [(cases[start : start + BATCH], times) for start in range(0, len(cases), BATCH)]
    runs = [run for batch in run_tasks(_run, batches, "Samples of the release" if count else "") for run in batch]
    drawn = slice(1, None) if count else slice(0, 1)
    figures, resolved, rates, released = (np.array(part) for part in zip(*runs, strict=True))
    figures = pd.DataFrame(list(figures)).assign(De=in_buffer.De[: count + 1], alpha=in_buffer.alpha[: count + 1])
    estimates = {str(name): Interval.of(column.to_numpy()[drawn], level) for name, column in figures.items()}
    peaks, nuclide = figures["peak_rate"].to_numpy()[1:] * YEAR, known_nuclide(barrier)
    daughters = Chain.of([nuclide.name]).names[1:] if nuclide else []
    return Assessment(
        barrier,
        parameters,
        level,
        estimates,
        _curve(barrier, times, rates, released, level),
        rank_inputs(parameters, {barrier.nuclide: peaks}, level, lambda drawn, peak: True),
        parameters.samples.head(count).assign(**{f"peak ({barrier.counted_in}/yr)": peaks}),
        daughters,
        parameters.warnings + _warnings(barrier, 1 - resolved[drawn].mean(), estimates, daughters),
    )


def _curve(barrier: Barrier, times: np.ndarray, rates: np.ndarray, released: np.ndarray, level: float) -> pd.DataFrame:
    """Return the stated run, which is the first row of `rates` and `released`, beside the bands of any others."""

    def with_bands(runs: np.ndarray) -> list[np.ndarray]:
        return [runs[0], *quantiles(runs[1:] if len(runs) > 1 else runs, level)]

    curve = {"time (yr)": times / YEAR, "nuclide": barrier.nuclide}
    for unit, factor in _units(barrier).items():
        names = [f"{name} ({unit}/yr)" for name in ("rate", "median", "lower", "upper")]
        curve |= dict(zip(names, with_bands(rates * factor * YEAR), strict=True))
    names = [f"released{end} ({barrier.counted_in})" for end in ("", " median", " lower", " upper")]
    return pd.DataFrame(curve | dict(zip(names, with_bands(released), strict=True)))


def _run(cases: list[tuple[Barrier, float, float]], times: np.ndarray) -> list[tuple[Any, ...]]:
    releases = (ExactRelease(*case) for case in cases)
    return [(_figures(each), each.resolved, each.rate(times), each.released(times)) for each in releases]


def _figures(release: ExactRelease) -> dict[str, float]:
    barrier = release.barrier
    end = min(release.settling_time, barrier.duration)
    peak = release.rate(np.geomspace(min(ARRIVAL * release.stack.crossing_time, end), end, 400)).max()
    released = release.released(np.array([barrier.duration]))[0]
    return {
        "breakthrough_time": release.rise_time(BREAKTHROUGH),
        "peak_flux": peak / barrier.buffer.outer_face,
        "peak_rate": peak,
        "released": released,
        "fraction_released": min(released / release.supplied(barrier.duration), 1.0),
    }


def _units(barrier: Barrier) -> dict[str, float]:
    """Return how many of each unit make one of the file's own."""
    in_a_mole, nuclide = barrier.in_a_mole, known_nuclide(barrier)
    own = (in_a_mole | {"kg": nuclide.molar_mass if nuclide else 0.0}).get(barrier.counted_in)
    return ({unit: count / own for unit, count in in_a_mole.items()} if own else {}) | {barrier.counted_in: 1.0}


def _warnings(barrier: Barrier, stopped: float, estimates: dict[str, Interval], daughters: list[str]) -> list[str]:
    warnings = []
    if stopped:
        warnings.append(
            f"In {stopped:.0%} of the samples the buffer is over {MOST_DECAY_LENGTHS:g} decay lengths thick. Less than "
            "1e-10 of what enters it gets through, which is reported as zero, with no breakthrough."
        )
    if barrier.duration < estimates["breakthrough_time"].value < math.inf:
        warnings.append("The breakthrough comes after the end of the period, so most of the release is not counted.")
    if daughters:
        warnings.append(
            f"The daughters of {barrier.nuclide} are left out, and may release far more than it does: "
            f"{', '.join(daughters)}. A file with an [inventory] section follows them."
        )
    return warnings
