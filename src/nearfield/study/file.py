"""study.toml: everything needed to repeat a study."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel, ConfigDict

from nearfield.notices import note, warn
from nearfield.provenance import checksum
from nearfield.study.settings import Settings, names_a_file
from nearfield.tables import read_toml

FILE_NAME = "study.toml"
Migration = Callable[[str, dict[str, Any]], dict[str, Any]]
"""Returns the settings of a format 1 file in format 2, given its material and its settings."""


class _StudyFile(BaseModel):
    """The other keys are the material's settings."""

    model_config = ConfigDict(extra="allow")

    format: Literal[1, 2] = 2
    domain: str
    table: str
    table_sha256: str | None = None


def read_study_file(path: Path, migrate: Migration) -> tuple[str, Path, dict[str, Any]]:
    """Return the material's name, the table's path, and the settings, whose paths count from the file."""
    content = read_toml(path, _StudyFile)
    table = path.parent / content.table
    if content.table_sha256 and table.is_file() and checksum(table) != content.table_sha256:
        warn(f"{table} has changed since this study was last run, so the numbers may differ.", file=str(table))
    material, settings = content.domain.lower(), dict(content.model_extra or {})
    if content.format == 1:
        settings = migrate(material, settings)
    for key in ("jobs", "scheduler"):
        if settings.pop(key, None) is not None:
            note(f"{path}: `{key}` is not used. It belongs to one run, so give it to the command.", file=str(path))
    return material, table, settings


def study_file_text(material: str, table: Path, folder: Path, settings: Settings, written: Path) -> str:
    """Return the file for `folder`, with paths relative to it. `written` is where the table's bytes are just now."""
    # A default written out would later count as the user's choice. The folds are pinned all the same.
    chosen = settings.model_fields_set | {"folds", "seed"}
    values = {key: value for key, value in settings.stored().items() if key in chosen}
    values |= {
        key: _relative(Path(str(values[key])), folder) for key in settings.paths() if names_a_file(values.get(key))
    }
    header = {"format": 2, "domain": material, "table": _relative(table, folder), "table_sha256": checksum(written)}
    return tomli_w.dumps(header | values)


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # Windows has no relative path from one drive to another.
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()
