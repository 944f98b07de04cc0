"""Study: see how a table is read, correct that, and fit it."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from htmltools import TagChild, TagList, tags
from shiny import Inputs, Session, reactive, render, ui

from nearfield.api.check import check, likeliest_material
from nearfield.api.corrections import corrected_workbook, read_cells, with_cell, with_unit
from nearfield.errors import InputError
from nearfield.materials.registry import MATERIALS
from nearfield.options import options_of
from nearfield.tables.workbook import sheet_names
from nearfield.web.fields import field, typed_of
from nearfield.web.parts import Query, address, asked, drop_zone, notice, options, table_view
from nearfield.web.runs import form_options, start_run
from nearfield.web.screens.grid import TableReading, grid
from nearfield.web.screens.roles import Entries, renamed, role_choices, with_role
from nearfield.web.wording import in_labels
from nearfield.web.workspace import Workspace

OPEN_FIELDS = ("sheet", "basis", "log")
MOST_ROWS_LISTED = 100


def page(workspace: Workspace, query: Query) -> TagChild:
    if "table" not in query:
        tables = [tags.li(tags.a(name, href=address("study", table=name))) for name in workspace.tables()]
        return tags.div(
            tags.h1("Study a table"),
            tags.p("One row for each experiment, with a header over each column. Your file is never changed."),
            drop_zone("Drop a workbook here"),
            [tags.h2("Or take one from the folder"), tags.ul(tables)] if tables else None,
            class_="card narrow",
        )
    side = tags.aside(ui.output_ui("settings"), class_="card")
    return tags.div(
        side, tags.div(ui.output_ui("refusal"), ui.output_ui("as_read"), class_="work"), class_="with-side", id="study"
    )


def read(workspace: Workspace, entries: Entries) -> TableReading:
    name, sheet, material = asked(entries, "table"), asked(entries, "sheet") or None, asked(entries, "material")
    material, table, sheets = material if material in MATERIALS else "", None, []
    try:
        workspace.inside(name)
        sheets = sheet_names(name)
        table = read_cells(name, sheet)
        material = material or likeliest_material(name, sheet)
        own = {option.name for option in form_options(f"fit {material}")}
        typed = typed_of(entries, shared := [option for option in options_of(check) if option.name in own])
        found = check(**{x.name: x.read(typed[x.name]) for x in shared if x.name in typed}, as_=material)
    except InputError as error:
        return TableReading(material or "glass", table, error=error, sheets=sheets)
    return TableReading(material, table, found, sheets=sheets)


def server(input: Inputs, session: Session, workspace: Workspace, query: Query) -> None:
    if "table" not in query:
        return
    entries = reactive.Value[Entries]({name: texts for name, texts in query.items() if name not in ("screen", "token")})
    refused, form_version = reactive.Value(""), reactive.Value(0)
    # The copy that this page made, which further corrections may replace.
    draft: list[str] = []

    @reactive.calc
    def reading() -> TableReading:
        return read(workspace, entries())

    def fit_words() -> str:
        return f"fit {reading().material}"

    @reactive.effect
    async def keep_in_the_address() -> None:
        await session.send_custom_message("address", {"to": f"{address('study')}&{urlencode(entries(), doseq=True)}"})

    @render.ui
    @reactive.event(form_version)
    def settings() -> TagChild:
        return _settings(workspace, entries(), reading())

    @render.ui
    def refusal() -> TagChild:
        return notice(refused(), "error") if refused() else None

    @render.ui
    def as_read() -> TagChild:
        return _as_read(entries(), reading())

    @reactive.effect
    @reactive.event(input.changed)
    def take_the_form() -> None:
        before, given = (
            entries(),
            {name: list(texts) for name, texts in input.changed()["entries"].items() if any(texts)},
        )
        if asked(given, "table") != asked(before, "table"):
            given = {"table": given["table"]}
        if (
            any(asked(given, name) != asked(before, name) for name in ("table", "sheet"))
            or asked(given, "material") != reading().material
        ):
            form_version.set(form_version() + 1)
        refused.set("")
        entries.set(given)

    @reactive.effect
    @reactive.event(input.edited)
    def take_the_edit() -> None:
        try:
            entries.set(_edited(workspace, entries(), reading(), input.edited(), draft))
            refused.set("")
        except InputError as error:
            refused.set(str(error))
        form_version.set(form_version() + 1)

    @reactive.effect
    @reactive.event(input.submitted)
    async def fit() -> None:
        try:
            run = start_run(workspace, fit_words(), typed_of(input.submitted()["entries"], form_options(fit_words())))
        except InputError as error:
            refused.set(str(error))
            return
        await session.send_custom_message("address", {"to": address("result", run=run.record.name), "go": True})


def _settings(workspace: Workspace, entries: Entries, reading: TableReading) -> TagChild:
    every = {option.name: option for option in form_options(f"fit {reading.material}")}
    if len(reading.sheets) < 2:
        del every["sheet"]
    fields = {
        x: field(option, entries, workspace, reading.sheets if x == "sheet" else ()) for x, option in every.items()
    }
    kinds = tags.select({"aria-label": "It holds"}, options(MATERIALS.keys(), reading.material), name="material")
    return tags.form(
        {"data-send": "submitted", "data-changes": "changed"},
        tags.h1("Study a table"),
        fields.pop("table"),
        tags.div(
            tags.span("It holds", class_="title"),
            kinds,
            tags.small(MATERIALS[reading.material].summary),
            class_="field",
        ),
        [fields.pop(name) for name in OPEN_FIELDS if name in fields],
        tags.details(tags.summary("More settings"), list(fields.values())),
        tags.footer(tags.button("Fit", class_="primary")),
    )


def _as_read(entries: Entries, reading: TableReading) -> TagChild:
    said: list[TagChild] = [notice(str(reading.error), "error")] if reading.error else []
    if found := reading.check:
        counts = [f"{count:,} rows have {target}." for target, count in found.rows_used.items() if target]
        basis = f", with compositions in {found.basis}" if found.basis else ""
        lead = f"{len(found.cells):,} rows and {len(found.columns)} columns{basis}."
        rest = [line for line in found.summary[1:] if line not in counts and "`target`" not in line]
        said.append(tags.p(" ".join([lead, *counts, *rest]), class_="lead-in"))
        said += [notice(x.text, x.kind) for x in found.notices]
        if not counts and not {"depth", "leachate"} & entries.keys():
            said.append(notice("Choose what to predict: set a column's role to target.", "note"))
    if reading.table is None:
        return TagList(said)
    roles = role_choices(form_options(f"fit {reading.material}"))
    chosen = {column: role for role in roles for text in entries.get(role, []) for column in text.splitlines()}
    listed = None
    if found and len(found.rows):
        rows = found.rows.head(MOST_ROWS_LISTED).assign(remedy=lambda rows: rows["remedy"].map(in_labels))
        listed = tags.details(
            tags.summary(f"Rows that are left out, changed or flagged ({len(found.rows):,})"), table_view(rows)
        )
    return tags.div(said, listed, grid(reading, reading.table, roles, chosen), class_="card")


def _edited(
    workspace: Workspace, entries: Entries, reading: TableReading, edit: dict[str, Any], draft: list[str]
) -> Entries:
    every, table, column = form_options(f"fit {reading.material}"), reading.table, edit["column"]
    entries = entries | {"material": [reading.material]}
    if edit["what"] == "role" or table is None:
        return with_role(entries, every, column, edit["value"], reading.roles)
    if edit["what"] == "unit":
        cells, header = with_unit(table, column, edit["value"])
        entries = renamed(entries, every, column, header)
    else:
        cells = with_cell(table, int(edit["row"]), column, edit["value"])
    content, name = corrected_workbook(table, cells), asked(entries, "table")
    if name not in draft:
        stem = Path(name).stem.partition("-corrected")[0]
        name = workspace.fresh(Path(name).with_name(f"{stem}-corrected.xlsx").as_posix())
        draft.append(name)
    workspace.inside(name).write_bytes(content)
    if reading.check and reading.check.basis and "basis" in {option.name for option in every}:
        entries = entries | {"basis": [reading.check.basis.removesuffix("%")]}  # A title may have stated it.
    return {key: texts for key, texts in entries.items() if key != "sheet"} | {"table": [name]}
