"""The rows to model in a table of no known material, and the choice of its features."""

import re
from dataclasses import replace

import numpy as np

from nearfield.curation import leaks
from nearfield.model.dataset import ColumnUse, Dataset
from nearfield.model.reader import ColumnReader, describe_column, distinct_texts, numbers_or_codes
from nearfield.models.features import FeatureSpace
from nearfield.notices import warn
from nearfield.study.giveaways import gives_away, replicates_of_target, resemblance, tied_to_target
from nearfield.study.hidden_sources import hidden_source
from nearfield.study.identity import (
    FEWEST_CODED_SOURCES,
    columns_like_sources,
    in_blocks,
    label_column,
    names_a_quantity,
    sample_column,
    simulation_mark,
    source_column,
)
from nearfield.study.response import MOST_FEATURES, Response
from nearfield.study.settings import Settings
from nearfield.tables import Table
from nearfield.validation.splits import FEWEST_SAMPLES, samples_by_features

OVERRULE = "To use a column, name it in `features`."

_UNNAMED = re.compile(r"column [A-Z]+|Unnamed: \d+")


def load_any_table(table: Table, settings: Settings, response: Response | None = None) -> Dataset:
    response = response or Response.from_column(table, settings)
    uses: list[ColumnUse] = []
    if settings.features:
        columns = _named_features(table, settings, response.column)
    else:
        columns, uses = _found_features(table, settings, response)
        has_sources = source_column(table, settings) is not None
        if source := hidden_source(response, columns[:MOST_FEATURES], has_sources):
            columns.remove(source)
            uses.append(ColumnUse(source, "unused", "", "a source", OVERRULE))
            fate = "is left out" if settings.group or has_sources else "is taken for that"
            warn(f'"{source}" looks like the source of each row, and {fate}. {OVERRULE}', column=source)
            if not (settings.group or has_sources):
                settings = settings.model_copy(update={"group": source})
    reader = ColumnReader(FeatureSpace([describe_column(response.table, column) for column in columns]))
    features = reader.read(response.table)
    if len(columns) > 1 and (features.X >= 0).all() and np.allclose(features.X.sum(axis=1), 1, atol=2e-3):
        reader = ColumnReader(FeatureSpace([replace(x, kind="fraction", log=False) for x in reader.space.features]))
    data = response.dataset(settings, reader, features, uses)
    for column in columns:
        if settings.features and (reason := gives_away(response, column)):
            data = data.warning(f'"{column}" looks like {reason}. It is used, as `features` asks, and may flatter.')
        elif not settings.features and (reason := resemblance(response, column)):
            data = data.warning(
                f'"{column}" looks like {reason}, but stands among the inputs and is used. If a new case would lack '
                "it, name the others with `features`."
            )
        elif not (settings.features or settings.group or data.source_column) and _in_uneven_blocks(table, column):
            data = data.warning(
                f'"{column}" is used as a feature, but divides the rows into blocks as sources do. If it tells who '
                "measured them, name it with `group`."
            )
    return data


def _named_features(table: Table, settings: Settings, target: str | None) -> list[str]:
    columns = list(dict.fromkeys(map(table.column, settings.features or [])))
    for column, role in ((target, "is the target"), (simulation_mark(table), "marks simulated rows")):
        if column in columns:
            raise table.error(f"{role}, so it cannot be a feature too. Take it out of `features`.", column=column)
    return columns


def _found_features(table: Table, settings: Settings, response: Response) -> tuple[list[str], list[ColumnUse]]:
    """Return the feature columns, and the uses of those that were screened out."""
    source = source_column(table, settings)
    names = [label_column(response.table, settings), sample_column(response.table, settings)]
    others = table.unused(filter(None, [response.column, source, *names, simulation_mark(table)]))
    reasons = {column: _unfit(response.table, column) for column in others}
    reasons |= replicates_of_target(response, [column for column in others if not reasons[column]])
    reasons |= {column: gives_away(response, column) for column in others if not reasons[column]}
    # Whichever column the folds follow, a new row has a new source.
    reasons |= {column: "a source" for column in columns_like_sources(table, settings) if column in others}
    kept = [column for column in others if not reasons[column]]
    # A table's only feature is no counter, even where it runs from 1 to n.
    reasons |= {column: "a counter of the rows" for column in kept if len(kept) > 1 and _counts_rows(table, column)}
    reasons |= tied_to_target(response, [column for column in others if not reasons[column]])
    columns = [column for column in others if not reasons[column]]
    uses = [ColumnUse(column, "unused", "", reason, OVERRULE) for column, reason in reasons.items() if reason]
    if not columns:
        left_out = "".join(f' "{use.column}" is {use.reason}.' for use in uses[:5])
        raise table.error(f"no column is left to be a feature.{left_out} Name the features with `features`.")
    if sample := _sample_names(response.table, columns):
        uses.append(ColumnUse(sample, "sample", "", "rows of one name stay in one fold", OVERRULE))
    return [column for column in columns if column != sample], uses


def _unfit(table: Table, column: str) -> str:
    if _UNNAMED.fullmatch(column):
        return "without a header"
    if table.is_numeric(column):
        return "empty" if np.isnan(table.numbers(column).values).all() else ""
    count = len(distinct_texts(table.text(column)))
    return "a different text in most rows" if count > len(table) / 2 else "" if count else "empty"


def _counts_rows(table: Table, column: str) -> bool:
    """A time in days may run from 1 to n as well, but it has a unit or a quantity's name."""
    if names_a_quantity(column) or not table.is_numeric(column):
        return False
    return leaks.is_counter(table.numbers(column).values)


def _in_uneven_blocks(table: Table, column: str) -> bool:
    """Rare surnames and abbreviations look like any other kind or level. A design gives its levels equal shares."""
    codes = np.nan_to_num(numbers_or_codes(table, column), nan=-1)
    if names_a_quantity(column) or (codes % 1).any() or not in_blocks(codes):
        return False
    sizes = np.unique(codes, return_counts=True)[1]
    return bool(FEWEST_CODED_SOURCES <= len(sizes) <= len(codes) / 3 and sizes.max() > 1.5 * sizes.min())


def _sample_names(table: Table, columns: list[str]) -> str | None:
    """Return a column of texts or serial numbers that only tells apart the samples that the other columns show."""
    values = {column: numbers_or_codes(table, column) for column in columns[:MOST_FEATURES]}
    for column, codes in values.items():
        distinct, first, kinds = np.unique(codes, return_index=True, return_inverse=True)
        if len(values) < 3 or not FEWEST_SAMPLES <= len(distinct) <= len(table) / 2:
            continue
        if table.is_numeric(column) and (names_a_quantity(column) or not leaks.is_counter(distinct)):
            continue
        others = [other for other in values if other != column]
        if not any(np.array_equal(values[x], values[x][first][kinds], equal_nan=True) for x in others):
            continue
        space = FeatureSpace([describe_column(table, other) for other in others])
        samples = samples_by_features(space, np.column_stack([values[other] for other in others]))
        pairs = len(np.unique(np.column_stack([np.nan_to_num(codes, nan=-1), samples]), axis=0))
        if pairs == len(distinct) and samples.max() + 1 >= 0.7 * pairs:
            return column
    return None
