"""Units that stand elsewhere than in a header: in a column of their own, or in the cells."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.tables.cells import plain, read_number, read_text
from nearfield.tables.headers import header_key, is_error_bar, is_unit, split_header
from nearfield.tables.layout import Known
from nearfield.tables.table import Edit, Table
from nearfield.tables.units import convert, is_convertible, is_known_unit, same_unit

_UNIT_WORD = re.compile(r"(?<![a-z])(?:units?(?: of(?: measure\w*)?| for)?|uom|einheit|unités?)(?![a-z])", re.I)
# Sample names run 1C, 2C, so a unit of one letter needs its space.
_WITH_UNIT = re.compile(r"([<>≤≥]? ?[+-]?[\d.]+(?:[eE][+-]?\d+)?)(?: |(?=[^\W\d]\D|°))([^\W\d].*|°.+)")
_BASIS = re.compile(r"(wt|mass|weight|mole?)\W*(%|fraction|percent)|%\W*(wt|w/w|mol)", re.IGNORECASE)
_SAMPLED_ROWS = 2000


def with_units_of_cells(table: Table, known: Known) -> Table:
    """Return the table with the units in its cells, and in columns of units, moved to the headers and made alike."""
    for column in table.columns_with_text:
        if column in table.cells and column not in table.ambiguous:
            distinct = {cell for cell in table.cells[column].iloc[:_SAMPLED_ROWS].tolist() if isinstance(cell, str)}
            texts = {text for text in map(read_text, distinct) if text}
            if _holds_units(column, set(map(_bare_unit, texts))):
                table = _apply_unit_column(table, column, known)
            elif _holds_quantities(texts):
                table = _split_quantities(table, column)
    return table


def _holds_units(header: str, texts: set[str]) -> bool:
    """A "unit" may also be a rock formation or a machine, and a column of wt% or mol% is a composition's basis."""
    if not texts or len(texts) > 20:
        return False
    if _UNIT_WORD.search(header):
        is_basis = not _owner_named(header) and any(map(_BASIS.search, texts))
        letters = all(len(text) == 1 and text.isupper() for text in texts)
        if letters and not (texts <= {"C", "K"} or texts == {"M"}):
            return False
        units = [text for text in texts if is_unit(text) or (text.islower() and is_known_unit(text))]
        return not is_basis and (len(units) == len(texts) or any(len(unit) > 1 for unit in units))
    return all("/" in text and is_unit(text) and is_known_unit(text) for text in texts)


def _holds_quantities(texts: set[str]) -> bool:
    quantities = [match for text in texts if (match := _WITH_UNIT.fullmatch(text)) and is_unit(match[2])]
    if not quantities or not all(is_known_unit(match[2]) for match in quantities):
        return False
    return all(read_number(text) is not None for text in texts - {match[0] for match in quantities})


def _owner_named(header: str) -> str:
    return _UNIT_WORD.sub("", header).strip(" _-.,:()[]") if _UNIT_WORD.search(header) else ""


def _bare_unit(text: str) -> str:
    return re.sub(r"^in |^\((.*)\)$|^\[(.*)\]$", r"\1\2", text)


def _apply_unit_column(table: Table, column: str, known: Known) -> Table:
    units, position = np.array(list(map(_bare_unit, table.text(column).tolist()))), table.columns.index(column)
    measured = [name for name in table.columns if table.is_numeric(name)]
    values = [name for name in measured if not is_error_bar(name)]
    named = [name for name in values if header_key(split_header(name)[0]) == header_key(_owner_named(column))]
    left = [name for name in table.columns[:position] if name in values][-1:]
    right = [name for name in table.columns[position + 1 : position + 2] if name in values]
    beside = [name for name in left + right if _suits(name, str(units[units != ""][0]), known)]
    likelier = [] if named else [name for name in values if _evens_out(table, name, units)]
    owner = next(iter(named + [name for name in beside if name in likelier] + beside), None)
    if owner is None or (likelier and owner not in likelier):
        for name in likelier + ([owner] if owner else left):
            remedy = f'Head that after the column that it describes, as in "{split_header(name)[0]} unit".'
            cause = f'may be in the units of column "{column}". {remedy}'
            table = table.with_fault(name, None, cause)
        return table
    following = table.columns[table.columns.index(owner) + 1 :][:1]
    bars = [name for name in following if is_error_bar(name) and name in measured and not split_header(name)[1]]
    for name in [owner, *bars]:
        table = _in_one_unit(table, name, table.cells[name].tolist(), units, f'column "{column}"', binding=True)
    return table if owner in table.ambiguous else replace(table, cells=table.cells.drop(columns=column))


def _suits(column: str, unit: str, known: Known) -> bool:
    """A neighbour is not the one meant if it has a unit of another quantity, or is known only without this one."""
    own = split_header(column)[1]
    if own and is_known_unit(own):
        return is_convertible(unit, own)
    return not (known and known(column) and not known(f"{column} ({unit})"))


def _evens_out(table: Table, column: str, units: np.ndarray) -> bool:
    """Return whether converting the column would close a wide gap between its rows, as between mg/L and g/L."""
    values = pd.to_numeric(table.cells[column], errors="coerce").to_numpy(float, na_value=np.nan)
    kept = (values > 0) & (units != "")
    if len(set(units[kept])) < 2 or kept.sum() < 8:
        return False
    try:
        converted = _converted(values[kept], units[kept], str(units[kept][0]))
    except InputError:
        return False
    return bool((converted > 0).all() and np.log(converted).std() < np.log(values[kept]).std() / 2)


def _split_quantities(table: Table, column: str) -> Table:
    cells = table.cells[column].tolist()
    matches = [_WITH_UNIT.fullmatch(read_text(cell)) for cell in cells]
    numbers = [match[1] if match else cell for match, cell in zip(matches, cells, strict=True)]
    return _in_one_unit(table, column, numbers, np.array([match[2] if match else "" for match in matches]), "its cell")


def _in_one_unit(
    table: Table, column: str, cells: list, units: np.ndarray, origin: str, binding: bool = False
) -> Table:
    """With `binding`, the header and the units describe the same numbers, so they have to agree."""
    own = split_header(column)[1]
    own = own if own and is_known_unit(own) else None
    readings = [read_number(cell) for cell in cells]
    values = np.array([reading.value if reading else np.nan for reading in readings])
    given = ~np.isnan(values)
    to = own or next(iter(Counter(units[given & (units != "")].tolist()).most_common()), [""])[0]
    if not to or column in table.ambiguous:
        return table
    edits = [] if own else [Edit("changed", None, column, f"is in {to}, as {origin} says")]
    for unit in dict.fromkeys(units[given].tolist()):
        rows = np.flatnonzero(given & (units == unit))
        if (own and not unit) or same_unit(unit, to):
            continue
        try:
            if not unit:
                raise InputError(f"has no unit in {origin}, and other rows have one. Fill it in.")
            if own and binding:
                raise InputError(f"is in {unit} by {origin}, and in {own} by its header. Take the wrong one out.")
            converted = convert(values[rows], unit, to)
        except InputError as error:
            return table.with_fault(column, int(table.rows[rows[0]]), str(error))
        for row, value in zip(rows.tolist(), converted.tolist(), strict=True):
            bound = "".join(re.findall(r"^[<>≤≥]", plain(str(cells[row]))))
            cells[row] = f"{bound}{value:.14g}"
            reason = f"{bound}{values[row]:g} {unit} converted to {bound}{value:g} {to}"
            edits.append(Edit("changed", int(table.rows[row]), column, reason))
    return table.changed(column, cells, edits, column if own else f"{column} ({to})")


def _converted(values: np.ndarray, units: np.ndarray, to: str) -> np.ndarray:
    converted = values.copy()
    for unit in set(units.tolist()):
        converted[units == unit] = convert(values[units == unit], unit, to)
    return converted
