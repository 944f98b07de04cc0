"""The one way in for a table."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.tables.cells import tidy
from nearfield.tables.delimited import read_delimited
from nearfield.tables.headers import join_header
from nearfield.tables.layout import Known
from nearfield.tables.limits import MAX_CELLS, WORKBOOK_SUFFIXES, check_cells
from nearfield.tables.table import Table, duplicate_header, place
from nearfield.tables.workbook import read_workbook
from nearfield.tables.writing import AS_TYPED

_FRAME = "DataFrame"


def read_table(
    source: str | Path | pd.DataFrame | Table, *, sheet: str | None = None, known: Known = None, every_row: bool = False
) -> Table:
    """Return the table in a text file, a workbook or a DataFrame.

    `known(header)` says whether the caller recognises a header. It helps to find the sheet, the row of headers and
    which way round the table lies. Statistics of other rows are left out and listed, unless `every_row` is set.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        table = _read_frame(source)
    else:
        table = _read_file(source, sheet, known)
    table.cells.attrs = {AS_TYPED: table.columns}
    return table


def _read_file(source: object, sheet: str | None, known: Known) -> Table:
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"A table is a DataFrame or a path, and this is of type {type(source).__name__}. "
            "For a single row, give pandas.DataFrame([row])."
        )
    path = Path(source)
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return read_workbook(path, sheet, known)
        if sheet is not None:
            raise InputError(f"{path}: is not a workbook, so it has no sheets. Leave out `sheet`.")
        return read_delimited(path, known)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the file's permissions.") from None


def _read_frame(frame: pd.DataFrame) -> Table:
    """Rows are numbered as they would be in a file with one row of headers. A named index becomes a column."""
    check_cells(_FRAME, frame.size, MAX_CELLS)
    if frame.empty:
        raise InputError(f"{_FRAME}: is empty. It needs a row for each experiment.")
    if all(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index().set_axis(frame.index.to_flat_index().rename(None))
    cells = frame.set_axis([_header(name) for name in frame.columns], axis="columns")
    if cells.columns.has_duplicates:
        raise duplicate_header(place(_FRAME, None, cells.columns[cells.columns.duplicated()][0]))
    return Table(_FRAME, cells, np.arange(len(cells)) + 2)


def _header(name: object) -> str:
    """Two levels of columns are a name and its unit, as pandas reads a row of units under the headers."""
    if isinstance(name, tuple) and len(name) == 2:
        return join_header(*("" if str(part).startswith("Unnamed: ") else tidy(str(part)) for part in name))
    return tidy(str(name))
