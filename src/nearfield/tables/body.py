"""From a sheet's rows to a table: the rows of data under the header, without the notes among them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.notices import warn
from nearfield.tables.cells import is_label, is_number
from nearfield.tables.columns import Column
from nearfield.tables.headers import is_uncertainty
from nearfield.tables.layout import (
    Known,
    filled,
    find_header,
    is_note,
    is_summary,
    is_transposed,
    ragged_row,
    transpose,
)
from nearfield.tables.limits import EXACT_ECHO_CELLS, MAX_CELLS, check_cells
from nearfield.tables.notation import find_notations
from nearfield.tables.table import Table, column_letters, duplicate_header, place
from nearfield.tables.writing import unguard

# Small enough for a block's strings to stay in the processor's cache.
_BLOCK_CELLS = 15_000
_LOOK_AHEAD_ROWS = 100
_LISTED_REMARKS = 10


def build_table(name: str, rows: Iterator[list], known: Known, delimiter: str | None = None) -> Table:
    """Return the table in a sheet's rows, or in those of a text file split at `delimiter`."""
    head, cells = [], 0
    for row in rows:
        head.append(row)
        cells += len(row) + 1
        if cells > EXACT_ECHO_CELLS:
            break
    transposed = is_transposed(head, known)
    head, around = transpose(name, head + list(rows), known) if transposed else (head, [])
    header = find_header(name, head, known)
    body = _Body(name, header.names, head[header.position], transposed)
    columns: list[Column] = []
    row_numbers = []
    for block in body.blocks(chain(head[header.body :], rows), header.body + 1, len(head)):
        numbers, by_column = list(block), list(zip(*block.values(), strict=True))
        columns = columns or [Column(way, cells > EXACT_ECHO_CELLS) for way in find_notations(by_column, delimiter)]
        for column, typed in zip(columns, by_column, strict=True):
            column.add(typed, numbers)
        row_numbers.append(np.array(numbers))
    if not columns:
        raise InputError(f"{name}: has headers and no rows. Add a row for each experiment.")
    titles = [cell for row in around + head[: header.position] for cell in row if is_label(cell)]
    return body.table(columns, np.concatenate(row_numbers), titles)


@dataclass
class _Body:
    name: str
    headers: list[str]
    header_row: list
    transposed: bool
    remarks: list[tuple[int, object]] = field(default_factory=list)
    last_data_row: int = 0

    def blocks(self, rows: Iterator[list], number: int, first_size: int) -> Iterator[dict[int, list]]:
        """Yield rows of data by their numbers. The last rows wait until it is known whether they are footnotes."""
        width, size = len(self.headers), first_size + _LOOK_AHEAD_ROWS
        waiting: dict[int, list] = {}
        while True:
            batch = list(islice(rows, size))
            waiting.update((at, row) for at, row in enumerate(batch, number) if (row and row[-1]) or filled(row))
            number += len(batch)
            check_cells(self.name, (number - first_size) * width, MAX_CELLS)
            if finished := len(batch) < size:
                self._drop_footer(waiting)
            ready = list(waiting) if finished else list(waiting)[:-_LOOK_AHEAD_ROWS]
            block = {}
            for at in ready:
                if row := self._data_row(at, waiting.pop(at)):
                    block[at], self.last_data_row = row, at
            if block:
                yield block
            if finished:
                return
            size = max(_LOOK_AHEAD_ROWS, _BLOCK_CELLS // width)

    def table(self, columns: list[Column], row_numbers: np.ndarray, titles: list[str]) -> Table:
        named: dict[str, np.ndarray] = {}
        ambiguous = {}
        for number, (header, column) in enumerate(zip(self.headers, columns, strict=True), 1):
            values = column.release()
            if not header and not filled(values[pd.notna(values)].tolist()):
                continue
            header = unguard(header) or (f"row {number}" if self.transposed else f"column {column_letters(number)}")
            if named and self.headers.count(header) > 1 and is_uncertainty(header):
                header = f"{list(named)[-1]} {header}"
            if header in named:
                raise duplicate_header(place(self.name, None, header, self.transposed))
            named[header] = values
            if column.ambiguous:
                ambiguous[header] = column.ambiguous
        for number, text in sorted(self.remarks)[:_LISTED_REMARKS]:
            warn(f'{self._at(number)}: left out, as it is not data ("{text:.40}").', row=number)
        titles = titles + [str(text) for _, text in self.remarks]
        return Table(self.name, pd.DataFrame(named, copy=False), row_numbers, self.transposed, ambiguous, titles)

    def _at(self, number: int) -> str:
        return place(self.name, number, None, self.transposed)

    def _drop_footer(self, rows: dict[int, list]) -> None:
        width = len(self.headers)
        # Rows called min, mean and max that follow no others are cases, and summarise nothing.
        has_data = self.last_data_row or any(any(map(is_number, row)) and not is_summary(row) for row in rows.values())
        while rows and width > 1:
            number, row = next(reversed(rows.items()))
            cells = filled(row)
            set_apart = len(cells) <= width / 2 or len(row) != width or (number - 1 not in rows and len(rows) > 1)
            summary = cells and has_data and is_summary(row)
            if cells and not (summary or (is_note(row) and set_apart) or (len(row) == 1 and is_label(row[0]))):
                return
            del rows[number]
            self.remarks += [(number, cell) for cell in cells[:1]]

    def _data_row(self, number: int, row: list) -> list | None:
        width = len(self.headers)
        # Most rows show at once that they are whole and end in a number.
        if len(row) == width and str(row[-1])[-1:].isdigit() and row[0] != "" and row != self.header_row:
            return row
        cells = filled(row)
        if not cells:
            return None
        # Joined files repeat the header. Set apart, it starts another table, perhaps in other units.
        if row == self.header_row and 0 < self.last_data_row < number - 1:
            raise InputError(
                f"{self._at(number)}: a second table starts here. Join the two, or give each its own file."
            )
        alone = (len(cells) == 1 and row[0] != "") or (len(row) != width and str(row[0]).startswith("#"))
        if row == self.header_row or (width > 1 and alone and is_note(row)):
            self.remarks.append((number, cells[0]))
            return None
        if any(self.headers[len(row) :]) or filled(row[width:]):
            raise ragged_row(self._at(number), len(row), width)
        return (row + [""] * width)[:width]
