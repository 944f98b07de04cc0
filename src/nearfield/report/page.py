"""A report: sections of text, tables and figures, written as one HTML file that works offline."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from nearfield.model.model import SIMULATED as SIMULATED_MODEL
from nearfield.notices import warn
from nearfield.parallel import run_tasks, start_task
from nearfield.provenance import current_provenance
from nearfield.report.drawing import can_draw, draw, vega_script
from nearfield.report.record import made, record_table
from nearfield.report.style import vega_lite
from nearfield.report.typography import as_html, with_powers
from nearfield.results import Result
from nearfield.tables import write_csv

SIMULATED = "Simulated data. Nothing here is evidence about real materials, or about any paper's scores."
MOST_ROWS_SHOWN = 200
_USERS_NAMES = {"label", "glass", "group", "column"}
NO_FIGURES = (
    "This report has no figures: they cannot be drawn under a limit on virtual memory (ulimit -v). "
    "Its text, the tables and any model are complete. For the figures, run it again without that limit."
)


@dataclass(frozen=True)
class Figure:
    """An Altair chart. `name` is its file name under figures/, without the ending."""

    name: str
    caption: str
    chart: Any


@dataclass(frozen=True)
class Listing:
    """A table. `name` is its file name under tables/, without the ending. A `folded` one opens on a click.

    `labels` are the page's words for headers and cells that the file keeps as programs know them.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)


Blocks = list[str | Figure | Listing]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A string is a paragraph of plain text. A `folded` one opens on a click."""

    title: str
    blocks: Blocks
    folded: bool = False


@dataclass(frozen=True)
class Page:
    """`lead` is the few plain sentences that open the page, and `answers` are further ones, under their headings.

    The record lists the command's arguments as its settings, unless the page has `settings` of its own.
    """

    title: str
    lead: list[str]
    sections: list[Section]
    warnings: list[str] = field(default_factory=list)
    simulated: bool = False
    answers: dict[str, list[str]] = field(default_factory=dict)
    settings: Mapping[str, Any] | None = None


def warnings_of(result: Result) -> list[str]:
    """Return a result's warnings, but for the one about simulated data, which has the banner."""
    return [x.text for x in result.notices if x.kind == "warning" and x.text not in (SIMULATED, SIMULATED_MODEL)]


def start_script() -> Callable[[], str]:
    """Start making the script that draws a page's figures, and return the call that waits for it."""
    return start_task(vega_script) if can_draw() else str


def write_page(page: Page, folder: Path, figure_format: str = "svg", script: Callable[[], str] | None = None) -> None:
    """Write report.html, and each table and figure as a file of its own. `figure_format` is svg, pdf or none.

    `script` is from an earlier `start_script`, which can work while the page's charts are being built.
    """
    if any(isinstance(block, Figure) for section in page.sections for block in section.blocks) and not can_draw():
        warn(NO_FIGURES)
        page = _without_figures(page)
    page = replace(page, sections=[*page.sections, _record(page)])
    blocks = [block for section in page.sections for block in section.blocks]
    figures, note = [block for block in blocks if isinstance(block, Figure)], "Simulated data" if page.simulated else ""
    script = script or (start_script() if figures else str)
    charts = {figure.name: vega_lite(figure.chart, note) for figure in figures}
    if figure_format != "none":
        drawn = run_tasks(draw, [(json.dumps(chart), figure_format) for chart in charts.values()])
        for name, content in zip(charts, drawn, strict=True):
            _file(folder / "figures", name, figure_format).write_bytes(content)
    for block in blocks:
        if isinstance(block, Listing):
            write_csv(block.frame, _file(folder / "tables", block.name, "csv"))
    templates = Environment(loader=PackageLoader("nearfield.report"), autoescape=True, trim_blocks=True)
    templates.filters.update(prose=lambda text: as_html(with_powers(text)), table=_table)
    html = templates.get_template("page.html").render(
        page=page, charts=charts, simulated=SIMULATED, most_rows=MOST_ROWS_SHOWN, bundle=script(), made=made()
    )
    (folder / "report.html").write_text(html, encoding="utf-8")


def _record(page: Page) -> Section:
    caption = "What this report was made from. It is an audit trail, and no claim that the method is qualified."
    listing = Listing("record", caption, record_table(current_provenance(), page.settings))
    return Section("Record for quality assurance", [listing], folded=True)


def _without_figures(page: Page) -> Page:
    sections = [
        replace(x, blocks=[block for block in x.blocks if not isinstance(block, Figure)]) for x in page.sections
    ]
    return replace(page, sections=[x for x in sections if x.blocks], warnings=[NO_FIGURES, *page.warnings])


def _file(folder: Path, name: str, ending: str) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)}.{ending}"


def _table(listing: Listing) -> Markup:
    """Return the first rows as HTML. A template's loops would take ten times as long."""
    headers, columns = [], []
    frame = listing.frame.head(MOST_ROWS_SHOWN)
    if listing.labels:
        frame = frame.rename(columns=listing.labels).replace(listing.labels)
    for name, column in frame.items():
        if len(frame) and not any(map(_cell, column.tolist())):
            continue
        kind = ' class="number"' if column.dtype.kind in "fiu" else ""
        shown = escape if kind or name in _USERS_NAMES else as_html
        heading = str(name).replace("_", " ") if re.fullmatch("[a-z_]+", str(name)) else str(name)
        headers.append(f"<th{kind}>{as_html(heading)}</th>")
        columns.append([f"<td{kind}>{shown(_cell(value))}</td>" for value in column.tolist()])
    rows = [headers, *zip(*columns, strict=True)]
    return Markup("<table>" + "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows) + "</table>")


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if 1e4 <= abs(value) < 1e7:
            return f"{float(f'{value:.3g}'):,.0f}"
        if 1e3 <= abs(value) < 1e4:
            return f"{value:.0f}"
        # A rounded number keeps its zeros, so that 1.00 is not taken for exactly 1.
        return short if float(short := f"{value:.3g}") == value else f"{value:#.3g}".rstrip(".")
    return str(value)
