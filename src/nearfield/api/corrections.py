"""Corrections that are made by hand to a table. They go into a copy, and the user's own file stays as it is."""

import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.registry import any_material_knows
from nearfield.notices import silenced
from nearfield.study.identity import is_simulated, simulation_mark
from nearfield.tables import Table, read_table, split_header, xlsx_bytes
from nearfield.tables.headers import join_header
from nearfield.tables.writing import AS_TYPED


def read_cells(path: str, sheet: str | None) -> Table:
    """Return a table's cells, even where no study could use them."""
    with silenced():
        return read_table(path, sheet=sheet, known=any_material_knows)


def with_unit(table: Table, column: str, unit: str) -> tuple[pd.DataFrame, str]:
    """Return the cells with a column's unit restated, and its new header. No number is converted."""
    header = join_header(split_header(column)[0], unit.strip())
    if header != column and header in table.columns:
        raise InputError(f'There is a column "{header}" already.')
    return table.cells.rename(columns={column: header}), header


def with_cell(table: Table, row: int, column: str, text: str) -> pd.DataFrame:
    """Return the cells with one retyped. `row` is its number in the spreadsheet."""
    cells = table.cells[column].tolist()
    cells[table.rows.tolist().index(row)] = text.strip()
    return table.cells.assign(**{column: pd.Series(cells, index=table.cells.index, dtype=object)})


def corrected_workbook(table: Table, cells: pd.DataFrame) -> bytes:
    """Return the cells as a workbook. It has no titles, so a table that they marked as simulated gets a column."""
    if doubts := [name for name in table.ambiguous if name in cells and cells[name].equals(table.cells[name])]:
        # In a workbook, such a cell could be read otherwise than in the file that it came from.
        number, cause = table.ambiguous[doubts[0]]
        raise InputError(
            f'Correct the column "{doubts[0]}" in your own file first: {cause}', row=number, column=doubts[0]
        )
    if is_simulated(table) and not simulation_mark(table):
        cells = cells.assign(simulated=True)
    cells.attrs = {AS_TYPED: list(cells.columns)}
    return xlsx_bytes(cells)
