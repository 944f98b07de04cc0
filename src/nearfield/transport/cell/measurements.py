"""The four things that are measured on a cell. Each knows its counterpart in a run, and the errors that it may have."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from nearfield.transport.cell.file import Cell, Side
from nearfield.transport.cell.noise import (
    Noise,
    curve_noises,
    informative_points,
    last_clear,
    reading_noises,
    spaced_points,
    steps,
)
from nearfield.transport.cell.run import CellRun, Schedule
from nearfield.transport.solver import time_lag

FEWEST_SAMPLES, MOST_SAMPLES = 5, 1000


@dataclass(frozen=True)
class CellMeasurement(ABC):
    """One table. `remarks` say how anything that could be read in two ways was read, and `notes` what was not used."""

    KIND: ClassVar[str]

    name: str
    values: np.ndarray
    remarks: tuple[str, ...] = field(default=(), kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    simulated: bool = field(default=False, kw_only=True)

    @property
    def file_name(self) -> str:
        return Path(self.name).name

    @property
    def height(self) -> float:
        return float(self.values.max())

    @abstractmethod
    def modelled(self, run: CellRun) -> np.ndarray:
        """Return what the run gives for `values`."""

    def baseline(self, cell: Cell) -> float:
        """Return what would be read if nothing diffused."""
        return 0.0

    @abstractmethod
    def likely_Da(self, cell: Cell, duration: float) -> np.ndarray:
        """Return values of Da from which to start the search."""

    def points(self, expected: np.ndarray) -> np.ndarray:
        """Return the positions that the fit uses. Those between are summed into the next."""
        return spaced_points(0, max(last_clear(self.values), 2))

    def compared(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return the numbers whose errors `noises` describes."""
        return steps(np.cumsum(values), points)

    def noises(self, run: CellRun, points: np.ndarray) -> list[Noise]:
        return reading_noises(self.modelled(run), points)

    def chance_miss(self, misses: np.ndarray) -> float:
        """Return a miss that independent errors, as large as the scatter between neighbours, would rarely exceed."""
        return float(4 * np.diff(misses).std() / np.sqrt(2))


@dataclass(frozen=True)
class Curve(CellMeasurement):
    """`values` is the cumulative amount that has left the sample."""

    schedule: Schedule

    @abstractmethod
    def found(self, run: CellRun) -> np.ndarray:
        """Return the amount in the sampled water at each sampling."""

    def modelled(self, run: CellRun) -> np.ndarray:
        return self.schedule.cumulative(self.found(run))

    def compared(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        return steps(values, points)

    def noises(self, run: CellRun, points: np.ndarray) -> list[Noise]:
        return curve_noises(self.found(run), self.schedule, points)

    def chance_miss(self, misses: np.ndarray) -> float:
        return float(1.5 * np.sqrt(np.square(np.diff(misses, 2)).sum() / 2))


@dataclass(frozen=True)
class Breakthrough(Curve):
    """`summed` says that the table gave readings of the receiver, which were added up as the cell file describes."""

    KIND = "breakthrough"

    summed: bool = False

    def found(self, run: CellRun) -> np.ndarray:
        return run.received(self.schedule)

    def likely_Da(self, cell: Cell, duration: float) -> np.ndarray:
        return time_lag(cell.sample.stack(1.0, 1.0)) / self.schedule.times[-1] / np.geomspace(0.003, 3, 8)

    def points(self, expected: np.ndarray) -> np.ndarray:
        return informative_points(expected, self.values, self.schedule)

    @property
    def rises(self) -> bool:
        """Whether the curve ends clearly above where the scatter of its steps could have taken it."""
        scatter = np.median(np.abs(np.diff(self.values, 2)))
        return bool(self.values[-1] > 3 * scatter * np.sqrt(len(self.values)))


@dataclass(frozen=True)
class Washout(Curve):
    """Out-diffusion. Its times count from the change to clean water."""

    KIND = "out-diffusion"

    side: Side

    def found(self, run: CellRun) -> np.ndarray:
        return run.washed_out(self.schedule, self.side)

    def likely_Da(self, cell: Cell, duration: float) -> np.ndarray:
        return _any_Da(cell, self.schedule)

    def points(self, expected: np.ndarray) -> np.ndarray:
        return spaced_points(0, max(last_clear(np.diff(self.values, prepend=0.0)), FEWEST_SAMPLES - 1))


@dataclass(frozen=True)
class Depletion(CellMeasurement):
    """`values` is the source's concentration, just before any renewal at that time."""

    KIND = "depletion"

    schedule: Schedule

    def modelled(self, run: CellRun) -> np.ndarray:
        return run.source_concentration(self.schedule.times)

    def baseline(self, cell: Cell) -> float:
        return cell.source.strength

    def likely_Da(self, cell: Cell, duration: float) -> np.ndarray:
        return _any_Da(cell, self.schedule)


@dataclass(frozen=True)
class Profile(CellMeasurement):
    """`values` is the amount per kg of dry clay in each slice, nearest the source first.

    Where the source's concentration is unknown, they are in the table's own `unit`, and α only sets their level.
    """

    KIND = "profile"

    starts: np.ndarray
    ends: np.ndarray
    unit: str

    @property
    def depths(self) -> np.ndarray:
        return (self.starts + self.ends) / 2

    def modelled(self, run: CellRun) -> np.ndarray:
        content, cell = run.content(self.starts, self.ends), run.cell
        if cell.source.concentration and cell.sample.dry_density:
            return content / cell.sample.dry_density
        return content * (np.abs(self.values) @ (self.ends - self.starts) if cell.source.is_thin else self.height)

    def likely_Da(self, cell: Cell, duration: float) -> np.ndarray:
        amounts = np.where(self.values > 0.05 * self.height, self.values, 0) * (self.ends - self.starts)
        return (np.abs(self.depths) @ amounts / amounts.sum()) ** 2 / duration * np.geomspace(30, 0.1, 7)


def _any_Da(cell: Cell, schedule: Schedule) -> np.ndarray:
    """From crossing the sample many times over during the schedule, to entering a three-hundredth of it."""
    return cell.sample.path**2 / schedule.times[-1] * np.append(np.geomspace(30, 0.05, 9), [1e-2, 1e-3, 1e-5])
