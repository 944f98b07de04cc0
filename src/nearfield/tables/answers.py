"""A command's table saved as a file, alone or beside the columns that it answers."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from nearfield.errors import InputError
from nearfield.files import output_file
from nearfield.tables.cells import tidy
from nearfield.tables.delimited import first_row
from nearfield.tables.table import Table
from nearfield.tables.workbook import only_sheet_header
from nearfield.tables.writing import AS_TYPED, unguard, write_table


def with_results(source: Table, results: pd.DataFrame, out: str | Path | None, inputs: list[object]) -> pd.DataFrame:
    """Return the input columns followed by the results, and write them to `out`. No input column is lost."""
    given = source.cells if source.typed is None else source.typed
    renamed = {}
    for name in given.columns.intersection(results.columns):
        renamed[name] = f"input {name}"
        while renamed[name] in given:
            renamed[name] = f"input {renamed[name]}"
    joined = given.rename(columns=renamed).assign(**{name: column.array for name, column in results.items()})
    joined.attrs = {AS_TYPED: [renamed.get(name, name) for name in given.attrs.get(AS_TYPED, given.columns)]}
    if out is not None:
        save_table(joined, out, inputs=inputs, answers=list(results.columns))
    return joined


def save_table(
    frame: pd.DataFrame, out: str | Path, *, inputs: Iterable[object] = (), answers: list[str] | None = None
) -> None:
    """Write a command's table to `out`, as a workbook if that ends in .xlsx and otherwise as CSV.

    A file that is there already is replaced only if it ends in the same `answers`, by default all of the columns.
    One to which the user has added a column or a sheet does not.
    """
    ending = [tidy(str(name)) for name in answers or frame.columns]

    def is_own(path: Path) -> bool:
        try:
            header = only_sheet_header(path) if path.suffix.lower() == ".xlsx" else first_row(path)
        except InputError:
            return False
        return [tidy(unguard(str(name))) for name in header[-len(ending) :]] == ending

    with output_file(out, inputs=inputs, is_own=is_own) as path:
        write_table(frame, path)
