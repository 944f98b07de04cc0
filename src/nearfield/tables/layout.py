"""Where the table is among a sheet's titles, units and notes, and which way round it lies."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from nearfield.tables.cells import DASHES, is_label, is_number, read_text, tidy
from nearfield.tables.headers import is_uncertainty, is_unit, join_header, split_header
from nearfield.tables.places import error_at, ragged_row
from nearfield.tables.units import is_known_unit, same_unit

Known = Callable[[str], bool] | None
SEARCHED_ROWS = 40
TEMPERATURE_ALONE = re.compile(r"\d{3,4} ?([°º] ?[CF]?|[CK℃])?")
_NOTE = re.compile(r"[*#†‡§¹²³ᵃᵇᶜ].*|\(?[a-z]\) .+|.+(: | = ).*|\S+( \S+){3,}|(foot)?notes?\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The column names, "" where there is none, and the positions of the header and of the first row under it."""

    names: list[str]
    position: int
    body: int


def filled(row: list) -> list:
    """Return the cells that are not blank."""
    return [cell for cell in row if not isinstance(cell, str) or cell.strip()]


def count_known(cells: list, known: Known) -> int:
    """Return how many different headers the caller recognises among the cells."""
    return sum(known(text) for text in {tidy(cell) for cell in cells if is_label(cell)}) if known else 0


def is_transposed(grid: list[list], known: Known) -> bool:
    """Return whether the headers run down a column, as they do with glasses in columns and oxides in rows."""
    if known is None or any(count_known(row, known) > 1 for row in grid[:SEARCHED_ROWS]):
        return False
    labels = [filled(row)[0] for row in grid[:200] if filled(row)]
    down = count_known(labels, known)
    # A column of values such as Cs, Cl, Cs repeats itself, and headers do not.
    return down >= 3 and down == sum(count_known([label], known) for label in labels)


def transpose(name: str, grid: list[list], known: Known) -> tuple[list[list], list[list]]:
    """Return the columns as rows, without titles and notes, and the rows that those are in."""
    width, fullest = max(map(len, grid)), max(len(filled(row)) for row in grid)
    kept = [
        count_known(row, known) or (len(filled(row)) > 1 and not (is_note(row) and len(filled(row)) <= fullest / 2))
        for row in grid
    ]
    top = next(position for position, keep in enumerate(kept) if keep)
    for number, (row, keep) in enumerate(zip(grid, kept, strict=True), 1):
        if keep and (len(row) < len(filled(grid[top])) or filled(row[len(grid[top]) :])):
            raise ragged_row(name, number, len(row), len(grid[top]))
    rows = [row + [""] * (width - len(row)) if keep else [""] * width for row, keep in zip(grid, kept, strict=True)]
    columns = [list(column) for column in zip(*rows, strict=True)]
    labels = next(column for column in columns if filled(column))
    labels[top] = labels[top] or "name"
    return columns, [row for row, keep in zip(grid, kept, strict=True) if not keep]


def find_header(name: str, grid: list[list], known: Known) -> Header:
    """Return the fullest row of labels above the data, joined with the row of units under it if there is one."""
    rows = [(position, row) for position, row in enumerate(grid[: 25 * SEARCHED_ROWS]) if filled(row)]
    if not rows:
        raise error_at(name, "is empty. It needs a row of headers, and a row for each experiment.")
    rows = rows[:SEARCHED_ROWS]
    width = max(len(filled(row)) for _, row in rows)
    scores: dict[int, tuple[bool, int, float, bool]] = {}
    for position, row in rows:
        labels, numbers = sum(map(is_label, row)), sum(map(is_number, row))
        recognised = count_known(row, known)
        is_data = numbers > 0 and (len(filled(row)) > max(2, width / 2) or labels == 0)
        if is_data and (any(wide for wide, *_ in scores.values()) or not labels) and recognised < 2:
            break
        wide = len(filled(row)) > width / 2 and not str(row[0]).startswith("# ")
        fullness = labels + (numbers - _units(row)) / 2
        scores[position] = (wide or recognised > 1, recognised, fullness, _opens_block(grid, position))
        if is_data and any(map(filled, grid[position + 1 : position + 2])):
            break
    if not scores:
        raise error_at(name, "holds numbers where headers belong. Add a row of headers.", rows[0][0] + 1)
    best = max(scores, key=lambda position: scores[position])
    names = [_header_text(cell) for cell in grid[best]]
    below = [(position, row) for position, row in rows if position > best]
    start = best + 1
    if len(below) > 1 and _is_units_row(below[0][1], [row for _, row in below[1:]]):
        units = [read_text(cell) for cell in below[0][1]] + [""] * len(names)
        start = below[0][0] + 1
    else:
        units = [""] * len(names)
    for column in range(1, len(names)):
        # One heading may span several columns that its second row tells apart, as "950 °C" and "1050 °C" do.
        if not names[column] and all(map(TEMPERATURE_ALONE.fullmatch, units[column - 1 : column + 1])):
            names[column] = names[column - 1]
    upper = _upper_row(grid, best, len(names))
    # In a header of two rows, columns that belong to no group are named in the upper one.
    joined = [_with_unit(name or above, unit) for name, above, unit in zip(names, upper, units, strict=False)]
    groups = {column: text for column, text in enumerate(upper) if text and names[column]}
    for first, group in groups.items():
        end = next((column for column in range(first + 1, len(names)) if upper[column]), None)
        _join_group(joined, names, group, first, end)
    return Header(joined, best, start)


def _with_unit(name: str, unit: str) -> str:
    own = split_header(name)[1]
    return name if own and unit and same_unit(own, unit.strip("()[]")) else join_header(name, unit)


def _header_text(cell: object) -> str:
    return tidy(cell) if isinstance(cell, str) else read_text(cell)


def _units(row: list) -> int:
    return sum(isinstance(cell, str) and is_unit(cell) and split_header(cell)[1] is None for cell in row)


def _opens_block(grid: list[list], position: int) -> bool:
    """A blank row above and numbers below tell a narrow table's header from a line such as "Operator, Ann"."""
    return 0 < position < len(grid) - 1 and not filled(grid[position - 1]) and any(map(is_number, grid[position + 1]))


def _upper_row(grid: list[list], position: int, width: int) -> list[str]:
    """Return the row above the headers if it names columns or their groups, and is no title."""
    above = grid[position - 1] if position else []
    is_title = len(filled(above)) == len(filled(above[:1]))
    return ([] if is_title else [_header_text(cell) for cell in above[:width]]) + [""] * width


def _join_group(headers: list[str], names: list[str], group: str, first: int, end: int | None) -> None:
    """Give a group's columns its unit, and its name if their own recur or are temperatures, such as "950 °C"."""
    span = range(first, len(names) if end is None else end)
    recurring = [column for column in span if names[column] and names.count(names[column]) > 1]
    recurring = [column for column in recurring if not is_uncertainty(names[column])]
    numbered = list(takewhile(lambda column: TEMPERATURE_ALONE.fullmatch(names[column]), span))
    recurring = recurring or (numbered if len(numbered) > 1 else [])
    unit = group.strip("()[]") if is_unit(group) and not split_header(group)[1] else split_header(group)[1]
    if recurring:
        for column in range(first, recurring[-1] + 1):
            headers[column] = f"{headers[column]} {group}" if names[column] else ""
    elif unit and is_unit(unit) and is_known_unit(unit):
        # Nothing shows where the last group ends, or where the oxides under "Composition (wt%)" do.
        for column in span[:1] if end is None or "%" in unit or unit == group.strip("()[]") else span:
            if names[column] and not split_header(headers[column])[1]:
                headers[column] = join_header(headers[column], unit)


def _is_units_row(row: list, data: list[list]) -> bool:
    if all(not str(cell).strip(DASHES + " ") for cell in row):
        return True
    over_numbers = [
        cell
        for column, cell in enumerate(row)
        if read_text(cell) and any(column < len(other) and is_number(other[column]) for other in data)
    ]
    units = [cell for cell in over_numbers if is_label(cell) and is_unit(cell)]
    no_data = not any(is_number(cell) and read_text(cell) != "1" for cell in row)
    return no_data and bool(units) and 2 * len(units) >= len(over_numbers)


def is_note(row: list) -> bool:
    """Return whether the row is a remark: a sentence in its first cell, and no numbers."""
    cells = filled(row)
    return is_label(cells[0]) and _NOTE.fullmatch(tidy(cells[0])) is not None and not any(map(is_number, cells))
