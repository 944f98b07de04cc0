"""Decide and Diffusion: a form for each command, with its result beside it."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import tomli_w
from htmltools import Tag, TagChild, tags
from shiny import Inputs, Session, reactive

from nearfield.api.commands import COMMANDS
from nearfield.api.explore.properties import built_in_models
from nearfield.api.settings_files import FILE_KINDS, KINDS_TAKEN, read_content
from nearfield.errors import InputError
from nearfield.tables import read_toml
from nearfield.web.fields import entries_of, field, typed_of
from nearfield.web.parts import Query, asked, notice, options
from nearfield.web.runs import find_run, form_options, start_run
from nearfield.web.screens import result
from nearfield.web.screens.places import FORMS, form_address
from nearfield.web.settings_form import content_from, settings_form
from nearfield.web.workspace import Workspace, replace_text

EXAMPLE = "example:"
# So many fields stand open. Those after them are needed less often, and are folded away.
OPEN_FIELDS = 6
# Beside the form of a file, these alone stand open.
_WITH_THE_FILE = ("n", "criterion", "De", "alpha")
_EXAMPLES = {"inventory": "transport/barrier/canister.toml"}


def _words(query: Query) -> str:
    forms = FORMS[asked(query, "screen")]
    return asked(query, "command") if asked(query, "command") in forms else next(iter(forms))


def page(workspace: Workspace, query: Query) -> TagChild:
    words, entries = _words(query), dict(query)
    if "run" in query:
        entries = entries_of(find_run(workspace, asked(query, "run")).typed) | entries
    forms = FORMS[asked(query, "screen")]
    tabs = [
        tags.a(title, {"aria-current": "page" if other == words else None}, href=form_address(other))
        for other, title in forms.items()
    ]
    file_option = KINDS_TAKEN[words][0] if words in KINDS_TAKEN else None
    every = sorted(
        (x for x in form_options(words) if x.name != file_option),
        key=lambda x: not (x.required or (file_option and x.name in _WITH_THE_FILE)),
    )
    fields = [field(option, entries, workspace) for option in every]
    shown = sum(option.required or option.name in _WITH_THE_FILE for option in every) if file_option else OPEN_FIELDS
    is_open = any(option.name in entries for option in every[shown:])
    form = tags.form(
        {"data-send": "submitted"},
        tags.h1(forms[words]),
        tags.p(COMMANDS[words].summary, class_="quiet"),
        fields[:shown],
        _file_part(workspace, words, asked(entries, file_option)) if file_option else None,
        tags.details(tags.summary("More settings"), fields[shown:], open=is_open) if fields[shown:] else None,
        tags.footer(tags.button("Run", class_="primary")),
        class_="card",
    )
    return tags.div(
        tags.nav(tabs, class_="tabs"),
        tags.div(form, result.outlet(), class_="with-form wide" if file_option else "with-form"),
    )


def _file_part(workspace: Workspace, words: str, chosen: str) -> Tag:
    name, kinds = KINDS_TAKEN[words]
    choices = {f"{EXAMPLE}{kind}": f"Example: {FILE_KINDS[kind].title}" for kind in kinds}
    choices |= {file: file for kind in kinds for file in workspace.settings_of(kind)}
    chosen = chosen or next(iter(choices))
    try:
        kind, content = _read(workspace, kinds, chosen)
        fields: TagChild = settings_form(FILE_KINDS[kind].model, content, FILE_KINDS[kind].keys)
    except InputError as error:
        fields = notice(str(error), "error")
    source = tags.select(
        {"aria-label": "Start from", "data-reopens": ""},
        options(choices | {chosen: choices.get(chosen, chosen)}, chosen),
        name=name,
    )
    chooser = tags.input({"data-upload": name, "aria-label": "Add a settings file"}, type="file", class_="unseen")
    remark = "The example's values are only illustrations: put in your own. " if chosen.startswith(EXAMPLE) else ""
    return tags.div(
        tags.div(
            tags.span("Start from", class_="title"),
            tags.div(source, tags.label("Add…", chooser, class_="button"), class_="file"),
            tags.small(f"{remark}What you change is saved as a new TOML file."),
            class_="field",
        ),
        tags.datalist(options([*workspace.models(), *built_in_models()]), id="models"),
        tags.div(fields, class_="settings"),
    )


def _read(workspace: Workspace, kinds: list[str], source: str) -> tuple[str, dict[str, Any]]:
    if (kind := source.removeprefix(EXAMPLE)) in kinds:
        with as_file(files("nearfield") / _EXAMPLES.get(kind, f"web/examples/{kind}.toml")) as path:
            return kind, read_content(path)
    workspace.inside(source)
    content = read_content(Path(source))
    kind = next((kind for kind in kinds if FILE_KINDS[kind].describes(content)), kinds[0])
    return kind, FILE_KINDS[kind].respelt(content)


def _saved_file(workspace: Workspace, words: str, source: str, tree: dict[str, Any] | None) -> str:
    """Return the file that holds what the form says. No file is changed, so earlier runs can be repeated."""
    kind, before = _read(workspace, KINDS_TAKEN[words][1], source)
    content = before if tree is None else content_from(tree) or {}
    name = f"{kind}.toml" if source.startswith(EXAMPLE) else source
    workspace.check_content(content, Path(name).parent)
    if name == source and content == before:
        return source
    read_toml(content, FILE_KINDS[kind].model, "The form")
    name = workspace.fresh(name)
    replace_text(workspace.inside(name), tomli_w.dumps(content))
    return name


def server(input: Inputs, session: Session, workspace: Workspace, query: Query) -> None:
    words = _words(query)
    shown = result.follow(input, workspace, query, beside_form=True)
    saved: dict[str, str] = {}

    @reactive.effect
    @reactive.event(input.submitted)
    async def submit() -> None:
        entries, tree = dict(input.submitted()["entries"]), input.submitted().get("settings")
        try:
            if words in KINDS_TAKEN:
                name, filled = KINDS_TAKEN[words][0], str(tree)
                saved[filled] = saved.get(filled) or _saved_file(workspace, words, entries[name][0], tree)
                entries[name] = [saved[filled]]
            run = start_run(workspace, words, typed_of(entries, form_options(words)))
        except InputError as error:
            shown.set(error)
            return
        shown.set(run)
        await session.send_custom_message("address", {"to": form_address(words, run=run.record.name)})
