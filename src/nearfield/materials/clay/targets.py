"""De, Da and Kd: finding the one to model, and reading each in its unit."""

import re

import numpy as np

from nearfield.materials.clay.columns import find_columns, only_column, read_column
from nearfield.materials.clay.inputs import DA, DE, INPUTS, KD, TARGETS, Input, read_header
from nearfield.tables import Numbers, Table

_PORE_DIFFUSIVITY = re.compile(r"\bD_?p(\b|_)|pore.?diffus", re.IGNORECASE)
_LOOSELY = {DA.name: r"\bD_?a(pp)?(\b|_)|apparent", KD.name: r"\b[KR]_?d(\b|_)|distribution"}
# kg/m³. Near enough to tell two units apart that differ a thousandfold.
_USUAL_DENSITY = 1400.0


def find_target(table: Table, target: str | None, derive: bool = False) -> tuple[Input, str | None]:
    """Return the quantity that `target` names, and its column, which it may lack if it is to be derived."""
    if target is None:
        given = [name for name in TARGETS if name in find_columns(table)]
        if DE.name not in given and len(given) != 1 and not (given and derive):
            raise table.error('has no column named like "De (m2/s)". Name De, Da or Kd with `target`.')
        target = given[0] if len(given) == 1 else DE.name
    named = read_header(target).name
    column = table.find(target) if named not in TARGETS or target in table.columns else only_column(table, str(named))
    if column is None and named in TARGETS and derive:
        return TARGETS[str(named)], None
    column = column or table.column(target)
    if (entry := target_named(column)) is None:
        raise table.error(
            "is not De, Da or Kd, which `fit clay` models. Use `fit table` with `log` for other targets.", column=column
        )
    return entry, column


def target_named(header: str) -> Input | None:
    """Return the target that a header names: De if it names no quantity at all, and None if it names another."""
    name = read_header(header).name
    if name not in (None, *TARGETS) or _PORE_DIFFUSIVITY.search(header):
        return None
    loosely = (name for name, pattern in _LOOSELY.items() if re.search(pattern, header, re.IGNORECASE))
    return TARGETS[name or next(loosely, DE.name)]


def read_quantity(table: Table, entry: Input, column: str | None) -> Numbers:
    """Return a column in the unit of `entry`; all gaps if there is none."""
    if column is None:
        return Numbers(np.full(len(table), np.nan), np.zeros(len(table), np.int8))
    bare = entry is KD and read_header(column).unit in (None, "-")
    return read_column(table, column, entry, _unit_of_bare_Kd(table, column) if bare else None)


def _unit_of_bare_Kd(table: Table, column: str) -> str:
    """Both m³/kg and mL/g are usual. Only α, or De over Da, in the same rows can tell which is meant."""
    written, base = table.numbers(column).values, read_header(column).base
    with np.errstate(over="ignore"):
        written = written if base is None else base**written
    if not (written > 0).any():
        return KD.unit
    De, Da, alpha = (read_quantity(table, x, only_column(table, x.name)).values for x in (DE, DA, INPUTS["alpha"]))
    alpha = np.where(np.isnan(alpha), De / Da, alpha)
    if (sorbing := (alpha > 2) & (written > 0)).any():
        decades = np.median(np.log10(written[sorbing] * _USUAL_DENSITY / alpha[sorbing]))
        for unit, expected in ((KD.unit, 0), ("mL/g", 3)):
            if abs(decades - expected) < 1:
                return unit
    raise table.error(
        'states no unit, and both m³/kg and mL/g are usual. Head it "Kd (m3/kg)" or "Kd (mL/g)".', column=column
    )
