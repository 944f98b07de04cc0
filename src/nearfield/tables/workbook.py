"""Tables in Excel and OpenDocument workbooks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from nearfield.errors import InputError
from nearfield.notices import warn
from nearfield.tables import ods, xls, xlsx
from nearfield.tables.body import build_table
from nearfield.tables.cells import is_number
from nearfield.tables.formatting import Formatting
from nearfield.tables.headers import header_key
from nearfield.tables.layout import SEARCHED_ROWS, Known, count_known, filled, is_transposed
from nearfield.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, WORKBOOK_SUFFIXES, check_file
from nearfield.tables.places import column_letters, error_at
from nearfield.tables.table import Table, quoted

_FORMATS = {".xlsx": xlsx, ".xlsm": xlsx, ".xls": xls, ".ods": ods}

# A sheet of results may have a known header or two, such as the temperature. The sheet of inputs has more.
MANY_HEADERS = 3


def read_workbook(path: Path, sheet: str | None, known: Known) -> Table:
    """Return the table on the named sheet, or on the only sheet that could be meant."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    check_file(path, MAX_WORKBOOK_BYTES)
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            if sheet is None:
                names = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]
            else:
                names = [_named(path, sheet, [entry.name for entry in sheets])]
            loaded = {name: _load(path, book, name) for name in names}
    except CalamineError as error:
        raise _unreadable(path, error) from None
    chosen = _choose(path, {name: grid for name, (grid, _) in loaded.items()}, known)
    grid, merged = loaded[chosen]
    formatting = _formatting(path, chosen)
    formatting.apply(grid)
    _fill_merged(grid, merged + formatting.merged, known)
    table = build_table(f'{path}, sheet "{chosen}"' if len(sheets) > 1 else str(path), iter(grid), known)
    table = table if path.suffix.lower() in _FORMATS else _doubting_percentages(table)
    return replace(table, titles=[chosen, *table.titles])


def sheet_names(source: object) -> list[str]:
    """Return the names of a workbook's visible sheets, and none for anything that cannot be opened as one."""
    if not isinstance(source, str | Path) or Path(source).suffix.lower() not in WORKBOOK_SUFFIXES:
        return []
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        check_file(Path(source), MAX_WORKBOOK_BYTES)
        with CalamineWorkbook.from_path(source) as book:
            return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    except (CalamineError, InputError, OSError):
        return []


def _named(path: Path, sheet: str, names: list[str]) -> str:
    found = [sheet] if sheet in names else [name for name in names if header_key(name) == header_key(sheet)]
    if len(found) != 1:
        raise error_at(path, f'has no sheet "{sheet}". Its sheets are {quoted(names)}.')
    return found[0]


def _load(path: Path, book: Any, name: str) -> tuple[list[list], list]:
    """Return a sheet's cells and its merged ranges."""
    from python_calamine import CalamineError

    merges = path.suffix.lower() != ".ods"
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    except CalamineError as error:
        if "limit" in str(error) and _FORMATS.get(path.suffix.lower()) is xlsx:
            raise _too_large(path, name, xlsx.farthest_cell(path, name)) from None
        raise
    last_row, last_column = corner = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_SHEET_CELLS:
        is_xlsx = _FORMATS.get(path.suffix.lower()) is xlsx
        raise _too_large(path, name, xlsx.farthest_cell(path, name) if is_xlsx else corner)
    grid = [[_cell(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    return grid, list(sheet.merged_cell_ranges or []) if merges else []


def _too_large(path: Path, sheet: str, farthest: tuple[int, int]) -> InputError:
    row, column = farthest[0] + 1, column_letters(farthest[1] + 1)
    return InputError(
        f'{path}, sheet "{sheet}": reaches to cell {column}{row}, and so past the limit of {MAX_SHEET_CELLS:,} cells. '
        "If that cell is a stray, delete it. Otherwise save the sheet as CSV.",
        file=str(path),
        row=row,
        column=column,
    )


def _unreadable(path: Path, error: Exception) -> InputError:
    return error_at(path, f"cannot be opened as a workbook ({error}). Save it again as .xlsx or CSV.")


def _formatting(path: Path, sheet: str) -> Formatting:
    reader = _FORMATS.get(path.suffix.lower())
    try:
        return reader.read_formatting(path, sheet) if reader else Formatting()
    except Exception as error:  # The parsers of zip files, XML and .xls raise errors of many unrelated types.
        raise _unreadable(path, error) from None


def _doubting_percentages(table: Table) -> Table:
    """The formats of an .xlsb file are not read, and it stores the 45% that it shows as 0.45."""
    for column in table.columns:
        if "%" in column and 0 < pd.to_numeric(table.cells[column], errors="coerce").max() <= 1:
            cause = "may be formatted as percentages, which .xlsb does not show. Save the workbook as .xlsx."
            table = table.with_fault(column, None, cause)
    return table


def _fill_merged(grid: list[list], spans: list, known: Known) -> None:
    """A merged cell, such as a source beside its glasses, belongs to every experiment that it spans."""
    across = bool(spans) and is_transposed(grid, known)
    for (top, left), (bottom, right) in spans:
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


def _choose(path: Path, grids: dict[str, list[list]], known: Known) -> str:
    tables = [name for name, grid in grids.items() if _holds_table(grid)] or list(grids)
    recognised = [name for name in tables if _is_recognised(grids[name], known, MANY_HEADERS)]
    recognised = recognised or [name for name in tables if _is_recognised(grids[name], known, 1)] or tables
    if len(recognised) != 1:
        raise error_at(path, f"any of the sheets {quoted(recognised)} could be meant. Name one with `sheet`.")
    if len(tables) > 1:
        warn(f'{path}: reading sheet "{recognised[0]}". `sheet` chooses another.', file=str(path))
    return recognised[0]


def _holds_table(grid: list[list]) -> bool:
    rows = [row for row in grid[: 25 * SEARCHED_ROWS] if len(filled(row)) > 1]
    return len(rows) > 1 and any(is_number(cell) for row in rows for cell in row)


def _is_recognised(grid: list[list], known: Known, fewest: int) -> bool:
    return any(count_known(row, known) >= fewest for row in grid[:SEARCHED_ROWS]) or is_transposed(grid, known)
