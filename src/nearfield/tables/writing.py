"""Tables that spreadsheets open safely and `read_table` reads back."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TextIO

import numpy as np
import orjson
import pandas as pd

from nearfield.errors import InputError
from nearfield.tables.cells import is_number
from nearfield.tables.limits import WORKBOOK_SUFFIXES
from nearfield.tables.spreadsheet import workbook_bytes

SIGNIFICANT_DIGITS = 8
AS_TYPED = "as typed"
"""The key in a frame's `attrs` that lists the columns that a user gave. They are written in full."""
_BLOCK_CELLS = 500_000
_POWERS_OF_TEN = np.array([10**power for power in range(23)], dtype=float)
# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write the frame as a workbook if the name ends in .xlsx, and otherwise as CSV."""
    if Path(path).suffix.lower() == ".xlsx":
        Path(path).write_bytes(xlsx_bytes(frame))
    else:
        write_csv(frame, path)


def xlsx_bytes(frame: pd.DataFrame) -> bytes:
    """Return the frame as an .xlsx file, with the same numbers as its CSV."""
    return workbook_bytes(_rounded(frame))


def write_csv(frame: pd.DataFrame, destination: str | Path | TextIO) -> None:
    """Write the frame without its index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(destination, str | Path):
        if Path(destination).suffix.lower() in WORKBOOK_SUFFIXES:
            raise InputError(f"{Path(destination).name}: this kind of file is not written. End it in .csv or .xlsx.")
        with Path(destination).open("w", encoding="utf-8", newline="") as stream:
            write_csv(frame, stream)
        return
    frame = _rounded(frame)
    destination.write(",".join(_format_text(name) for name in frame.columns) + "\n")
    # DataFrame.to_csv takes several times as long, most of it in formatting floats.
    step = max(1, _BLOCK_CELLS // max(1, frame.shape[1]))
    for start in range(0, len(frame), step):
        pieces = _format_block(frame.iloc[start : start + step])
        destination.write("".join([(",".join(row) or '""') + "\n" for row in zip(*pieces, strict=True)]))


def format_numbers(values: np.ndarray) -> list[str]:
    """Return the shortest text that reads back as each number, and "" for NaN. A matrix gives a text for each row.

    >>> format_numbers(np.array([0.1, np.nan, -np.inf, 2.5e-11])), format_numbers(np.array([[1, 2], [3, 4]]))
    (['0.1', '', '-inf', '2.5e-11'], ['1,2', '3,4'])
    """
    # JSON has no infinity, so the largest number stands in for it.
    finite = values.astype(float).clip(-sys.float_info.max, sys.float_info.max) if values.dtype.kind == "f" else values
    text = orjson.dumps(np.ascontiguousarray(finite), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    text = text.replace("null", "").replace(orjson.dumps(sys.float_info.max).decode(), "inf")
    return text[1:-1].split(",") if values.ndim == 1 else text[2:-2].split("],[")


def unguard(text: str) -> str:
    """Return the text without the apostrophe that `write_csv` put before it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    typed = set(frame.attrs.get(AS_TYPED, ()))
    rounded = frame.copy(deep=False)
    rounded.attrs = {}
    for position, (name, kind) in enumerate(frame.dtypes.items()):
        if name in typed:
            continue
        column = rounded.iloc[:, position]
        if kind == np.float64:
            rounded.isetitem(position, _round_numbers(column.to_numpy()))
        elif kind.kind == "f" or pd.api.types.is_object_dtype(kind):
            cells = [_round_number(x) if isinstance(x, float) else x for x in column.tolist()]
            rounded.isetitem(position, pd.Series(cells, index=frame.index, dtype=kind))
    return rounded


def _round_number(number: float) -> float:
    return float(f"{number:.{SIGNIFICANT_DIGITS}g}")


def _round_numbers(values: np.ndarray) -> np.ndarray:
    """Round by arithmetic where the power of ten is exact, which it is up to 1e22."""
    with np.errstate(all="ignore"):
        decimals = SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        exact = (decimals >= 0) & (decimals <= 22)
        scale = _POWERS_OF_TEN[np.where(exact, decimals, 0).astype(int)]
    rounded = np.rint(values * scale) / scale
    rounded[~exact] = list(map(_round_number, values[~exact].tolist()))
    return rounded


def _format_block(frame: pd.DataFrame) -> Iterator[list[str]]:
    """Yield each row's text for one column after another, or for neighbouring columns of numbers at once."""
    for kind, run in groupby((column for _, column in frame.items()), lambda column: str(column.dtype)):
        columns = list(run)
        if isinstance(columns[0].dtype, np.dtype) and np.dtype(kind).kind in "iuf":
            yield format_numbers(np.column_stack(columns))
        else:
            yield from map(_format_cells, columns)


def _format_cells(column: pd.Series) -> list[str]:
    cells = column.astype(object).where(column.notna(), "").tolist()
    repeated = cache(_format_text)
    return [repeated(cell) if isinstance(cell, str) else _format_text(cell) for cell in cells]


def _format_text(cell: object) -> str:
    text = str(cell)
    if isinstance(cell, str) and _FORMULA.match(text) and text != "-" and not is_number(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
