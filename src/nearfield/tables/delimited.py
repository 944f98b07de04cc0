"""Tables in text files."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from nearfield.tables.body import build_table
from nearfield.tables.cells import is_number
from nearfield.tables.decoding import find_encoding
from nearfield.tables.layout import Known
from nearfield.tables.limits import MAX_CELLS, MAX_TEXT_BYTES, check_cells, check_file
from nearfield.tables.places import error_at
from nearfield.tables.table import Table

_DELIMITERS = "\t;,|"


def read_delimited(path: Path, known: Known) -> Table:
    """Return the table in a file separated by commas, semicolons, tabs or bars."""
    check_file(path, MAX_TEXT_BYTES)
    with path.open(encoding=find_encoding(path), newline="") as stream:
        head = list(islice(stream, 100))
        if any("\0" in line for line in head):
            raise error_at(path, "is not a table in text. Save it as CSV (UTF-8) or as a workbook (.xlsx).")
        declared = re.match(r'"?sep=(.)"?\W*$', head[0]) if head else None
        if declared:
            head[0] = "\n"
        delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda mark: _regularity(head, mark))
        check_cells(str(path), _count_cells(path, delimiter), MAX_CELLS)
        return build_table(str(path), _split(path, head, stream, delimiter), known, delimiter)


def _count_cells(path: Path, delimiter: str) -> int:
    with path.open("rb") as stream:
        return sum(block.count(delimiter.encode()) for block in iter(lambda: stream.read(1 << 20), b""))


def _regularity(lines: list[str], delimiter: str) -> int:
    """Count the lines that split into the commonest number of cells.

    `csv.Sniffer` takes the decimal commas of a file with semicolons for its delimiter, and gives up on title rows.
    """
    try:
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1]
    except csv.Error:
        return 0
    if all(any(map(is_number, row)) for row in rows) and _has_one_column(lines):
        return 0
    return max(Counter(map(len, rows)).values(), default=0)


def _has_one_column(lines: list[str]) -> bool:
    """A lone column with decimal commas splits at them, but its header does not."""
    return all(is_number(line) or not line.strip() for line in lines[1:])


def _split(path: Path, head: list[str], rest: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(chain(head, rest), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):  # noqa: B007 (the error below names it)
            yield row
    except csv.Error as error:
        raise error_at(path, f"{error}. Check the quotation marks in this row.", number + 1) from None
