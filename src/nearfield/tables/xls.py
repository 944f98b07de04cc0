"""The formatting of a sheet in an .xls file."""

import io
from itertools import pairwise
from pathlib import Path

from nearfield.tables.formatting import Formatting, shown_ending

_SUPERSCRIPT = 1


def read_formatting(path: Path, sheet: str) -> Formatting:
    """Return the sheet's percent signs, units and raised text."""
    import xlrd

    found = Formatting()
    with xlrd.open_workbook(path, formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        cells = book.sheet_by_name(sheet)
        codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        for row in range(cells.nrows):
            for column in range(cells.ncols):
                if shown_ending(code := codes[cells.cell_xf_index(row, column)]):
                    found.number_formats[row, column] = code
        for (row, column), changes in cells.rich_text_runlist_map.items():
            text = cells.cell_value(row, column)
            fonts = [(0, book.xf_list[cells.cell_xf_index(row, column)].font_index), *changes, (len(text), 0)]
            found.runs[row, column] = [
                (text[start:end], book.font_list[font].escapement == _SUPERSCRIPT)
                for (start, font), (end, _) in pairwise(fonts)
            ]
    return found
