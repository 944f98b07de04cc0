"""A table as read, and its columns as numbers or text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nearfield.errors import InputError
from nearfield.tables.cells import UNCALCULATED, Reading, is_number, read_number, read_text
from nearfield.tables.headers import header_key, is_unit, split_header
from nearfield.tables.places import duplicate_header, error_at
from nearfield.tables.units import is_known_unit, same_unit


class Numbers(NamedTuple):
    """A column's values, NaN for gaps. `censoring` is +1 for ">x", -1 for "<x" and otherwise 0."""

    values: np.ndarray
    censoring: np.ndarray


class Edit(NamedTuple):
    """A row that the reader left out, or a cell or whole column that it changed. `row` is the spreadsheet's number."""

    action: Literal["left out", "changed"]
    row: int | None
    column: str | None
    reason: str
    remedy: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns that know where in the user's file each cell came from."""

    name: str
    cells: pd.DataFrame
    rows: np.ndarray
    """Row numbers as in the spreadsheet; column numbers if the table was `transposed` on reading."""
    transposed: bool = False
    ambiguous: dict[str, tuple[int | None, str]] = field(default_factory=dict)
    """For columns that cannot be read safely as numbers: the row number at fault, if one is, and the cause."""
    titles: list[str] = field(default_factory=list)
    """The texts around the table: its sheet's name, its titles and its footnotes."""
    edits: list[Edit] = field(default_factory=list)
    statistics: dict[int, str] = field(default_factory=dict)
    """Rows that look like statistics of others, and were kept as `every_row` asks: the reason, by row number."""
    typed: pd.DataFrame | None = None
    """The columns as they were typed, if `cells` differs from them by more than notation."""
    column_set: str | None = None
    """The word that marks the columns to read, where a table gives them twice, such as "analysed"."""

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    @property
    def columns_with_text(self) -> list[str]:
        """The columns in which some cell may be other than a plain number."""
        return [str(name) for name, kind in self.cells.dtypes.items() if kind.kind == "O"]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, selection: ArrayLike) -> "Table":
        """Return the rows chosen by a mask or by positions."""
        chosen = np.asarray(selection)
        positions = np.arange(len(self))[chosen if chosen.size else []]
        typed = None if self.typed is None else self.typed.iloc[positions]
        return replace(self, cells=self.cells.iloc[positions], rows=self.rows[positions], typed=typed)

    def only(self, columns: list[str]) -> "Table":
        """Return the table with these of its columns."""
        return replace(self, cells=self.cells[columns])

    def with_fault(self, column: str, number: int | None, cause: str) -> "Table":
        """Return a table that raises for the `cause` if the column's numbers are asked for."""
        return replace(self, ambiguous={column: (number, cause)} | self.ambiguous)

    def changed(self, column: str, cells: list | pd.Series, edits: list[Edit], header: str | None = None) -> "Table":
        """Return the table with other cells in a column, and perhaps another header. What was typed is kept."""
        header = header or column
        if header != column and header in self.cells:
            raise duplicate_header(self.name, header, self.transposed)
        frame = self.cells.copy(deep=False)
        frame[column] = cells if isinstance(cells, pd.Series) else np.array(cells, dtype=object)
        faults = {header if name == column else name: fault for name, fault in self.ambiguous.items()}
        typed = self.cells if self.typed is None else self.typed
        frame = frame.rename(columns={column: header})
        return replace(self, cells=frame, ambiguous=faults, edits=self.edits + edits, typed=typed)

    def unused(self, used: Iterable[str]) -> list[str]:
        """Return the columns that are not among those `used`."""
        taken = set(used)
        return [column for column in self.columns if column not in taken]

    def find(self, name: str) -> str | None:
        """Return the column called `name`, overlooking case, spaces and a unit that only one of the two states."""
        if name in self.cells.columns:
            return name
        bare, unit = split_header(name)
        tests = [
            lambda column: split_header(column)[0] == name,
            lambda column: header_key(column) == header_key(name),
            lambda column: header_key(split_header(column)[0]) == header_key(name),
            lambda column: header_key(split_header(column)[0]) == header_key(bare) and split_header(column)[1] == unit,
            lambda column: header_key(column) == header_key(bare),
        ]
        for test in tests:
            found = [column for column in self.columns if test(column)]
            if len(found) > 1:
                raise self.error(f'"{name}" could mean any of {quoted(found)}. Give the header in full.')
            if found:
                return found[0]
        return None

    def column(self, name: str) -> str:
        """Return the column called `name`, or raise with a suggestion."""
        found = self.find(name)
        if found is not None:
            return found
        close = self.closest(name)
        advice = f'Did you mean "{close}"?' if close else f"The columns are {quoted(self.columns)}."
        raise self.error(f'has no column "{name}". {advice}')

    def closest(self, name: str) -> str | None:
        """Return the column that a mistyped name may mean."""
        headers = {header_key(text): column for column in self.columns for text in (column, split_header(column)[0])}
        return next((headers[key] for key in get_close_matches(header_key(name), headers, n=1)), None)

    def numbers(self, column: str, *, absent_is_zero: bool = False) -> Numbers:
        """Return the column as numbers, or raise naming the first cell that is not one.

        With `absent_is_zero`, an empty cell, a dash or "n.d." is 0, and a gap such as "not measured" is an error.
        """
        column = self.column(column)
        if column in self.ambiguous:
            number, cause = self.ambiguous[column]
            raise error_at(self.name, cause, number, column, self.transposed)
        series = self.cells[column]
        if series.dtype.kind in "iufb":
            values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
            self._refuse(np.isinf(values), column, "is not a finite number. Correct it or leave the cell empty.")
            censoring = np.zeros(len(self), dtype=np.int8)
        else:
            values, censoring = self._parse(column, absent_is_zero)
        if absent_is_zero:
            values[np.isnan(values)] = 0.0
        return Numbers(values, censoring)

    def text(self, column: str) -> np.ndarray:
        """Return the column as labels, with "" for gaps."""
        codes, distinct = self._distinct(column)
        if _has_uncalculated(distinct) and not self.is_numeric(column):
            self._refuse_uncalculated(self.column(column), codes, distinct)
        return np.array([read_text(cell) for cell in distinct], dtype=str)[codes]

    def is_numeric(self, column: str) -> bool:
        """Return whether at least half of the filled cells are numbers, so that a typo does not make a category."""
        kind = self.cells[self.column(column)].dtype.kind
        if kind in "iufb":
            return kind != "b"
        codes, distinct = self._distinct(column)
        counts = np.bincount(codes, minlength=len(distinct))
        numbers = np.array([is_number(cell) or _has_uncalculated([cell]) for cell in distinct], dtype=bool)
        labels = np.array([read_number(cell) is None for cell in distinct], dtype=bool) & ~numbers
        return bool(counts[numbers].sum() >= counts[labels].sum())

    def has_percent_signs(self, column: str) -> bool:
        """Return whether `numbers` divides the column by 100, as its cells have a % sign and its header has none."""
        column = self.column(column)
        if "%" in column or self.cells[column].dtype.kind in "iufb":
            return False
        return any(isinstance(cell, str) and cell.rstrip().endswith("%") for cell in self._distinct(column)[1])

    def error(self, message: str, *, row: int | None = None, column: str | None = None) -> InputError:
        """Return an error that names the file and the cell. `row` is a position in this table."""
        return error_at(self.name, message, None if row is None else int(self.rows[row]), column, self.transposed)

    def _distinct(self, column: str) -> tuple[np.ndarray, list]:
        codes, distinct = pd.factorize(self.cells[self.column(column)], use_na_sentinel=False)
        return codes, distinct.tolist()

    def _parse(self, column: str, absent_is_zero: bool) -> tuple[np.ndarray, np.ndarray]:
        codes, distinct = self._distinct(column)
        self._refuse_uncalculated(column, codes, distinct)
        readings = [read_number(cell) for cell in distinct]
        unreadable = np.array([reading is None for reading in readings], dtype=bool)
        self._refuse(unreadable[codes], column, "is not a number. Correct it or leave the cell empty.")
        values, censoring, percent, absent = np.array(readings, dtype=float).reshape(-1, len(Reading._fields))[codes].T
        gaps = np.isnan(values)
        if absent_is_zero:
            self._refuse(gaps & (absent == 0), column, "is not an amount. Give one, or 0 if there is none.")
        else:
            # As gaps, the lowest values would vanish.
            cause = "is below a limit that it does not state. Write the limit, as in <0.01, or leave the cell empty."
            self._refuse(gaps & (censoring != 0), column, cause)
        if self.has_percent_signs(column):
            unit = split_header(column)[1]
            if unit and is_unit(unit) and is_known_unit(unit) and not same_unit(unit, ""):
                self._refuse(percent != 0, column, f"has a % sign, and its header says {unit}. Take the wrong one out.")
            cause = "has no % sign, and other cells of the column have one. Write them all alike."
            self._refuse((percent == 0) & (np.abs(values) > 0), column, cause)
            values = values / 100
        return values.copy(), np.where(gaps, 0, censoring).astype(np.int8)

    def _refuse_uncalculated(self, column: str, codes: np.ndarray, distinct: list) -> None:
        if _has_uncalculated(distinct):
            raise self.error(
                "is a formula that was never calculated. Open the workbook in Excel or LibreOffice, recalculate it "
                "(Ctrl+Alt+F9 or Ctrl+Shift+F9) and save it.",
                row=int(np.array([_has_uncalculated([cell]) for cell in distinct])[codes].argmax()),
                column=column,
            )

    def _refuse(self, faulty: np.ndarray, column: str, cause: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            raise self.error(f'"{str(self.cells[column].iloc[row])[:60]}" {cause}', row=row, column=column)


def _has_uncalculated(cells: list) -> bool:
    return any(cell is UNCALCULATED for cell in cells)


def bound_words(censoring: np.ndarray) -> np.ndarray:
    """Return where each true value lies from its number: "below", "above", or "" if that is no bound."""
    return np.array(["below", "", "above"])[censoring + 1]


def quoted(names: list[str]) -> str:
    """Return the first names as a list for a message."""
    return ", ".join(f'"{name}"' for name in names[:40]) + (", ..." if len(names) > 40 else "")
