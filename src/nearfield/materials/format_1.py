"""Format 1 models and study files, turned into format 2 as data. format_1.toml holds the names and numbers."""

import tomllib
from importlib.resources import files
from typing import Any

from nearfield.model.parts import PARTS
from nearfield.model.storage import PartsOf

_THEN = tomllib.loads(files("nearfield.materials").joinpath("format_1.toml").read_text(encoding="utf-8"))


def migrate_model(header: dict[str, Any], content: dict[str, Any], parts_of: PartsOf) -> dict[str, Any]:
    """Rename each class and attribute, add the numbers that were in the code, and drop what the schema lacks."""
    content = content["dict"]
    material = content["model"]["arguments"]["dict"]["domain"]
    parts = {part.kind: part for part in [*PARTS, *parts_of(material)]}
    molar_masses = {"molar_masses": {"dict": _molar_masses(header["packages"]["numpy"])}}

    def migrated(value: Any) -> Any:
        match value:
            case list():
                return [migrated(item) for item in value]
            case {"dict": items}:
                return {"dict": {key: migrated(item) for key, item in items.items()}}
            case {"class": name, "arguments": {"dict": arguments}, "fitted": {"dict": fitted}}:
                part = parts[_THEN["kinds"][name]]
                arguments = arguments | molar_masses | _THEN["constants"].get(part.kind, {})
                learnt = {"learnt": fields(fitted, part.attributes)} if fitted else {}
                return {"kind": part.kind} | fields(arguments, part.arguments) | learnt
        return value

    def fields(old: dict[str, Any], wanted: dict[str, str]) -> dict[str, Any]:
        names = {key: _THEN["fields"].get(key.rstrip("_"), key.rstrip("_")) for key in old}
        return {name: migrated(old[key]) for key, name in names.items() if name in wanted}

    model = migrated(content["model"])
    settings = {key: value for key, value in model["settings"]["dict"].items() if value is not None}
    model["settings"] = {"dict": migrate_settings(material, settings) if settings else {}}
    answers = {"dict": {"predictions": content["predicted"]}}
    return {"model": model, "checked_rows": content["checked"], "answers": answers}


def migrate_settings(material: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Return a study's settings without the defaults that format 1 wrote among them, but with what they meant then."""
    defaults = _THEN["written_defaults"].items()
    kept = {key: x for key, x in settings.items() if (key, x) not in defaults and key not in ("jobs", "scheduler")}
    if material == "glass":
        kept = {"start_from": "none", "law": "none"} | kept
    if material == "clay" or "depth" in settings:
        kept.pop("log", None)  # These were modelled in logarithms whatever it said.
    else:
        kept.setdefault("log", False)
    return kept


def _molar_masses(numpy_version: str) -> dict[str, float]:
    """Format 1 names no molmass version. Its atomic weights changed in a release that, like NumPy 2.5, needs 3.12."""
    major, minor = map(int, numpy_version.split(".")[:2])
    return _THEN["molar_masses"] | (_THEN["later_molar_masses"] if (major, minor) >= (2, 5) else {})
