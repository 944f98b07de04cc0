"""The one way in for a table."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.notices import note, warn
from nearfield.tables.cells import tidy, without_raised_mark
from nearfield.tables.delimited import read_delimited
from nearfield.tables.headers import join_header, split_header
from nearfield.tables.layout import Known
from nearfield.tables.limits import MAX_CELLS, WORKBOOK_SUFFIXES, check_cells
from nearfield.tables.places import duplicate_header, error_at, place
from nearfield.tables.shorthand import with_shorthand_written_out
from nearfield.tables.stated_units import with_units_of_cells
from nearfield.tables.summaries import settle_summaries
from nearfield.tables.table import Edit, Table
from nearfield.tables.units import is_known_unit
from nearfield.tables.workbook import read_workbook
from nearfield.tables.writing import AS_TYPED

_FRAME = "DataFrame"
_TOLD_EDITS = 10
# What another code page's symbols become in Windows-1252. The signs that real units have are not among them.
_GARBLED = re.compile(r"[¡-¬®¯´¶¸»-ÄÆ-Öâãæø]|[à-ÿ]{2}")


def read_table(
    source: str | Path | pd.DataFrame | Table,
    *,
    sheet: str | None = None,
    known: Known = None,
    every_row: bool = False,
    column_set: str | None = None,
) -> Table:
    """Return the table in a text file, a workbook or a DataFrame.

    `known(header)` says whether the caller recognises a header. It helps to find the sheet, the row of headers and
    which way round the table lies. Statistics of other rows are left out and listed, unless `every_row` is set.
    `column_set` picks among columns that are given twice, such as a glass's target and analysed oxides.
    """
    if isinstance(source, Table):
        return source
    table = _read_frame(source) if isinstance(source, pd.DataFrame) else _read_file(source, sheet, known)
    table = with_shorthand_written_out(_without_raised_marks(table))
    table = settle_summaries(with_units_of_cells(table, known), every_row, known)
    for frame in (table.cells, table.typed):
        if frame is not None:
            frame.attrs = {AS_TYPED: list(frame.columns)}
    tell_edits(table)
    return replace(table, column_set=column_set)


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
            raise error_at(path, "is not a workbook, so it has no sheets. Leave out `sheet`.")
        return read_delimited(path, known)
    except OSError as error:
        raise error_at(path, f"cannot be read ({error.strerror or error}). Check the file's permissions.") from None


def _read_frame(frame: pd.DataFrame) -> Table:
    """Rows are numbered as they would be in a file with one row of headers. A named index becomes a column."""
    check_cells(_FRAME, frame.size, MAX_CELLS)
    if frame.empty:
        raise error_at(_FRAME, "is empty. It needs a row for each experiment.")
    if all(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index().set_axis(frame.index.to_flat_index().rename(None))
    cells = frame.set_axis([_header(name) for name in frame.columns], axis="columns")
    if cells.columns.has_duplicates:
        raise duplicate_header(_FRAME, cells.columns[cells.columns.duplicated()][0])
    return Table(_FRAME, cells, np.arange(len(cells)) + 2)


def _header(name: object) -> str:
    """Two levels of columns are a name and its unit, as pandas reads a row of units under the headers."""
    if isinstance(name, tuple) and len(name) == 2:
        return join_header(*("" if str(part).startswith("Unnamed: ") else tidy(str(part)) for part in name))
    return tidy(str(name))


def _without_raised_marks(table: Table) -> Table:
    for column in table.columns_with_text:
        typed = table.cells[column].tolist()
        if "".join(map(str, typed)).isascii():
            continue
        cells = list(map(without_raised_mark, typed))
        edits = [
            Edit(
                "changed",
                number,
                column,
                f"{old} is read as {new} with a footnote",
                "If it is a power, type its value.",
            )
            for number, old, new in zip(table.rows.tolist(), typed, cells, strict=True)
            if old is not new
        ]
        if edits and (changed := table.changed(column, cells, edits)).is_numeric(column):
            table = changed
    return table


def tell_edits(table: Table) -> None:
    """Rows that were left out and marks that were dropped need the user's eye. Conversions are only noted."""
    doubtful = [edit for edit in table.edits if edit.action == "left out" or (edit.row and edit.remedy)]
    for edit in sorted(doubtful, key=lambda edit: edit.row or 0)[:_TOLD_EDITS]:
        text = f"left out, as {edit.reason}" if edit.action == "left out" else edit.reason
        where = place(table.name, edit.row, edit.column, table.transposed)
        warn(f"{where}: {text}. {edit.remedy}".strip(), file=table.name, row=edit.row, column=edit.column)
    if len(doubtful) > _TOLD_EDITS:
        warn(f"{table.name}: {len(doubtful) - _TOLD_EDITS:,} more rows were left out or changed.", file=table.name)
    for edit in table.edits:
        if edit.row is None:
            where = place(table.name, None, edit.column, table.transposed)
            note(f"{where}: {edit.reason}.", file=table.name, column=edit.column)
    for column in table.columns:
        unit = split_header(column)[1]
        if unit and _GARBLED.search(unit) and len(unit) < 12 and not is_known_unit(unit):
            warn(
                f'{place(table.name, None, column, table.transposed)}: "{unit}" is not a known unit. If it was typed '
                "otherwise, save the file as UTF-8 (in Excel, CSV UTF-8) or as .xlsx.",
                file=table.name,
                column=column,
            )
