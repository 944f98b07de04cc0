"""A command's table saved as a file, alone or beside the columns that it answers."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from nearfield.files import output_file
from nearfield.tables.table import Table
from nearfield.tables.writing import AS_TYPED, write_table


def with_results(source: Table, results: pd.DataFrame, out: str | Path | None, inputs: list[object]) -> pd.DataFrame:
    """Return the input columns followed by the results, and write them to `out`. No input column is lost."""
    given = source.cells if source.typed is None else source.typed
    renamed = {}
    for name in given.columns.intersection(results.columns):
        renamed[name] = f"input {name}"
        while renamed[name] in given:
            renamed[name] = f"input {renamed[name]}"
    # Before pandas 3, `rename` and `assign` would each copy the whole table.
    joined = given.copy(deep=False)
    joined.columns = [renamed.get(name, name) for name in given.columns]
    for name, column in results.items():
        joined[name] = column.array
    joined.attrs = {AS_TYPED: [renamed.get(name, name) for name in given.attrs.get(AS_TYPED, given.columns)]}
    if out is not None:
        save_table(joined, out, inputs=inputs)
    return joined


def save_table(frame: pd.DataFrame, out: str | Path, *, inputs: Iterable[object] = ()) -> None:
    """Write a command's table to `out`, as a workbook if that ends in .xlsx and otherwise as CSV."""
    with output_file(out, inputs=inputs) as path:
        write_table(frame, path)
