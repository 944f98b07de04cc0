"""The formatting of a sheet in an OpenDocument file."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from nearfield.tables.formatting import Formatting, Runs

_NEEDS_A_LOOK = re.compile(rb'"percentage"|text-position|-spanned=|:formula=')


def read_formatting(path: Path, sheet: str) -> Formatting:
    """Return the sheet's percent signs, raised text, merged cells and formulas without a result."""
    found = Formatting()
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    if not _NEEDS_A_LOOK.search(content):
        return found
    document = fromstring(content)
    raised = {_get(style, "name") for style in document.iterfind(".//{*}style") if any(map(_raises, style))}
    table = next(each for each in document.iterfind(".//{*}spreadsheet/{*}table") if _get(each, "name") == sheet)
    for rows, row in _repeated(table.findall(".//{*}table-row"), "number-rows-repeated"):
        for columns, cell in _repeated(list(row), "number-columns-repeated"):
            kind = _get(cell, "value-type")
            if kind == "percentage":
                found.number_formats |= dict.fromkeys(product(rows, columns), "0%")
            elif kind == "string" and (runs := _runs(cell, raised)):
                found.runs |= dict.fromkeys(product(rows, columns), runs)
            elif _get(cell, "formula") and not kind and not len(cell):
                found.uncalculated += product(rows, columns)
            down, across = (int(_get(cell, f"number-{side}-spanned") or 1) - 1 for side in ("rows", "columns"))
            if down or across:
                found.merged.append(((rows[0], columns[0]), (rows[0] + down, columns[0] + across)))
    return found


def _repeated(elements: list[Element], attribute: str) -> Iterator[tuple[range, Element]]:
    start = 0
    for element in elements:
        end = start + int(_get(element, attribute) or 1)
        yield range(start, end), element
        start = end


def _raises(properties: Element) -> bool:
    return re.match(r"super|[1-9]", _get(properties, "text-position")) is not None


def _runs(cell: Element, raised: set[str]) -> Runs:
    runs: Runs = []
    for paragraph in cell.findall("{*}p"):
        runs.append((f" {paragraph.text or ''}" if runs else paragraph.text or "", False))
        for span in paragraph:
            runs += [("".join(span.itertext()) or " ", _get(span, "style-name") in raised), (span.tail or "", False)]
    return runs if any(up for _, up in runs) else []


def _get(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
