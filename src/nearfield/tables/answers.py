"""A command's table saved as a file, alone or beside the columns that it answers."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from nearfield.errors import InputError
from nearfield.files import output_file
from nearfield.tables.cells import tidy
from nearfield.tables.delimited import first_row
from nearfield.tables.reading import read_table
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

    A file that is there already is replaced only if it is an earlier such table: by its columns, or by the last of
    them if those are the `answers` to a table of the user's.
    """

    def is_own(path: Path) -> bool:
        try:
            return _is_earlier(path, frame, answers)
        except InputError:
            return False

    with output_file(out, inputs=inputs, is_own=is_own) as path:
        write_table(frame, path)


def _is_earlier(path: Path, frame: pd.DataFrame, answers: list[str] | None) -> bool:
    header = only_sheet_header(path) if path.suffix.lower() == ".xlsx" else first_row(path)
    old, new = ([tidy(unguard(str(name))) for name in names] for names in (header, frame.columns))
    if not answers or old == new:
        return old == new
    given, answered = new[: -len(answers)], new[-len(answers) :]
    start = len(old)
    while start and old[start - 1] in answered:
        start -= 1
    # Another option, or an earlier version, may have given fewer answers.
    if 2 * (len(old) - start) <= len(answered) or old[-1] != answered[-1] or old[start] != answered[0]:
        return False
    # The same rows with a further column are the user's work, such as measurements typed beside the answers.
    return not (set(old[:start]) > set(given) and len(read_table(path, every_row=True)) == len(frame))
