"""Tables in Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from nearfield.errors import InputError
from nearfield.notices import warn
from nearfield.tables.body import build_table
from nearfield.tables.cells import is_number
from nearfield.tables.headers import header_key
from nearfield.tables.layout import SEARCHED_ROWS, Known, count_known, filled, is_transposed
from nearfield.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_cells, check_file
from nearfield.tables.table import Table, quoted


def read_workbook(path: Path, sheet: str | None, known: Known) -> Table:
    """Return the table on the named sheet, or on the only sheet that could be meant."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    check_file(path, MAX_WORKBOOK_BYTES)
    merges = path.suffix.lower() != ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            if sheet is None:
                names = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]
            else:
                names = [_named(path, sheet, [entry.name for entry in sheets])]
            grids = {}
            for name in names:
                cells = book.get_sheet_by_name(name, load_merged_cells=merges)
                grids[name] = _grid(path, cells)
                _fill_merged(grids[name], cells.merged_cell_ranges if merges else None, known)
    except CalamineError as error:
        raise InputError(f"{path}: cannot be opened as a workbook ({error}). Save it again as .xlsx or CSV.") from None
    chosen = _choose(path, grids, known)
    if _has_percent_format(path):
        _show_percent_signs(path, chosen, grids[chosen])
    name = f'{path}, sheet "{chosen}"' if len(sheets) > 1 else str(path)
    table = build_table(name, iter(grids[chosen]), known)
    return replace(table, titles=[chosen, *table.titles])


def only_sheet_header(path: Path) -> list:
    """Return the first row of a workbook that has one sheet, and nothing for any other file."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheet = book.get_sheet_by_index(0, load_merged_cells=False)
            return next(iter(sheet.to_python(nrows=1)), []) if len(book.sheet_names) == 1 else []
    except CalamineError:
        return []


def _named(path: Path, sheet: str, names: list[str]) -> str:
    found = [sheet] if sheet in names else [name for name in names if header_key(name) == header_key(sheet)]
    if len(found) != 1:
        raise InputError(f'{path}: has no sheet "{sheet}". Its sheets are {quoted(names)}.')
    return found[0]


def _grid(path: Path, sheet: Any) -> list[list]:
    last_row, last_column = sheet.end or (0, 0)
    check_cells(f'{path}, sheet "{sheet.name}"', (last_row + 1) * (last_column + 1), MAX_SHEET_CELLS)
    return [[_cell(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]


def _fill_merged(grid: list[list], spans: list | None, known: Known) -> None:
    """A merged cell, such as a source beside its glasses, belongs to every experiment that it spans."""
    across = bool(spans) and is_transposed(grid, known)
    for (top, left), (bottom, right) in spans or ():
        if top >= len(grid) or left >= len(grid[top]):
            continue
        if left == right:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
        elif across and filled(grid[top][:left]):
            grid[top][left : right + 1] = [grid[top][left]] * len(grid[top][left : right + 1])


def _cell(cell: Any) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if type(cell) in (int, str):
        return cell
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0!, a date or a truth value


def _has_percent_format(path: Path) -> bool:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return False
    styles = zipfile.Path(path, "xl/styles.xml")
    # 9 and 10 are the built-in formats 0% and 0.00%.
    return styles.exists() and re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', styles.read_bytes()) is not None


def _show_percent_signs(path: Path, sheet: str, grid: list[list]) -> None:
    """Excel stores the 45% that it shows as 0.45, which a header in % would misstate. Calamine drops the formats."""
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        formatted = load_workbook(stream, read_only=True, data_only=True)[sheet]
        formatted.reset_dimensions()
        for cells, row in zip(formatted.iter_rows(), grid, strict=False):
            for position, (cell, value) in enumerate(zip(cells, row, strict=False)):
                # A % sign that is quoted or escaped is only decoration.
                if not isinstance(value, str) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or ""):
                    row[position] = f"{100 * value:.14g}%"


def _choose(path: Path, grids: dict[str, list[list]], known: Known) -> str:
    tables = [name for name, grid in grids.items() if _holds_table(grid)] or list(grids)
    recognised = [name for name in tables if _is_recognised(grids[name], known)] or tables
    if len(recognised) != 1:
        raise InputError(f"{path}: any of the sheets {quoted(recognised)} could be meant. Name one with `sheet`.")
    if len(tables) > 1:
        warn(f'{path}: reading sheet "{recognised[0]}". `sheet` chooses another.', file=str(path))
    return recognised[0]


def _holds_table(grid: list[list]) -> bool:
    rows = [row for row in grid[: 25 * SEARCHED_ROWS] if len(filled(row)) > 1]
    return len(rows) > 1 and any(is_number(cell) for row in rows for cell in row)


def _is_recognised(grid: list[list], known: Known) -> bool:
    return any(count_known(row, known) for row in grid[:SEARCHED_ROWS]) or is_transposed(grid, known)
