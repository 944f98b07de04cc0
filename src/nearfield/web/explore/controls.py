"""The controls of the Explore screen. One with `data-do` sends that change, with its `data-with` and its value."""

import json
from typing import Any

import pandas as pd
from htmltools import Tag, TagChild, TagList, tags

from nearfield.api.explore.properties import built_in_models
from nearfield.report.typography import typeset
from nearfield.web.explore.session import Exploration
from nearfield.web.explore.trace_chart import row_height
from nearfield.web.parts import options
from nearfield.web.wording import figures

SLIDER_STEPS = 1000
CONFIDENCES = (0.5, 0.75, 0.8, 0.9, 0.95, 0.99)


def does(action: str, *arguments: object, label: str | None = None) -> dict[str, Any]:
    return {"data-do": action, "data-with": json.dumps(arguments), "aria-label": label}


def inputs(shown: Exploration) -> TagList:
    space, view = shown.space, shown.view
    parts, heading = space.parts(view.row), []
    if space.basis:
        bases = options({basis: f"{basis}%" for basis in space.guide.BASES}, space.basis)
        heading.append(tags.select(does("basis", label="Basis"), bases, class_="small"))
    absent = [name for name, x in space.controls.items() if name not in view.row and x.feature.kind == "fraction"]
    further = options({name: typeset(name) for name in sorted(absent)}, prompt="Add a component…")
    others = [name for name in view.row if name not in parts]
    return TagList(
        tags.header(tags.h2("Composition" if parts else "Inputs"), heading),
        tags.div(presets(shown), id="presets"),
        [_input(shown, name, lockable=True) for name in parts],
        tags.select(does("include", label="Add a component"), further, class_="wide") if absent else None,
        tags.header(tags.h2("Conditions")) if parts and others else None,
        [_input(shown, name, lockable=False) for name in others],
    )


def presets(shown: Exploration) -> list[Tag]:
    space, lists = shown.space, []
    for kind, named in space.presets().items():
        names = options(
            {name: typeset(name) for name in named}, space.preset_of(shown.view.row, kind), f"Set the {kind}…"
        )
        lists.append(tags.select(does("preset", kind, label=kind), names, class_="wide"))
    return lists


def _input(shown: Exploration, name: str, lockable: bool) -> Tag:
    control = shown.space.control(name)
    title = typeset(control.name) if lockable else typeset(control.header)
    if levels := control.feature.levels:
        fields: list[TagChild] = [tags.select(does("move", name, label=name), options(levels), class_="level")]
    else:
        fields = [
            tags.input(does("move", name, label=f"{name} slider"), type="range", min=0, max=SLIDER_STEPS),
            tags.input(does("move", name, label=name), type="text", inputmode="decimal", class_="amount"),
        ]
    if lockable:
        lock = does("lock", name, label=f"Lock {name}") | {"title": "Hold this while the others move"}
        fields.append(tags.input(lock, type="checkbox", checked=name in shown.view.locked, class_="lock"))
    return tags.div(
        {"data-input": name}, tags.span(title, class_="name"), fields, class_="part" if lockable else "condition"
    )


def values(shown: Exploration) -> dict[str, dict[str, Any]]:
    """Return what each input's field and slider show."""
    found, view = {}, shown.view
    for name, value in view.row.items():
        control, pinned = shown.space.control(name), (view.pinned or {}).get(name)
        in_percent = control.feature.kind == "fraction" and shown.space.basis
        found[name] = {"value": value, "text": f"{value:.2f}" if in_percent else figures(value, 4), "pinned": pinned}
        if name in shown.ranges:
            low, high = shown.ranges[name]
            found[name] |= {"low": low, "high": high, "log": bool(control.feature.log and low > 0)}
            found[name]["measured"] = pd.Series([control.low, control.high]).fillna(low).tolist()
    return found


def toolbar(shown: Exploration) -> TagList:
    workspace, view = shown.workspace, shown.view
    groups = {
        "Your models": workspace.models(),
        "Built in": built_in_models(),
        "Limits": workspace.settings_of("limits"),
    }
    choices = [tags.optgroup(options(names), label=title) for title, names in groups.items() if names]
    adder = tags.select(
        does("add", label="Add a property"), options([], prompt="Add a property…"), choices, class_="adder"
    )
    if shown.is_empty:
        return TagList(adder, tags.span("Choose one of your models, or a built-in one.", class_="quiet"))
    confidence = view.content.get("confidence", 0.9)
    sure = options({str(x): f"{x:.0%} sure" for x in sorted({*CONFIDENCES, confidence})}, str(confidence))
    plots = [
        tags.button(does("plot", plot), {"aria-pressed": str(view.plot == plot).lower()}, plot.capitalize())
        for plot in ("traces", "map")
    ]
    pins = [tags.button(does("pin", True), f"Pin this {shown.space.guide.SAMPLE}")]
    if view.pinned:
        pins = [tags.button(does("back"), "Back to pinned"), tags.button(does("pin", False), "Unpin")]
    return TagList(
        adder,
        tags.select(does("confidence", label="How sure a pass must be"), sure, title="How sure a pass must be"),
        tags.span(id="overall"),
        tags.span(class_="spacer"),
        tags.span(plots, class_="segments"),
        pins,
        tags.button(does("save"), "Save", class_="primary"),
    )


def properties(shown: Exploration) -> TagList:
    rows, entries = [], shown.view.content["limits"]
    for number, entry in enumerate(entries):
        name = entry["name"]
        limits = [
            tags.label(key, tags.input(does("limit", name, key, label=f"{name} {key}"), value=_stated(entry.get(key))))
            for key in ("min", "max")
        ]
        remove = tags.button(does("remove", name, label=f"Remove {name}"), "×", class_="remove")
        rows.append(
            tags.section(
                {"data-property": name, "style": f"height: {row_height(len(entries))}px"},
                tags.div(id=f"reading-{number}"),
                tags.p(id=f"nearest-{number}", class_="nearest"),
                tags.div(limits, remove, class_="limits"),
                class_="property",
            )
        )
    return TagList(rows)


def _stated(limit: float | str | None) -> str:
    return f"{limit:.10g}" if isinstance(limit, float) else str(limit or "") if limit != 0 else "0"


def map_choices(shown: Exploration) -> TagList:
    view, names = shown.view, {name: typeset(name) for name in shown.ranges}
    axes = [*view.axes, "", "", ""]
    third = {"": "no third"} | {name: names[name] for name in shown.space.parts(view.row)}
    properties = options([entry["name"] for entry in view.content["limits"]], view.contoured)
    return TagList(
        "Contours of",
        tags.select(does("axes", label="Contours of"), properties),
        "over",
        tags.select(does("axes", label="First axis"), options(names, axes[0])),
        tags.select(does("axes", label="Second axis"), options(names, axes[1])),
        tags.select(does("axes", label="Third axis"), options(third, axes[2])) if len(third) > 3 else None,
    )
