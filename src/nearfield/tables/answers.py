"""A table with a command's answers beside its own columns."""

from pathlib import Path

import pandas as pd

from nearfield.files import output_file
from nearfield.tables.table import Table
from nearfield.tables.writing import write_csv


def with_results(source: Table, results: pd.DataFrame, out: str | Path | None, inputs: list[object]) -> pd.DataFrame:
    """Return the input columns followed by the results, and write them to `out`. No input column is lost."""
    renamed = {}
    for name in source.cells.columns.intersection(results.columns):
        renamed[name] = f"input {name}"
        while renamed[name] in source.cells:
            renamed[name] = f"input {renamed[name]}"
    joined = source.cells.rename(columns=renamed).assign(**{name: column.array for name, column in results.items()})
    if out is not None:
        with output_file(out, inputs=inputs) as path:
            write_csv(joined, path)
    return joined
