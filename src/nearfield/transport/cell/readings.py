"""From what the instrument read to amounts of tracer: the background, the dilution and the counter's efficiency."""

import re
from collections.abc import Mapping

import numpy as np

from nearfield.errors import InputError
from nearfield.tables import convert
from nearfield.tables.cells import dilution_factor
from nearfield.transport.amounts import per_volume
from nearfield.transport.cell.columns import Columns
from nearfield.transport.cell.headers import COUNTER_UNIT

Factors = Mapping[str, float | np.ndarray]
"""For each thing that a column may be per, such as "/m^2", what to multiply it by."""

_PER_SECOND = {"cpm": 1 / 60, "cps": 1.0, "dpm": 1 / 60, "dps": 1.0, "Bq": 1.0}
# A counter sees only a share of the decays.
_OBSERVED = ("cpm", "cps", "count", "counts")


def corrected(columns: Columns, role: str, factors: Factors) -> np.ndarray:
    """Return a column of readings less their background and times their dilution, counted as the source is."""
    if role == "relative":
        values = columns.measure(role, "", "C/C0 (%)") * columns.cell.source.strength * factors["/m^3"]
    else:
        values = amounts(columns, role, factors)
    if columns.header(role).net:
        columns.set_aside("background")
    if "background" in columns and role != "relative":
        values = values - amounts(columns, "background", factors, columns.header(role).unit)
    return values * dilution(columns)


def amounts(columns: Columns, role: str, factors: Factors, usual_unit: str = "") -> np.ndarray:
    """Return the column, counted as the source is, times the factor for what its unit is per."""
    values, unit, wanted = columns.numbers(role), columns.header(role).unit or usual_unit, columns.cell.source.unit
    if "/m^3" in factors and per_volume(unit) != unit:
        values, unit = values * columns.cell.water_density / 1000, per_volume(unit)
    counter = COUNTER_UNIT.search(unit)
    read_in = counter[0].lower() if counter else "Bq"
    counting = _counting(columns, role, read_in) if counter or wanted in (*_PER_SECOND, *_OBSERVED) else 1.0
    counted = wanted not in ("mol", "kg")
    for per, factor in factors.items():
        try:
            converted = convert(values, COUNTER_UNIT.sub("Bq", unit), ("Bq" if counted else wanted) + per)
        except InputError:
            continue
        return converted * counting * factor
    units = " or ".join(wanted + per.replace("^", "") for per in factors)
    of_clay = ' That is per mass of dry clay; whole slices need a column "dry mass (g)".' if "/kg" in factors else ""
    raise columns.error(
        role,
        f"needs a unit like {units} in its header, since the source's concentration counts {wanted}. "
        f"Give both in moles, both by mass or both by activity.{of_clay}",
    )


def dilution(columns: Columns) -> np.ndarray | float:
    """Return the factors, which may be written 10, 10x or 1:10. An empty cell is no dilution."""
    if "dilution" not in columns:
        return 1.0
    written = [dilution_factor(text or "1") for text in columns.text("dilution")]
    factors = columns.numbers("dilution") if None in written else np.array(written)
    columns.refuse("dilution", factors < 1, "is below 1. Give the factor by which the sample was diluted, such as 10.")
    return factors


def efficiency(columns: Columns) -> np.ndarray | float | None:
    if "efficiency" not in columns:
        return columns.cell.efficiency
    shares = columns.measure("efficiency", "", "efficiency (%)")
    if not columns.header("efficiency").unit and (shares > 1).all():
        columns.notes.append(f'"{columns.headers["efficiency"]}" is above 1, so it is read in percent.')
        shares = shares / 100
    columns.refuse("efficiency", (shares <= 0) | (shares > 1), "is not above 0 and at most 1, or 100%.")
    return shares


def _counting(columns: Columns, role: str, read_in: str) -> np.ndarray | float:
    """Return what turns the column's rate of counts or decays into the source's."""
    wanted = columns.cell.source.unit
    if wanted in ("mol", "kg"):
        return 1.0
    rate: np.ndarray | float = 1.0
    if read_in.startswith("count") != wanted.startswith("count"):
        if "count time" not in columns or wanted.startswith("count"):
            raise columns.error(
                role, f'needs a unit like {wanted} in its header. Plain counts need a column "count time (min)".'
            )
        seconds = columns.measure("count time", "s", "count time (min)")
        columns.refuse("count time", seconds <= 0, "must be above zero.")
        rate = 1 / seconds
    rate = rate * _PER_SECOND.get(read_in, 1.0) / _PER_SECOND.get(wanted, 1.0)
    if wanted not in _OBSERVED and read_in not in _OBSERVED:
        if role != "background":
            _efficiency_was_applied(columns)
        return rate
    shares = efficiency(columns)
    if wanted in _OBSERVED and read_in in _OBSERVED and shares is None:
        return rate
    if wanted in _OBSERVED:
        raise columns.error(
            "efficiency" if "efficiency" in columns else role,
            f"cannot be used, since the source's concentration is in {wanted} and its own efficiency is not known. "
            "Give that concentration in Bq/mL. If source and samples were counted alike, give the samples in "
            f'{wanted} too, with no efficiency or with unused = ["{columns.headers.get("efficiency", "efficiency")}"].',
        )
    if shares is None:
        raise columns.error(
            role,
            f'is in {read_in}, and the source\'s concentration in {wanted}. Add a column "efficiency", or '
            f"efficiency = 0.95 (with your value) at the top of the cell file, or give the source in {read_in}/mL.",
        )
    return rate / shares


def _efficiency_was_applied(columns: Columns) -> None:
    """Becquerels already allow for it, but the background beside them may still be in cpm."""
    if "background" not in columns or not re.search("cp[ms]|count", columns.header("background").unit, re.IGNORECASE):
        columns.set_aside("efficiency")
        if columns.cell.efficiency:
            columns.notes.append("the cell file's efficiency is not used: the readings are decays, not counts.")
