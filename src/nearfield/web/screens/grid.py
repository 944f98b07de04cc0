"""A table as it was read, with each column's role and unit above it and each doubtful cell marked."""

from dataclasses import dataclass, field

import pandas as pd
from htmltools import Tag, TagChild, tags

from nearfield.api.check import TableCheck
from nearfield.errors import InputError
from nearfield.tables import Table, split_header
from nearfield.web.parts import options
from nearfield.web.wording import figures, in_labels

MOST_ROWS, MOST_COLUMNS = 150, 120


@dataclass(frozen=True)
class TableReading:
    """The cells, if they could be read at all; and how a study takes them, or else why it cannot."""

    material: str
    table: Table | None = None
    check: TableCheck | None = None
    error: InputError | None = None
    sheets: list[str] = field(default_factory=list)

    @property
    def roles(self) -> dict[str, str]:
        return (
            {}
            if self.check is None
            else dict(zip(self.check.columns["column"], self.check.columns["role"], strict=True))
        )

    def marks(self) -> dict[tuple[int | None, str | None], tuple[str, str]]:
        """Return the kind and the reason of each mark, by row and column. A mark on a whole line has None for one."""
        marks: dict[tuple[int | None, str | None], tuple[str, str]] = {}
        if self.table is not None:
            marks |= {(edit.row, edit.column): ("changed", edit.reason) for edit in self.table.edits if edit.row}
            marks |= {(row, column): ("doubtful", cause) for column, (row, cause) in self.table.ambiguous.items()}
        if self.check is not None:
            for row, lines in self.check.rows.groupby("row"):
                reason = "; ".join(lines["action"] + ": " + lines["reason"])
                marks[int(row), None] = (
                    "dropped" if {"dropped", "left out"} & set(lines["action"]) else "changed",
                    reason,
                )
            marks |= {
                (x.row, x.column): ("doubtful", x.text) for x in self.check.notices if x.row and x.kind == "warning"
            }
        if self.error is not None:
            marks[self.error.row, self.error.column] = ("faulty", str(self.error))
        return marks


def grid(reading: TableReading, table: Table, roles: dict[str, str], chosen: dict[str, str]) -> TagChild:
    """`roles` are those on offer, and `chosen` those that the user gave. A long table keeps its marked rows."""
    marks = reading.marks()
    marked = [row for row, _ in reversed(marks)][:MOST_ROWS]
    cells = table.cells.set_axis(table.rows)
    cells = cells[(cells.index.isin(table.rows[:MOST_ROWS])) | cells.index.isin(marked)]
    faulty = reading.error.column if reading.error else None
    cells = cells[[x for position, x in enumerate(cells.columns) if position < MOST_COLUMNS or x == faulty]]
    uses = {} if reading.check is None else {use.column: use for use in reading.check.columns.itertuples()}
    heads = [_head(column, uses.get(column), roles, chosen.get(column), marks.get((None, column))) for column in cells]
    rows = []
    for row, values in zip(cells.index.tolist(), cells.itertuples(index=False), strict=True):
        kind, reason = marks.get((row, None), (None, None))
        line = [
            _cell(row, column, value, marks.get((row, column))) for column, value in zip(cells, values, strict=True)
        ]
        rows.append(tags.tr({"data-row": row}, tags.th(row, title=reason and in_labels(reason)), line, class_=kind))
    whole = f"{len(cells):,} of {len(table):,} rows and {cells.shape[1]} of {len(table.columns)} columns are shown. "
    hint = "Double-click a cell to retype it. A corrected cell or unit goes into a copy of this sheet."
    corner = tags.th(tags.span("column"), tags.span("role"), tags.span("unit"), class_="corner")
    return [
        tags.div(tags.table(tags.thead(tags.tr(corner, heads)), tags.tbody(rows)), class_="scroll cells", tabindex=0),
        tags.p(hint if cells.shape == table.cells.shape else whole + hint, class_="quiet"),
    ]


def _head(column: str, use: object, roles: dict[str, str], chosen: str | None, mark: tuple[str, str] | None) -> Tag:
    role = getattr(use, "role", None) or roles.get(chosen or "", "choose…")
    why = in_labels(mark[1] if mark else " ".join(getattr(use, name, "") for name in ("reason", "remedy")).strip())
    unit = {"data-edit": "unit", "aria-label": f"Unit of {column}", "placeholder": getattr(use, "unit", "")}
    return tags.th(
        {"data-column": column, "data-role": role, "title": why or None, "class": mark and mark[0]},
        tags.span(split_header(column)[0], title=column),
        tags.select({"data-edit": "role", "aria-label": f"Role of {column}"}, options(roles, prompt=role)),
        tags.input(unit, value=split_header(column)[1]),
    )


def _cell(row: int, column: str, value: object, mark: tuple[str, str] | None) -> Tag:
    text = "" if pd.isna(value) else figures(value, 10)
    if mark is None:
        return tags.td(text)
    typed = tags.input({"data-edit": "cell", "aria-label": f"Row {row}, {column}"}, value=text)
    return tags.td(typed, class_=mark[0], title=in_labels(mark[1]))
