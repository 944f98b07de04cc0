"""A cell with all that was measured on it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearfield.errors import InputError
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.measurements import (
    MOST_SAMPLES,
    Breakthrough,
    CellMeasurement,
    Depletion,
    Profile,
    Washout,
)
from nearfield.transport.cell.run import CellRun, History, Schedule
from nearfield.transport.clay_body import DAY


@dataclass(frozen=True)
class Experiment:
    """`measurements` are the tables to fit. `notes` say what was given and not used."""

    cell: Cell
    measurements: tuple[CellMeasurement, ...]
    history: History
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, cell: Cell, measurements: list[CellMeasurement]) -> Self:
        """Put the tables of one cell together, or raise if they cannot be of one cell."""
        _check_distinct(measurements)
        history = _history(cell, measurements)
        notes = [f"{each.file_name}: {text}" for each in measurements for text in each.notes]
        if cell.source.amount:
            notes.append("The source's amount is not used: the profile itself shows how much went in.")
        if cell.duration and all(isinstance(each, Breakthrough | Depletion) for each in measurements):
            notes.append("The cell file's duration is not used: it serves a profile or out-diffusion.")
        if history.washing and any(isinstance(each, Profile) for each in measurements):
            notes.append("The profile is taken as cut after the last sample of the out-diffusion.")
        for each in measurements:
            if isinstance(each, Breakthrough) and len(measurements) > 1 and not each.rises:
                notes.append(f"{each.file_name}: nothing came through, so only its sampling times are used.")
                measurements = [other for other in measurements if other is not each]
        simulated = cell.simulated or any(each.simulated for each in measurements)
        return cls(cell.but(simulated=simulated), tuple(measurements), history, tuple(notes))

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(each.file_name for each in self.measurements))

    @property
    def breakthrough(self) -> Breakthrough | None:
        return next((each for each in self.measurements if isinstance(each, Breakthrough)), None)

    @property
    def length(self) -> float:
        """The time from the start to the last measurement."""
        return self.history.duration + (self.history.washing.times[-1] if self.history.washing else 0.0)

    def run(self, De: float, alpha: float) -> CellRun:
        return CellRun(self.cell, self.history, De, alpha)

    def on(self, cell: Cell) -> Self:
        return replace(self, cell=cell)


def _history(cell: Cell, measurements: list[CellMeasurement]) -> History:
    during = [each for each in measurements if isinstance(each, Breakthrough | Depletion)]
    handling = Schedule.merged([each.schedule for each in during])
    washes = [each.schedule for each in measurements if isinstance(each, Washout)]
    last = float(handling.times[-1]) if during else 0.0
    after = [each for each in measurements if isinstance(each, Profile | Washout)]
    if after and not cell.duration and (not during or not washes):
        raise InputError(
            f"{after[0].name}: needs to know how long the source was on the sample. "
            'Add duration = "30 d", with your value, at the top of the cell file.'
        )
    if cell.duration and last > 1.02 * cell.duration:
        raise InputError(
            f"The samples go on to day {last / DAY:.4g}, but the cell file's duration is {cell.duration / DAY:.4g} "
            "days. Correct one of them."
        )
    if cell.out_diffusion and not washes and after:
        raise InputError("The cell file has [out_diffusion], and no table is of it. Give it, or remove the section.")
    duration = max(cell.duration or 0.0, last) if after else last
    if every := cell.receiver.replaced_every:
        handling = Schedule.merged([handling, _routine(cell, every, handling, duration)])
    firsts = [each.schedule.times[0] for each in measurements if isinstance(each, Depletion | Washout)]
    earliest = min([duration, *firsts]) if after or firsts else None
    return History(handling, duration, Schedule.merged(washes) if washes else None, earliest)


def _routine(cell: Cell, every: float, known: Schedule, duration: float) -> Schedule:
    """Return the replacements of the receiver after the last one that a table gives."""
    since = known.times[known.removed > 0].max(initial=0.0)
    if (duration - since) / every > 10 * MOST_SAMPLES:
        raise InputError("replaced_every is so short that the receiver is kept at zero. Remove it, and the volume.")
    return Schedule.regular(cell.receiver, np.arange(since + every, duration, every))


def _check_distinct(measurements: list[CellMeasurement]) -> None:
    seen: dict[object, CellMeasurement] = {}
    for each in measurements:
        # Both halves of a plug may be sliced, so profiles need only differ.
        key = each.values.tobytes() if isinstance(each, Profile) else (each.KIND, getattr(each, "side", None))
        if key in seen:
            raise InputError(
                f"{seen[key].name} and {each.name} both give the {each.KIND} of the cell. If one is of the source, "
                'head its column "source concentration". If they are of different cells, use `nearfield cell series`.'
            )
        seen[key] = each
