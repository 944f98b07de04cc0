"""Cells whose meaning lies in a neighbour: ditto marks, and a bound's sign in a column of its own."""

from dataclasses import replace

import pandas as pd

from nearfield.tables.cells import is_number, read_text
from nearfield.tables.headers import header_key, split_header
from nearfield.tables.table import Edit, Table

_DITTOS = ['"', "''", "〃", "”", "″", "ditto", "Ditto", "-do-", "idem", "ibid", "ibid.", "Ibid", "Ibid.", "同上"]
_SIGNS = {"<": "<", "<=": "<", "≤": "<", ">": ">", ">=": ">", "≥": ">"}


def with_shorthand_written_out(table: Table) -> Table:
    """Return the table with the cell above in place of each ditto mark, and each sign before its number."""
    for column in table.columns_with_text:
        if table.cells[column].isin(_DITTOS).any():
            table = _without_dittos(table, column)
        if table.cells[column].isin(_SIGNS).any() and set(table.text(column)) <= {*_SIGNS, "", "="}:
            table = _with_signs(table, column)
    return table


def _without_dittos(table: Table, column: str) -> Table:
    cells, edits = table.cells[column].tolist(), []
    for row in range(1, len(cells)):
        if isinstance(cells[row], str) and cells[row] in _DITTOS:
            edits.append(Edit("changed", int(table.rows[row]), column, f"{cells[row]} is read as the cell above it"))
            cells[row] = cells[row - 1]
    return table.changed(column, cells, edits)


def _with_signs(table: Table, column: str) -> Table:
    """The signs belong to the neighbouring numbers. Between two such columns, their header must name one."""
    position = table.columns.index(column)
    beside = [x for x in table.columns[max(0, position - 1) : position + 2] if x != column and table.is_numeric(x)]
    owners = [x for x in beside if header_key(split_header(x)[0]) in header_key(column)] or beside
    if len(owners) != 1:
        for owner in owners:
            remedy = f'Head that after the column that it describes, as in "{split_header(owner)[0]} sign".'
            table = table.with_fault(owner, None, f'may take the signs in column "{column}". {remedy}')
        return table
    cells, edits = table.cells[owners[0]].tolist(), []
    for row, sign in enumerate(table.text(column)):
        if sign in _SIGNS and pd.notna(cells[row]) and is_number(cells[row]):
            cells[row] = _SIGNS[sign] + read_text(cells[row]).lstrip(_SIGNS[sign])
            reason = f'is {cells[row]}, with the sign in column "{column}"'
            edits.append(Edit("changed", int(table.rows[row]), owners[0], reason))
    table = table.changed(owners[0], cells, edits)
    return replace(table, cells=table.cells.drop(columns=column))
