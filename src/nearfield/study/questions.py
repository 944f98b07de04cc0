"""A study of several targets is one question for each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.study.settings import Settings
from nearfield.tables import Numbers, Table


@dataclass(frozen=True)
class Question:
    """One target under the `name` that the user typed, with the table and the settings that model it alone.

    Where the target was computed from raw measurements, `derived` shows what it came to in each row.
    """

    name: str
    table: Table
    settings: Settings
    derived: pd.DataFrame | None = None


def one_per_target(table: Table, settings: Settings) -> list[Question]:
    """No target may be a feature of another: a new experiment would lack them all."""
    if len(settings.targets) < 2:
        return [Question(settings.single_target or "", table, settings)]
    columns = {name: table.column(name) for name in settings.targets}
    if len(set(columns.values())) < len(columns):
        raise table.error("`target` names one column twice. Give it once.")
    return [
        Question(name, without(table, set(columns.values()) - {column}), settings.model_copy(update={"target": name}))
        for name, column in columns.items()
    ]


def without(table: Table, columns: set[str]) -> Table:
    return table.only(table.unused(columns))


def stacked(table: Table, header: str, parts: list[Numbers]) -> Table:
    """Return the table's rows once for each part, with the parts one below another in a new column."""
    values, censoring = map(np.concatenate, zip(*parts, strict=True))
    cells = values.astype(object) if censoring.any() else values
    for row in np.flatnonzero(censoring):
        cells[row] = f"{'>' if censoring[row] > 0 else '<'}{values[row]:.17g}"
    long = table.take(np.tile(np.arange(len(table)), len(parts)))
    return replace(long, cells=long.cells.reset_index(drop=True).assign(**{header: cells}))


def refuse_shared_units(settings: Settings) -> None:
    """These settings are in one target's unit, or name one target's model."""
    for name in ("limit", "noise", "start_from"):
        if getattr(settings, name) not in (None, "none"):
            raise InputError(f"`{name}` belongs to one target, and there are several. Fit that target by itself.")
