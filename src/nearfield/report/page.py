"""A report: sections of text, tables and figures, written as one HTML file that works offline."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from operator import call
from pathlib import Path
from typing import Any

import pandas as pd
import vl_convert
from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from nearfield.model.model import SIMULATED as SIMULATED_MODEL
from nearfield.notices import warn
from nearfield.parallel import run_tasks
from nearfield.provenance import current_provenance
from nearfield.report.record import made, record_table
from nearfield.report.style import vega_lite
from nearfield.report.typography import as_html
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
    """A table. `name` is its file name under tables/, without the ending. A `folded` one opens on a click."""

    name: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False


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


def write_page(page: Page, folder: Path, figure_format: str = "svg") -> None:
    """Write report.html, and each table and figure as a file of its own. `figure_format` is svg, pdf or none."""
    if any(isinstance(block, Figure) for section in page.sections for block in section.blocks) and not _can_draw():
        warn(NO_FIGURES)
        page = _without_figures(page)
    page = replace(page, sections=[*page.sections, _record(page)])
    blocks = [block for section in page.sections for block in section.blocks]
    note = "Simulated data" if page.simulated else ""
    charts = {block.name: vega_lite(block.chart, note) for block in blocks if isinstance(block, Figure)}
    for block in blocks:
        if isinstance(block, Listing):
            write_csv(block.frame, _file(folder / "tables", block.name, "csv"))
    exported = {name: json.dumps(chart) for name, chart in charts.items() if figure_format != "none"}
    # Each takes seconds and holds the interpreter's lock, so they run side by side where there are workers.
    parts: list[Any] = run_tasks(call, [(_script,), (_draw, exported, figure_format)]) if charts else ["", {}]
    script, figures = parts
    for name, content in figures.items():
        _file(folder / "figures", name, figure_format).write_bytes(content)
    templates = Environment(loader=PackageLoader("nearfield.report"), autoescape=True, trim_blocks=True)
    templates.filters.update(prose=as_html, table=_table)
    html = templates.get_template("page.html").render(
        page=page,
        charts=charts,
        simulated=SIMULATED,
        most_rows=MOST_ROWS_SHOWN,
        bundle=script,
        made=made(),
    )
    (folder / "report.html").write_text(html, encoding="utf-8")


def _record(page: Page) -> Section:
    caption = "What this report was made from. It is an audit trail, and no claim that the method is qualified."
    listing = Listing("record", caption, record_table(current_provenance(), page.settings))
    return Section("Record for quality assurance", [listing], folded=True)


@cache
def _can_draw() -> bool:
    """vl-convert reserves far more address space than it uses, and aborts the whole process where that is refused."""
    if sys.platform != "linux":
        return True
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        return True
    trial = "import resource as r, vl_convert; r.setrlimit(r.RLIMIT_CORE, (0, 0)); vl_convert.vega_to_svg('{}')"
    return subprocess.run([sys.executable, "-P", "-c", trial], capture_output=True).returncode == 0


def _without_figures(page: Page) -> Page:
    sections = [
        replace(x, blocks=[block for block in x.blocks if not isinstance(block, Figure)]) for x in page.sections
    ]
    return replace(page, sections=[x for x in sections if x.blocks], warnings=[NO_FIGURES, *page.warnings])


@cache
def _script() -> str:
    """Return Vega and its embedding code, fit to stand inside a page."""
    # The library's type stubs call its optional argument required.
    return vl_convert.javascript_bundle().replace("</script", "<\\/script")  # type: ignore[call-arg]


def _draw(charts: dict[str, str], figure_format: str) -> dict[str, bytes]:
    if figure_format == "pdf":
        return {name: vl_convert.vegalite_to_pdf(chart) for name, chart in charts.items()}
    return {name: vl_convert.vegalite_to_svg(chart).encode() for name, chart in charts.items()}


def _file(folder: Path, name: str, ending: str) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)}.{ending}"


def _table(frame: pd.DataFrame) -> Markup:
    """Return the first rows as HTML. A template's loops would take ten times as long."""
    headers, columns = [], []
    for name, column in frame.head(MOST_ROWS_SHOWN).items():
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
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.3g}"
    return str(value)
