"""How a table is read, shown without fitting anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd

from nearfield.api.study_table import load_question, read_inputs, read_questions
from nearfield.errors import InputError
from nearfield.materials.registry import MATERIALS, any_material_knows, find_material
from nearfield.model.dataset import ColumnUse, Dataset
from nearfield.notices import command, silenced, warn
from nearfield.options import About, CompositionSet, GivenBasis, Sheet, TableArgument, TableSource
from nearfield.results import Result
from nearfield.study.account import basis_of
from nearfield.study.identity import is_simulated
from nearfield.study.sheets import read_sheets
from nearfield.study.split import GroupKind, group_table, groups_of
from nearfield.tables import Table, read_table, read_toml
from nearfield.tables.headers import split_header
from nearfield.tables.workbook import MANY_HEADERS

MOST_ROWS_SHOWN = 30

_GROUPS = {
    "sources": 'Folds will hold out whole sources: {count}, from the column "{column}".',
    "samples": "With fewer than three sources, folds will hold out whole samples: {count} of them.",
    "clusters": "With fewer than three sources, folds will hold out clusters of similar rows: {count} of them.",
}


@dataclass(frozen=True, eq=False, repr=False)
class TableCheck(Result):
    """`columns` has each column's role and unit, and `rows` each row that is left out, changed or flagged.

    Each has a `remedy`: what to type or do, if that is wrong. `cells` are the rows as read, by their row numbers.
    """

    material: str
    basis: str | None
    simulated: bool
    rows_used: dict[str, int]
    kind: GroupKind
    source_column: str | None
    columns: pd.DataFrame
    groups: pd.DataFrame
    rows: pd.DataFrame
    cells: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        basis = f", with compositions in {self.basis}" if self.basis else ""
        lines = [
            f"{len(self.cells):,} rows and {len(self.columns)} columns, read as for `nearfield fit {self.material}`"
            f"{basis}. `as_` reads it as another kind."
        ]
        lines += [f"{count:,} rows have {target}." for target, count in self.rows_used.items() if target]
        if "" in self.rows_used:
            lines.append("Give `target` to check that column too, and what would give it away.")
        lines.append(_GROUPS[self.kind].format(count=len(self.groups), column=self.source_column))
        if self.simulated:
            lines.append("Its rows are marked as simulated.")
        return lines if len(self.rows) else [*lines, "No row is left out or changed."]

    @property
    def values(self) -> dict[str, Any]:
        return {"material": self.material, "basis": self.basis, "simulated": self.simulated, "held_out": self.kind}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"columns": self.columns, "groups": self.groups, "rows": self.rows}

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        groups = [self.groups] if self.kind == "sources" else []
        return [table for table in [self.columns, *groups, _by_reason(self.rows)] if len(table)]

    def __str__(self) -> str:
        """Texts read best aligned to the left, and no column or row may go unlisted."""
        return "\n\n".join(["\n".join(self.summary), *map(_aligned, self.shown_tables)])


@command
def check(
    table: TableArgument,
    *,
    as_: Annotated[
        str | None,
        About("What the table holds. By default, its headers decide.", "|".join(MATERIALS), spellings=("--as",)),
    ] = None,
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    target: Annotated[
        str | Sequence[str], About("The column to predict. Repeat it for several.", "COL", repeat=True)
    ] = (),
    features: Annotated[Sequence[str] | None, About("Use only these features.", "COL,...")] = None,
    conditions: Annotated[Sequence[str] | None, About("Features besides the composition.", "COL,...")] = None,
    group: Annotated[str | None, About("Each row's source, or none.", "COL|none")] = None,
    label: Annotated[str | None, About("Each row's name.", "COL")] = None,
    log: Annotated[bool | None, About("Model the logarithm, or don't.", spellings=("--log/--no-log",))] = None,
    sheet: Sheet = None,
) -> TableCheck:
    """Return each column's role and unit, the basis, the groups, and each row that a fit would leave out or change."""
    options = {"basis": basis, "composition": composition, "target": target or None, "features": features, "log": log}
    options |= {"conditions": conditions, "group": group, "label": label, "sheet": sheet}
    given = {key: value for key, value in options.items() if value is not None}
    name = as_ or likeliest_material(table, sheet)
    if not as_ and name == "table":
        # A binary glass has too few headers to be known by, but only a glass takes a basis.
        name = next((x for x in ["table", *MATERIALS] if not _foreign(x, given)), name)
    try:
        read, found = _read(name, table, given)
    except InputError as error:
        if as_ or name == "table":
            raise
        hint = f"It was read as {name}; `as_=table` reads it as any table."
        raise InputError(f"{error} {hint}", file=error.file, row=error.row, column=error.column) from None
    for warning in (text for data in found for text in data.warnings):
        warn(warning, file=read.name)
    first = found[0]
    groups, kind = groups_of(first, seed=0)
    return TableCheck(
        name,
        basis_of(first),
        is_simulated(read),
        {data.target.name: len(data) for data in found},
        kind,
        first.source_column,
        _columns(read, found),
        group_table(first, groups, kind),
        pd.concat(data.log() for data in found).drop_duplicates(ignore_index=True),
        read.cells.set_axis(read.rows),
    )


def likeliest_material(source: TableSource, sheet: str | None) -> str:
    """Return the material whose headers the table has. A sheet of results has none, so the others are asked too."""
    sheets = read_sheets(source, any_material_knows)
    with silenced():
        asked = [read_table(source, sheet=sheet, known=any_material_knows)] if sheet or not sheets else []
    for tables in filter(None, [asked, sheets.values()]):
        counts = {name: max(sum(map(find_material(name).knows, x.columns)) for x in tables) for name in MATERIALS}
        if max(counts.values()) >= MANY_HEADERS:
            return max(counts, key=lambda name: counts[name])
    return "table"


def _foreign(material: str, given: dict[str, Any]) -> set[str]:
    return given.keys() - find_material(material).settings_type.model_fields.keys()


def _read(name: str, source: TableSource, given: dict[str, Any]) -> tuple[Table, list[Dataset]]:
    """Return the table, and the rows of each target as a fit would have them; or every row, if there is no target."""
    material = find_material(name)
    for key in _foreign(name, given):
        raise InputError(f"`{key}` means nothing for `nearfield fit {name}`. Leave it out, or choose with `as_`.")
    settings = read_toml(given, material.settings_type, "settings")
    if not settings.targets:
        table = read_inputs(material, source, settings.sheet)
        return table, [material.survey(table, settings)]
    table, questions = read_questions(material, source, settings)
    return table, [load_question(material, question)[0] for question in questions]


def _columns(table: Table, found: list[Dataset]) -> pd.DataFrame:
    """A column that no question saw went into its target, as the columns of several temperatures do."""
    uses = {column: ColumnUse(column, "target", split_header(column)[1] or "") for column in table.columns}
    seen = [use for data in reversed(found) for use in data.columns]
    uses |= {use.column: use for use in sorted(seen, key=lambda use: use.role != "unused")}
    return pd.DataFrame(uses.values(), columns=list(ColumnUse._fields))


def _by_reason(rows: pd.DataFrame) -> pd.DataFrame:
    """Give the rows that share a fate one line."""
    numbers = rows.groupby(["action", "reason", "remedy"], sort=False)["row"].agg(lambda x: _runs(sorted(set(x))))
    return numbers.reset_index(name="rows")[["rows", "action", "reason", "remedy"]]


def _runs(numbers: list[int]) -> str:
    """Return row numbers with their runs joined.

    >>> _runs([2, 3, 4, 7, 9, 10])
    '2-4, 7, 9-10'
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    texts = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]
    return ", ".join(texts if len(texts) <= 6 else [*texts[:5], f"… ({len(numbers):,} in all)"])


def _aligned(table: pd.DataFrame) -> str:
    table = table.astype(str).loc[:, lambda x: (x != "").any()]
    most = len(table) if "role" in table else MOST_ROWS_SHOWN
    lines = [list(table.columns), *table.head(most).to_numpy().tolist()]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    texts = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([*texts, f"… and {len(table) - most:,} more, all in the JSON."] if len(table) > most else texts)
