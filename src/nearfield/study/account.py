"""The account of a table: what each column is taken for, and the short form that every fit prints."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from nearfield.model.dataset import ColumnUse, Dataset
from nearfield.model.reader import Reader, Rows
from nearfield.models.features import Feature
from nearfield.options import About
from nearfield.study.identity import simulation_mark
from nearfield.study.settings import Settings
from nearfield.tables import Table, split_header

MOST_NAMED = 12


def account_for_columns(
    table: Table, settings: Settings, reader: Reader, features: Rows, known: Iterable[ColumnUse]
) -> list[ColumnUse]:
    """Return the use of every column, in the table's order. The first of the uses already `known` stands."""
    marks = [ColumnUse(column, "simulation mark") for column in [simulation_mark(table)] if column]
    uses: dict[str, ColumnUse] = {}
    for use in [*known, *_read_columns(table, reader, features), *_named_columns(table, settings), *marks]:
        uses.setdefault(use.column, use)
    option = "conditions" if "conditions" in type(settings).model_fields else "features"
    account = []
    for column in table.columns:
        use = uses.get(column, ColumnUse(column, "unused", remedy=f"To use a column, name it in `{option}`."))
        if use.role == "unused" and column in table.ambiguous:
            use = use._replace(reason="cannot be read safely as numbers", remedy=table.ambiguous[column][1])
        # An edit names the header as typed, which may since have gained a unit.
        edits = [x for x in table.edits if x.row is None and x.column in (column, split_header(column)[0])]
        account.append(
            use._replace(
                unit=use.unit or split_header(column)[1] or "",
                reason="; ".join(filter(None, [use.reason, *(edit.reason for edit in edits)])),
                remedy=" ".join(filter(None, [use.remedy, *(edit.remedy for edit in edits)])),
            )
        )
    return account


def column_table(data: Dataset) -> pd.DataFrame:
    return pd.DataFrame(data.columns, columns=list(ColumnUse._fields))


def basis_of(data: Dataset) -> str | None:
    """Return the unit in which the parts of a mixture were read, such as wt%, if it is known."""
    parts = data.space.columns("fraction")
    return (data.space.shown_units[parts[0]] or None) if parts else None


def short_account(data: Dataset) -> list[str]:
    """Return what was read, and what was not, in a line or two each."""
    by_role: dict[str, list[ColumnUse]] = {}
    for use in data.columns:
        by_role.setdefault(use.role, []).append(use)
    unused, parts = by_role.pop("unused", []), by_role.pop("component", [])
    read = [f"{len(parts)} components" + (f" in {basis}" if (basis := basis_of(data)) else "")] if parts else []
    read += [f"{role}: {_listed([use.column for use in uses])}" for role, uses in by_role.items()]
    lines = [f"Read {len(data):,} rows; {'; '.join(read)}."]
    if unused:
        named = [f"{use.column} ({use.reason})" if use.reason else use.column for use in unused]
        remedies = " ".join(dict.fromkeys(use.remedy for use in unused if use.remedy))
        lines.append(f"Not used: {_listed(named)}. {remedies}".strip())
    return lines


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _read_columns(table: Table, reader: Reader, features: Rows) -> list[ColumnUse]:
    space, uses = reader.space, []
    positions = {x.name: position for position, x in enumerate(space.features) if x.kind != "fraction"}
    parts = space.columns("fraction")
    for column in features.columns or filter(reader.knows, table.columns):
        if (position := positions.get(column)) is not None:
            uses.append(ColumnUse(column, "feature", "", _treatment(space.features[position], features.X[:, position])))
        elif not parts:
            uses.append(ColumnUse(column, "feature"))
        elif reader.knows(column):
            uses.append(ColumnUse(column, "component", space.shown_units[parts[0]]))
        else:
            uses.append(ColumnUse(column, "total", reason="checked against the components"))
    return uses


def _treatment(feature: Feature, values: np.ndarray) -> str:
    facts = [f"different texts: {len(feature.levels)}"] if feature.kind == "category" else []
    if feature.log:
        facts.append("as a logarithm, since it spans decades")
    if gaps := int(np.isnan(values).sum()):
        facts.append(f"empty in {gaps:,} of {len(values):,} rows")
    return "; ".join(facts)


def _named_columns(table: Table, settings: Settings) -> list[ColumnUse]:
    """A material's own settings may name columns too, such as a test's depth and its days."""
    uses = []
    for name, field in type(settings).model_fields.items():
        takes_column = any(isinstance(x, About) and (x.form or "").startswith("COL") for x in field.metadata)
        value = getattr(settings, name)
        if takes_column and isinstance(value, str) and (column := table.find(value)):
            uses.append(ColumnUse(column, name.replace("_", " ")))
    return uses
