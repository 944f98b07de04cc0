"""Units that a title, a footnote or a remark among the rows gives to a column."""

import re

from nearfield.tables.headers import is_unit, split_header
from nearfield.tables.table import Edit, Table
from nearfield.tables.units import is_convertible, is_known_unit, same_unit

_STATES = r"(?: values?)?(?: is| are)?(?: given| measured| reported| expressed)?(?:,? in | ?[(\[]|: | / )([^,;)\]]+)"
_SEARCHED_ROWS = 20_000


def with_units_of_notes(table: Table, among_rows: dict[int, str]) -> Table:
    """Return the table with a unit such as "time in hours" taken from a title or note, or with its contradiction.

    What stands `among_rows` may hold for some rows only, so it can confirm a column's unit but not give it.
    """
    around_rows = [text for text in table.titles if text not in among_rows.values()]
    names = [split_header(column)[0] for column in table.columns]
    # A heading such as "Second series (mg/L)" names no column, and so speaks of any that it fits.
    headings = {row: text for row, text in among_rows.items() if not any(_stated(name, text) for name in names)}
    unnamed = [(row, unit) for row, text in headings.items() for unit in _stated("", text) if "%" not in unit]
    remarks = [*among_rows.items(), *_comments(table)]
    for column, name in zip(table.columns, names, strict=True) if around_rows or remarks else []:
        around = [unit for text in around_rows for unit in _stated(name, text)]
        among = [(row, unit) for row, text in remarks for unit in _stated(name, text)]
        if own := split_header(column)[1]:
            among += [(row, unit) for row, unit in unnamed if is_convertible(unit, own)]
        if (around or among) and table.is_numeric(column):
            table = _settled(table, column, around, among)
    return table


def _settled(table: Table, column: str, around: list[str], among: list[tuple[int, str]]) -> Table:
    own = split_header(column)[1]
    unit = own if own and is_known_unit(own) else next(iter(around), None)
    # A note that agrees with the header may name a second unit, as in "PCT (g/m2) is half of PCT (g/L)".
    if own and any(same_unit(other, own) for other in around):
        around = []
    stated: list[tuple[int | None, str]] = [*among, *((None, other) for other in around)]
    for row, other in stated:
        if not (unit and same_unit(other, unit)):
            cause = f"a title or note gives it in {other}, and the rest of the table in {unit or 'no unit'}."
            return table.with_fault(column, row, f"{cause} Give all rows one unit, and state that one.")
    if own:
        return table
    edit = Edit("changed", None, column, f"is in {unit}, as a title or note says", "Or put a unit in its header.")
    return table.changed(column, table.cells[column], [edit], f"{column} ({unit})")


def _comments(table: Table) -> list[tuple[int, str]]:
    columns = [table.cells[name].iloc[:_SEARCHED_ROWS].tolist() for name in table.columns_with_text]
    cells = (pair for column in columns for pair in zip(table.rows.tolist(), column, strict=False))
    return [(row, cell) for row, cell in cells if isinstance(cell, str) and " in " in cell and ends_in_unit(cell)]


def ends_in_unit(text: str) -> bool:
    """Return whether a text ends like "Second series (mg/L)" or "from here on in hours"."""
    unit = split_header(text)[1] or text.rpartition(" in ")[2].rstrip(".:")
    return unit != text and len(unit.split()) < 3 and is_unit(unit)


def _stated(name: str, text: str) -> list[str]:
    if name.lower() not in text.lower():
        return []
    flags = re.IGNORECASE if len(name) > 2 else re.NOFLAG
    start = rf"(?<![\w/]){re.escape(name)}" if name else ""
    units = []
    for match in re.finditer(start + _STATES, text, flags):
        words = match[1].rstrip(".: ").split()
        phrases = [" ".join(words[:count]) for count in (3, 2, 1)]
        units += [unit for unit in phrases if unit != "c" and is_unit(unit) and is_known_unit(unit)][:1]
    return units
