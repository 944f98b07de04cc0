"""The columns of a cell's table, and the account of which were used."""

import re
from dataclasses import replace

import numpy as np

from nearfield.errors import InputError
from nearfield.tables import Table, convert, split_header
from nearfield.tables.cells import plain
from nearfield.tables.headers import header_key
from nearfield.tables.table import quoted
from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.headers import (
    COUNTER_UNIT,
    MEASUREMENTS,
    READINGS,
    CellHeader,
    bare_units,
    label_and_unit,
    recognise,
)

# Left out, these would change the result.
_CORRECTIONS = ["dilution", "efficiency", "background"]
# Neither the time in counts/min nor the power in 10^-12 mol counts.
_PER_SOMETHING = re.compile(r"(/|per )(?! ?(s|sec|second|min|minute)\b)|[gLlm]\^?-[123]\b|pp[mb]")
_YES, _NO = ["yes", "y", "x", "true", "1"], ["no", "n", "false", "0", ""]


class Columns:
    """Each role's column. `kind` is the role of the measurement that is fitted, if there is one.

    Reading a column marks it as used, and `account` then answers for the others.
    """

    def __init__(self, table: Table, cell: Cell) -> None:
        self.table, self.cell = table, cell
        self.notes: list[str] = []
        self.remarks: list[str] = []
        self._used: set[str] = set()
        ignored = {header_key(name) for name in cell.unused}
        self._found = {
            column: CellHeader("aside")
            if {header_key(column), header_key(split_header(column)[0])} & ignored
            else found
            for column, found in zip(table.columns, map(recognise, table.columns), strict=True)
        }
        self._adopt_a_named_tracer()
        self.headers: dict[str, str] = {}
        for column, found in self._found.items():
            if found and found.role not in ("aside", *MEASUREMENTS):
                self._assign(column, found)
        self.kind = self._choose_measurement()

    def __contains__(self, role: str) -> bool:
        return role in self.headers

    def header(self, role: str) -> CellHeader:
        found = self._found[self.headers[role]]
        assert found is not None
        return found

    @property
    def marked_out(self) -> bool:
        """Whether a header says that the table is of out-diffusion."""
        return any(self.header(role).out for role in self.headers)

    @property
    def per_something(self) -> bool:
        """Whether the measurement is per volume or mass, as Bq/g, Bq g-1 and ppm are, and not of a whole sample."""
        return bool(_PER_SOMETHING.search(plain(self.header(str(self.kind)).unit)))

    def keep(self, rows: np.ndarray) -> None:
        self.table = self.table.take(rows)

    def error(self, role: str, message: str, row: int | None = None) -> InputError:
        return self.table.error(message, row=row, column=self.headers[role])

    def refuse(self, role: str, faulty: np.ndarray, message: str) -> None:
        if faulty.any():
            raise self.error(role, message, int(faulty.argmax()))

    def text(self, role: str) -> np.ndarray:
        self._used.add(self.headers[role])
        return self.table.text(self.headers[role])

    def marks(self, role: str) -> np.ndarray:
        """Return a column of yes and no; all no if there is none."""
        if role not in self:
            return np.zeros(len(self.table), bool)
        marks = np.char.lower(self.text(role))
        self.refuse(role, ~np.isin(marks, _YES + _NO), "must be yes or no.")
        return np.isin(marks, _YES)

    def numbers(self, role: str) -> np.ndarray:
        self._used.add(self.headers[role])
        values, censoring = self.table.numbers(self.headers[role])
        self.refuse(role, censoring != 0, "is a limit. Give the reading itself, or 0 if it was below detection.")
        self.refuse(role, np.isnan(values), "is empty. Fill it in; a sample that was lost needs an estimate.")
        return values

    def measure(self, role: str, unit: str, example: str) -> np.ndarray:
        values = self.numbers(role)
        try:
            return convert(values, self.header(role).unit, unit)
        except InputError:
            raise self.error(role, f'needs its unit, as in "{example}".') from None

    def release(self, role: str) -> None:
        """Take back the use of a column that was only looked at."""
        self._used.discard(self.headers[role])

    def account(self) -> None:
        """List the columns that were not used, or raise at one that could have changed the result."""
        left = [column for column in self._found if column not in self._used and (self.table.text(column) != "").any()]
        roles = {found.role for found in self._found.values() if found}
        # Beside a curve that was worked out from them, readings and their corrections are only its working.
        worked_out = self.kind not in READINGS and roles & set(READINGS)
        for column in left:
            found = self._found[column]
            remedy = f'If it does not matter, add unused = ["{column}"] at the top of the cell file.'
            if found is None and self.table.is_numeric(column):
                raise self.table.error(
                    "holds numbers, and is not a column that a cell's table has. If it is a volume, a dilution or "
                    f"another correction, give it its usual header. {remedy}",
                    column=column,
                )
            if found and found.role in _CORRECTIONS and not worked_out:
                raise self.table.error(
                    f'cannot be applied to "{self.headers[self.kind or ""]}". Give the readings that it corrects. '
                    f"{remedy}",
                    column=column,
                )
        if left:
            self.notes.append(f"not used: {quoted(left)}.")
        if any((found := self._found[x]) and found.place == "source" and found.role in READINGS for x in left):
            self.notes.append("to fit the source's concentration too, give it as a table of its own.")

    def set_aside(self, role: str) -> None:
        """Say that a correction has been made already, so that its column is listed as unused."""
        if role in self:
            self._found[self.headers.pop(role)] = CellHeader("aside")

    def _assign(self, column: str, found: CellHeader) -> None:
        role = found.role
        if role == "time" and not self.table.is_numeric(column):
            # "Time" also heads dates, and the hour of the day beside them.
            clock = all(re.fullmatch(r"(\d\d?[:.h]\d\d.{0,10})?", text) for text in self.table.text(column))
            role = "clock" if clock else "date"
            self._found[column] = replace(found, role=role)
        if role not in self.headers:
            self.headers[role] = column
        elif role != "time" or not self._same_times(self.headers[role], column):
            raise self.table.error(
                f'"{self.headers[role]}" and "{column}" both give the {role}. Keep one, or name the other in '
                "unused = [...] in the cell file."
            )

    def _same_times(self, *columns: str) -> bool:
        """A log often has the time in hours and again in days."""
        first, second = (self.table.numbers(column).values for column in columns)
        return bool(np.allclose(first / np.nanmax(first), second / np.nanmax(second), atol=0.005, equal_nan=True))

    def _choose_measurement(self) -> str | None:
        """The receiver's come before the source's, and one counted as the source is before one that is not."""
        counter = self.cell.source.unit in ("cpm", "cps")

        def rank(found: CellHeader) -> tuple[bool, int, bool, bool]:
            observed = bool(re.search("cp[ms]|count", found.unit, re.IGNORECASE))
            return found.place == "source", MEASUREMENTS.index(found.role), observed != counter, not found.net

        ranked = sorted((rank(x), column, x) for column, x in self._found.items() if x and x.role in MEASUREMENTS)
        if not ranked:
            return None
        (best, column, found), others = ranked[0], ranked[1:]
        if others and others[0][0] == best and others[0][2].unit == found.unit:
            raise self.table.error(
                f'"{column}" and "{others[0][1]}" both give the {found.role}. Keep one, or name the other in '
                "unused = [...] in the cell file."
            )
        self.headers[found.role] = column
        return found.role

    def _adopt_a_named_tracer(self) -> None:
        """A table's only measurement may be headed by its tracer, as in "Sr (mol/m3)"."""
        if any(found and found.role in MEASUREMENTS for found in self._found.values()):
            return
        tracers: dict[str, CellHeader] = {}
        for column in (column for column, found in self._found.items() if found is None):
            label, stated = label_and_unit(column)
            for name, unit in [(label, stated)] if stated else bare_units(label):
                is_tracer = re.fullmatch(r"\[?\d{0,3}-?([A-Z][a-z]?\d*){1,4}[-+\d() IV]*\]?", name)
                if is_tracer and re.match(r"\w*(mol|Bq|g|M\b)|pp[mb]", COUNTER_UNIT.sub("Bq", unit)):
                    tracers.setdefault(column, CellHeader("concentration", unit))
        if len(tracers) == 1:
            self._found |= tracers
