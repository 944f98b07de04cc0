"""What a workbook shows besides its stored values: percent signs, units, raised text and formulas without a result."""

import re
from dataclasses import dataclass, field
from functools import cache

from nearfield.tables.cells import UNCALCULATED
from nearfield.tables.headers import is_unit

Position = tuple[int, int]
Runs = list[tuple[str, bool]]
"""The pieces of a cell's text, each with whether it is raised."""

_RAISED = dict(
    zip("0123456789+-−–()abcdefghijklmnoprstuvwxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ", strict=True)
)
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')


@dataclass
class Formatting:
    """Of one sheet, by row and column from 0. Calamine, which reads the values, passes all of this over."""

    number_formats: dict[Position, str] = field(default_factory=dict)
    runs: dict[Position, Runs] = field(default_factory=dict)
    uncalculated: list[Position] = field(default_factory=list)
    merged: list[tuple[Position, Position]] = field(default_factory=list)

    def apply(self, grid: list[list]) -> None:
        """Change the sheet's cells to what a reader of the sheet sees."""
        for row, column in self.uncalculated:
            grid.extend([] for _ in range(row + 1 - len(grid)))
            grid[row].extend([""] * (column + 1 - len(grid[row])))
            grid[row][column] = UNCALCULATED
        width = max(map(len, grid), default=0)
        for cells in grid:
            cells.extend([""] * (width - len(cells)))
        for (row, column), code in self.number_formats.items():
            if row < len(grid) and column < width and not isinstance(value := grid[row][column], str):
                ending = shown_ending(code)
                grid[row][column] = f"{100 * value:.14g}%" if ending == "%" else f"{value!r}{ending}"
        for (row, column), runs in self.runs.items():
            if row < len(grid) and column < width:
                grid[row][column] = with_raised_text(runs)


@cache
def shown_ending(number_format: str) -> str:
    """Return what a number format adds that changes the number's meaning: a percent sign, a unit or nothing.

    >>> shown_ending("0.0%"), shown_ending('0"%"'), shown_ending('0.0" h"')
    ('%', '', ' h')
    """
    first = number_format.split(";")[0]
    # A % sign that is quoted or escaped does not scale the number.
    if "%" in _LITERAL.sub("", first):
        return "%"
    literal = "".join(quoted or escaped for quoted, escaped in _LITERAL.findall(first)).strip()
    return f" {literal}" if "%" not in literal and is_unit(literal) else ""


def with_raised_text(runs: Runs) -> str:
    """Return a cell's text with the raised pieces that would run into a number or a name as superscripts.

    >>> with_raised_text([("10", False), ("2", True)]), with_raised_text([("SO4", False), ("2-", True)])
    ('10²', 'SO42-')
    """
    text = ""
    for position, (piece, raised) in enumerate(runs):
        whole = piece + "".join(later for later, up in runs[position + 1 :] if up)
        is_charge = re.fullmatch(r"\d?[+−–-]\s*", whole) is not None
        after_number = re.search(r"[\d)\]⁰¹²³⁴-⁹⁺⁻] ?$", text)
        if raised and (piece.islower() or (after_number and not is_charge)):
            piece = "".join(_RAISED.get(letter, letter if letter in "*†‡§, " else f"^{letter}") for letter in piece)
        text += piece
    return text
