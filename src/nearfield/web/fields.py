"""A command's options as the fields of a form, and a form's entries as what would be typed."""

from collections.abc import Iterable

from htmltools import Tag, TagAttrs, TagChild, tags

from nearfield.options import Option
from nearfield.web.parts import Query, options
from nearfield.web.runs import Typed
from nearfield.web.wording import in_labels, label_of
from nearfield.web.workspace import Workspace

_FLAGS = {"yes": True, "no": False}
# What the command line abbreviates, a form can spell out.
_LABELS = {"n": "Number of experiments", "max": "Upper limit", "min": "Lower limit", "sd": "Errors of the composition"}


def typed_of(entries: Query, every: Iterable[Option]) -> Typed:
    """A field of several texts has one on each line. An empty field, or a flag at its default, says nothing."""
    typed: Typed = {}
    for option in every:
        texts = [line.strip() for text in entries.get(option.name, []) for line in text.splitlines() if line.strip()]
        if option.kind == "flag":
            typed[option.name] = [_FLAGS[x] for x in texts if x in _FLAGS and _FLAGS[x] != option.default]
        else:
            typed[option.name] = list(texts)
    return {name: texts for name, texts in typed.items() if texts}


def entries_of(typed: Typed) -> dict[str, list[str]]:
    """Invert `typed_of`."""
    words = {value: word for word, value in _FLAGS.items()}
    return {name: [words[x] if isinstance(x, bool) else x for x in texts] for name, texts in typed.items()}


def field(option: Option, entries: Query, workspace: Workspace, choices: Iterable[str] = ()) -> Tag:
    title = _LABELS.get(option.name, label_of(option.name))
    texts = entries.get(option.name, [])
    if option.about.place:
        control = _file_control(option, title, texts, workspace)
    else:
        control = _control(option, title, texts, [*option.choices, *choices])
    return tags.div(tags.span(title, class_="title"), control, tags.small(in_labels(option.about.text)), class_="field")


def _naming(option: Option, title: str) -> TagAttrs:
    return {"name": option.name, "aria-label": title, "required": option.required}


def _control(option: Option, title: str, texts: list[str], choices: list[str]) -> Tag:
    named, text = _naming(option, title), "\n".join(texts)
    if option.kind == "flag":
        words = {"": "automatic"} if option.default is None else {"": "yes" if option.default else "no"}
        return tags.select(named, options(words | {x: x for x in _FLAGS if _FLAGS[x] != option.default}, text))
    if choices:
        others = {choice: choice for choice in choices if choice != option.default}
        return tags.select(named, options({"": option.default or "automatic"} | others, text))
    if option.about.repeat:
        return tags.textarea(named, text, rows=2, placeholder=f"{option.about.form or ''}, one on each line".lower())
    hint = "" if option.default in (None, (), []) else str(option.default)
    return tags.input(
        named, value=text, placeholder=hint or (option.about.form if "=" in (option.about.form or "") else "")
    )


def _file_control(option: Option, title: str, texts: list[str], workspace: Workspace) -> TagChild:
    form = option.about.form or ""
    if option.about.place == "model":
        from nearfield.api.explore.properties import built_in_models

        limits = workspace.settings_of("limits") if "LIMITS" in form else []
        names = [*(["none"] if "none" in form else []), *limits, *workspace.models(), *built_in_models()]
    else:
        names = workspace.tables() if option.about.place == "table" else workspace.settings_files()
    named = _naming(option, title)
    if form == "GLASSES":
        listed = tags.datalist(options(names), id=f"files-{option.name}")
        control = [tags.input(named, list=listed.attrs["id"], value="".join(texts)), listed]
    else:
        files = [tags.option(name, value=name, selected=name in texts) for name in dict.fromkeys([*names, *texts])]
        blank = None if option.about.repeat else tags.option("Choose…" if option.required else "", value="")
        control = [tags.select(named, blank, files, multiple=option.about.repeat)]
    chooser = tags.input(
        {"data-upload": option.name, "aria-label": f"Add a file as {title}"}, type="file", class_="unseen"
    )
    return tags.div(control, tags.label("Add…", chooser, class_="button"), class_="file")
