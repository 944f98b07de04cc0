"""Which rows must stay together when a table is split."""

import re

import numpy as np
import pandas as pd

from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import Folds, grouped_folds
from nearfield.validation.neighbours import Neighbours, matching_rows

FEWEST_SOURCES = 3
MOST_CLUSTERS = 60
# With fewer, holding one out would test extrapolation to a new level of a factor, and not a new sample.
FEWEST_SAMPLES = 8
MOST_CONDITION_LEVELS = 50
# Rows fall into samples only if there are at most this many samples for each different row.
SAMPLES_PER_ROW = 0.6

_DURATION = re.compile(r"(?<![a-z])(age|time|duration|days?|hours?)(?![a-z])|\((d|h|s|min|yr?)\)", re.IGNORECASE)


def materials(space: FeatureSpace, X: np.ndarray) -> np.ndarray:
    """Return a code per row, shared by rows of one mixture, or by identical rows where there is no mixture."""
    return matching_rows(X[:, space.columns("fraction") or slice(None)])


def samples(space: FeatureSpace, X: np.ndarray, names: np.ndarray | None = None) -> np.ndarray:
    """Return a code per row, shared by the rows of one sample, as its features or the codes of its `names` show."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    found = samples_by_features(space, X)
    if names is None:
        return found
    named, count = names >= 0, found.max() + 1
    size = count + names.max() + 1
    links = coo_array((np.ones(named.sum()), (found[named], count + names[named])), shape=(size, size))
    joined = np.unique(connected_components(links, directed=False)[1][found], return_inverse=True)[1]
    if _divides(joined):
        return joined
    # Names that tie everything together either number the repeats of each sample, or cut across a factorial design.
    names = np.where(named, names, names.max() + 1 + np.arange(len(names)))
    each_row_has_one_name = _count(np.column_stack([materials(space, X), names])) == _count(X)
    return np.unique(names, return_inverse=True)[1] if each_row_has_one_name and _divides(names) else found


def samples_by_features(space: FeatureSpace, X: np.ndarray) -> np.ndarray:
    """Return a code per row, shared by rows of one mixture, or by rows that differ only in a condition such as age."""
    codes = materials(space, X)
    if space.columns("fraction"):
        return codes
    levels = np.array([_count(column[:, None]) for column in X.T])
    distinct = count = codes.max() + 1
    # A column that differs in most rows was measured on each, and cannot describe a sample that has several.
    kept = np.flatnonzero((levels > 1) & (levels <= SAMPLES_PER_ROW * distinct)).tolist()
    only_settings = len(kept) == np.sum(levels > 1)
    if len(kept) > MOST_CONDITION_LEVELS:
        return codes
    for _ in range(3):
        options = []
        for left_out in [None, *(column for column in kept if levels[column] <= MOST_CONDITION_LEVELS)]:
            rest = [column for column in kept if column != left_out]
            if not rest or (len(rest) == 1 and space.features[rest[0]].kind == "category"):
                continue
            size = _count(X[:, rest])
            plausible = (only_settings and count == distinct) or _recur(size, levels[rest], count)
            if FEWEST_SAMPLES <= size <= SAMPLES_PER_ROW * count and plausible:
                options.append((left_out is None or not _DURATION.search(space.names[left_out]), size, rest))
        if not options:
            break
        _, count, kept = min(options)
        codes = matching_rows(X[:, kept])
    return codes


def clusters(space: FeatureSpace, X: np.ndarray, sample: np.ndarray, seed: int) -> np.ndarray:
    """Return a code per row, shared by similar samples: the stand-in for sources, where a table names none."""
    from sklearn.cluster import KMeans

    if fractions := space.columns("fraction"):
        space, X = FeatureSpace([space.features[column] for column in fractions]), X[:, fractions]
    points = pd.DataFrame(Neighbours.of(space, X).coordinates(X)).groupby(sample).mean().to_numpy()
    count = min(len(points), max(10, len(points) // 8), MOST_CLUSTERS)
    return KMeans(count, n_init=1, random_state=seed).fit_predict(points)[sample]


def separate_folds(groups: np.ndarray, material: np.ndarray, count: int, seed: int) -> Folds:
    """Hold out whole groups, and keep a held-out material out of training even where another group repeats it.

    Where that would cost half the training rows, as in a round robin, the repeats stay.
    """
    folds = []
    for train, test in grouped_folds(groups, count, seed):
        unrelated = train[~np.isin(material[train], material[test])]
        folds.append((unrelated if len(unrelated) > len(train) / 2 else train, test))
    return folds


def _count(X: np.ndarray) -> int:
    """Return the number of different rows."""
    return pd.util.hash_pandas_object(pd.DataFrame(X.astype(np.float32)), index=False).nunique()


def _recur(combinations: int, levels: np.ndarray, rows: int) -> bool:
    """Return whether columns with these `levels` come in far fewer combinations than independent ones would."""
    possible = np.exp(min(np.log(levels).sum(), 50))
    return bool(combinations <= SAMPLES_PER_ROW * -possible * np.expm1(-rows / possible))


def _divides(codes: np.ndarray) -> bool:
    sizes = np.unique(codes, return_counts=True)[1]
    return bool(len(sizes) >= FEWEST_SOURCES and sizes.max() <= len(codes) / 2)
