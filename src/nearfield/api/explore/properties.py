"""The properties on view, held as the content of a file of limits in which a limit may be left open."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nearfield.api.settings_files import FILE_KINDS, read_content
from nearfield.decide.criteria import Specification
from nearfield.errors import InputError
from nearfield.materials.limits_file import load_limits, make_criterion, specify
from nearfield.materials.limits_schema import JUDGING_KEYS, MOST_LIMITS, LimitsFile
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.materials.saved import load_models, model_path
from nearfield.model.model import Model
from nearfield.tables import read_toml

Content = dict[str, Any]
Loader = Callable[[str, str | None], Model]


def built_in_models() -> list[str]:
    return [name for material in MATERIALS for name in find_material(material).built_in_names()]


def content_of(source: str) -> Content:
    """Return the properties of a model, of a folder of several, or of a file of limits. Each gets a name."""
    if Path(source).suffix.lower() != ".toml":
        entries = [
            {"model": source, "name": model.target.name} | ({"target": target} if target else {})
            for target, model in load_models(source).items()
        ]
        return {"limits": entries}
    names = [criterion.name for criterion in specify(source).criteria]
    stated = FILE_KINDS["limits"].respelt(read_content(Path(source)))
    content = {key: value for key, value in stated.items() if key in JUDGING_KEYS}
    for entry, name in zip(content["limits"], names, strict=True):
        if model_path(entry["model"], Path(source).parent):
            entry["model"] = (Path(source).parent / entry["model"]).as_posix()
        entry["name"] = name
    return content


def joined(content: Content, more: Content) -> Content:
    """Return both sets of properties. A second of the same name is numbered."""
    entries = list(content.get("limits", []))
    for entry in more["limits"]:
        taken = {"bounds", *(other["name"] for other in entries)}
        names = [entry["name"], *(f"{entry['name']} #{number}" for number in range(2, len(taken) + 2))]
        entries.append(entry | {"name": next(name for name in names if name not in taken)})
    if len(entries) > MOST_LIMITS:
        raise InputError(f"At most {MOST_LIMITS} properties can be shown together. Remove some.")
    return content | more | {"limits": entries}


def is_limited(entry: Mapping[str, Any]) -> bool:
    return "min" in entry or "max" in entry


def specification_of(content: Content, load: Loader) -> Specification:
    """Return the properties in their order, with the limits and bounds that `nearfield qualify` would apply."""
    entries = [entry | {"model": load(entry["model"], entry.get("target"))} for entry in content["limits"]]
    if len({entry["model"].domain for entry in entries}) > 1:
        raise InputError("These are models of different materials, which cannot be shown together.")
    settings = read_toml(content | {"limits": list(filter(is_limited, entries))}, LimitsFile, "The limits")
    limited = load_limits(settings, {})
    criteria = {criterion.name: criterion for criterion in limited.criteria}
    for entry in (x for x in entries if not is_limited(x)):
        bare = make_criterion(
            entry["model"], conditions=entry.get("conditions"), count_as_others=settings.count_as_others
        )
        criteria[entry["name"]] = replace(bare, name=entry["name"])
    return Specification([criteria[entry["name"]] for entry in entries], limited.rules)
