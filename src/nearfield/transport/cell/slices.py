"""A profile: the tracer in each slice of the sample."""

import re

import numpy as np

from nearfield.tables.units import convert, is_convertible
from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.headers import READINGS
from nearfield.transport.cell.measurements import FEWEST_SAMPLES, MOST_SAMPLES, Profile
from nearfield.transport.cell.noise import last_clear
from nearfield.transport.cell.readings import corrected, dilution, efficiency

# Clay swells as it is pushed out and cut, so the slices may add up to this much more than the sample.
_SWELLING = 1.1
# A detection limit under this share of the highest slice says nothing that the other slices do not.
_LOW_LIMIT = 0.05
_SPAN = re.compile(r"(\d+(?:[.,]\d+)?) ?(?:[-–]|to) ?(\d+(?:[.,]\d+)?)")


def read_profile(columns: Columns) -> Profile:
    """Return the slices in order of depth. Those without a reading keep their place, and are left out."""
    kind, table = str(columns.kind), columns.table
    if kind not in READINGS:
        raise columns.error(kind, 'is not a profile. Give "activity (Bq/g)" or "amount (mol/kg)" for each depth.')
    starts, ends = _edges(columns)
    values, censoring = table.numbers(columns.headers[kind])
    low = (censoring < 0) & (values < _LOW_LIMIT * np.nanmax(values, initial=0))
    if (gone := low | np.isnan(values)).any():
        rows = ", ".join(map(str, table.rows[gone][:12])) + (", ..." if gone.sum() > 12 else "")
        columns.notes.append(f"slices that are empty or below detection are left out: rows {rows}.")
    order = np.flatnonzero(~gone)[np.argsort(np.abs(starts + ends)[~gone], kind="stable")]
    if not FEWEST_SAMPLES <= len(order) <= MOST_SAMPLES:
        raise table.error(f"has {len(order)} measured slices. A fit takes {FEWEST_SAMPLES} to {MOST_SAMPLES}.")
    columns.keep(order)
    starts, ends = starts[order], ends[order]
    values, unit = _per_mass(columns) if columns.cell.source.concentration else _shape(columns, ends - starts)
    if values.max() > 0 and last_clear(values) < 2:
        raise table.error("has tracer in fewer than three slices, which fixes no Da. Cut thinner, or run for longer.")
    return Profile(table.name, values, starts, ends, unit)


def _per_mass(columns: Columns) -> tuple[np.ndarray, str]:
    kind, cell = str(columns.kind), columns.cell
    if kind == "relative" or not cell.sample.dry_density:
        raise columns.error(
            kind,
            "gives α and De only as an amount per mass of dry clay, with dry_density under [sample]. "
            "For Da alone, leave out the source's concentration.",
        )
    factors: dict[str, float | np.ndarray] = {"/kg": 1.0}
    if "mass" in columns and "/" not in columns.header(kind).unit:
        factors[""] = 1 / _masses(columns)
    return corrected(columns, kind, factors), f"{cell.source.unit}/kg"


def _shape(columns: Columns, thickness: np.ndarray) -> tuple[np.ndarray, str]:
    """Without a source to compare with, any unit will do, but readings of whole slices depend on their size."""
    kind = str(columns.kind)
    values, unit = columns.numbers(kind), columns.header(kind).unit
    if "background" in columns and not columns.header(kind).net:
        if columns.header("background").unit.casefold() not in ("", unit.casefold()):
            raise columns.error("background", f"needs the unit of the readings, {unit}.")
        values = values - columns.numbers("background")
    columns.set_aside("background")
    if "count time" in columns and unit.casefold().startswith("count"):
        values, unit = values / columns.measure("count time", "min", "count time (min)"), "cpm" + unit.lstrip("counts")
    if unit.casefold().startswith(("cp", "count")) and (shares := efficiency(columns)) is not None:
        values = values * np.mean(shares) / shares
    columns.set_aside("efficiency")
    values = values * dilution(columns)
    if "/" in unit or kind != "activity":
        return values, unit
    if "mass" in columns:
        return values / _masses(columns), f"{unit}/kg"
    columns.notes.append("each reading is taken as that of its whole slice.")
    return values / (1000 * thickness), f"{unit}/mm"


def _masses(columns: Columns) -> np.ndarray:
    masses = columns.measure("mass", "kg", "dry mass (g)")
    columns.refuse("mass", masses <= 0, "must be above zero.")
    return masses


def _edges(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Return the depths of each slice's two faces."""
    role, cell = "depth" if "depth" in columns else "to", columns.cell
    if "from" in columns and "to" in columns:
        starts, ends = (columns.measure(end, "m", f"{end} (mm)") for end in ("from", "to"))
        columns.refuse("to", ends <= starts, "is not beyond the start of its slice.")
    elif (spans := _spans(columns)) is not None:
        starts, ends = spans
        columns.refuse("depth", ends <= starts, "must give the nearer face first.")
    else:
        centres = columns.measure("depth", "m", "depth (mm)")
        if "thickness" in columns:
            widths = columns.measure("thickness", "m", "thickness (mm)")
            columns.refuse("thickness", widths <= 0, "must be above zero.")
        else:
            widths = _contiguous(columns, centres)
        starts, ends = centres - widths / 2, centres + widths / 2
    order, slack = np.argsort(starts), 0.25 * (ends - starts)
    overlapping = np.zeros(len(starts), bool)
    overlapping[order[1:]] = ends[order[:-1]] - starts[order[1:]] > np.maximum(slack[order[1:]], slack[order[:-1]])
    columns.refuse(role, overlapping, "overlaps the slice before it. Give each slice's centre, and check the units.")
    if not cell.source.is_thin:
        columns.refuse(role, starts < -slack, "puts a slice in front of the sample. Give the depth of its centre.")
        starts = starts.clip(0)
    message = f"is beyond the sample, which is {1000 * cell.sample.path:g} mm thick. Check the units."
    columns.refuse(role, np.maximum(ends, -starts) > _SWELLING * cell.sample.path, message)
    return starts, ends


def _spans(columns: Columns) -> np.ndarray | None:
    """Return both faces of each slice, if every depth is written like 0.4-0.8."""
    spans, unit = [_SPAN.fullmatch(text) for text in columns.text("depth")], columns.header("depth").unit
    if not (all(spans) and is_convertible(unit, "m")):
        return None
    return convert([[float(face.replace(",", ".")) for face in span.groups()] for span in spans if span], unit, "m").T


def _contiguous(columns: Columns, centres: np.ndarray) -> np.ndarray:
    """Return the widths of slices that touch: their spacing if it is even, and else as they follow from the face."""
    order = np.argsort(centres)
    spacing = np.diff(centres[order])
    if len(spacing) and np.ptp(spacing) <= 0.15 * spacing.mean():
        if centres.min() > 0.8 * spacing.mean():
            columns.remarks.append(
                f"The first slice is taken to start {1000 * (centres.min() - spacing.mean() / 2):.3g} mm into the "
                "sample. If the depths are of the slices' far faces, give their centres."
            )
        return np.full(len(centres), spacing.mean())
    widths, face = np.empty(len(centres)), 0.0
    for row in order:
        widths[row] = 2 * (centres[row] - face)
        face += widths[row]
    # Slices with gaps between them come out alternately thick and thin.
    ratios = widths[order][1:] / np.where(widths[order][:-1] > 0, widths[order][:-1], np.nan)
    if (widths <= 0).any() or np.sum((ratios[:-1] > 3) & (ratios[1:] < 1 / 3)) > 1:
        raise columns.error(
            "depth", 'cannot be the centres of slices that touch, from the face on. Add a column "thickness (mm)".'
        )
    return widths
