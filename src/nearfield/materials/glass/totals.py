"""Checks that the oxides that were read are the whole glass, and nothing more."""

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import component, is_total
from nearfield.tables import Table, split_header
from nearfield.tables.headers import is_unit

# In percent. Chemical analyses close within a few percent; further off, a component is missing or mistyped.
TOTAL_TOLERANCE = 5.0
ROUNDING_TOLERANCE = 0.5
_SEARCHED_CELLS = 1000


def is_off(percent: np.ndarray, expected: np.ndarray | float, tolerance: np.ndarray | float) -> np.ndarray:
    # Rounded, so that the order of the columns cannot move a total across a limit.
    return np.abs(percent - expected).round(8) > tolerance


def check_nothing_left_out(
    table: Table, unread: list[str], oxides: list[str], percent: np.ndarray, scale: float
) -> None:
    """Renormalising would hide a component: a column that makes up just what the rows lack, or "PbO (XRF)"."""
    if not is_off(percent.min(initial=100), 100, ROUNDING_TOLERANCE):
        return
    shortest = np.argsort(percent)[:_SEARCHED_CELLS]
    table, percent = table.take(shortest), percent[shortest]
    for column in unread:
        try:
            amounts = table.numbers(column, absent_is_zero=True).values
        except InputError:
            continue
        closed = percent + amounts * scale * (100 if table.has_percent_signs(column) else 1)
        name, unit = split_header(column)
        like_oxide = component(name) not in (None, *oxides) and not is_unit(unit or "") and amounts[0] > 0
        if like_oxide or not (is_total(column) or is_off(closed, 100, ROUNDING_TOLERANCE / 2).any()):
            raise table.error(
                "holds what the other components lack of 100%, but is not headed as one. "
                "Head it with an oxide's formula alone, add it to a column Others, or remove it.",
                column=column,
            )


def check_nothing_added(
    table: Table, columns: dict[str, str], amounts: dict[str, np.ndarray], percent: np.ndarray, scale: float
) -> None:
    """An oxide that stands apart from the others, and comes on top of their 100%, belongs to something else."""
    positions = np.sort([table.columns.index(header) for header in columns.values()])
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 2) + 1)
    apart = [x for x, header in columns.items() if table.columns.index(header) not in max(runs, key=len)]
    added = sum((amounts[oxide] * scale for oxide in apart), np.zeros(len(table)))
    if (added > ROUNDING_TOLERANCE).any() and not is_off(percent - added, 100, ROUNDING_TOLERANCE / 2).any():
        raise table.error(
            "stands apart from the other oxides, which sum to 100% without it. If it is part of the glass, move it "
            "next to them. Otherwise rename or remove it.",
            column=columns[max(apart, key=lambda oxide: amounts[oxide].max())],
        )


def check_totals(table: Table, percent: np.ndarray, oxides: list[str], in_fractions: bool) -> None:
    faulty = is_off(percent, 100, TOTAL_TOLERANCE)
    if faulty.any():
        row, whole = int(faulty.argmax()), 1 if in_fractions else 100
        others = f" (and {faulty.sum() - 1} more rows)" if faulty.sum() > 1 else ""
        raise table.error(
            f"the components sum to {percent[row] * whole / 100:.4g}, more than {TOTAL_TOLERANCE:g}% from {whole}"
            f"{others}. Correct the row, or put the remainder in a column Others. Read: {', '.join(oxides)}.",
            row=row,
        )


def ignored_share(table: Table, ignored: set[str]) -> np.ndarray:
    """An oxide that is the target, such as SO3, may or may not count in the table's own total."""
    amounts = [np.nan_to_num(table.numbers(column).values) for column in ignored if component(column)]
    return sum(amounts, np.zeros(len(table)))


def check_stated_total(
    table: Table, column: str, percent: np.ndarray, ignored: np.ndarray, slack: np.ndarray | float
) -> None:
    stated = table.numbers(column).values
    stated = np.where(stated < 10, 100 * stated, stated)
    tolerance = ROUNDING_TOLERANCE + slack
    faulty = is_off(percent, stated, tolerance) & is_off(percent + ignored, stated, tolerance)
    if faulty.any():
        row = int(faulty.argmax())
        raise table.error(
            f"says {stated[row]:.4g}%, but the components sum to {percent[row]:.4g}%. "
            "Look for a mistyped amount, or for a component whose header is not a formula.",
            row=row,
            column=column,
        )
