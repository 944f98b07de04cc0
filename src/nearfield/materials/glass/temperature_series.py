"""A target at several temperatures, in a column for each or in a row for each, as one question with its law."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import is_component
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.temperature import (
    TEMPERATURE,
    celsius_from,
    is_in_degrees,
    stated_temperature,
    states_degrees,
    temperature_column,
    usual_law,
    without_temperature,
)
from nearfield.notices import note
from nearfield.study.questions import Question, stacked
from nearfield.study.scale import is_logarithm
from nearfield.tables import Numbers, Table, convert, split_header
from nearfield.tables.headers import header_key, join_header

# In °C. A bare temperature outside this is no melt's or hot glass's.
_PLAUSIBLE = (100, 2200)
# In K. Repeated measurements of a temperature such as Tg differ by less, and the steps of a series by more.
_LEAST_SPAN = 30


def from_wide_columns(name: str, table: Table, settings: GlassSettings, columns: dict[str, float]) -> Question:
    """Return the question with a row for each glass and temperature. `columns` have their temperatures in °C."""
    headers = {column: split_header(without_temperature(column)) for column in columns}
    stem, unit = next(iter(headers.values()))
    header = join_header(stem, unit or "")
    if len({(header_key(each), not its_unit) for each, its_unit in headers.values()}) > 1:
        raise table.error(
            f'"{name}" could mean {", ".join(columns)}, which differ in more than their temperature. Head them alike.'
        )
    if not (settings.law or usual_law(header) != "none" or all(map(states_degrees, columns))):
        raise table.error(
            f'"{name}" could mean any of {", ".join(columns)}. Give one in full or, if their numbers are temperatures, '
            "choose a `law`."
        )
    parts = []
    for column, (_, its_unit) in headers.items():
        values, censoring = table.numbers(column)
        try:
            parts.append(Numbers(values if its_unit == unit else convert(values, str(its_unit), str(unit)), censoring))
        except InputError as error:
            raise table.error(str(error), column=column) from None
    long = stacked(table.only(table.unused(columns)), header, parts)
    long = replace(long, cells=long.cells.assign(**{TEMPERATURE: np.repeat(list(columns.values()), len(table))}))
    note(f"{name} is read from {', '.join(f'“{column}” at {t:g} °C' for column, t in columns.items())}.")
    return _at_temperatures(name, long, settings.model_copy(update={"target": header}), TEMPERATURE)


def from_one_column(name: str, table: Table, settings: GlassSettings) -> Question:
    """Return the question, with the temperature among its conditions if the target has a law and that varies."""
    target = table.column(name)
    has_law = settings.law not in (None, "none")
    if has_law or usual_law(target) != "none":
        column = _measured_at(table, target)
        if column is not None and len(np.unique(_temperatures(table, column, target))) > 1:
            return _at_temperatures(name, table, settings, column)
    if has_law:
        raise table.error(f"`law` needs {target} at several temperatures, in a column such as {TEMPERATURE}.")
    return Question(name, table, settings)


def _at_temperatures(name: str, table: Table, settings: GlassSettings, column: str) -> Question:
    target = table.column(settings.targets[0])
    if settings.paper and settings.law not in (None, "none"):
        raise InputError("The paper's protocol knows no temperature law. Leave out `law` or `paper`.")
    others = [other for other in dict.fromkeys(map(table.column, settings.conditions or [])) if other != column]
    law = "none" if settings.paper else settings.law or usual_law(target)
    if law != "none" and (rival := temperature_column([*others, column])) not in (None, column):
        cause = f'is headed as the temperature, but {target} was measured at "{column}". Rename it for what it is.'
        raise table.error(cause, column=rival)
    changes: dict[str, Any] = {"conditions": [*others, column], "law": law}
    if law != "none" and not is_logarithm(target) and np.nanmin(table.numbers(target).values) > 0:
        if settings.log is False:
            raise InputError(
                f"The logarithm of {target} follows the temperature law. Drop `log=False`, or give `law=none`."
            )
        changes["log"] = True
    return Question(name, table, settings.model_copy(update=changes))


def _measured_at(table: Table, target: str) -> str | None:
    """Return the column of temperatures that varies among the rows of one glass, or else the one that is named so."""
    others = table.unused([target])
    named, oxides = temperature_column(others), [table.text(column) for column in others if is_component(column)]
    for column in [*filter(None, [named]), *filter(is_in_degrees, others)] if oxides else []:
        if table.is_numeric(column):
            by_glass = pd.Series(table.numbers(column).values).groupby(oxides)
            spans = (by_glass.max() - by_glass.min())[by_glass.count() > 1]
            if len(spans) and spans.median() >= _LEAST_SPAN:
                return column
    return named if stated_temperature(target) is None else None


def _temperatures(table: Table, column: str, target: str) -> np.ndarray:
    """Return the temperatures of the measured rows, in °C. None may be missing, unless all are."""
    scale, offset = celsius_from(column)
    celsius, measured = scale * table.numbers(column).values + offset, ~np.isnan(table.numbers(target).values)
    faulty = measured & ~((celsius >= _PLAUSIBLE[0]) & (celsius <= _PLAUSIBLE[1]))
    if faulty.any() and pd.Series(celsius[measured]).nunique() > 1:
        cause = f"must hold the temperature at which {target} was measured, from {_PLAUSIBLE[0]} to {_PLAUSIBLE[1]} °C."
        raise table.error(f"{cause} Correct it, or state its unit.", row=int(faulty.argmax()), column=column)
    return celsius[measured & ~faulty]
