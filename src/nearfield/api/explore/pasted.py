"""A row that is pasted from a spreadsheet, or typed out."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nearfield.api.explore.inputs import Row, RowSpace
from nearfield.errors import InputError
from nearfield.model.reader import ColumnReader
from nearfield.models.features import FeatureSpace
from nearfield.notices import command, current_notices, note
from nearfield.tables import Table, read_table

_NAME_AND_NUMBER = re.compile(r"\s*([^\t]*?[^\W\d][^\t]*?)[\t :]+([-+<]?[\d.,]+(?:[eE][-+]?\d+)?)\s*")
_BETWEEN_PAIRS = re.compile(r"[;\n]|,(?=[^=,]*[A-Za-z][^=,]*=)")


@command
def with_pasted(
    space: RowSpace, row: Row, text: str, basis: str | None, knows: Callable[[str], bool], scratch: Path
) -> tuple[Row, list[str]]:
    """Return the row with the pasted values, and what the user must be told. It is read as a file in `scratch` is."""
    with TemporaryDirectory(dir=scratch) as folder:
        file = Path(folder, "pasted.txt")
        file.write_text(_as_table(text), encoding="utf-8")
        try:
            row = _with_table(space, row, read_table(file, known=knows, every_row=True), basis)
        except InputError as error:
            raise InputError(str(error).replace(str(file), "The pasted text")) from None
    return row, [notice.text.replace(str(file), "The pasted text") for notice in current_notices()]


def _as_table(text: str) -> str:
    r"""Turn names with their values into a table. Anything else is one already.

    >>> _as_table("SiO2=60,5, Na2O = 39,5"), _as_table("SiO2\t75\nNa2O 25\n")
    ('SiO2\tNa2O\n60,5\t39,5', 'SiO2\tNa2O\n75\t25')
    """
    lines = [_NAME_AND_NUMBER.fullmatch(line[:200]) for line in text.splitlines() if line.strip()]
    if "=" in text:
        pairs = [pair.partition("=")[::2] for pair in _BETWEEN_PAIRS.split(text) if pair.strip()]
    elif all(lines):
        pairs = [(line[1], line[2]) for line in lines if line]
    else:
        return text
    return "\n".join("\t".join(pair[side].strip() for pair in pairs) for side in (0, 1))


def _with_table(space: RowSpace, row: Row, table: Table, basis: str | None) -> Row:
    if len(table) > 1:
        note(f"Only the first of the {len(table)} rows is used.")
    table = table.take([0])
    parts, used = space.guide.mixture(table, basis, space.basis) if space.basis else ({}, [])
    row = space.with_mixture(row, dict(parts))
    for kind in space.presets():
        if column := table.find(kind):
            row, used = space.with_preset(row, kind, table.text(column)[0]), [*used, column]
    for name in list(row):
        control = space.control(name)
        is_part, levels = control.feature.kind == "fraction", control.feature.levels
        reader = ColumnReader(FeatureSpace([replace(control.feature, name=control.header)]))
        if (is_part and space.basis) or not any(map(reader.knows, table.columns)):
            continue
        read = reader.read(table)
        number, used = float(read.X[0, 0]), [*used, *read.columns]
        if levels and number < 0:
            raise InputError(f"The model never saw that {name}. It knows {', '.join(levels)}.")
        value = None if np.isnan(number) else levels[int(number)] if levels else number
        row = row | {name: value or 0.0} if is_part else space.with_values(row, {name: value})
    if not used:
        raise InputError(f"Nothing here is an input of these models. They take {', '.join(list(row)[:12])}.")
    if unused := table.unused(used):
        note(f"Not used: {', '.join(unused)}.")
    return row
