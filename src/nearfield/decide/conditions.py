"""Conditions that the user fixes for every row, such as the temperature of a viscosity."""

import re
from collections.abc import Mapping
from typing import Any

from nearfield.errors import InputError
from nearfield.model.model import Model
from nearfield.models.features import Feature
from nearfield.tables import split_header
from nearfield.tables.headers import header_key, is_temperature_name
from nearfield.tables.units import is_convertible

FixedConditions = Mapping[str, float | str]

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_WITH_UNIT = re.compile(rf"({_NUMBER})\s*([^\d\s.].*)")


def condition_key(header: str) -> str:
    return header_key(split_header(header)[0]).rstrip(".")


def in_own_words(model: Model, conditions: FixedConditions) -> dict[str, float | str]:
    """Return the conditions, with a temperature under the name that the model's table gave it."""
    renamed = {}
    for name, value in conditions.items():
        if _is_temperature(name) and not model.reader.knows(name) and (feature := _temperature(model)):
            own, unit = split_header(feature.name)[0], split_header(name)[1]
            name = f"{own} ({unit})" if unit else own
        renamed[name] = value
    if len(set(map(condition_key, renamed))) < len(conditions):
        raise InputError(f"The conditions {', '.join(conditions)} state one thing twice. Remove one.")
    return renamed


def as_cells(model: Model, conditions: FixedConditions) -> dict[str, Any]:
    """Return each condition's header and cell. "1150 C" is a number under a header with a unit."""
    cells: dict[str, Any] = {}
    for name, value in conditions.items():
        feature = _feature(model, name)
        if (feature and feature.kind == "fraction") or not model.reader.knows(name):
            others = [feature.name for feature in _inputs(model)]
            takes = f"It takes: {', '.join(others)}." if others else "It takes no conditions."
            raise InputError(f'The model of {model.target.name} has no condition "{name}". {takes}')
        is_number = feature is not None and feature.kind == "number"
        stated = _WITH_UNIT.fullmatch(value.strip()) if isinstance(value, str) and is_number else None
        cells |= {f"{split_header(name)[0]} ({stated[2]})": stated[1]} if stated else {name: value}
    return cells


def in_words(model: Model, conditions: FixedConditions) -> str:
    """Return the conditions as they end a property's name. A bare number shows the unit in which it is taken."""
    words = []
    for name, value in conditions.items():
        feature = _feature(model, name)
        unit = split_header(name)[1] or (_unit(feature) if feature else "")
        text = value.strip() if isinstance(value, str) else f"{value:g}"
        if not re.fullmatch(_NUMBER, text):
            words.append(text)
        else:
            words.append(f"{text} {unit}" if unit else f"{name} {text}")
    return ", ".join(words)


def _inputs(model: Model) -> list[Feature]:
    return [feature for feature in model.space.features if feature.kind != "fraction"]


def _is_temperature(name: str) -> bool:
    return is_temperature_name(condition_key(name).upper())


def _temperature(model: Model) -> Feature | None:
    """Return the model's temperature, if it has just one."""
    found = [x for x in _inputs(model) if _is_temperature(x.name) or is_convertible(_unit(x), "K")]
    return found[0] if len(found) == 1 else None


def _unit(feature: Feature) -> str:
    return feature.unit or split_header(feature.name)[1] or ""


def _feature(model: Model, name: str) -> Feature | None:
    return next((x for x in model.space.features if condition_key(x.name) == condition_key(name)), None)
