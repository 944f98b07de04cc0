"""A settings file's keys and keywords as people type them, in the spelling that its model declares."""

import re
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin


def as_declared(given: Any, annotation: Any) -> Any:
    """Return `given` with `KD` as `Kd`, "dry density" as `dry_density` and "Radial" as "radial", at every depth.

    A model that takes keys beyond its fields lists them in a class method `further_keys`. A key that is given in two
    spellings keeps both, so that the model refuses one of them.
    """
    kind, parts = get_origin(annotation), get_args(annotation)
    if kind is Annotated:
        return as_declared(given, parts[0])
    if kind in (Union, UnionType):
        for part in parts:
            given = as_declared(given, part)
        return given
    if kind is Literal and isinstance(given, str):
        return _declared(given, [word for word in parts if isinstance(word, str)])
    if kind is list and isinstance(given, list):
        return [as_declared(item, parts[0]) for item in given]
    if kind is dict and isinstance(given, Mapping):
        return {key: as_declared(value, parts[1]) for key, value in given.items()}
    if hasattr(annotation, "model_fields") and isinstance(given, Mapping):
        return _section(given, annotation)
    return given


def _section(given: Mapping[str, Any], model: Any) -> dict[str, Any]:
    fields = {name: field.annotation for name, field in model.model_fields.items()}
    keys, section = [*fields, *getattr(model, "further_keys", list)()], {}
    for typed, value in given.items():
        key = _declared(str(typed), keys)
        if key in given or key in section:
            key = typed
        section[key] = as_declared(value, fields.get(key))
    return section


def _declared(typed: str, names: Iterable[str]) -> str:
    matches = [name for name in names if _folded(name) == _folded(typed)]
    return matches[0] if len(matches) == 1 else typed


def _folded(text: str) -> str:
    return re.sub(r"[ _-]", "", text).casefold()
