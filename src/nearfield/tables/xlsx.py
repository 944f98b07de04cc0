"""The formatting of a sheet in an .xlsx file, in either of its dialects (transitional and strict)."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from nearfield.tables.formatting import Formatting, Position, Runs, shown_ending

_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_NEEDS_A_LOOK = re.compile(rb"<(?:\w+:)?f[ >/]|superscript")


def read_formatting(path: Path, sheet: str) -> Formatting:
    """Return the sheet's formatting. A sheet that has none of interest is not parsed a second time."""
    found = Formatting()
    with ZipFile(path) as archive:
        parts = _Parts(archive)
        formats, shared = parts.number_formats(), parts.raised_strings()
        if not (formats or shared or _NEEDS_A_LOOK.search(archive.read(parts.sheet(sheet)))):
            return found
        zeros, calculated_columns = [], set()
        for position, cell in parts.cells(sheet):
            children = {_tag(child): child for child in cell}
            value = children["v"].text if "v" in children else None
            if code := formats.get(cell.get("s", "0")):
                found.number_formats[position] = code
            runs = shared.get(value or "") if cell.get("t") == "s" else _runs(children.get("is"))
            if runs:
                found.runs[position] = runs
            if "f" not in children:
                continue
            if not value and not (cell.get("t") == "str" and "v" in children):
                found.uncalculated.append(position)
            elif value == "0":
                zeros.append(position)
            else:
                calculated_columns.add(position[1])
        # Programs that write formulas store 0 for each, and ask the spreadsheet to calculate on opening.
        if parts.awaits_calculation():
            found.uncalculated += [position for position in zeros if position[1] not in calculated_columns]
    return found


def farthest_cell(path: Path, sheet: str) -> Position:
    """Return the filled cell that does most to make the sheet large."""
    with ZipFile(path) as archive:
        filled = [position for position, cell in _Parts(archive).cells(sheet) if len(cell)]
    # A sheet that is long in one stray cell and wide in another has no cell in its far corner.
    middle = [sorted(side)[len(side) // 2] + 1 for side in zip(*filled, strict=True)]
    return max(filled, key=lambda position: max(position[0] / middle[0], position[1] / middle[1]))


class _Parts:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.book = fromstring(archive.read("xl/workbook.xml"))
        self.links = list(fromstring(archive.read("xl/_rels/workbook.xml.rels")))

    def sheet(self, name: str) -> str:
        entry = next(each for each in self.book.iterfind("{*}sheets/{*}sheet") if each.get("name") == name)
        identifier = next(value for key, value in entry.items() if key.endswith("}id"))
        return next(_target(link) for link in self.links if link.get("Id") == identifier)

    def cells(self, sheet: str) -> Iterator[tuple[Position, Element]]:
        row = -1
        with self.archive.open(self.sheet(sheet)) as stream:
            for _, element in iterparse(stream):
                if _tag(element) != "row":
                    continue
                # A row or cell without an address follows the one before it.
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _column(cell.get("r", "")) if cell.get("r") else column + 1
                    yield (row, column), cell
                element.clear()

    def awaits_calculation(self) -> bool:
        settings = self.book.find("{*}calcPr")
        return settings is not None and (
            settings.get("fullCalcOnLoad") in ("1", "true") or settings.get("calcCompleted") in ("0", "false")
        )

    def number_formats(self) -> dict[str, str]:
        """Return the formats that change a number's meaning, by the number of the style."""
        styles = fromstring(self._read("styles") or b"<none/>")
        custom = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        used = [(_BUILT_IN_PERCENT | custom).get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/*")]
        return {str(number): code for number, code in enumerate(used) if shown_ending(code)}

    def raised_strings(self) -> dict[str, Runs]:
        content = self._read("sharedStrings")
        strings = fromstring(content if b"superscript" in content else b"<none/>")
        return {str(number): runs for number, string in enumerate(strings) if (runs := _runs(string))}

    def _read(self, kind: str) -> bytes:
        names = [_target(link) for link in self.links if link.get("Type", "").endswith(f"/{kind}")]
        return next((self.archive.read(name) for name in names if name in self.archive.namelist()), b"")


def _runs(string: Element | None) -> Runs:
    """Return the pieces of a text, or none if no piece is raised."""
    pieces = [] if string is None else string.findall("{*}r")
    runs = [
        (run.findtext("{*}t", ""), run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None) for run in pieces
    ]
    return runs if any(raised for _, raised in runs) else []


def _target(link: Element) -> str:
    return posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _column(address: str) -> int:
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
