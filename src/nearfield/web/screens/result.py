"""A command's progress, and then what it left in its folder. A folder from the command line is shown alike."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from htmltools import Tag, TagChild, TagList, tags
from shiny import Inputs, Session, reactive, render, ui

from nearfield.api.outputs import read_output_table
from nearfield.errors import InputError
from nearfield.files import REPORT
from nearfield.web.fields import entries_of
from nearfield.web.parts import Query, address, asked, download_link, notice, table_view
from nearfield.web.runs import Run, find_run, repeating_command
from nearfield.web.screens.places import filled_address, form_address
from nearfield.web.wording import in_labels, label_of
from nearfield.web.workspace import ANSWER, MODEL_FILES, Workspace

SECONDS_BETWEEN_LOOKS = 0.3
MOST_ROWS_SHOWN = 200
_ENDINGS = {
    "cancelled": "Cancelled. None of your files was changed.",
    "interrupted": "This run was interrupted before it finished. Run it again.",
}


def page(workspace: Workspace, query: Query) -> TagChild:
    return outlet() if "run" in query else folder_view(workspace, asked(query, "folder"))


def server(input: Inputs, session: Session, workspace: Workspace, query: Query) -> None:
    follow(input, workspace, query, beside_form=False)


def outlet() -> Tag:
    return ui.output_ui("outcome", class_="outcome")


def follow(input: Inputs, workspace: Workspace, query: Query, beside_form: bool) -> reactive.Value:
    """Keep `outlet` current. Return what it shows, for a form to set: a run, or the error that prevented one."""
    shown, stage = reactive.Value[Run | InputError | None](None), reactive.Value[str]("")
    try:
        shown.set(find_run(workspace, asked(query, "run")) if "run" in query else None)
    except InputError as error:
        shown.set(error)

    @reactive.calc
    def state() -> dict[str, Any]:
        found = run.state if isinstance(run := shown(), Run) else {"stage": ""}
        if found["stage"] == "running":
            reactive.invalidate_later(SECONDS_BETWEEN_LOOKS)
        return found

    @reactive.effect(priority=1)
    def notice_the_stage() -> None:
        with reactive.isolate():
            earlier = stage()
        if state()["stage"] != earlier:
            stage.set(state()["stage"])

    @render.ui
    def progress() -> TagChild:
        step, done, total = state().get("progress", ["", 0, 0])
        bar = tags.progress({"aria-label": "Progress"}, value=done if total else None, max=total or None)
        return TagList(bar, tags.p(f"{step}: {done} of {total}" if total else step))

    @render.ui
    def outcome() -> TagChild:
        run = shown()
        if not isinstance(run, Run):
            return notice(str(run), "error") if run else tags.p("The result appears here.", class_="waiting")
        if stage() == "finished":
            return folder_view(workspace, run.out, beside_form)
        if stage() == "running":
            cancel = tags.button({"data-send": "cancel"}, "Cancel")
            remark = tags.span("It goes on if you close this tab. Start lists it.", class_="quiet")
            return tags.div(
                tags.h1("Working…"),
                tags.pre(run.command),
                ui.output_ui("progress"),
                cancel,
                remark,
                class_="card running",
            )
        back = None if beside_form else filled_address(run.words, entries_of(run.typed))
        text = _ENDINGS.get(stage()) or run.state.get("error", "")
        return TagList(
            notice(text, "note" if stage() == "cancelled" else "error"), _button("Back to the settings", back)
        )

    @reactive.effect
    @reactive.event(input.cancel)
    def cancel() -> None:
        if isinstance(run := shown(), Run):
            run.cancel()

    return shown


def folder_view(workspace: Workspace, name: str, beside_form: bool = False) -> Tag:
    if not (folder := workspace.inside(name)).is_dir():
        raise InputError(f"{name}: no such folder.")
    files = [x for x in workspace.files_in(name) if x.parent.name in ("tables", "figures") or x.parent == Path(name)]
    files = [x for x in files if len(x.relative_to(name).parts) < 3]
    said = json.loads(workspace.inside(Path(name, ANSWER)).read_bytes()) if Path(name, ANSWER) in files else {}
    actions = []
    if any(Path(name, file) in files for file in MODEL_FILES):
        actions = [_button("Explore", address("explore", model=name), "primary")]
        actions += [_button(x.capitalize(), form_address(x, model=name)) for x in ("qualify", "suggest", "predict")]
    if said and not beside_form:
        actions.append(_button("Change and run again", filled_address(said["words"], entries_of(said["typed"]))))
    if has_report := Path(name, REPORT) in files:
        source = "report?" + urlencode({"file": f"{name}/{REPORT}"})
        body: TagChild = tags.iframe(
            src=source, title="Report", sandbox="allow-scripts allow-downloads", referrerpolicy="no-referrer"
        )
    else:
        sentences = [tags.p(in_labels(text), class_="lead-in") for text in said.get("summary", [])]
        body = tags.div(sentences, [_table(x) for x in files if x.suffix == ".csv"], class_="card")
    parts = [x.parent.as_posix() for x in workspace.files_in(name) if x.name == REPORT and x.parent != Path(name)]
    return tags.div(
        tags.header(tags.h1(folder.name), tags.span(class_="spacer"), actions, class_="toolbar"),
        _notices(said.get("notices", []), all_folded=has_report),
        tags.div(_command(workspace, name, files), _downloads(files), class_="extras"),
        tags.nav([tags.a(Path(x).name, href=address("result", folder=x)) for x in parts], class_="tabs")
        if parts
        else None,
        body,
        class_="result",
    )


def _button(title: str, target: str | None, kind: str = "") -> Tag | None:
    return tags.a(title, href=target, class_=f"button {kind}") if target else None


def _notices(notices: list[list[str]], all_folded: bool) -> TagChild:
    """A report has the warnings in it already."""
    folded = [notice(text, kind) for kind, text in notices if all_folded or kind == "note"]
    shown = [notice(text, kind) for kind, text in notices if not all_folded and kind != "note"]
    return [shown, tags.details(tags.summary("What was read and assumed"), folded) if folded else None]


def _command(workspace: Workspace, name: str, files: list[Path]) -> Tag | None:
    if Path(name, "command.txt") in files:
        line = workspace.inside(Path(name, "command.txt")).read_text(encoding="utf-8")
    elif Path(name, "study.toml") in files:
        line = repeating_command("run", {"study": [f"{name}/study.toml"]})
    else:
        return None
    return tags.details(tags.summary("The command that repeats this"), tags.pre(line.strip(), class_="command"))


def _downloads(files: list[Path]) -> Tag:
    groups: dict[str, list[Tag]] = {"Tables": [], "Figures": [], "Files": []}
    for file in (x for x in files if x.name != ANSWER):
        name = file.as_posix()
        if file.suffix == ".csv":
            groups["Tables"].append(
                tags.li(file.stem, download_link(".xlsx", name, "xlsx"), download_link(".csv", name))
            )
        elif file.suffix == ".svg":
            groups["Figures"].append(tags.li(file.stem, download_link("SVG", name), download_link("PDF", name, "pdf")))
        else:
            groups["Figures" if file.suffix == ".pdf" else "Files"].append(tags.li(download_link(file.name, name)))
    lists = [tags.div(tags.h2(title), tags.ul(items)) for title, items in groups.items() if items]
    return tags.details(tags.summary("Download tables and figures"), tags.div(lists, class_="downloads"))


def _table(file: Path) -> TagChild:
    try:
        frame = read_output_table(file, MOST_ROWS_SHOWN + 1)
    except InputError:
        return None
    if "verdict" in frame:
        frame.insert(min(1, frame.shape[1] - 1), "verdict", frame.pop("verdict"))
    more = f"The first {MOST_ROWS_SHOWN} rows. The download has them all." if len(frame) > MOST_ROWS_SHOWN else None
    return [
        tags.header(tags.h2(label_of(file.stem)), download_link(".xlsx", file.as_posix(), "xlsx")),
        table_view(frame.head(MOST_ROWS_SHOWN)),
        more and tags.p(more, class_="quiet"),
    ]
