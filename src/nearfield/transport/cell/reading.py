"""A cell's table, as one of its measurements: a curve, a sampling log, the source's concentration or a profile."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from nearfield.tables import read_table
from nearfield.tables.table import quoted
from nearfield.transport.cell.clock import elapsed
from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.depths import DEPTHS
from nearfield.transport.cell.file import Cell, Receiver
from nearfield.transport.cell.headers import READINGS, recognise
from nearfield.transport.cell.measurements import (
    FEWEST_SAMPLES,
    MOST_SAMPLES,
    Breakthrough,
    CellMeasurement,
    Depletion,
    Washout,
)
from nearfield.transport.cell.readings import amounts, corrected
from nearfield.transport.cell.run import Schedule
from nearfield.transport.cell.slices import read_profile
from nearfield.transport.cell.volumes import portion_volumes, sampled_volumes

# Samples that take more of the source than this, all told, change how it depletes.
MOST_SOURCE_SAMPLED = 0.05


def read_measurement(
    source: str | Path | pd.DataFrame, cell: Cell, sheet: str | None = None, alone: bool = True
) -> CellMeasurement:
    """Return a table in SI units and in the source's kind of amount. `alone` says that the cell has no other."""
    table = read_table(source, sheet=sheet, known=lambda header: recognise(header) is not None)
    columns = Columns(table, cell)
    timed, depths = "time" in columns or "date" in columns, {role for role in DEPTHS if role in columns}
    # In a log, a lone "start" or "end" is no depth.
    sliced = bool(depths) and not (timed and depths in ({"from"}, {"to"}))
    if columns.kind is None or not (sliced or timed):
        raise table.error(
            'needs a column such as "time (d)", and one such as "cumulative (mol)", "flux (mol/m2/s)", '
            '"concentration (mol/L)" or "activity (Bq)". A profile needs "depth (mm)" and "activity (Bq/g)" or '
            f'"amount (mol/kg)". The columns are {quoted(table.columns)}.'
        )
    if not sliced and not cell.source.concentration:
        raise table.error("is against time, so the cell file needs the concentration under [source]. Add it.")
    found: CellMeasurement = read_profile(columns) if sliced else _against_time(columns, alone)
    simulated = bool(columns.marks("simulated").any())
    columns.account()
    notes, remarks = (tuple(dict.fromkeys(texts)) for texts in (columns.notes, columns.remarks))
    return replace(found, notes=notes, remarks=remarks, simulated=simulated)


def _against_time(columns: Columns, alone: bool) -> CellMeasurement:
    """Headers say which part of the run a table is of. Where they are silent, the cell file and the values do.

    The values are tried on columns of their own, so that a reading which is given up marks nothing as used.
    """
    cell, place = columns.cell, columns.header(str(columns.kind)).place
    if columns.marked_out or (cell.out_diffusion and alone):
        return _washout(columns)
    if _is_of_source(Columns(columns.table, cell)):
        return _depletion(columns)
    if place == "source" or cell.receiver.closed:
        return _washout(columns) if cell.out_diffusion else _depletion(columns)
    trial = Columns(columns.table, cell)
    values, schedule = _curve(trial, cell.receiver, _sampled_times(trial, out=False))
    if not _dies_away(values, schedule, cell):
        values, schedule = _curve(columns, cell.receiver, _sampled_times(columns, out=False))
        return Breakthrough(columns.table.name, values, schedule, summed=columns.kind in READINGS)
    if not cell.out_diffusion:
        raise columns.error(
            str(columns.kind),
            "is highest at the start and then dies away, as in out-diffusion; tracer that has to cross the sample "
            'cannot. If it is out-diffusion, add duration = "30 d" (how long the source was on) at the top of the '
            'cell file, and a section [out_diffusion] with side = "receiver", "source" or "both".',
        )
    return _washout(columns)


def _is_of_source(columns: Columns) -> bool:
    """No other water holds half of the source's concentration at its first sample, and no more after it."""
    kind = str(columns.kind)
    header = columns.header(kind)
    if kind not in READINGS or header.place == "receiver" or (kind == "activity" and not columns.per_something):
        return False
    columns.keep(~np.isnan(columns.table.numbers(columns.headers[kind]).values))
    shares = corrected(columns, kind, {"/m^3": 1.0}) / columns.cell.source.strength
    return len(shares) > 0 and 0.5 < shares[0] < 1.5 and shares[-1] < 1.2 * shares[0]


def _dies_away(cumulative: np.ndarray, schedule: Schedule, cell: Cell) -> bool:
    """A source that runs out and a receiver that fills up also stop the flux, but only after much has crossed."""
    rates = np.diff(cumulative, prepend=0.0) / schedule.intervals
    waters = [
        volume
        for volume in (cell.source.volume, None if schedule.removed.mean() > 0.5 else cell.receiver.volume)
        if volume
    ]
    ample = cumulative[-1] < 0.2 * cell.source.strength * min(waters, default=np.inf)
    quarter = max(len(rates) // 4, 2)
    falling = (rates[: len(rates) // 2] > 0).all() and np.abs(rates[-quarter:]).mean() < 0.5 * rates[:3].min()
    return bool(ample and falling and rates[0] > 0.7 * rates.max())


def _washout(columns: Columns) -> Washout:
    cell, place = columns.cell, columns.header(str(columns.kind)).place
    stated = cell.out_diffusion.side if cell.out_diffusion else None
    side = place or stated or ("source" if cell.receiver.closed else None)
    if side is None:
        raise columns.table.error(
            'is of out-diffusion, and does not say on which side. Add side = "receiver", "source" or "both" under '
            "[out_diffusion] in the cell file."
        )
    if cell.receiver.closed and side == "receiver":
        raise columns.table.error("is of the receiver's side, which the cell file says is closed. Correct one of them.")
    values, schedule = _curve(columns, cell.wash, _sampled_times(columns, out=True))
    return Washout(columns.table.name, values, schedule, "source" if cell.receiver.closed else side)


def _depletion(columns: Columns) -> Depletion:
    kind, source = str(columns.kind), columns.cell.source
    if kind not in READINGS:
        raise columns.error(
            kind, 'is not the source\'s concentration, and no tracer left by a receiver. Give "source concentration".'
        )
    if not source.volume:
        raise columns.error(
            kind, "is the source's concentration, which falls only if it has a volume. Add it under [source]."
        )
    if not columns.header(kind).place:
        columns.notes.append(f'"{columns.headers[kind]}" is read as the concentration in the source.')
    times = _sampled_times(columns, out=False, gaps=True)
    portions = list(portion_volumes(columns).items())
    portions += [
        (role, columns.measure(role, "m^3", "volume (mL)")) for role in ("removed", "counted") if role in columns
    ]
    factors = {"/m^3": 1.0} | ({"": 1 / portions[-1][1]} if portions else {})
    for role, volumes in portions:
        if (share := volumes.sum() / source.volume) > MOST_SOURCE_SAMPLED:
            raise columns.error(
                role,
                f"adds up to {share:.0%} of the source, whose volume the model keeps constant. Give concentrations, "
                f'with the mean volume under [source] and unused = ["{columns.headers[role]}"].',
            )
    values = corrected(columns, kind, factors)
    columns.refuse(kind, values > 1.5 * source.strength, "is far above the source's concentration in the cell file.")
    return Depletion(columns.table.name, values, Schedule(times, np.zeros(len(times)), _renewals(columns)))


def _sampled_times(columns: Columns, out: bool, gaps: bool = False) -> np.ndarray:
    """Drop the row at time zero, and rows without a value unless tracer left with them."""
    kind, times = str(columns.kind), elapsed(columns, out)
    skipped = times == 0
    handled = any(role in columns for role in ("removed", "sample", "aliquot", "renewed"))
    if (kind == "cumulative" and not handled) or (gaps and "renewed" not in columns):
        skipped |= np.isnan(columns.table.numbers(columns.headers[kind]).values)
    columns.keep(~skipped)
    times = times[~skipped]
    if not FEWEST_SAMPLES <= len(times) <= MOST_SAMPLES:
        raise columns.table.error(
            f"has {len(times)} samples after time zero. A fit takes {FEWEST_SAMPLES} to {MOST_SAMPLES}."
        )
    role = "time" if "time" in columns else "date"
    columns.refuse(
        role, np.diff(times, prepend=0.0) <= 0, "is not after the row before. Give one run, in order, from zero."
    )
    duration = columns.cell.duration
    if out and duration and times[0] > duration and times[0] - duration < 2 * np.diff(times).max():
        columns.notes.append("its times go on from the start of the run, so the duration is taken off them.")
        return times - duration
    return times


def _renewals(columns: Columns) -> np.ndarray:
    renewed = columns.marks("renewed")
    if renewed.any() and not columns.cell.source.volume:
        columns.refuse("renewed", renewed, "renews a source that has no volume. Add it to the cell file.")
    return renewed


def _curve(columns: Columns, water: Receiver, times: np.ndarray) -> tuple[np.ndarray, Schedule]:
    """Return the cumulative amount that reached the sampled water, and how that was sampled."""
    kind, face = str(columns.kind), columns.cell.sample.outer_face
    volumes = sampled_volumes(columns, water)
    schedule = Schedule(times, volumes.removed, _renewals(columns))
    if kind == "cumulative":
        return amounts(columns, kind, {"": 1.0, "/m^2": face}), schedule
    if kind in READINGS:
        if not (factors := volumes.factors(whole_samples=kind == "activity")) or (
            volumes.held is None and columns.per_something
        ):
            raise columns.error(
                kind, 'needs the receiver\'s volume in the cell file, or a column "volume removed (mL)".'
            )
        return schedule.cumulative(corrected(columns, kind, factors)), schedule
    if kind == "flux" and not water.volume:
        schedule = replace(schedule, instantaneous=True)
        columns.remarks.append(
            'Each flux is taken as the rate at its time. If it is the mean since the row before, head it "mean flux".'
        )
    return np.cumsum(amounts(columns, kind, {"/m^2/s": face, "/s": 1.0}) * schedule.intervals), schedule
