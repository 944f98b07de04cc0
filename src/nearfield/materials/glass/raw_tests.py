"""What the VHT and the PCT share: columns with a unit in their name, and settings that are a column or a number."""

import re
from typing import NamedTuple

import numpy as np

from nearfield.errors import InputError
from nearfield.tables import Numbers, Table, convert, quantity, split_header
from nearfield.tables.cells import dilution_factor, plain
from nearfield.tables.headers import spaced
from nearfield.tables.units import is_convertible, is_known_unit

# Short symbols count only at the end: "d" may be the depth itself, and "min" its minimum.
_UNIT_IN_NAME = re.compile(
    r"""(?<![^ /])(?:[μumcn]m|microns?|hrs?|hours?|days?|weeks?|minutes|seconds)(?![^ ,])
    | (?<![^ /])(?:h|d|s|min|kg[ /]m\^?3|c?m\^?-1|(?:1/|per\ )c?m)$""",
    re.VERBOSE,
)


class RawSetting(NamedTuple):
    """A setting such as `days`, which lies from `low` to `high` in `unit`. `meaning` ends "it is not ..."."""

    name: str
    unit: str
    low: float
    high: float
    meaning: str

    def per_row(self, table: Table, given: str | float, tested: np.ndarray) -> np.ndarray:
        """Return each row's value, from a column, a number, or a number with its unit."""
        if isinstance(given, str) and (table.find(given) or not re.match(r"[\d.]", given)):
            return self._from_column(table, table.column(given), tested)
        value = quantity(given, self.unit) if isinstance(given, str) else float(given)
        if not self.low <= value <= self.high:
            raise InputError(f"`{self.name}` is {value:g}, which is not {self.meaning}.")
        return np.full(len(table), value)

    def _from_column(self, table: Table, column: str, tested: np.ndarray) -> np.ndarray:
        values, censoring = in_unit(table, column, self.unit) if self.unit else _factors(table, column)
        if (faulty := tested & ~((values >= self.low) & (values <= self.high) & (censoring == 0))).any():
            raise table.error(f"must hold {self.meaning}.", row=int(faulty.argmax()), column=column)
        return values


def stated_unit(header: str, like: str) -> str | None:
    """Return the unit in a header's brackets, or else a word of its name that measures the same quantity as `like`.

    >>> [stated_unit(x, "µm") for x in ("depth (mm)", "24 day depth_mm", "DepthMM", "mm altered (avg)", "depth")]
    ['mm', 'mm', 'mm', 'mm', None]
    """
    name, bracketed = split_header(header)
    words = [word.replace("kg m", "kg/m").replace("per ", "1/") for word in _UNIT_IN_NAME.findall(plain(spaced(name)))]
    in_name = next((word for word in reversed(words) if is_convertible(word, like)), None)
    return bracketed if bracketed and (is_known_unit(bracketed) or not in_name) else in_name


def in_unit(table: Table, column: str, unit: str) -> Numbers:
    """Return a column's numbers in `unit`, which is also that of a column that states none."""
    values, censoring = table.numbers(column)
    try:
        return Numbers(convert(values, stated_unit(column, unit) or unit, unit), censoring)
    except InputError as error:
        raise table.error(str(error), column=column) from None


def _factors(table: Table, column: str) -> Numbers:
    cells = [dilution_factor(text) or text for text in table.text(column)]
    return table.changed(column, cells, []).numbers(column)
