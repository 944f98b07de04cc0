"""Viscosity and conductivity at several temperatures, in a column for each or in a row for each."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import is_component
from nearfield.materials.glass.settings import GlassSettings
from nearfield.model.dataset import Dataset
from nearfield.models import Encoded, GaussianProcess
from nearfield.models.features import FeatureSpace
from nearfield.models.temperature import TemperatureLaw
from nearfield.notices import note
from nearfield.study.questions import Question
from nearfield.tables import Table, convert, split_header
from nearfield.tables.headers import header_key, join_header

TEMPERATURE = "temperature (°C)"
_VISCOSITY = re.compile(r"visc|η|(?<![a-z])eta(?![a-z])", re.IGNORECASE)
_CONDUCTIVITY = re.compile(r"conductiv|resistiv|σ|(?<![a-z])(ec|cond|sigma)(?![a-z])", re.IGNORECASE)
_LOGARITHM = re.compile(r"(?<![a-z])(ln|lg|log)(?![a-z])", re.IGNORECASE)
_TEMPERATURE = re.compile(r"(melt(ing)?|test|measurement)?(t|temp|temperature)\.?(?P<unit>°?c|degc|k)?")
_IN_HEADER = re.compile(
    r"(?:[ _](?:at|@|T ?=)|@)?[ _]*(?<![\d.])(\d{3,4})(?![\d.])[ _]?(?:(?:°|º|deg ?)?(C|K)(?![a-z])|℃|°)?"
)
# In °C. A bare temperature outside this is no melt's or hot glass's.
_PLAUSIBLE = (100, 2200)


def wide_columns(table: Table, name: str) -> dict[str, float]:
    """Return the columns that hold `name` at a temperature, as "viscosity 1150 °C" does, with each one's in °C."""
    found = {}
    for column in table.columns if table.find(name) is None else []:
        match = _IN_HEADER.search(column)
        if match and header_key(_without_temperature(column)).startswith(header_key(split_header(name)[0])):
            found[column] = float(match[1]) - (273.15 if match[2] == "K" else 0)
    return found if len(set(found.values())) > 1 else {}


def _without_temperature(column: str) -> str:
    return re.sub(r"\(\s*\)|\[\s*\]", "", _IN_HEADER.sub("", column, count=1)).strip(" ,")


def in_long_rows(table: Table, name: str, columns: dict[str, float]) -> tuple[Table, str]:
    """Return the table with a row for each glass and temperature, and the header of the values."""
    headers = {column: split_header(_without_temperature(column)) for column in columns}
    (stem, unit), parts = next(iter(headers.values())), []
    if (
        len({header_key(each) for each, _ in headers.values()}) > 1
        or len({not each for _, each in headers.values()}) > 1
    ):
        raise table.error(
            f'"{name}" could mean {", ".join(columns)}, which differ in more than their temperature. Head them alike.'
        )
    for column, temperature in columns.items():
        values, censoring = table.numbers(column)
        try:
            values = values if headers[column][1] == unit else convert(values, str(headers[column][1]), str(unit))
        except InputError as error:
            raise table.error(str(error), column=column) from None
        parts.append((as_cells(values, censoring), np.full(len(table), temperature)))
    long, header = table.take(np.tile(np.arange(len(table)), len(columns))), join_header(stem, unit or "")
    values, temperatures = map(np.concatenate, zip(*parts, strict=True))
    cells = long.cells.drop(columns=list(columns)).assign(**{TEMPERATURE: temperatures, header: values})
    note(f"{name} is read from {', '.join(f'“{column}” at {t:g} °C' for column, t in columns.items())}.")
    return replace(long, cells=cells.reset_index(drop=True)), header


def as_cells(values: np.ndarray, censoring: np.ndarray) -> np.ndarray:
    """Return computed values as a table holds them, with each bound behind its sign."""
    cells = values.astype(object)
    for row in np.flatnonzero(censoring):
        cells[row] = f"{'>' if censoring[row] > 0 else '<'}{values[row]:.17g}"
    return cells if censoring.any() else values


def temperature_column(headers: list[str]) -> str | None:
    return next(
        (x for x in headers if _TEMPERATURE.fullmatch(header_key(split_header(x)[0])) and not is_component(x)), None
    )


def celsius_from(header: str) -> tuple[float, float]:
    """Return the scale and the offset that turn a temperature column's values into °C. A bare one is in °C."""
    name, unit = split_header(header)
    suffix = _TEMPERATURE.fullmatch(header_key(name))
    unit = unit or ("K" if suffix and suffix["unit"] == "k" else "°C")
    zero, one = convert(np.array([0.0, 1.0]), unit, "°C")
    return float(one - zero), float(zero)


def with_temperature_law(question: Question) -> Question:
    """Return the question with its `law` settled, and its temperature among the conditions wherever that varies."""
    table, settings = question.table, question.settings
    assert isinstance(settings, GlassSettings)
    target = table.column(settings.single_target) if settings.single_target else ""
    usual = "vft" if _VISCOSITY.search(target) else "arrhenius" if _CONDUCTIVITY.search(target) else "none"
    column, law = temperature_column([x for x in table.columns if x != target]), settings.law or usual
    if law == "none" and usual == "none":
        return question
    if column is None or len(np.unique(_temperatures(table, column, target))) < 2:
        if settings.law not in (None, "none"):
            raise table.error(f"`law` needs {target} at several temperatures, in a column such as {TEMPERATURE}.")
        return question
    if settings.paper and settings.law not in (None, "none"):
        raise InputError("The paper's protocol knows no temperature law. Leave out `law` or `paper`.")
    conditions = list(dict.fromkeys([*map(table.column, settings.conditions or []), column]))
    changes: dict[str, Any] = {"conditions": conditions, "law": "none" if settings.paper else law}
    if changes["law"] != "none" and not _LOGARITHM.search(target) and np.nanmin(table.numbers(target).values) > 0:
        if settings.log is False:
            raise InputError(
                f"The logarithm of {target} follows the temperature law. Drop `log=False`, or give `law=none`."
            )
        changes["log"] = True
    return replace(question, settings=settings.model_copy(update=changes))


def _temperatures(table: Table, column: str, target: str) -> np.ndarray:
    """Return the temperatures of the measured rows, in °C. None may be missing, unless all are."""
    scale, offset = celsius_from(column)
    celsius, measured = scale * table.numbers(column).values + offset, ~np.isnan(table.numbers(target).values)
    faulty = measured & ~((celsius >= _PLAUSIBLE[0]) & (celsius <= _PLAUSIBLE[1]))
    if faulty.any() and pd.Series(celsius[measured]).nunique() > 1:
        cause = f"must hold the temperature at which {target} was measured, from {_PLAUSIBLE[0]} to {_PLAUSIBLE[1]} °C."
        raise table.error(f"{cause} Correct it, or state its unit.", row=int(faulty.argmax()), column=column)
    return celsius[measured & ~faulty]


def temperature_feature(space: FeatureSpace) -> int | None:
    name = temperature_column([feature.name for feature in space.features if feature.kind == "number"])
    return None if name is None else space.names.index(name)


def following_law(candidates: dict[str, Any], data: Dataset, law: str) -> dict[str, Any]:
    """Return the candidates, each as the model of the level at the middle temperature."""
    column = temperature_feature(data.space)
    assert column is not None
    slope, (scale, offset) = Encoded(GaussianProcess(), data.space), celsius_from(data.space.names[column])
    return {
        name: TemperatureLaw(level, slope, column, law == "vft", scale, offset) for name, level in candidates.items()
    }
