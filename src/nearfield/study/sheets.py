"""A workbook with its compositions on one sheet and its results on others, joined by the samples' names."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.notices import note, silenced, warn
from nearfield.tables import Table, read_table
from nearfield.tables.headers import header_key
from nearfield.tables.limits import WORKBOOK_SUFFIXES


@dataclass(frozen=True, eq=False)
class JoinedTable(Table):
    """Its rows are those of the results. `beside` has each one's row number on the `inputs` sheet."""

    inputs: Table | None = None
    input_columns: list[str] = field(default_factory=list)
    beside: dict[int, int] = field(default_factory=dict)

    def error(self, message: str, *, row: int | None = None, column: str | None = None) -> InputError:
        if self.inputs is None or (row is None and column is None):
            return super().error(message, row=row, column=column)
        position = None if row is None else int(np.argmax(self.inputs.rows == self.beside[int(self.rows[row])]))
        if column in self.input_columns:
            return self.inputs.error(message, row=position, column=column)
        if column is None:
            message = f"{message} It is joined to row {self.inputs.rows[position]} of {self.inputs.name}."
        return super().error(message, row=row, column=column)


def read_sheets(source: object, known: Callable[[str], bool]) -> dict[str, Table]:
    """Return the tables on a workbook's visible sheets, or none if it is no workbook of several."""
    if not isinstance(source, str | Path) or Path(source).suffix.lower() not in WORKBOOK_SUFFIXES:
        return {}
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    tables = {}
    # A file or a sheet that cannot be read has its message from the ordinary reading, if it turns out to be needed.
    with silenced(), suppress(CalamineError, OSError), CalamineWorkbook.from_path(source) as book:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in names if len(names) > 1 else []:
            with suppress(InputError):
                tables[name] = read_table(source, sheet=name, known=known)
    return tables


def joined(inputs: Table, results: Table) -> Table:
    """Return a row for each result, with the inputs of the sample of the same name."""
    input_key, result_key = _name_columns(inputs, results)
    positions: dict[str, int] = {}
    for position, name in enumerate(_names(inputs, input_key)):
        if name and positions.setdefault(name, position) != position:
            cause = f"this name is also in row {inputs.rows[positions[name]]}, so its results could belong to either."
            raise inputs.error(f"{cause} Give each a name of its own.", row=position, column=input_key)
    names = _names(results, result_key)
    for row, name in enumerate(names):
        if name not in positions:
            close = [inputs.text(input_key)[positions[x]] for x in get_close_matches(name, positions, n=1)]
            remedy = f'Did you mean "{close[0]}"?' if close else "Add it there, or remove this row."
            cause = f'"{results.text(result_key)[row]}" is not a name in {inputs.name}. {remedy}'
            raise results.error(cause, row=row, column=result_key)
    matched = inputs.take([positions[name] for name in names])
    if unmeasured := [str(inputs.text(input_key)[row]) for name, row in positions.items() if name not in set(names)]:
        listed = ", ".join(unmeasured[:10]) + (", ..." if len(unmeasured) > 10 else "")
        warn(f"{results.name} has no row for {len(unmeasured)} of the names in {inputs.name}: {listed}.")
    note(f'{results.name}: each "{result_key}" is looked up in "{input_key}" of {inputs.name}.')
    # Where both sheets have a column such as the laboratory, that of the measurement counts.
    own = [column for column in inputs.columns if column == input_key or column not in results.columns]
    sides = [matched.cells[own], results.cells.drop(columns=list({result_key, input_key} & set(results.columns)))]
    cells = pd.concat([side.reset_index(drop=True) for side in sides], axis="columns")
    ambiguous = {column: fault for column, fault in inputs.ambiguous.items() if column in own} | results.ambiguous
    both = replace(
        results, cells=cells, ambiguous=ambiguous, titles=inputs.titles, typed=None, edits=inputs.edits + results.edits
    )
    beside = dict(zip(results.rows.tolist(), matched.rows.tolist(), strict=True))
    return JoinedTable(**vars(both), inputs=inputs, input_columns=own, beside=beside)


def _names(table: Table, column: str) -> list[str]:
    """Letter case and spaces make no difference to a name. A hyphen may: 1-11 is not 11-1."""
    return ["".join(text.casefold().split()) for text in table.text(column)]


def _name_columns(inputs: Table, results: Table) -> tuple[str, str]:
    """Return the two columns that share the most names. Numbers may agree by chance, so they need one header too."""
    distinct = {column: set(_names(inputs, column)) - {""} for column in inputs.columns}
    shared = {}
    for theirs in results.columns:
        names = set(_names(results, theirs))
        for ours in inputs.columns:
            same_header = header_key(ours) == header_key(theirs)
            if len(distinct[ours]) > len(inputs) / 2 and (same_header or not inputs.is_numeric(ours)):
                shared[ours, theirs] = (
                    not inputs.is_numeric(ours) and bool(distinct[ours] & names),
                    len(distinct[ours] & names),
                )
    if not shared or not max(shared.values())[1]:
        raise results.error(f"shares no column of names with {inputs.name}. Give both sheets one, such as glass.")
    return max(shared, key=lambda pair: shared[pair])
