"""The record that ends every report, for quality assurance: its date, version, inputs, settings and models."""

import hashlib
import platform
from collections.abc import Iterator, Mapping
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from nearfield.model.model import Model
from nearfield.provenance import OF_THE_RUN, Provenance

_LIBRARIES = ["numpy", "scipy", "pandas", "scikit-learn"]
MOST_LISTED = 30


def made() -> str:
    return f"Made on {date.today().isoformat()} by nearfield {version('nearfield')}."


def record_table(provenance: Provenance, settings: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """`settings` stand in for the command's arguments, where it has filled in its defaults elsewhere."""
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    rows = [
        ("made", "date", date.today().isoformat()),
        ("made", "nearfield", version("nearfield")),
        ("made", "with", f"Python {platform.python_version()}, {libraries}"),
    ]
    names, arguments = _short_names(list(provenance.checksums)), list(_flattened(provenance.arguments))
    rows += [("input SHA-256", names[path], digest) for path, digest in provenance.checksums.items()]
    for name, frame in arguments:
        if isinstance(frame, pd.DataFrame):
            digest = hashlib.sha256(frame.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
            rows.append(("input SHA-256", f"{name} (a DataFrame, as CSV)", digest))
    rows += [("model", "reference", reference) for reference in provenance.models]
    rows += [("setting", name, _text(x)) for name, x in (arguments if settings is None else _flattened(settings))]
    for path, content in provenance.file_settings.items():
        rows += [(f"setting in {names[path]}", name, _text(value)) for name, value in _flattened(content)]
    return pd.DataFrame(rows, columns=["item", "name", "value"])


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """Name a file's folder only where that tells it from another."""
    names = [path.name for path in paths]
    return {path: path.name if names.count(path.name) == 1 else f"{path.parent.name}/{path.name}" for path in paths}


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, list | tuple) and any(isinstance(item, Mapping) for item in value):
            value = {str(number): item for number, item in enumerate(value, 1)}
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None and f"{prefix}{key}" not in OF_THE_RUN:
            yield f"{prefix}{key}", value


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        more = f" and {len(value) - MOST_LISTED:,} more" if len(value) > MOST_LISTED else ""
        return ", ".join(map(_text, value[:MOST_LISTED])) + more
    if isinstance(value, Path) or (isinstance(value, str) and Path(value).is_absolute()):
        return Path(value).name
    if isinstance(value, Model):
        return value.name
    return "a DataFrame" if isinstance(value, pd.DataFrame) else str(value)
