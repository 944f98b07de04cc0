"""A workbook with its compositions on one sheet and its results on others, joined by the samples' names."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.notices import note, silenced, warn
from nearfield.options import TableSource
from nearfield.study.identity import is_headed_as_name
from nearfield.tables import Table, read_table
from nearfield.tables.cells import plain
from nearfield.tables.headers import header_key, split_header
from nearfield.tables.layout import TEMPERATURE_ALONE
from nearfield.tables.workbook import sheet_names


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


def read_sheets(source: TableSource, known: Callable[[str], bool]) -> dict[str, Table]:
    """Return the tables on a workbook's visible sheets, without their notices; or none if it has only one sheet."""
    names, tables = sheet_names(source), {}
    for name in names if len(names) > 1 else []:
        # A sheet that cannot be read has its message from the ordinary reading, if it turns out to be needed.
        with silenced(), suppress(InputError):
            tables[name] = read_table(source, sheet=name, known=known)
    return tables


def headed_by_sheet(table: Table, sheet: str) -> Table:
    """Return the table with its sheet's name in each header that is only a temperature, such as "950 °C"."""
    for column in [x for x in table.columns if TEMPERATURE_ALONE.fullmatch(split_header(x)[0])]:
        table = table.changed(column, table.cells[column], [], f"{sheet} {column}")
    return table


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
        if not name:
            raise results.error("is empty. Give every result its sample's name.", row=row, column=result_key)
        if name not in positions:
            # Serial names all look alike, so only one without a result of its own is offered.
            spare = positions.keys() - set(names)
            close = [inputs.text(input_key)[positions[x]] for x in get_close_matches(name, spare, n=1)]
            remedy = f'Did you mean "{close[0]}"?' if close else "Add it there, or remove this row."
            cause = f'"{results.text(result_key)[row]}" is not a name in {inputs.name}. {remedy}'
            raise results.error(cause, row=row, column=result_key)
    matched, measured = inputs.take([positions[name] for name in names]), set(names)
    if unmeasured := [str(inputs.text(input_key)[row]) for name, row in positions.items() if name not in measured]:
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
    """Letter case, spaces and leading zeros make no difference to a name. A hyphen does only between digits."""
    overlooked = re.compile(r"\s|(?<!\d)[_-]|[_-](?!\d)|(?<![\d.])0+(?=\d)")
    return [overlooked.sub("", plain(text).casefold()) for text in table.text(column)]


def _name_columns(inputs: Table, results: Table) -> tuple[str, str]:
    """Return the two columns that share the most names.

    Numbers may agree by chance, so both must be headed alike or as names. Those that only count the rows of both
    sheets agree whatever the order of the rows, and so do not stand in for names that disagree.
    """
    distinct = {column: set(_names(inputs, column)) - {""} for column in inputs.columns}
    own_names = [x for x in results.columns if is_headed_as_name(x) and not _counts_rows(results, x)]
    shared = {}
    for theirs in results.columns:
        names = set(_names(results, theirs))
        for ours in [column for column in inputs.columns if len(distinct[column]) > len(inputs) / 2]:
            in_words = not inputs.is_numeric(ours)
            alike = header_key(ours) == header_key(theirs) or (is_headed_as_name(ours) and is_headed_as_name(theirs))
            counts = not in_words and _counts_rows(results, theirs)
            if (common := len(distinct[ours] & names)) and (in_words or alike) and not (counts and own_names):
                shared[ours, theirs] = (in_words, is_headed_as_name(theirs) or in_words, common)
    if not shared:
        example = f' Its first, "{results.text(own_names[0])[0]}", is not there.' if own_names else ""
        raise results.error(f"shares no names with {inputs.name}.{example} Give both sheets a column such as glass.")
    return max(shared, key=lambda pair: shared[pair])


def _counts_rows(table: Table, column: str) -> bool:
    return table.text(column).tolist() == [str(number + 1) for number in range(len(table))]
