"""Start: the ways in, and the work that is in the folder."""

import time
from pathlib import Path

from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Session, reactive, render, ui

from nearfield.errors import InputError
from nearfield.web.parts import Query, address, download_link, drop_zone, notice
from nearfield.web.runs import running, start_run
from nearfield.web.screens.places import form_address
from nearfield.web.workspace import EXPLORATION, MODEL_FILES, Workspace

MOST_LISTED = 40
_DEMOS = {
    "glass": "Melt viscosity, from published measurements",
    "vht": "The glass paper's protocol, on simulated hydration tests",
    "formulate": "The best recipe for an invented waste",
    "clay": "Diffusion in bentonite, from a simulated table",
    "cell": "Simulated through-diffusion cells",
    "barrier": "Release from a canister of glass, with illustrative values",
}


def page(workspace: Workspace, query: Query) -> TagChild:
    study = tags.div(
        tags.h2("Model your own table"),
        tags.p("One row for each glass, clay or other experiment. You see how it is read before anything is fitted."),
        drop_zone("Drop a workbook here"),
        class_="card",
    )
    explore = tags.div(
        tags.h2("Predict a glass now"),
        tags.p("The built-in models need no table of yours. They were trained on published glasses in SciGlass."),
        ui.output_ui("built_in", class_="chips"),
        tags.a("Explore a glass", href=address("explore"), class_="button primary"),
        class_="card",
    )
    demos = tags.div(tags.h2("Run a demo"), ui.output_ui("demo_list"), class_="card")
    return tags.div(
        tags.h1("From a table of experiments to a model that you can decide by"),
        tags.div(study, explore, demos, class_="ways"),
        ui.output_ui("refusal"),
        tags.div(_earlier_work(workspace), _files(workspace), class_="lists"),
        tags.link(rel="prefetch", href="vega.js"),
        class_="start",
    )


def _earlier_work(workspace: Workspace) -> Tag:
    lines = [
        tags.li(
            tags.a(run.out, href=address("result", run=run.record.name)),
            tags.span("running", class_="verdict uncertain"),
        )
        for run in running(workspace)
    ]
    for name in workspace.results()[:MOST_LISTED]:
        folder, links = Path(name), []
        if any((folder / file).exists() for file in MODEL_FILES):
            links.append(tags.a("Explore", href=address("explore", model=name)))
        if (folder / EXPLORATION).exists():
            links.append(tags.a("Explore", href=address("explore", saved=name)))
        when = time.strftime("%d %b %Y, %H:%M", time.localtime(folder.stat().st_mtime))
        title = workspace.root.name if name == "." else name
        lines.append(tags.li(tags.a(title, href=address("result", folder=name)), links, tags.time(when)))
    nothing = tags.p("Nothing yet. What you make here or on the command line is listed in this place.", class_="quiet")
    return tags.div(tags.h2("Earlier work"), tags.ul(lines) if lines else nothing, class_="card", id="earlier")


def _files(workspace: Workspace) -> Tag:
    names = sorted(workspace.tables(), key=lambda name: name.count("/"))
    lines = [
        tags.li(tags.a(name, href=address("study", table=name)), download_link("Download", name))
        for name in names[:MOST_LISTED]
    ]
    nothing = tags.p("No tables yet.", class_="quiet")
    return tags.div(
        tags.h2("Tables and settings"), tags.ul(lines) if lines else nothing, ui.output_ui("settings"), class_="card"
    )


def server(input: Inputs, session: Session, workspace: Workspace, query: Query) -> None:
    # These lists need the whole library, so they follow the page and do not hold it up.
    refused = reactive.Value("")

    @render.ui
    def built_in() -> TagChild:
        from nearfield.api.explore.properties import built_in_models

        return TagList(
            [tags.a(name.partition(":")[2], href=address("explore", model=name)) for name in built_in_models()]
        )

    @render.ui
    def demo_list() -> TagChild:
        from nearfield.api.demo import demos

        buttons = [tags.button({"data-send": "demo"}, tags.strong(x), _DEMOS.get(x), value=x) for x in demos()]
        return tags.div(buttons, class_="demos")

    @render.ui
    def settings() -> TagChild:
        from nearfield.api.settings_files import KINDS_TAKEN

        forms = {"limits": ("qualify", "model")}
        forms |= {kind: (words, name) for words, (name, kinds) in reversed(KINDS_TAKEN.items()) for kind in kinds}
        found = {file: forms[kinds[0]] for file, kinds in workspace.settings_kinds().items() if kinds}
        lines = [
            tags.li(tags.a(file, href=form_address(words, **{name: file})), download_link("Download", file))
            for file, (words, name) in sorted(found.items())[:MOST_LISTED]
        ]
        return tags.ul(lines)

    @render.ui
    def refusal() -> TagChild:
        return notice(refused(), "error") if refused() else None

    @reactive.effect
    @reactive.event(input.demo)
    async def run_demo() -> None:
        try:
            run = start_run(workspace, "demo", {"name": [input.demo()]})
        except (InputError, OSError) as error:
            refused.set(str(error))
            return
        await session.send_custom_message("address", {"to": address("result", run=run.record.name), "go": True})
