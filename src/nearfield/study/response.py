"""The rows of a table that have the target, with their sources and names."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from nearfield.model.dataset import Dataset, Note
from nearfield.model.reader import Reader, Rows, distinct_texts, text_codes
from nearfield.model.target import Target
from nearfield.study.settings import Settings
from nearfield.tables import Table, split_header
from nearfield.validation.neighbours import matching_rows

FEWEST_ROWS = 12
MOST_ROWS = 200_000
MOST_FEATURES = 200

_SOURCE = re.compile(
    r"(data ?)?(source|reference|ref|publication|citation|doi|author|lab|laboratory|study|paper|literature)s?"
    r"( ?(id|key|name|no|number|(and )?year|s))?"
)
_LABEL = re.compile(
    r"(glass|sample|specimen|mix|run|test|batch|experiment|row)? ?(id|name|no|number|label|code|#)"
    r"|glass|sample|specimen"
)
_STATISTIC = re.compile(r"(mean|average|avg|median|st(d|andard)?\.? ?dev(iation)?)\.?( of .+| ?\(.*\))?", re.I)


@dataclass(frozen=True)
class Response:
    """The rows of a table that have the target, with its values in its own unit, and notes on the other rows."""

    table: Table
    target: Target
    values: np.ndarray
    censoring: np.ndarray
    skipped: list[Note]

    @classmethod
    def of(cls, table: Table, settings: Settings, target: Target, values: np.ndarray, censoring: np.ndarray) -> Self:
        """Skip the rows whose value is NaN, and refuse a target that cannot be modelled."""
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
        for row in np.flatnonzero(measured).tolist():
            if _STATISTIC.fullmatch(labels[row]):
                raise table.error(
                    f'"{labels[row]}" looks like a statistic of other rows, which would count them twice. Delete the '
                    "row or, if it is an experiment, rename it.",
                    row=row,
                    column=label_column(table, settings),
                )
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
        numbers = table.numbers(column)
        target = Target(name, unit or "", "ln" if settings.log else "none")
        return cls.of(table, settings, target, numbers.values, numbers.censoring)

    def dataset(self, settings: Settings, reader: Reader, features: Rows) -> Dataset:
        """Join the response to its `features`, which `reader` read from `self.table`."""
        table = self.table
        if features.X.shape[1] > MOST_FEATURES:
            raise table.error(f"{features.X.shape[1]} features, and a study takes {MOST_FEATURES}. Use `features`.")
        replicates = matching_rows(features.X)
        if replicates.max() < 2:
            raise table.error("the features take fewer than three different sets of values, so no model can be tested.")
        column, warnings = source_column(table, settings), []
        if column and not settings.group and _names_samples(table.text(column), replicates):
            warnings.append(
                f'"{column}" differs for nearly every experiment, so it is not taken for their source. '
                "If it is their source, name it with `group`."
            )
            column = None
        data = Dataset(
            reader,
            self.target,
            features.X,
            self.target.modelled(self.values),
            self.censoring,
            table.rows,
            row_labels(table, settings),
            replicates,
            None if column is None else _sources(table, column),
            column,
            self.skipped,
            warnings,
        )
        if data.sources is not None and (blank := data.sources < 0).any():
            data = data.noting("changed", np.where(blank, f"no {column}: such rows count as one source", ""))
            data = data.warning(
                f'"{column}" is empty in {blank.sum():,} of {len(data):,} rows, which count as one '
                "source. If an empty cell stands for the one above it, fill it in."
            )
        return data if features.changed is None else data.noting("changed", features.changed)


def source_column(table: Table, settings: Settings) -> str | None:
    """Return the column given as the group, or else the first one named like a source."""
    if settings.group:
        return table.column(settings.group)
    features = {table.find(name) for name in [*(settings.features or []), settings.single_target or ""] if name}
    return _named_like(_SOURCE, [column for column in table.columns if column not in features], table)


def label_column(table: Table, settings: Settings) -> str | None:
    """Return the column given as the label, or else the first one named like a sample's name."""
    return table.column(settings.label) if settings.label else _named_like(_LABEL, table.columns, table)


def _named_like(pattern: re.Pattern[str], columns: list[str], table: Table) -> str | None:
    named = (
        column for column in columns if pattern.fullmatch(re.sub(r"[\s_.,*()/&-]+", " ", column).strip().casefold())
    )
    return next((column for column in named if (table.text(column) != "").any()), None)


def row_labels(table: Table, settings: Settings) -> np.ndarray:
    """Return the name of each row: its label, or else its number."""
    column = label_column(table, settings)
    return np.char.add("row ", table.rows.astype(str)) if column is None else np.asarray(table.text(column), dtype=str)


def _names_samples(texts: np.ndarray, replicates: np.ndarray) -> bool:
    """A "Ref" or a "Lab ID" often numbers the samples. Holding those out would pass random folds off as new sources."""
    return len(distinct_texts(texts)) > max(FEWEST_ROWS - 1, 0.9 * (replicates.max() + 1))


def _sources(table: Table, column: str) -> np.ndarray:
    sources = text_codes(table.text(column))
    if np.mean(sources < 0) > 0.5:
        raise table.error(
            "is empty in most rows, as when cells are merged. Give every row its source, or rename the column.",
            row=int(np.argmax(sources < 0)),
            column=column,
        )
    return sources
