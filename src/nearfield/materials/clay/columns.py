"""Finding a diffusion table's columns, and reading them in known units."""

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.clay.inputs import DA, DE, Input, read_header
from nearfield.tables import Numbers, Table, convert
from nearfield.transport.amounts import per_volume


def find_columns(table: Table) -> dict[str, list[str]]:
    """Return the headers of each quantity that the table has."""
    columns: dict[str, list[str]] = {}
    for column in table.columns:
        if name := read_header(column).name:
            columns.setdefault(name, []).append(column)
    return columns


def only_column(table: Table, name: str) -> str | None:
    """Return the one header of a quantity. Of several, its own name beats a looser one: "species" beats "element"."""
    headers = find_columns(table).get(name, [])
    # Beside an element or a tracer, this one may hold no more than a mass number.
    headers = [header for header in headers if header.casefold() != "isotope"] or headers
    exact = [header for header in headers if header.casefold() == name.casefold()]
    if len(headers) > 1 and (len(exact) != 1 or table.is_numeric(exact[0])):
        raise table.error(f'"{headers[0]}" and "{headers[1]}" both give {name}. Rename or remove one of them.')
    return next(iter(exact or headers), None)


def column_unit(column: str, entry: Input) -> str:
    """Return the unit in a header, or else the assumed one."""
    unit = read_header(column).unit
    # Molality and molarity differ by a few percent in these waters.
    molal = entry.unit == "mol/L" and unit is not None and (unit == "m" or per_volume(unit) == "mol/L")
    return entry.unit if unit in (None, "-") or molal else str(unit)


def read_column(table: Table, column: str, entry: Input, unit: str | None = None) -> Numbers:
    """Return a column in the unit of `entry`, or raise at its first impossible value. `unit` replaces the header's."""
    numbers, header, unit = table.numbers(column), read_header(column), unit or column_unit(column, entry)
    with np.errstate(over="ignore"):
        written = numbers.values if header.base is None else header.base**numbers.values
    try:
        values = convert(written, unit, entry.unit)
    except InputError as error:
        raise table.error(str(error), column=column) from None
    # Conversion can leave a value such as 100% a hair beyond its limit.
    impossible = entry.impossible(values * (1 - 1e-12)) & entry.impossible(values * (1 + 1e-12))
    if impossible.any():
        row = int(impossible.argmax())
        raise table.error(
            f"{entry.fault(values[row])} {_remedy(entry, written[row], impossible)}", row=row, column=column
        )
    # A percent-formatted cell of an .xls or .ods file also arrives as its fraction.
    if "%" in unit and 0 < np.nanmax(written, initial=0) <= 1:
        raise table.error("is headed % but holds fractions. Take the % out of the header.", column=column)
    return Numbers(values, numbers.censoring)


def _remedy(entry: Input, written: float, impossible: np.ndarray) -> str:
    likely = entry.likely_unit(written)
    if likely is None:
        if entry in (DE, DA) and written > 0:
            return f'If the column has a factor, put it in the header, as in "{entry.name} (1e-11 m2/s)".'
        logarithm = written < 0 and not entry.impossible(10**written)
        return f'If these are logarithms, write "log10 {entry.name}".' if logarithm else "Correct it or leave it empty."
    if impossible.sum() == 1 and len(impossible) > 1:
        return f"It looks like {likely}. Convert it to the unit of the other rows."
    return f'It looks like {likely}. If so, say so in the header: "{entry.name} ({likely})".'
