"""Explore: move a row, and see every property at once.

The page asks for one thing at a time: a change with its numbers, then the plot, and at rest the slower tables. So the
numbers never wait behind a plot that is already out of date.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from htmltools import TagChild, TagList, tags
from shiny import Inputs, Session, reactive, render, ui

from nearfield.api.explore import views
from nearfield.errors import InputError
from nearfield.report.region_map import map_specification
from nearfield.tables import xlsx_bytes
from nearfield.web.drawing import draw
from nearfield.web.explore import answers, controls
from nearfield.web.explore.session import Exploration
from nearfield.web.explore.trace_chart import trace_chart
from nearfield.web.parts import Query, notice, options
from nearfield.web.workspace import EXPLORATION, Workspace

FIRST_MODELS = [f"sciglass:{name}" for name in ("viscosity", "conductivity", "liquidus", "tg", "density")]
# These leave every field where it is, so that it keeps the keyboard's focus.
_IN_PLACE = ("move", "lock", "limit", "confidence", "axes", "save")
EXPORTED_WIDTH = 900


def page(workspace: Workspace, query: Query) -> TagChild:
    paste = tags.details(
        tags.summary("Paste from a spreadsheet"),
        tags.textarea(
            {"aria-label": "Pasted cells"},
            id="pasted",
            rows=4,
            placeholder="Headers and one row, or two columns, or\nSiO2=60, B2O3=20, Na2O=20",
        ),
        tags.select(
            {"aria-label": "Basis of the pasted cells"},
            options({"": "as headed", "wt": "in wt%", "mol": "in mol%"}),
            id="pasted-basis",
        ),
        tags.button("Use it", id="paste"),
    )
    legend = tags.p(
        tags.span("90% interval", class_="key band"),
        tags.span("beyond a limit", class_="key barred"),
        tags.span("outside the domain", class_="key outside"),
        "Drag in a panel to move its input.",
        class_="legend",
    )
    files = [ui.download_link(name, title) for name, title in (("svg", "SVG"), ("pdf", "PDF"))]
    return tags.div(
        tags.aside(tags.div(id="inputs"), paste, class_="card"),
        tags.div(
            tags.div(id="toolbar", class_="toolbar"),
            tags.div(id="said", role="status"),
            tags.div(
                tags.div(id="properties"),
                tags.div(
                    tags.div(id="map-choices", class_="toolbar"),
                    tags.div(id="unplotted"),
                    tags.div(id="plot"),
                    id="stage",
                ),
                tags.footer(
                    legend,
                    tags.span("Figure:", files, "Numbers:", ui.download_link("numbers", ".xlsx"), class_="files"),
                ),
                class_="card profiler",
            ),
            tags.div(id="cautions"),
            tags.div(id="comparison", class_="card"),
            tags.div(
                tags.header(tags.h2("Closest measured"), ui.download_link("closest_table", ".xlsx")),
                tags.div(id="closest"),
                class_="card measured",
            ),
            class_="work",
        ),
        tags.script(src="static/explore.js", type="module"),
        id="explore",
        class_="with-side",
    )


def server(input: Inputs, session: Session, workspace: Workspace, query: Query) -> None:
    shown = Exploration(workspace)

    @reactive.effect
    @reactive.event(input.explore)
    async def answer() -> None:
        asked = input.explore()
        if asked["do"] == "plot":
            reply = _plot(shown, asked["width"])
        elif asked["do"] == "rest":
            reply = {"html": _at_rest(shown)}
        else:
            reply = _changed(shown, query, asked["action"], asked["with"])
        reply["html"] = {place: str(TagList(content)) for place, content in reply["html"].items()}
        await session.send_custom_message("explore", reply)

    def figure() -> bytes:
        kind = "vega as svg" if shown.view.plot == "traces" else "vega-lite as svg"
        return draw(kind, json.dumps(_chart(shown, EXPORTED_WIDTH, titled=True)))  # type: ignore[arg-type]

    @render.download_link(filename=lambda: f"{shown.view.plot}.svg")
    def svg() -> Iterator[bytes]:
        yield figure()

    @render.download_link(filename=lambda: f"{shown.view.plot}.pdf")
    def pdf() -> Iterator[bytes]:
        yield draw("svg as pdf", figure().decode())

    @render.download_link(filename="explored.xlsx")
    def numbers() -> Iterator[bytes]:
        table = pd.concat([shown.space.frame([shown.view.row]), shown.judgement.table()], axis=1)
        yield xlsx_bytes(table.assign(simulated=True) if shown.specification.simulated else table)

    @render.download_link(filename="closest.xlsx")
    def closest_table() -> Iterator[bytes]:
        yield xlsx_bytes(answers.closest_table(views.closest(shown.specification, shown.space, shown.view.row), shown))


def _changed(shown: Exploration, query: Query, action: str, arguments: list[Any]) -> dict[str, Any]:
    said = ""
    try:
        if action == "begin":
            _begin(shown, query)
        else:
            said = shown.change(action, *arguments)
        html: dict[str, TagChild] = {"said": notice(said, "note") if said else ""}
        in_place = action in _IN_PLACE
    except InputError as error:
        html, in_place = {"said": notice(str(error), "error")}, action == "move"
    if not in_place:
        html["toolbar"] = controls.toolbar(shown)
    if shown.is_empty:
        return {"html": html, "empty": True}
    if not in_place:
        html |= {"inputs": controls.inputs(shown), "properties": controls.properties(shown)}
        html |= {"map-choices": controls.map_choices(shown), "cautions": answers.cautions(shown)}
    return {"html": html | answers.readings(shown), "values": controls.values(shown), "plot": shown.view.plot}


def _begin(shown: Exploration, query: Mapping[str, list[str]]) -> None:
    """Open what the address names, or else what was last on the screen."""
    latest = shown.workspace.own(EXPLORATION)
    if "saved" in query:
        shown.change("resume", shown.workspace.inside(Path(query["saved"][0], EXPLORATION)))
    elif "model" in query or not latest.exists():
        shown.change("add", *query.get("model", FIRST_MODELS))
    else:
        shown.change("resume", latest)
    shown.keep(latest)


def _chart(shown: Exploration, width: float, titled: bool = False) -> dict[str, Any]:
    view, criteria = shown.view, shown.specification.criteria
    inputs = view.traced if view.plot == "traces" else view.axes
    question = (shown.specification, shown.space, view.row, inputs, shown.ranges, view.locked)
    if view.plot == "map":
        contoured = next((x for x in criteria if x.name == view.contoured), criteria[0])
        return map_specification(views.region(*question), contoured)
    traced = {name: shown.space.control(name) for name in inputs}
    return trace_chart(views.traces(*question), criteria, traced, shown.ranges, width, titled)


def _plot(shown: Exploration, width: float) -> dict[str, Any]:
    try:
        return {"html": {"unplotted": ""}, "chart": _chart(shown, width)}
    except InputError as error:
        return {"html": {"unplotted": notice(str(error), "error")}, "chart": None}


def _at_rest(shown: Exploration) -> dict[str, TagChild]:
    if shown.is_empty:
        return {}
    shown.keep(shown.workspace.own(EXPLORATION))
    space, view, changes = shown.space, shown.view, None
    if view.pinned:
        before, after = (space.table([dict.fromkeys(view.parts, 0.0) | row]) for row in (view.pinned, view.row))
        changes = space.guide.changes(shown.specification, before, after)
    found = views.closest(shown.specification, space, view.row)
    tables = {
        "comparison": None if changes is None else answers.comparison(changes),
        "closest": answers.closest(found, shown),
    }
    return tables | {"presets": controls.presets(shown)} | answers.nearest(found, changes, shown)
