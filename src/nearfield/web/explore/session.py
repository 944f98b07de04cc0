"""What is on the Explore screen, and each change that a user can make to it."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel, Field, ValidationError

from nearfield.api.explore.inputs import Row, RowSpace
from nearfield.api.explore.pasted import with_pasted
from nearfield.api.explore.properties import Content, content_of, is_limited, joined, specification_of
from nearfield.errors import InputError
from nearfield.materials.saved import load_model, model_path
from nearfield.tables import write_csv
from nearfield.web.runs import repeating_command
from nearfield.web.workspace import EXPLORATION, Workspace, replace_text

MOST_TRACES = 7


class View(BaseModel):
    """`content` is that of a file of limits. `traced` and `axes` name the inputs that the two plots vary."""

    content: Content = Field(default_factory=lambda: {"limits": []})
    basis: str | None = None
    row: Row = Field(default_factory=dict)
    parts: list[str] = Field(default_factory=list)
    pinned: Row | None = None
    locked: list[str] = Field(default_factory=list)
    traced: list[str] = Field(default_factory=list)
    plot: Literal["traces", "map"] = "traces"
    axes: list[str] = Field(default_factory=list)
    contoured: str = ""


class Exploration:
    """A change that raises leaves the view as it was, if it is made through `change`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.view = workspace, View()
        self.ranges: dict[str, tuple[float, float]] = {}
        self.moved_last: list[str] = []
        self._load = cache(load_model)

    @property
    def is_empty(self) -> bool:
        return not self.view.content["limits"]

    def change(self, action: str, *arguments: Any) -> Any:
        """Make a change, and judge the row. Return what the change has to say."""
        before = vars(self) | {"view": self.view.model_copy(deep=True), "ranges": dict(self.ranges)}
        try:
            said = getattr(self, f"_do_{action}")(*arguments)
            if not self.is_empty:
                self.view.parts = self.space.parts(self.view.row)
                self.judgement = self.specification.judge(self.space.table([self.view.row]), brief=True)
        except InputError:
            vars(self).update(before)
            raise
        return said

    def _do_resume(self, file: Path) -> None:
        try:
            self.view = View.model_validate_json(file.read_bytes())
        except (ValidationError, OSError):
            raise InputError(f"{file.name}: is not a saved exploration.") from None
        self._rebuild()

    def _do_add(self, *sources: str) -> None:
        for source in sources:
            self.workspace.check_input(source)
            more = content_of(source)
            # Models of another material share no input with those on view, so they take their place.
            if not self.is_empty and self._material_of(more) != self._material_of(self.view.content):
                self.view = View()
            self.view.content = joined(self.view.content, more)
        self._rebuild()

    def _do_remove(self, name: str) -> None:
        self.view.content["limits"].remove(self._entry(name))
        self._rebuild()

    def _do_limit(self, name: str, key: Literal["min", "max"], text: str) -> None:
        entry = self._entry(name)
        entry.pop(key, None)
        if text.strip():
            entry[key] = _number(text, or_else=text.strip())
        try:
            self.specification = specification_of(self.view.content, self._load)
        except InputError as error:
            # The cause alone: there is no file here, whose place the whole message names.
            raise InputError(str(error.__context__ or error)) from None

    def _do_confidence(self, text: str) -> None:
        self.view.content["confidence"] = float(text)
        self.specification = specification_of(self.view.content, self._load)

    def _do_move(self, name: str, text: str) -> None:
        control = self.space.control(name)
        value: float | str | None = text
        if control.feature.kind != "category":
            value = _number(text, or_else=None)
            if value is None and (text.strip() or control.feature.kind == "fraction"):
                raise InputError(f'{control.name} is "{text}". Give a number.')
        self.view.row = self.space.with_values(self.view.row, {name: value}, self.view.locked)
        self.moved_last = [*(other for other in self.moved_last if other != name), name]
        if name not in self.view.traced:
            oldest = min(reversed(self.view.traced), key=lambda other: _age(other, self.moved_last))
            kept = [x for x in self.view.traced if x != oldest or len(self.view.traced) < MOST_TRACES]
            self.view.traced = [x for x in self.view.row if x in (*kept, name)]
        self._fit_ranges()

    def _do_include(self, name: str) -> None:
        self._set_row(self.view.row | {name: 0.0})
        self._do_move(name, "0")

    def _do_lock(self, name: str, locked: bool) -> None:
        self.view.locked = [other for other in self.view.locked if other != name] + ([name] if locked else [])

    def _do_preset(self, kind: str, name: str) -> None:
        self._set_row(self.space.with_preset(self.view.row, kind, name))

    def _do_go_to(self, other: Row) -> None:
        self._set_row(self.space.with_mixture(self.view.row, other))

    def _do_paste(self, text: str, basis: str) -> str:
        self.workspace.own().mkdir(exist_ok=True)
        knows, scratch = self.specification.knows, self.workspace.own()
        row, said = with_pasted(self.space, self.view.row, text, basis or None, knows, scratch)
        self._set_row(row)
        return " ".join(said)

    def _do_basis(self, basis: str) -> None:
        def converted(row: Row) -> Row:
            return row | self.space.guide.mixture(self.space.table([row]), None, basis)[0]

        self.view.row, self.view.basis = converted(self.view.row), basis
        self.view.pinned = self.view.pinned and converted(self.view.pinned)
        self._rebuild()

    def _do_pin(self, pinned: bool) -> None:
        self.view.pinned = dict(self.view.row) if pinned else None

    def _do_back(self) -> None:
        self._do_go_to(self.view.pinned or {})

    def _do_plot(self, plot: Literal["traces", "map"]) -> None:
        self.view.plot = plot

    def _do_axes(self, contoured: str, *axes: str) -> None:
        self.view.contoured, self.view.axes = contoured, [name for name in axes if name in self.view.row]

    def _do_save(self) -> str:
        view, folder = self.view, self.workspace.fresh("nearfield-explore")
        self.workspace.inside(folder).mkdir()
        rows = {"current": view.row} | ({"pinned": view.pinned} if view.pinned else {})
        frame = self.space.frame([dict.fromkeys(view.parts, 0.0) | row for row in rows.values()])
        frame.insert(0, "name", list(rows), allow_duplicates=True)
        write_csv(frame, table := f"{folder}/rows.csv")
        commands, entries = [], view.content["limits"]
        if limits := [x | {"model": _from_below(x["model"])} for x in entries if is_limited(x)]:
            replace_text(Path(folder, "limits.toml"), tomli_w.dumps(view.content | {"limits": limits}))
            commands.append(_command("qualify", f"{folder}/limits.toml", table))
        models = dict.fromkeys(entry["model"] for entry in entries if not is_limited(entry))
        commands += [_command("predict", model, table) for model in models]
        replace_text(Path(folder, "command.txt"), "".join(f"{line}\n" for line in commands))
        self.keep(Path(folder, EXPLORATION))
        return f"Saved in {folder}, with the commands that repeat it."

    def keep(self, file: Path) -> None:
        replace_text(file, json.dumps(self.view.model_dump(), indent=1))

    def _material_of(self, content: Content) -> str:
        first = content["limits"][0]
        return self._load(first["model"], first.get("target")).domain

    def _entry(self, name: str) -> dict[str, Any]:
        return next(entry for entry in self.view.content["limits"] if entry["name"] == name)

    def _rebuild(self) -> None:
        view = self.view
        if self.is_empty:
            self.view = View()
            return
        self.workspace.check_content(view.content, Path())
        self.specification = specification_of(view.content, self._load)
        self.space = RowSpace(self.specification, view.basis)
        view.basis = self.space.basis
        view.pinned = view.pinned and self.space.completed(view.pinned, view.parts)
        self._set_row(self.space.completed(view.row, view.parts))

    def _set_row(self, row: Row) -> None:
        view, parts = self.view, self.space.parts(row)
        view.row, self.ranges = {name: row[name] for name in parts} | row, {}
        self._fit_ranges()
        numbers = [name for name in self.ranges if row[name] is not None]
        ordered = sorted(row, key=lambda name: -float(row[name] or 0) if name in parts else math.inf)
        wanted = dict.fromkeys([*(name for name in view.traced if name in row), *ordered])
        view.traced = [name for name in view.row if name in list(wanted)[:MOST_TRACES]]
        if not (view.axes and set(view.axes) <= set(numbers)):
            view.axes = [name for name in ordered if name in numbers][: 3 if len(parts) > 2 else 2]

    def _fit_ranges(self) -> None:
        """A slider keeps its range for as long as that holds its value."""
        for name, value in self.view.row.items():
            if self.space.control(name).feature.kind != "category":
                low, high = self.ranges.get(name, (math.inf, math.inf))
                if name not in self.ranges or (
                    value is not None and not low - 1e-6 * abs(low) <= float(value) <= high + 1e-6 * abs(high)
                ):
                    self.ranges[name] = self.space.reach(self.view.row, name)


def _age(name: str, order: list[str]) -> int:
    return order.index(name) if name in order else -1


def _number(text: str, or_else: Any) -> Any:
    try:
        number = float(text)
    except ValueError:
        return or_else
    return number if math.isfinite(number) else or_else


def _from_below(model: str) -> str:
    return f"../{model}" if model_path(model) and not Path(model).is_absolute() else model


def _command(words: str, model: str, table: str) -> str:
    return repeating_command(words, {"model": [model], "table": [table]})
