"""The rows of a table that have the target, with their sources and names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearfield.curation.copies import copied_from
from nearfield.curation.missing_codes import missing_code
from nearfield.model.dataset import ColumnUse, Dataset, Note
from nearfield.model.reader import Reader, Rows, distinct_texts, text_codes
from nearfield.model.target import Target
from nearfield.study.account import account_for_columns
from nearfield.study.identity import label_column, row_labels, sample_column, source_column
from nearfield.study.scale import may_be_negative, suits_logarithm
from nearfield.study.settings import Settings
from nearfield.tables import Table, split_header
from nearfield.validation.neighbours import matching_rows

FEWEST_ROWS = 12
MOST_ROWS = 200_000
MOST_FEATURES = 200


@dataclass(frozen=True)
class Response:
    """The rows of a table that have the target, with its values in its own unit, and notes on the other rows.

    `column` is the target's, if it has one. With an `open_scale`, `dataset` chooses whether to take logarithms.
    """

    table: Table
    target: Target
    values: np.ndarray
    censoring: np.ndarray
    skipped: list[Note]
    column: str | None = None
    open_scale: bool = False

    @classmethod
    def of(cls, table: Table, settings: Settings, target: Target, values: np.ndarray, censoring: np.ndarray) -> Self:
        """Skip the rows whose value is NaN, and refuse a target that cannot be modelled."""
        if settings.log is False and target.transform != "none":
            raise table.error(f"{target.name} is always modelled as a logarithm. Leave out `log=False`.")
        measured = ~np.isnan(values)
        if target.transform != "none" and (values <= 0).any():
            row = int(np.argmax(values <= 0))
            raise table.error(
                f"{target.name} is {values[row]:g}, which has no logarithm. Give a bound such as <0.01, or, if the "
                "column is already a logarithm, leave out `log`.",
                row=row,
            )
        count = int(measured.sum())
        if not FEWEST_ROWS <= count <= MOST_ROWS:
            raise table.error(f"{count:,} rows have {target.name}, and a study takes {FEWEST_ROWS} to {MOST_ROWS:,}.")
        if len(np.unique(values[measured & (censoring == 0)])) < 2:
            raise table.error(
                f"{target.name} has fewer than two different measured values, so there is nothing to model."
            )
        labels = row_labels(table, settings)
        skipped = [
            Note(int(table.rows[i]), str(labels[i]), "skipped", f"no {target.name}") for i in np.flatnonzero(~measured)
        ]
        return cls(table.take(measured), target, values[measured], censoring[measured], skipped)

    @classmethod
    def from_column(cls, table: Table, settings: Settings) -> Self:
        """Read the column that `settings.target` names."""
        if settings.single_target is None:
            raise table.error("name the column to predict with `target`.")
        column = table.column(settings.single_target)
        name, unit = split_header(column)
        refuse_missing_code(table, column, settings)
        numbers = table.numbers(column)
        target = Target(name, unit or "", "ln" if settings.log else "none")
        response = cls.of(table, settings, target, numbers.values, numbers.censoring)
        # A stated noise level is in the target's own unit, unless `log` is stated too.
        open_scale = settings.log is None and settings.noise is None
        return replace(response, column=column, open_scale=open_scale)

    @classmethod
    def blank(cls, table: Table) -> Self:
        """Return every row with no target, for a table that is only to be read."""
        return cls(table, Target(""), np.full(len(table), np.nan), np.zeros(len(table), np.int8), [])

    def dataset(self, settings: Settings, reader: Reader, features: Rows, uses: Sequence[ColumnUse] = ()) -> Dataset:
        """Join the response to its `features`, which `reader` read from `self.table`.

        `uses` are the columns whose role only the material knows.
        """
        table, target = self.table, self.target
        if features.X.shape[1] > MOST_FEATURES:
            raise table.error(f"{features.X.shape[1]} features, and a study takes {MOST_FEATURES}. Use `features`.")
        for feature in reader.space.features:
            if feature.kind == "number" and feature.name in table.columns:
                refuse_missing_code(table, feature.name, settings)
        replicates = matching_rows(features.X)
        if target.name and replicates.max() < 2:
            raise table.error("the features take fewer than three different sets of values, so no model can be tested.")
        if self.open_scale and suits_logarithm(target, self.values, reader.space, features.X):
            target = replace(target, transform="ln")
        edits = [Note(x.row, "", x.action, x.reason, x.remedy) for x in table.edits if x.row is not None]
        y, labels = target.modelled(self.values), row_labels(table, settings)
        data = Dataset(
            reader, target, features.X, y, self.censoring, table.rows, labels, replicates, notes=edits + self.skipped
        )
        data = _with_sources(data, table, settings)
        samples = sample_column(table, settings, [use.column for use in uses if use.role == "sample"])
        if samples is not None:
            data = replace(data, samples=text_codes(table.text(samples)))
        known = [*self._target_use(target), *_identities(table, settings, data, features, samples), *uses]
        data = replace(data, columns=account_for_columns(table, settings, reader, features, known))
        if target.name:
            data = _without_false_replicates(data, self.values)
        return data if features.changed is None else data.noting("changed", features.changed)

    def _target_use(self, target: Target) -> list[ColumnUse]:
        column = self.column or (target.name and self.table.find(target.name))
        if not column:
            return []
        if target.transform == "none":
            return [ColumnUse(column, "target", remedy="`log` models its logarithm." if self.open_scale else "")]
        remedy = "`log=False` models the plain values." if self.open_scale else ""
        return [ColumnUse(column, "target", target.unit, "as a logarithm", remedy)]


def refuse_missing_code(table: Table, column: str, settings: Settings) -> None:
    values = table.numbers(column).values
    code = missing_code(values, may_be_negative(column))
    if code is None or (code == -1 and column in map(table.find, settings.features or [])):
        return
    nearby = code - 0.001 if code < 0 else code + 1
    raise table.error(
        f'{code:g} looks like a code for "missing", in {np.sum(values == code):,} of {len(table):,} rows. Leave such '
        f"cells empty. If it was measured, write it as {nearby:.10g}.",
        row=int(np.argmax(values == code)),
        column=column,
    )


def _identities(
    table: Table, settings: Settings, data: Dataset, features: Rows, samples: str | None
) -> list[ColumnUse]:
    """Return the uses of the source, sample and label columns, unless they are features too."""
    sources = f"{len(data.source_names)} sources"
    uses = [
        ColumnUse(data.source_column or "", "source", "", sources, "`group` names another; `group=none` takes none."),
        ColumnUse(samples or "", "sample", "", "rows of one name stay in one fold"),
        ColumnUse(label_column(table, settings) or "", "label", remedy="`label` names another."),
    ]
    return [use for use in uses if use.column and use.column not in features.columns]


def _with_sources(data: Dataset, table: Table, settings: Settings) -> Dataset:
    if (column := source_column(table, settings)) is None:
        return data
    texts = table.text(column)
    names, sources = distinct_texts(texts), text_codes(texts)
    # A "Ref" or a "Lab ID" often numbers the samples. Holding those out would pass random folds off as new sources.
    if not settings.group and len(names) > max(FEWEST_ROWS - 1, 0.9 * (data.replicates.max() + 1)):
        return data.warning(
            f'"{column}" differs for nearly every experiment, so it is not taken for their source. '
            "If it is their source, name it with `group`."
        )
    blank = sources < 0
    if blank.mean() > 0.5:
        raise table.error(
            "is empty in most rows, as when cells are merged. Give every row its source, or give `group=none`.",
            row=int(blank.argmax()),
            column=column,
        )
    data = replace(data, sources=sources, source_column=column, source_names=names)
    if not blank.any():
        return data
    data = data.noting("changed", np.where(blank, f"no {column}: such rows count as one source", ""), "Fill it in.")
    return data.warning(
        f'"{column}" is empty in {blank.sum():,} of {len(data):,} rows, which count as one '
        "source. If an empty cell stands for the one above it, fill it in."
    )


def _without_false_replicates(data: Dataset, values: np.ndarray) -> Dataset:
    """Flag each copy of an earlier row, and give it a replicate code of its own."""
    original = copied_from(values, data.censoring, data.replicates)
    copies = original >= 0
    if not copies.any():
        return data
    replicates = np.where(copies, data.replicates.max() + np.cumsum(copies), data.replicates)
    reasons = np.where(copies, np.char.mod("a copy of row %d, so not counted as a replicate", data.rows[original]), "")
    data = replace(data, replicates=replicates).noting("flagged", reasons, "Delete it if it was entered twice.")
    return data.warning(
        f"{copies.sum():,} of {len(data):,} rows repeat an earlier row exactly, in features and in {data.target.name}. "
        "They do not count as replicates."
    )
