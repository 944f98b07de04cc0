"""A table as an Excel workbook, in which text stays text."""

import io
import math
import re
from numbers import Real
from typing import Any

import pandas as pd

from nearfield.errors import InputError
from nearfield.tables.cells import read_number

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767
# 007, 1E5 and a serial number of 16 digits are names, which a number would not give back.
_TYPED_NUMBER = re.compile(r"-?(?=[\d.]{1,15}(?:[eE]|$))(?:0|[1-9]\d*)(?:\.(\d+))?([eE][+-]\d\d?)?", re.ASCII)
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def workbook_bytes(frame: pd.DataFrame) -> bytes:
    """Return an .xlsx file with the frame, without its index, on its one sheet."""
    from openpyxl import Workbook

    if len(frame) > MOST_ROWS or frame.shape[1] > MOST_COLUMNS:
        raise InputError(f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns. End `out` in .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"
    columns = [column.astype(object).where(column.notna(), "").tolist() for _, column in frame.items()]
    if any(isinstance(cell, str) and len(cell) > LONGEST_TEXT for cells in columns for cell in cells):
        raise InputError(f"A workbook's cell holds {LONGEST_TEXT:,} characters. End `out` in .csv.")
    measured = [_holds_numbers(cells) for cells in columns]
    sheet.append([_cell(sheet, str(name), False) for name in frame.columns])
    for row in zip(*columns, strict=True):
        sheet.append([_cell(sheet, *pair) for pair in zip(row, measured, strict=True)])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _holds_numbers(cells: list) -> bool:
    """Return whether texts such as 12.50 are numbers as typed, and no names like the batches 1.1 and 1.10."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    if not all(read_number(text) is not None and not re.match(r"0\d", text) for text in texts):
        return False
    numbers = [float(text) for text in texts if _TYPED_NUMBER.fullmatch(text)]
    return len(set(numbers)) == len(numbers)


def _cell(sheet: Any, value: object, among_numbers: bool) -> object:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, Real) and math.isfinite(value):
        return value
    text = _UNSTORABLE.sub(" ", str(value))
    if among_numbers and (number := _TYPED_NUMBER.fullmatch(text)):
        cell = WriteOnlyCell(sheet, float(text))
        if number[1] and not number[2]:
            cell.number_format = "0." + "0" * len(number[1])
        return cell
    if not text:
        return None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Otherwise "=1+1" is stored as a formula.
    return cell
