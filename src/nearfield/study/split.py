"""How a study's rows are split into folds."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from nearfield.model.dataset import Dataset
from nearfield.models.fitting import MOST_MATRIX_SAMPLES, Folds
from nearfield.validation.splits import (
    FEWEST_SOURCES,
    clusters,
    materials,
    samples,
    separate_folds,
)

MATRIX_FOLDS = 10

GroupKind = Literal["sources", "samples", "clusters"]


class Split(NamedTuple):
    """A code per row for its group, what the groups are, and folds that hold out whole groups."""

    groups: np.ndarray
    kind: GroupKind
    folds: Folds


def groups_of(data: Dataset, seed: int) -> tuple[np.ndarray, GroupKind]:
    if data.sources is not None and len(np.unique(data.sources)) >= FEWEST_SOURCES:
        return data.sources, "sources"
    found = samples(data.space, data.X, data.samples)
    # Too few mixtures to hold out: all that can be tested is a new condition.
    if found.max() < 1:
        found = data.replicates
    if len(np.unique(found)) <= MOST_MATRIX_SAMPLES:
        return found, "samples"
    return clusters(data.space, data.X, found, seed), "clusters"


def split(data: Dataset, count: int, seed: int, matrix_count: int | None = None) -> Split:
    """Return `count` folds, or `matrix_count`, if that is given, for one laboratory's matrix."""
    groups, kind = groups_of(data, seed)
    count = matrix_count or count if kind == "samples" else count
    return Split(groups, kind, separate_folds(groups, materials(data.space, data.X), count, seed))


def group_table(data: Dataset, groups: np.ndarray, kind: GroupKind) -> pd.DataFrame:
    """Return each group's name, its number of rows, and the first of them."""
    codes, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    names = np.array([*data.source_names, "(no source)"])[codes] if kind == "sources" else data.labels[first]
    names = np.char.add("like ", names) if kind == "clusters" else names
    return pd.DataFrame({"group": names, "rows": sizes, "first_row": data.rows[first]}).sort_values(
        "first_row", ignore_index=True
    )
