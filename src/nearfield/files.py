"""Writing outputs so that a failure leaves nothing half done and no input is overwritten."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nearfield.errors import InputError

REPORT, RESULTS = "report.html", "results.json"
# Lists the tables and figures of the report beside it, so that none outlives that report.
_REPORT_PARTS = ".report-parts"


@contextmanager
def output_file(path: str | Path, *, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path = Path(path)
    refuse_overwrite(path, inputs)
    with output_folder(path.parent, inputs=inputs) as scratch:
        yield scratch / path.name


@contextmanager
def output_folder(folder: str | Path, *, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block finishes.

    `inputs` are what the command read; those that are paths are never replaced. Other files in `folder` stay.
    """
    folder = Path(folder)
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".nearfield-", dir=folder))
    except OSError as error:
        raise InputError(
            f"{folder}: is no folder that can be written ({error.strerror}). Choose another `out`."
        ) from None
    try:
        yield scratch
        stale = _stale_parts(scratch, folder, inputs) if (scratch / REPORT).exists() else []
        moves = {file: folder / file.relative_to(scratch) for file in scratch.rglob("*") if file.is_file()}
        for destination in moves.values():
            refuse_overwrite(destination, inputs)
        for destination in moves.values():
            destination.parent.mkdir(parents=True, exist_ok=True)
        for file, destination in moves.items():
            file.replace(destination)
        for file in stale:
            file.unlink()
    finally:
        shutil.rmtree(scratch)
        if not existed and not any(folder.iterdir()):
            folder.rmdir()


def refuse_overwrite(destination: Path, inputs: Iterable[object]) -> None:
    """Raise if writing the file `destination` would replace an input, a folder or a locked file."""
    if destination.is_dir():
        raise InputError(f"{destination}: is a folder, and a file must be written there. Choose another `out`.")
    if _is_input(destination, inputs):
        raise InputError(f"{destination}: is an input, and would be overwritten. Choose another `out`.")
    # Windows cannot replace a file that Excel has open, and finding that out midway would leave half an output.
    try:
        if destination.is_file():
            destination.open("r+b").close()
    except PermissionError:
        raise InputError(f"{destination}: is read-only or in use. Close it, or choose another `out`.") from None


def check_report_folder(folder: str | Path, *, for_study: bool = False) -> None:
    """Raise if a report cannot go into `folder`. Only a study may replace a study's report."""
    if Path(folder).is_file():
        raise InputError(f"{folder}: is a file. `out` names a folder.")
    if not for_study and _holds_study(Path(folder)):
        raise InputError(f"{folder}: holds a study, whose report would be overwritten. Choose another `out`.")


def _holds_study(folder: Path) -> bool:
    return (folder / RESULTS).exists() and any(folder.glob("*.nearfield"))


def _is_input(file: Path, inputs: Iterable[object]) -> bool:
    return file.exists() and any(isinstance(source, str | Path) and file.samefile(source) for source in inputs)


def _stale_parts(scratch: Path, folder: Path, inputs: Iterable[object]) -> list[Path]:
    """List the new report's parts, and return the earlier report's that it does not replace."""

    def parts(root: Path) -> set[str]:
        return {file.relative_to(root).as_posix() for name in ("tables", "figures") for file in root.glob(f"{name}/*")}

    check_report_folder(folder, for_study=_holds_study(scratch))
    listing = folder / _REPORT_PARTS
    earlier = set(listing.read_text(encoding="utf-8").splitlines()) if listing.is_file() else set()
    (scratch / _REPORT_PARTS).write_text("\n".join(sorted(parts(scratch))), encoding="utf-8")
    stale = [folder / name for name in (earlier & parts(folder)) - parts(scratch)]
    return [file for file in stale if not _is_input(file, inputs)]
