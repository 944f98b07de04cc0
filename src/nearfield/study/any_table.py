"""The rows to model in a table of no known material."""

import re
from dataclasses import replace

import numpy as np

from nearfield.model.dataset import Dataset
from nearfield.model.reader import ColumnReader, describe_column, distinct_texts
from nearfield.models.features import FeatureSpace
from nearfield.study.response import Response, label_column, source_column
from nearfield.study.settings import Settings
from nearfield.tables import Table
from nearfield.tables.headers import is_uncertainty, split_header

_UNNAMED = re.compile(r"column [A-Z]+|Unnamed: \d+")


def load_any_table(table: Table, settings: Settings) -> Dataset:
    response = Response.from_column(table, settings)
    table = response.table
    columns, left_out = _feature_columns(table, settings)
    reader = ColumnReader(FeatureSpace([describe_column(table, column) for column in columns]))
    features = reader.read(table)
    if len(columns) > 1 and (features.X >= 0).all() and np.allclose(features.X.sum(axis=1), 1, atol=2e-3):
        reader = ColumnReader(FeatureSpace([replace(x, kind="fraction", log=False) for x in reader.space.features]))
    data = response.dataset(settings, reader, features)
    if left_out:
        reasons = "unnamed, empty, an uncertainty, or a different text in most rows"
        data = data.warning(f"Not used as features, being {reasons}: {', '.join(left_out)}.")
    return data


def _feature_columns(table: Table, settings: Settings) -> tuple[list[str], list[str]]:
    """Return the feature columns, and those left out as unnamed, empty, uncertainties, names or remarks."""
    target = table.column(settings.single_target or "")
    if settings.features:
        columns = list(dict.fromkeys(map(table.column, settings.features)))
        if target in columns:
            raise table.error("is the target, so it cannot be a feature too. Take it out of `features`.", column=target)
        return columns, []
    taken = (target, source_column(table, settings), label_column(table, settings))
    others = [column for column in table.columns if column not in taken]
    columns = [column for column in others if _can_be_feature(table, column) and not _is_error_bar(column, target)]
    if not columns:
        raise table.error("no column is left to be a feature. Name them with `features`.")
    return columns, [column for column in others if column not in columns]


def _is_error_bar(column: str, target: str) -> bool:
    """An error bar grows with its value, so the target's own would give it away."""
    name = split_header(column)[0]
    rest = name.replace(split_header(target)[0], "").strip(" _-")
    return is_uncertainty(rest) or is_uncertainty(re.split(r"[\s_]+", name.strip())[-1])


def _can_be_feature(table: Table, column: str) -> bool:
    if _UNNAMED.fullmatch(column):
        return False
    if table.is_numeric(column):
        return not np.isnan(table.numbers(column).values).all()
    return 0 < len(distinct_texts(table.text(column))) <= len(table) / 2
