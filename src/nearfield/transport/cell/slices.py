"""A profile: the tracer in each slice of the sample."""

import numpy as np

from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.depths import slice_faces
from nearfield.transport.cell.headers import READINGS
from nearfield.transport.cell.measurements import FEWEST_SAMPLES, MOST_SAMPLES, Profile
from nearfield.transport.cell.noise import last_clear
from nearfield.transport.cell.readings import corrected, dilution, efficiency

# A detection limit under this share of the highest slice says nothing that the other slices do not.
_LOW_LIMIT = 0.05
# Its pore water makes even the densest plug over this many times as heavy as its dry clay.
_WET = 1.12


def read_profile(columns: Columns) -> Profile:
    """Return the slices in order of depth. Those without a reading keep their place, and are left out."""
    kind, table = str(columns.kind), columns.table
    if kind not in READINGS:
        raise columns.error(kind, 'is not a profile. Give "activity (Bq/g)" or "amount (mol/kg)" for each depth.')
    starts, ends = slice_faces(columns)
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
    if columns.cell.source.concentration:
        values, unit = _per_mass(columns, starts, ends)
    else:
        values, unit = _shape(columns, ends - starts)
    if values.max() > 0 and last_clear(values) < 2:
        raise table.error("has tracer in fewer than three slices, which fixes no Da. Cut thinner, or run for longer.")
    return Profile(table.name, values, starts, ends, unit)


def _per_mass(columns: Columns, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, str]:
    kind, cell = str(columns.kind), columns.cell
    if kind == "relative" or not cell.sample.dry_density:
        raise columns.error(
            kind,
            "gives α and De only as an amount per mass of dry clay, with dry_density under [sample]. "
            "For Da alone, leave out the source's concentration.",
        )
    factors: dict[str, float | np.ndarray] = {"/kg": 1.0}
    if "mass" in columns and not columns.per_something:
        masses, sample = _masses(columns), cell.sample
        volumes = sample.face * (1 + (starts + ends) / 2 / sample.radius) * (ends - starts)
        excess = masses.sum() / (volumes.sum() * cell.sample.dry_density)
        if excess > _WET and "dry" not in columns.headers["mass"].casefold():
            raise columns.error(
                "mass",
                f"is {excess:.2f} times the dry clay that slices of this size hold, so it seems to include their "
                'water, which would lower De and α by that factor. Give the masses after drying, as "dry mass (g)".',
            )
        factors[""] = 1 / masses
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
    if columns.per_something or kind != "activity":
        return values, unit
    if "mass" in columns:
        return values / _masses(columns), f"{unit}/kg"
    columns.notes.append("each reading is taken as that of its whole slice.")
    return values / (1000 * thickness), f"{unit}/mm"


def _masses(columns: Columns) -> np.ndarray:
    masses = columns.measure("mass", "kg", "dry mass (g)")
    columns.refuse("mass", masses <= 0, "must be above zero.")
    return masses
