"""What headers say about temperature: which column holds it, which state one, and which law a quantity follows."""

import re
from typing import Any, Literal

import numpy as np

from nearfield.materials.glass.oxides import is_component
from nearfield.model.dataset import Dataset
from nearfield.models import Encoded, GaussianProcess
from nearfield.models.features import FeatureSpace
from nearfield.models.temperature import TemperatureLaw
from nearfield.tables import Table, convert, split_header
from nearfield.tables.headers import TEMPERATURE_WORD, header_key, is_error_bar, is_unit
from nearfield.tables.units import is_convertible

TEMPERATURE = "temperature (°C)"
_VISCOSITY = re.compile(r"vis[ck]|η|(?<![a-z])eta(?![a-z])", re.IGNORECASE)
_CONDUCTIVITY = re.compile(r"conductiv|resistiv|σ|(?<![a-z])(ec|cond|sigma)(?![a-z])", re.IGNORECASE)
_AS_MEASURED = r"melt|test|meas(ured|urement)?\.?|actual|sample"
_TEMPERATURE = re.compile(
    rf"({_AS_MEASURED})?(t|{TEMPERATURE_WORD})\.?(meas(ured)?\.?|test|actual)?(?P<unit>°?c|degc|k)?"
)
_IN_HEADER = re.compile(
    r"(?:[ _](?:at|@|T ?=)|@)?[ _]*(?<![\d.])(?P<number>\d{3,4}(?:\.\d+)?)(?![\d.])"
    r"(?:[ _]?(?P<unit>(?:[°ºo] ?|deg\.? ?)?(?P<scale>[CKF])(?![a-z])|℃|°))?",
    re.IGNORECASE,
)


def usual_law(header: str) -> Literal["vft", "arrhenius", "none"]:
    """Return the law of the quantity that a header gives, judged by its name or its unit.

    >>> [usual_law(x) for x in ("mu (dPa s)", "log η", "κ (S/cm)", "T at a viscosity of 10 Pa s (°C)")]
    ['vft', 'vft', 'arrhenius', 'none']
    """
    unit = split_header(header)[1] or ""
    if is_in_degrees(header):
        return "none"
    if _VISCOSITY.search(header) or (unit and is_convertible(unit, "Pa s")):
        return "vft"
    electrical = unit and (is_convertible(unit, "S/m") or is_convertible(unit, "ohm m"))
    return "arrhenius" if electrical or _CONDUCTIVITY.search(header) else "none"


def stated_temperature(header: str) -> float | None:
    """Return the temperature in a header, in °C.

    >>> [stated_temperature(x) for x in ("η1150", "viscosity (Pa s, 2102 °F)", "PCT 168 h")]
    [1150.0, 1150.0, None]
    """
    if (match := _IN_HEADER.search(header)) is None:
        return None
    following = re.match(r"[ _]?([^\W\d_]+)", header[match.end() :])
    if not match["unit"] and following and is_unit(following[1]) and usual_law(f"x ({following[1]})") == "none":
        return None
    number, scale = float(match["number"]), (match["scale"] or "C").upper()
    return {"C": number, "K": number - 273.15, "F": (number - 32) * 5 / 9}[scale]


def states_degrees(header: str) -> bool:
    """Return whether the number in a header is marked as a temperature."""
    return (match := _IN_HEADER.search(header)) is not None and bool(match["unit"])


def without_temperature(header: str) -> str:
    """Return the header of a column that `stated_temperature` reads, as it would be for all temperatures."""
    rest = re.sub(r"(?<=[(\[])[ ,;]+|[ ,;]+(?=[)\]])", "", _IN_HEADER.sub("", header, count=1))
    return re.sub(r" ?(\(\)|\[\])", "", rest).strip(" ,_")


def wide_columns(table: Table, name: str) -> dict[str, float]:
    """Return the columns that hold `name` at a temperature, as "viscosity 1150 °C" does, with each one's in °C."""
    stated = {column: celsius for column in table.columns if (celsius := stated_temperature(column)) is not None}
    plain = [column for column in table.columns if column not in stated]
    if not stated or stated_temperature(name) is not None or table.only(plain).find(name):
        return {}
    stems = {column: split_header(without_temperature(column))[0] for column in stated}
    stems = {column: stem for column, stem in stems.items() if not is_error_bar(stem)}
    key = header_key(split_header(name)[0])
    found = [column for column, stem in stems.items() if header_key(stem).startswith(key)]
    if not found and (law := usual_law(name)) != "none":
        found = [column for column in stems if usual_law(without_temperature(column)) == law]
    return {column: stated[column] for column in found} if len({stated[x] for x in found}) > 1 else {}


def temperature_column(headers: list[str]) -> str | None:
    """Return the first header that names the temperature of a measurement, and not one such as Tg."""
    return next(
        (x for x in headers if _TEMPERATURE.fullmatch(header_key(split_header(x)[0])) and not is_component(x)), None
    )


def is_in_degrees(header: str) -> bool:
    unit = split_header(header)[1]
    return unit is not None and is_convertible(unit, "°C")


def celsius_from(header: str) -> tuple[float, float]:
    """Return the scale and the offset that turn a temperature column's values into °C. A bare one is in °C."""
    name, unit = split_header(header)
    suffix = _TEMPERATURE.fullmatch(header_key(name))
    unit = unit or ("K" if suffix and suffix["unit"] == "k" else "°C")
    zero, one = convert(np.array([0.0, 1.0]), unit, "°C")
    return float(one - zero), float(zero)


def temperature_feature(space: FeatureSpace) -> int | None:
    """Return the position of the feature named as the temperature, or else of the last one in degrees."""
    names = [feature.name for feature in space.features if feature.kind == "number"]
    name = temperature_column(names) or next(filter(is_in_degrees, reversed(names)), None)
    return None if name is None else space.names.index(name)


def following_law(candidates: dict[str, Any], data: Dataset, law: str) -> dict[str, Any]:
    """Return the candidates, each as the model of the level at the middle temperature."""
    column = temperature_feature(data.space)
    assert column is not None
    slope, (scale, offset) = Encoded(GaussianProcess(), data.space), celsius_from(data.space.names[column])
    return {
        name: TemperatureLaw(level, slope, column, law == "vft", scale, offset) for name, level in candidates.items()
    }
