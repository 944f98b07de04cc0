"""The kinds and sizes of input accepted."""

from pathlib import Path

from nearfield.errors import InputError
from nearfield.provenance import record_file

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_TEXT_BYTES = 650_000_000
MAX_WORKBOOK_BYTES = 50_000_000
MAX_SETTINGS_BYTES = 5_000_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000
EXACT_ECHO_CELLS = 500_000
"""Up to this size, a table keeps every number as it was typed."""


def check_file(path: Path, max_bytes: int) -> None:
    """Raise unless `path` is a file of at most `max_bytes`."""
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "no such file"
        raise InputError(f"{path}: {cause}. Check the path.", file=str(path))
    size = path.stat().st_size
    if size > max_bytes:
        cause = f"is {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB"
        raise InputError(f"{path}: {cause}. Split it.", file=str(path))
    record_file(path)


def check_cells(name: str, cells: int, max_cells: int) -> None:
    """Raise if the table called `name` has too many cells."""
    if cells > max_cells:
        raise InputError(f"{name}: has more than {max_cells:,} cells, which is the limit. Split it.", file=name)
