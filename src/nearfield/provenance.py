"""What a command's answer rests on, gathered as it runs, for the record at the foot of its report."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

OF_THE_RUN = {"out", "jobs", "scheduler"}
"""These settings change no number, and are recorded nowhere: they would give away names of folders and machines."""
_PACKAGE = Path(__file__).resolve().parent


@dataclass
class Provenance:
    """`checksums` has the SHA-256 of each file as it was read, and `models` a description of each model used.

    `arguments` are those of the public function, and `file_settings` what each settings file held.
    """

    arguments: dict[str, Any] = field(default_factory=dict)
    checksums: dict[Path, str] = field(default_factory=dict)
    file_settings: dict[Path, Mapping[str, Any]] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)


_current: ContextVar[Provenance | None] = ContextVar("provenance", default=None)


def current_provenance() -> Provenance:
    """Outside a command, nothing is kept."""
    return _current.get() or Provenance()


@contextmanager
def recording(arguments: dict[str, Any]) -> Iterator[None]:
    """Start a command's record. One that another command calls shares its files and models."""
    outer = current_provenance()
    token = _current.set(Provenance(arguments, outer.checksums, outer.file_settings, outer.models))
    try:
        yield
    finally:
        _current.reset(token)


def record_file(path: Path, settings: Mapping[str, Any] | None = None) -> None:
    """Record a file that is being read. The package's own files are covered by its version."""
    provenance, path = _current.get(), path.resolve()
    if provenance is None or not path.is_file() or path.is_relative_to(_PACKAGE):
        return
    if path not in provenance.checksums:
        provenance.checksums[path] = checksum(path)
    if settings is not None:
        provenance.file_settings[path] = settings


def record_model(reference: str) -> None:
    if reference not in (models := current_provenance().models):
        models.append(reference)


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
