"""From a sheet's rows to a table: the rows of data under the header, without the notes among them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pandas as pd

from nearfield.tables.blocks import without_side_tables
from nearfield.tables.cells import UNCALCULATED, is_label, is_number, read_text
from nearfield.tables.columns import Column
from nearfield.tables.headers import is_uncertainty, is_unit, split_header
from nearfield.tables.layout import Known, filled, find_header, is_note, is_transposed, transpose
from nearfield.tables.limits import EXACT_ECHO_CELLS, MAX_CELLS, check_cells
from nearfield.tables.notation import find_notations
from nearfield.tables.noted_units import ends_in_unit, with_units_of_notes
from nearfield.tables.places import column_letters, duplicate_header, error_at, ragged_row
from nearfield.tables.summaries import names_statistic
from nearfield.tables.table import Edit, Table
from nearfield.tables.writing import unguard

# Small enough for a block's strings to stay in the processor's cache.
_BLOCK_CELLS = 15_000
_LOOK_AHEAD_ROWS = 100
_SHARE = re.compile(r"[^\d\s]\s?%|^%|(?:mole?|mass|wt|weight)\W+(?:fraction|per ?cent)", re.IGNORECASE)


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
        raise error_at(name, "has headers and no rows. Add a row for each experiment.")
    titles = [cell for row in around + head[: header.position] for cell in row if is_label(cell)]
    return body.table(columns, np.concatenate(row_numbers), titles)


@dataclass
class _Body:
    name: str
    headers: list[str]
    header_row: list
    transposed: bool
    remarks: dict[int, list] = field(default_factory=dict)
    first_data: list = field(default_factory=list)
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
                    self.first_data = self.first_data or row
            if block:
                yield block
            if finished:
                return
            size = max(_LOOK_AHEAD_ROWS, _BLOCK_CELLS // width)

    def table(self, columns: list[Column], row_numbers: np.ndarray, titles: list[str]) -> Table:
        named: dict[str, np.ndarray] = {}
        faults: dict[str, tuple[int | None, str]] = {}
        blocks: list[list[str]] = [[]]
        for number, (header, column) in enumerate(zip(self.headers, columns, strict=True), 1):
            values = column.release()
            if not header and not filled(values[pd.notna(values)].tolist()):
                blocks.append([])
                continue
            header = unguard(header) or (f"row {number}" if self.transposed else f"column {column_letters(number)}")
            if named and self.headers.count(header) > 1 and is_uncertainty(header):
                header = f"{list(named)[-1]} {header}"
            if header in named:
                raise duplicate_header(self.name, header, self.transposed)
            named[header] = values
            blocks[-1].append(header)
            if column.ambiguous:
                faults[header] = column.ambiguous
        remarks = {number: self._remark(row) for number, row in sorted(self.remarks.items())}
        reasons = {number: f'it is not data ("{filled(self.remarks[number])[0]!s:.40}")' for number in remarks}
        edits = [Edit("left out", number, None, reason) for number, reason in reasons.items()]
        titles = titles + [text for text in remarks.values() if text]
        table = Table(self.name, pd.DataFrame(named, copy=False), row_numbers, self.transposed, faults, titles, edits)
        table = without_side_tables(table, [block for block in blocks if block])
        among = {number: text for number, text in remarks.items() if row_numbers[0] < number < row_numbers[-1]}
        return with_units_of_notes(table, among)

    def _remark(self, row: list) -> str:
        """Return a row's text, with each unit after the name of the column that it stands in."""
        if row == self.header_row or _numbers_the_columns(row):
            return ""
        names = [split_header(header)[0] for header in self.headers] + [""] * len(row)
        texts = [(name, read_text(cell)) for name, cell in zip(names, row, strict=False) if read_text(cell)]
        return "; ".join(f"{name} ({text.strip('()[]')})" if _is_lone_unit(text) else text for name, text in texts)

    def _drop_footer(self, rows: dict[int, list]) -> None:
        """Take out the notes under the data, and leave the statistics among them."""
        width = len(self.headers)
        for number, row in reversed(list(rows.items()) if width > 1 else []):
            cells = filled(row)
            set_apart = len(cells) <= width / 2 or len(row) != width or (number - 1 not in rows and len(rows) > 1)
            if not cells:
                del rows[number]
            elif (is_note(row) and set_apart) or (len(row) == 1 and is_label(row[0])):
                self.remarks[number] = rows.pop(number)
            elif not names_statistic(cells[0]):
                return

    def _is_remark(self, row: list, cells: list) -> bool:
        """Return whether a row among the data is a sentence, a heading with a unit or basis, or half a statistic."""
        width = len(self.headers)
        if names_statistic(cells[0]) and self.last_data_row and len(row) < width:
            return True
        if width == 1 or any(cell is UNCALCULATED or is_number(cell) for cell in cells):
            return False
        alone = (len(cells) == 1 and row[0] != "") or (len(row) != width and str(row[0]).startswith("#"))
        over_numbers = [cell for cell, first in zip(row, self.first_data, strict=False) if is_number(first)]
        has_unit = any(_is_lone_unit(str(cell)) for cell in over_numbers) or (
            bool(over_numbers) and any(_SHARE.search(cell) or ends_in_unit(cell) for cell in cells if is_label(cell))
        )
        is_heading = len(cells) == 1 and is_note(row) and any(map(is_number, self.first_data))
        return (alone and is_note(row)) or is_heading or has_unit or (bool(over_numbers) and names_statistic(cells[0]))

    def _data_row(self, number: int, row: list) -> list | None:
        width = len(self.headers)
        if not self.first_data and _numbers_the_columns(row):
            self.remarks[number] = row
            return None
        # Most rows show at once that they are whole and end in a number.
        if len(row) == width and _is_figure(row[-1]) and row[0] != "" and row != self.header_row:
            return row
        cells = filled(row)
        if not cells:
            return None
        # Joined files repeat the header. Set apart, it starts another table, perhaps in other units.
        if row == self.header_row and 0 < self.last_data_row < number - 1:
            message = "a second table starts here. Join the two, or give each its own file."
            raise error_at(self.name, message, number, None, self.transposed)
        if row == self.header_row or self._is_remark(row, cells):
            self.remarks[number] = row
            return None
        if any(self.headers[len(row) :]) or filled(row[width:]):
            raise ragged_row(self.name, number, len(row), width, self.transposed)
        return (row + [""] * width)[:width]


def _numbers_the_columns(row: list) -> bool:
    """Printed tables have such a row under the header. Without brackets, a short one might be an experiment."""
    texts = [read_text(cell) for cell in filled(row)]
    counted = [str(place) for place in range(1, len(texts) + 1)]
    return (len(texts) > 1 and texts == [f"({x})" for x in counted]) or (len(texts) > 4 and texts == counted)


def _is_figure(cell: object) -> bool:
    return not isinstance(cell, str) or (cell[-1:].isdigit() and not cell[0].isalpha())


def _is_lone_unit(text: str) -> bool:
    return is_unit(text) and len(text.split()) < 3 and not split_header(text)[1] and not re.match(r"[<>\d]", text)
