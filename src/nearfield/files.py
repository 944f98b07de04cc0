"""Writing outputs so that a failure leaves nothing half done, and a command replaces only its own earlier output."""

import filecmp
import json
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nearfield.errors import InputError
from nearfield.notices import running_command
from nearfield.provenance import checksum, record_file

REPORT, RESULTS = "report.html", "results.json"
# For each file that was written into a folder: the command that wrote it, and its digest.
RECORD = ".nearfield-outputs"
Record = dict[str, list[str]]
# A command holds the lock for milliseconds, so one that stays this long was left by a command that was killed.
_LOCK, _LONGEST_WAIT_SECONDS = ".nearfield-lock", 3.0

# Version 0.1 listed only a report's tables and figures. Its commands are told apart by the files that each wrote.
_FIRST_RECORD = ".report-parts"
_FIRST_OUTPUTS = {
    "fit_material": [REPORT, RESULTS, "model.nearfield", "study.toml"],
    "fit_cell": [REPORT, RESULTS, "tables/curve.csv"],
    "fit_cells": [REPORT, "tables/overview.csv", "cells/*/report.html", "cells/*/results.json", "cells/*/tables/*"],
    "barrier": [REPORT, RESULTS, "tables/release.csv"],
    "formulate": [REPORT, "tables/recipes.csv"],
    "speciate": [REPORT, "tables/fractions.csv"],
    "explain_model": [REPORT, "tables/shap.csv"],
    "export": ["phreeqc.pqi", "phreeqc_expected.csv", "opengeosys.xml", "goldsim.csv", "parameters.csv"],
}


@contextmanager
def output_file(path: str | Path, *, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path, inputs = Path(path), list(inputs)
    _check_writable(path, inputs)
    with output_folder(path.parent, inputs=inputs) as scratch:
        yield scratch / path.name


@contextmanager
def output_folder(folder: str | Path, *, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block finishes.

    `inputs` are what the command read; those that are paths are never replaced. Other files in `folder` stay.
    """
    folder, inputs = Path(folder), list(inputs)
    for path in _paths(inputs):
        record_file(path)
    with _staging(folder) as scratch:
        yield scratch
        record = _read_record(folder)
        names = [file.relative_to(scratch).as_posix() for file in scratch.rglob("*") if file.is_file()]
        for name in names:
            _check_writable(folder / name, inputs)
            if _holds_something_else(folder / name, scratch / name):
                _check_own(folder, name, record)
        stale = _stale_parts(folder, record, names, inputs) if REPORT in names else []
        written = {name: [running_command(), checksum(scratch / name)] for name in names}
        for name in names:
            _make_folder((folder / name).parent)
        with _in_turn(folder):
            record = _read_record(folder)
            kept = {name: entry for name, entry in record.items() if name not in stale and (folder / name).is_file()}
            (scratch / RECORD).write_text(json.dumps(kept | written, indent=0, sort_keys=True), encoding="utf-8")
            # In a shared folder such as /tmp, the record may be another user's. The output then goes unrecorded.
            with suppress(PermissionError):
                (scratch / RECORD).replace(folder / RECORD)
            for name in names:
                (scratch / name).replace(folder / name)
        for name in [*stale, _FIRST_RECORD]:
            (folder / name).unlink(missing_ok=True)


def check_report_folder(folder: str | Path, *, for_study: bool = False) -> None:
    """Raise if a report cannot go into `folder`, before the work that it reports is done."""
    folder = Path(folder)
    if folder.is_file():
        raise InputError(f"{folder}: is a file. `out` names a folder.", file=str(folder))
    record = _read_record(folder)
    for name in [REPORT, RESULTS] if for_study else [REPORT]:
        if (folder / name).is_file():
            _check_own(folder, name, record)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    existed = folder.exists()
    # On Windows, files made in tempfile.mkdtemp stay readable by their owner alone, even after they are moved.
    scratch = folder / f".nearfield-{secrets.token_hex(4)}"
    _make_folder(folder, scratch.name)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch)
        if not existed and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Commands that write into one folder at the same time would drop each other's files from its record."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError, PermissionError):
            (folder / _LOCK).mkdir()
            break
        time.sleep(0.005)
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / _LOCK).rmdir()


def _make_folder(folder: Path, inside: str = "") -> None:
    try:
        (folder / inside).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"{folder}: is no folder that can be written ({error.strerror}). Choose another `out`."
        raise InputError(message, file=str(folder)) from None


def _check_writable(path: Path, inputs: list[object]) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder, and a file must be written there. Choose another `out`.")
    if _is_input(path, inputs):
        raise InputError(f"{path}: is an input, and would be overwritten. Choose another `out`.", file=str(path))
    # Windows cannot replace a file that Excel has open, and finding that out midway would leave half an output.
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError:
        raise InputError(f"{path}: is read-only or in use. Close it, or choose another `out`.") from None


def _is_input(file: Path, inputs: list[object]) -> bool:
    return file.exists() and any(path.exists() and file.samefile(path) for path in _paths(inputs))


def _paths(inputs: list[object]) -> list[Path]:
    return [Path(source) for source in inputs if isinstance(source, str | Path)]


def _holds_something_else(file: Path, staged: Path) -> bool:
    """Nothing is lost with an empty file, or with one that is written again as it was."""
    return file.exists() and not (file.is_file() and (not file.stat().st_size or filecmp.cmp(file, staged, False)))


def _check_own(folder: Path, name: str, record: Record) -> None:
    command, digest = record.get(name, [None, None])
    if command is None:
        raise _not_own(folder / name, "is not an earlier output of this command")
    if command != running_command():
        raise _not_own(folder / name, "is the output of another command")
    if digest != checksum(folder / name):
        raise _not_own(folder / name, "was changed after this command wrote it")


def _not_own(file: Path, cause: str) -> InputError:
    message = f"{file}: {cause}, and would be overwritten. Choose another `out`, or move or delete the file."
    return InputError(message, file=str(file))


def _stale_parts(folder: Path, record: Record, written: list[str], inputs: list[object]) -> list[str]:
    """Return the earlier report's tables and figures that the new one lacks, unless the user has changed them."""
    parts = [file for part in ("tables", "figures") for file in folder.glob(f"{part}/*") if file.is_file()]
    names = {file.relative_to(folder).as_posix(): file for file in parts if not _is_input(file, inputs)}
    return [
        name
        for name, file in names.items()
        if name in record and name not in written and record[name] == [running_command(), checksum(file)]
    ]


def _read_record(folder: Path) -> Record:
    if not (folder / RECORD).is_file():
        return _first_record(folder)
    try:
        entries = json.loads((folder / RECORD).read_bytes())
        return {name: [command, digest] for name, (command, digest) in entries.items()}
    except (ValueError, TypeError, AttributeError, PermissionError):
        return {}  # A damaged record vouches for nothing.


def _first_record(folder: Path) -> Record:
    """Return the record that a folder written by version 0.1 would have."""
    listing = folder / _FIRST_RECORD
    for command, patterns in _FIRST_OUTPUTS.items():
        found = [[file for file in folder.glob(pattern) if file.is_file()] for pattern in patterns]
        if all(found) and (listing.is_file() or REPORT not in patterns):
            parts = listing.read_text(encoding="utf-8").splitlines() if REPORT in patterns else []
            files = [file for files in found for file in files] + [folder / name for name in parts]
            # Its outputs were written together, so a file that is much newer has been changed or put there since.
            files = [file for file in files if file.is_file() and file.is_relative_to(folder)]
            latest = (listing if parts else min(files, key=lambda file: file.stat().st_mtime)).stat().st_mtime + 60
            kept = [file for file in files if file.stat().st_mtime <= latest]
            return {file.relative_to(folder).as_posix(): [command, checksum(file)] for file in kept}
    return {}
