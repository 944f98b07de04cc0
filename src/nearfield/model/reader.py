"""How the columns of a table become a feature matrix, at prediction as at fitting."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.models.features import Feature, FeatureSpace
from nearfield.notices import note
from nearfield.tables import Table, convert, split_header
from nearfield.tables.headers import is_temperature_name, is_unit
from nearfield.tables.units import is_known_unit, same_unit

MOST_LEVELS = 100
DECADES_FOR_LOG = 3
UNSEEN_LEVEL = -1.0


@dataclass(frozen=True)
class Rows:
    """A feature matrix, with a text per row (or none at all) on why it is `outside` and on what was `changed`.

    `columns` are the headers that were read.
    """

    X: np.ndarray
    outside: np.ndarray | None = None
    changed: np.ndarray | None = None
    columns: list[str] = field(default_factory=list)

    def take(self, rows: slice) -> "Rows":
        outside, changed = (None if texts is None else texts[rows] for texts in (self.outside, self.changed))
        return Rows(self.X[rows], outside, changed, self.columns)


class Reader(Protocol):
    """Each domain has one, and it is saved with the model."""

    @property
    def space(self) -> FeatureSpace: ...

    def knows(self, header: str) -> bool:
        """Return whether a text is one of the headers that this reader looks for."""
        ...

    def read(self, table: Table, basis: str | None = None) -> Rows:
        """Return the table's features. `basis` says how a mixture is given, where the headers do not."""
        ...


@dataclass(frozen=True)
class ColumnReader:
    """Each feature is the column of the same name."""

    space: FeatureSpace

    def knows(self, header: str) -> bool:
        return any(_plain(split_header(header)[0]) == _plain(split_header(name)[0]) for name in self.space.names)

    def read(self, table: Table, basis: str | None = None) -> Rows:
        X = np.empty((len(table), len(self.space.features)))
        changed = np.full(len(table), "", dtype=object)
        # A model may have levels such as "28 d", which the table now holds as numbers in days.
        as_typed = table if table.typed is None else replace(table, cells=table.typed)
        columns = []
        for position, feature in enumerate(self.space.features):
            source = as_typed if feature.kind == "category" else table
            column = _column_of(source, feature.name)
            columns.append(column)
            if feature.kind == "category":
                X[:, position] = _level_codes(source.text(column), feature.levels)
                continue
            numbers = table.numbers(column)
            X[:, position] = _in_unit_of(feature.name, numbers.values, table, column)
            changed[numbers.censoring != 0] = f"the bound in {column} is taken as its value"
        return Rows(X, changed=changed, columns=columns)


def _column_of(table: Table, feature: str) -> str:
    """T, Temp and Temperature are one quantity."""
    name = split_header(feature)[0]
    temperatures = [column for column in table.columns if is_temperature_name(split_header(column)[0])]
    alike = temperatures[0] if is_temperature_name(name) and len(temperatures) == 1 else None
    return table.find(feature) or table.find(name) or alike or table.column(name)


def _in_unit_of(feature: str, values: np.ndarray, table: Table, column: str) -> np.ndarray:
    given, wanted = split_header(column)[1], split_header(feature)[1]
    if wanted and "%" in wanted and table.has_percent_signs(column):
        given = "fraction"
    if given and not wanted and (is_unit(given) or is_known_unit(given)) and not same_unit(given, ""):
        raise table.error(
            f'is in {given}, and the model was fitted on "{feature}" with no unit, so it cannot be converted. Head '
            f'the column "{feature}" and give it in the unit of the fitted table, or fit again with the unit stated.',
            column=column,
        )
    if wanted and not given and is_unit(wanted):
        note(
            f'"{column}" states no unit, and is taken to be in {wanted} like the model.', file=table.name, column=column
        )
    try:
        return convert(values, given, wanted) if given and wanted else values
    except InputError as error:
        raise table.error(f'{error} The model has "{feature}".', column=column) from None


def describe_column(table: Table, column: str) -> Feature:
    """Return the feature that a column is: a number (in logarithms if it spans decades), or a category."""
    if table.is_numeric(column):
        values = table.numbers(column).values
        values = values[~np.isnan(values)]
        if not len(values):
            raise table.error("is empty, so it cannot be a feature. Fill it, or leave it out.", column=column)
        return Feature(column, log=bool(values.min() > 0 and values.max() / values.min() >= 10**DECADES_FOR_LOG))
    levels = distinct_texts(table.text(column))
    if len(levels) > MOST_LEVELS:
        raise table.error(
            f"holds {len(levels)} different texts, and a text feature may hold {MOST_LEVELS}. "
            "Merge some, or name the other features with `features`.",
            column=column,
        )
    return Feature(column, "category", levels=levels)


def distinct_texts(texts: np.ndarray) -> list[str]:
    """Return the different texts, in order and each as first spelled. Letter case and spacing make no difference."""
    spellings = {_plain(text): str(text) for text in reversed(pd.unique(texts)) if text}
    return [spellings[key] for key in sorted(spellings)]


def text_codes(texts: np.ndarray) -> np.ndarray:
    """Return a code per text, shared by those that differ only in letter case and spacing. Empty texts get -1."""
    return np.nan_to_num(_level_codes(texts, distinct_texts(texts)), nan=-1).astype(int)


def numbers_or_codes(table: Table, column: str) -> np.ndarray:
    """Return a column's numbers, or a code for each of its texts. Gaps are NaN."""
    if table.is_numeric(column):
        return table.numbers(column).values
    return _level_codes(texts := table.text(column), distinct_texts(texts))


def _level_codes(texts: np.ndarray, levels: list[str]) -> np.ndarray:
    known = {_plain(level): float(code) for code, level in enumerate(levels)} | {"": np.nan}
    codes, distinct = pd.factorize(texts)
    return np.array([known.get(_plain(text), UNSEEN_LEVEL) for text in distinct])[codes]


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
