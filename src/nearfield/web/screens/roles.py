"""A column's role, chosen by a click, as the settings of `fit` that give it that role."""

import csv
import io

from nearfield.options import Option, split_names

Entries = dict[str, list[str]]

_TITLES = {"group": "source", "label": "name", "conditions": "feature", "features": "feature"}


def role_choices(every: list[Option]) -> dict[str, str]:
    """Return each setting that names columns, with its title. Beside a composition, a feature is a condition."""
    names = [option.name for option in every if (option.about.form or "").startswith("COL")]
    names = [name for name in names if name != "features" or "conditions" not in names]
    return {name: _TITLES.get(name, name.replace("_", " ")) for name in names} | {
        "unused": "not used",
        "auto": "automatic",
    }


def with_role(entries: Entries, every: list[Option], column: str, role: str, read_as: dict[str, str]) -> Entries:
    """`read_as` has each column's present role."""
    named = _named_columns(entries, every)
    features = named["features"] or [name for name, present in read_as.items() if present == "feature"]
    named = {name: [other for other in columns if other != column] for name, columns in named.items()}
    if role == "features" or (role == "unused" and "conditions" not in named and column in features):
        named["features"] = [name for name in features if name != column]
    if role == "unused" and read_as.get(column) == "component":
        parts = named["features"] or [name for name, present in read_as.items() if present == "component"]
        named["features"] = [name for name in parts if name != column]
    if role == "unused" and read_as.get(column) == "source":
        named["group"] = ["none"]
    for option in (x for x in every if x.name == role):
        named[role] = [*named[role], column] if option.kind == "names" else [column]
    return _written(entries, every, named)


def renamed(entries: Entries, every: list[Option], old: str, new: str) -> Entries:
    named = _named_columns(entries, every)
    return _written(
        entries, every, {name: [new if x == old else x for x in columns] for name, columns in named.items()}
    )


def _is_listed(option: Option) -> bool:
    return option.kind == "names" and not option.about.repeat


def _named_columns(entries: Entries, every: list[Option]) -> Entries:
    named = {}
    for option in (x for x in every if (x.about.form or "").startswith("COL")):
        texts = [line for text in entries.get(option.name, []) for line in text.splitlines()]
        named[option.name] = [name for text in texts for name in split_names(text)] if _is_listed(option) else texts
    return named


def _written(entries: Entries, every: list[Option], named: Entries) -> Entries:
    entries = dict(entries)
    for option in (x for x in every if x.name in named):
        entries[option.name] = columns = named[option.name]
        if columns and _is_listed(option):
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(columns)
            entries[option.name] = [line.getvalue()]
    return {name: texts for name, texts in entries.items() if texts}
