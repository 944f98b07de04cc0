"""The schema of a saved model: named kinds of part with named fields, and the classes that bring them to life."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Part:
    """One kind of part. Its `kind` and field names belong to the file format; its `home`, "module:Class", does not.

    `fields` lists the constructor's arguments, and `learnt` the attributes that `fit` sets, less the final `_`.
    Where the code's name differs from the file's, write `file=code`. `unsaved` lists arguments that no answer needs.
    `neutral` has, for each field that older files lack, the plain value that keeps their answers exact.
    """

    kind: str
    home: str
    fields: str
    learnt: str = ""
    unsaved: str = ""
    neutral: Mapping[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> dict[str, str]:
        """The constructor's argument for each field of the file."""
        return {word.split("=")[0]: word.split("=")[-1] for word in self.fields.split()}

    @property
    def attributes(self) -> dict[str, str]:
        """The attribute for each learnt field of the file."""
        return {word.split("=")[0]: word.split("=")[-1] + "_" for word in self.learnt.split()}


class UnknownPart(Exception):
    """A file has a kind or a field that this version lacks."""


def to_data(root: object, parts: Iterable[Part], store: Callable[[np.ndarray | bytes], dict[str, str]]) -> Any:
    """Return an object as JSON values. `store` keeps an array or bytes elsewhere, and returns the pointer to it."""
    by_home = {part.home: part for part in parts}

    def plain(value: Any) -> Any:
        match value:
            case np.generic():
                return plain(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray() | bytes():
                return store(value)
            case list() | tuple():
                return [plain(item) for item in value]
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": {key: plain(item) for key, item in value.items()}}
        part = _part_of(type(value), by_home)
        data = {"kind": part.kind} | {name: plain(getattr(value, own)) for name, own in part.arguments.items()}
        if any(hasattr(value, own) for own in part.attributes.values()):
            data["learnt"] = {name: plain(getattr(value, own)) for name, own in part.attributes.items()}
        return data

    return plain(root)


def _part_of(owner: type, by_home: dict[str, Part]) -> Part:
    home = f"{owner.__module__}:{owner.__qualname__}"
    if home not in by_home:
        raise TypeError(f"{home} cannot be saved until a Part declares it.")
    part = by_home[home]
    if lost := set(inspect.signature(owner).parameters) - {*part.arguments.values(), *part.unsaved.split()}:
        raise TypeError(f'Saving would lose {sorted(lost)} of {home}. Add them to the Part "{part.kind}".')
    return part


def from_data(root: Any, parts: Iterable[Part], fetch: Callable[[dict[str, str]], np.ndarray | bytes]) -> Any:
    """Invert `to_data`. Only the classes of `parts` are ever built."""
    by_kind = {part.kind: part for part in parts}

    def revive(data: Any) -> Any:
        match data:
            case list():
                return [revive(item) for item in data]
            case {"kind": _}:
                return build(**data)
            case {"float": text}:
                return float(text)
            case {"dict": items}:
                return {key: revive(item) for key, item in items.items()}
            case dict():
                return fetch(data)
        return data

    def build(kind: str, learnt: dict[str, Any] | None = None, **fields: Any) -> Any:
        if kind not in by_kind:
            raise UnknownPart(kind)
        part = by_kind[kind]
        built = resolve_name(part.home)(**revive_fields(part, part.arguments, fields))
        if learnt is not None:
            vars(built).update(revive_fields(part, part.attributes, learnt))
        return built

    def revive_fields(part: Part, names: dict[str, str], stored: dict[str, Any]) -> dict[str, Any]:
        if unknown := set(stored) - set(names):
            raise UnknownPart(f"{part.kind} with {min(unknown)}")
        return {own: revive(stored[name]) if name in stored else part.neutral[name] for name, own in names.items()}

    return revive(root)
