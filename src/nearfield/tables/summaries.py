"""The one rule for rows that are statistics of other rows: by what they are called, and by their numbers."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from nearfield.tables.cells import is_label, read_text
from nearfield.tables.headers import without_footnote_mark
from nearfield.tables.layout import Known
from nearfield.tables.table import Edit, Table

_CENTRAL = (
    r"means?|averages?|averaged|avg|ave|median|mittel(wert)?|moyenne|media|promedio|ø|平均值?"
    r"|%? ?r?s\.?d|std|st(d|andard)?\.? ?(dev(iation)?|err(or)?)|stabw|totals?|subtotal|sum|summe"
)
# Cases are called min and max too.
_OTHER = r"min(imum)?|max(imum)?|range|count|(?-i:n)"
_WHOLE_LABEL = r"((grand|overall) )?({})\.?( values?| of .+| ?[(±%].*)?[:.]?"
_ANY_NAME = re.compile(_WHOLE_LABEL.format(f"{_CENTRAL}|{_OTHER}"), re.IGNORECASE)
_CENTRAL_NAME = re.compile(_WHOLE_LABEL.format(_CENTRAL), re.IGNORECASE)
_WORD = re.compile(rf"(?<![^\W\d_])(?:{_CENTRAL}|min(imum)?|max(imum)?)(?![^\W\d_])", re.IGNORECASE)

Statistic = Callable[..., Any]
_COMPUTED: list[tuple[str, Statistic]] = [
    ("mean", np.nanmean),
    ("standard deviation", partial(np.nanstd, ddof=1)),
    ("standard deviation", np.nanstd),
]
# These can equal an experiment, so they count only where a row is labelled or follows another statistic.
_PICKED: list[tuple[str, Statistic]] = [
    ("sum", np.nansum),
    ("median", np.nanmedian),
    ("minimum", np.nanmin),
    ("maximum", np.nanmax),
]
# How often an experiment may pass for a statistic by chance: in all the unlabelled rows of a table together, and in
# one labelled row. The mean of a few replicates can show in a single column, so it needs the most room.
_CHANCE_UNLABELLED, _CHANCE_LABELLED, _CHANCE_LABELLED_MEAN = 1e-3, 0.02, 0.3
_LONGEST_RUN, _LONGEST_LABEL = 8, 40
# Comparing numbers takes a pass over the table for each row in question, and nobody averages by hand in larger ones.
_MOST_ROWS, _MOST_COMPARED = 20_000, 200


def names_statistic(cell: object) -> bool:
    """Return whether the cell is a label such as "Mean", "Std. dev." or "Total (n=5)"."""
    return isinstance(cell, str) and _ANY_NAME.fullmatch(without_footnote_mark(cell)) is not None


def settle_summaries(table: Table, every_row: bool, known: Known) -> Table:
    """Leave out and list the rows that summarise others. With `every_row`, keep them and mark them."""
    start = 0 if len(table) <= _MOST_ROWS else len(table) - _MOST_COMPARED
    rows = _Rows(table.take(np.arange(start, len(table))) if start else table)
    found = {start + row: reason for row, reason in sorted(rows.summaries().items())}
    if every_row:
        # A label that stands in place of one of the caller's numbers leaves nothing to answer for.
        first = table.columns[0]
        is_needed = bool(found and known and known(first) and table.is_numeric(first))
        kept = {
            row: found.pop(row) for row in list(found) if not (is_needed and is_label(table.cells[first].iloc[row]))
        }
        table = replace(table, statistics={int(table.rows[row]): reason for row, reason in kept.items()})
    if not found:
        return table
    remedy = "If it is an experiment, give it a name of its own."
    edits = [Edit("left out", int(table.rows[row]), None, reason, remedy) for row, reason in found.items()]
    return replace(table.take(~np.isin(np.arange(len(table)), list(found))), edits=table.edits + edits)


class _Rows:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = [column for column in table.columns if column not in table.ambiguous]
        self.texts = [table.cells[name].tolist() for name in self.columns if _has_labels(table.cells[name])]
        self.labels = self.texts[0] if self.texts else [""] * len(table)
        self.after_gap = np.diff(table.rows, prepend=table.rows[0]) > 1

    def summaries(self) -> dict[int, str]:
        named = [row for row, label in enumerate(self.labels) if names_statistic(label)]
        if len(self.table) - len(named) < 2:
            return {}  # Rows called nominal, min and max summarise nothing.
        found = {row: f'"{self.labels[row]}" names a statistic of other rows' for row in self._by_name(named)}
        worded = {row for cells in self.texts for row in _rows_with_word(cells)}
        unlabelled = self._set_apart()
        experiments = np.ones(len(self.table), dtype=bool)
        experiments[[*found, *(row for row in worded if row in named)]] = False
        questioned = sorted((worded | unlabelled) - set(found))[-_MOST_COMPARED:]
        while questioned:
            row = questioned.pop(0)
            chance = _CHANCE_LABELLED if row in worded else _CHANCE_UNLABELLED / max(1, len(unlabelled))
            statistics = _COMPUTED + _PICKED if row in worded or row - 1 in found else _COMPUTED
            if name := self._statistic(row, experiments, statistics, chance, row in worded):
                found[row], experiments[row] = f"its numbers are the {name} of other rows", False
                if row + 1 < len(self.table) and row + 1 not in {*found, *questioned}:
                    questioned.insert(0, row + 1)
        return found

    def _by_name(self, named: list[int]) -> list[int]:
        """In a column of kinds, such as poor, average and good, a word is no statistic unless the numbers say so."""
        if not named:
            return []
        labelled = [read_text(label) for label in self.labels if read_text(label) and not names_statistic(label)]
        of_names = 4 * len(set(labelled)) >= len(labelled) > 8 or len(set(labelled)) == len(labelled)
        end = len(self.table)
        while end - 1 in named and self._may_be_extreme(end - 1):
            end -= 1
        earlier = {self.labels[row] for row in named if row < end}
        closing = [row for row in named if row >= end and (of_names or self.labels[row] not in earlier)]
        central = [row for row in named if row < end and _CENTRAL_NAME.fullmatch(read_text(self.labels[row]))]
        return closing + central if of_names else closing

    def _may_be_extreme(self, row: int) -> bool:
        """A row called Max with some number below its column's median is an experiment of that name."""
        word = read_text(self.labels[row])[:3].casefold()
        if word not in ("min", "max"):
            return True
        with warnings.catch_warnings(action="ignore"):  # NumPy warns of empty columns.
            excess = self.numbers[row] - np.nanmedian(self.numbers, axis=0)
        return not (excess < 0 if word == "max" else excess > 0).any()

    def _set_apart(self) -> set[int]:
        """Return the rows where a statistic without a label would stand."""
        nameless = [row for row, label in enumerate(self.labels) if self.texts and not read_text(label)]
        # A design's centre point may come last and equal the mean, but it has no more decimals than the other rows.
        finer = np.array([_last_place(x) if np.isfinite(x) else np.inf for x in self.numbers[-1]]) < self.steps / 2
        last = [len(self.table) - 1] if finer.sum() > 1 else []
        return {*nameless, *np.flatnonzero(self.after_gap).tolist(), *last}

    @cached_property
    def numbers(self) -> np.ndarray:
        columns = [self.table.cells[name] for name in self.columns if self.table.cells[name].dtype.kind in "iufO"]
        values = [pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan) for column in columns]
        return np.nan_to_num(np.reshape(values, (-1, len(self.table))).T, nan=np.nan, posinf=np.nan, neginf=np.nan)

    @cached_property
    def steps(self) -> np.ndarray:
        """The last decimal place that each column is usually written to."""
        samples = [[_last_place(x) for x in column[np.isfinite(column)][:15] if x] for column in self.numbers.T]
        return np.array([np.median(places) if places else 0.0 for places in samples])

    def _statistic(
        self, row: int, experiments: np.ndarray, statistics: list[tuple[str, Statistic]], chance: float, labelled: bool
    ) -> str | None:
        given = np.isfinite(self.numbers[row])
        values = self.numbers[row, given]
        rounding = np.minimum([_last_place(value) / 2 for value in values], 0.05 * np.abs(values))
        tolerance = np.maximum(self.steps[given], rounding)
        with warnings.catch_warnings(action="ignore"):  # NumPy warns of columns that are empty in a group.
            for group in self._groups(row, experiments, labelled):
                block = self.numbers[group][:, given]
                if len(block) < (2 if labelled else 3):
                    continue
                luck = np.prod(np.fmin(1, tolerance / np.nanstd(block, axis=0)))
                for name, statistic in statistics:
                    is_rare = luck < (_CHANCE_LABELLED_MEAN if labelled and name == "mean" else chance)
                    if is_rare and (np.abs(statistic(block, axis=0) - values) <= tolerance).all():
                        return name
        return None

    def _groups(self, row: int, experiments: np.ndarray, labelled: bool) -> Iterator[np.ndarray]:
        """Yield the sets of rows that a row might summarise."""
        positions = np.arange(len(self.table))
        others = experiments & (positions != row)
        above = np.flatnonzero(others[:row])
        yield np.flatnonzero(others)
        yield above
        breaks = np.flatnonzero((np.diff(above) > 1) | self.after_gap[above[1:]])
        if len(breaks):
            yield above[breaks[-1] + 1 :]
        if labelled:
            yield from (above[-count:] for count in range(2, _LONGEST_RUN + 1))
        own = " ".join(read_text(cells[row]) for cells in self.texts)
        for cells in self.texts:
            # "Lab A average" names its group, whether or not the column of sources does.
            for kind in [kind for kind in dict.fromkeys(cells) if isinstance(kind, str) and kind and kind in own]:
                yield np.flatnonzero(others & (np.array(cells, dtype=object) == kind))


def _has_labels(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return False
    texts = [cell for cell in column.tolist() if isinstance(cell, str)]
    return any(is_label(text) for text in texts if not text[-1:].isdigit() or not text[0].isdigit())


def _rows_with_word(cells: list) -> list[int]:
    """A label is short. A comment or an address may say "mean" of something else."""
    texts = {cell for cell in cells if isinstance(cell, str) and len(cell) <= _LONGEST_LABEL}
    worded = set(filter(_WORD.search, texts))
    return [row for row, cell in enumerate(cells) if isinstance(cell, str) and cell in worded]


def _last_place(value: float) -> float:
    return 10.0 ** min(0, int(Decimal(repr(float(value))).normalize().as_tuple().exponent))
