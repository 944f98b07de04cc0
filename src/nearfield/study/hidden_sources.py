"""Sources under a header that does not say so: people's names, and numbers that only stand for a laboratory.

As a feature, such a column lets a model learn each source's offset, which a new source will not share.
"""

import re
import unicodedata

import numpy as np
from sklearn.isotonic import isotonic_regression
from sklearn.preprocessing import StandardScaler

from nearfield.model.reader import distinct_texts, numbers_or_codes
from nearfield.study.identity import FEWEST_CODED_SOURCES, in_blocks, names_a_quantity
from nearfield.study.response import Response
from nearfield.study.surnames import is_surname
from nearfield.tables import Table
from nearfield.validation.splits import FEWEST_SOURCES

# Kinds are numbered from 1 as well, and stand in any order, but there are seldom this many.
FEWEST_SHUFFLED_CODES = 8
# A quantity's effect follows a parabola, or only rises or falls, for at least this share of its variance.
SMOOTH_SHARE = 0.8
SIGNIFICANCE = 0.01
# The offsets' variance over the noise's. Smaller ones hardly flatter, and if shuffled may come from repeated mixes.
LEAST_IN_BLOCKS, LEAST_SHUFFLED = 0.25, 1.0
# A table with more columns of this kind holds counts or scores.
MOST_CODED_COLUMNS = 3
MOST_ROWS = 5000
_PERSON = re.compile(
    r"who|((measured|tested|analy[sz]ed|made|prepared|done|run|performed|reported|recorded|entered)[ _]?)?by"
    r"|(operator|analyst|researcher|contributor|technician|team)s?",
    re.IGNORECASE,
)
# The whole numbers that describe an atom shift a result as erratically as a laboratory's number does.
_KIND = re.compile(
    r"(?<![a-z])(type|kind|class|grade|level|category|method|treatment"
    r"|atomic|mass|isotope|charge|valenc[ey]|oxidation|coordination)s?(?![a-z])",
    re.IGNORECASE,
)


def hidden_source(response: Response, columns: list[str], has_sources: bool) -> str | None:
    """Return the first of the would-be features that tells who measured each row.

    In a table that `has_sources` already, numbers are more likely kinds, and cannot flatter the score.
    """
    table = response.table
    if len(columns) < 2:
        return None
    values = {column: numbers_or_codes(table, column) for column in columns}
    grouping = [
        column
        for column, codes in values.items()
        if FEWEST_SOURCES <= len(np.unique(codes)) <= len(table) / 3
        and np.isnan(codes).mean() <= 0.5
        and not _KIND.search(column)
    ]
    if named := [column for column in grouping if _PERSON.fullmatch(column) or _holds_surnames(table, column)]:
        return named[0]
    if has_sources:
        return None
    coded = [column for column in grouping if table.is_numeric(column) and _may_be_codes(column, values[column])]
    rows = slice(None, None, len(table) // MOST_ROWS + 1)
    for column in coded if len(coded) <= MOST_CODED_COLUMNS else []:
        codes, others = values[column][rows], [x[rows] for name, x in values.items() if name != column]
        least = LEAST_IN_BLOCKS if in_blocks(codes) else LEAST_SHUFFLED
        if _differ_within(codes, others) and _erratic_effect(codes, others, response.values[rows]) > least:
            return column
    return None


def _holds_surnames(table: Table, column: str) -> bool:
    """No list has every surname, so a third of the texts is enough."""
    texts = [] if table.is_numeric(column) else distinct_texts(table.text(column))
    unaccented = [unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode() for text in texts]
    people = sum(any(map(is_surname, re.findall("[a-z]+", text.lower()))) for text in unaccented)
    return people >= max(2, len(texts) / 3)


def _may_be_codes(column: str, codes: np.ndarray) -> bool:
    """Codes are whole numbers that count up, or are too odd to have been chosen as settings."""
    distinct = np.unique(codes[~np.isnan(codes)])
    if len(distinct) < FEWEST_CODED_SOURCES or (distinct % 1).any() or distinct[0] < 0:
        return False
    # The year of a publication stands for that publication.
    if names_a_quantity(column) and not (column.strip().lower() == "year" and distinct.min() > 1900):
        return False
    serial, odd = bool((np.diff(distinct) == 1).all()), bool(np.mean(distinct % 5 > 0) >= 0.5)
    if in_blocks(codes):
        return serial or odd
    return len(distinct) >= FEWEST_SHUFFLED_CODES and ((serial and distinct[0] == 1) or (odd and distinct[0] > 1900))


def _differ_within(codes: np.ndarray, others: list[np.ndarray]) -> bool:
    """A source has many samples. Where most features are fixed by the number, it is one sample's own property."""
    count = len(np.unique(codes))
    varying = [len(np.unique(np.nan_to_num(np.column_stack([codes, x])), axis=0)) > count for x in others]
    return bool(np.mean(varying) > 0.5)


def _erratic_effect(codes: np.ndarray, others: list[np.ndarray], y: np.ndarray) -> float:
    """Return the variance of the codes' offsets over that of the noise; or 0 if their order or chance explains them."""
    from scipy.stats import f

    known = ~np.isnan(codes) & ~np.isnan(y)
    distinct, level = np.unique(codes[known], return_inverse=True)
    if len(distinct) < FEWEST_CODED_SOURCES:
        return 0.0
    sizes, order = np.bincount(level), np.arange(len(distinct))
    offsets, noise, freedom = _offsets(level, np.column_stack(others)[known], y[known])
    curves = [isotonic_regression(offsets, sample_weight=sizes, increasing=rising) for rising in (True, False)]
    curves.append(np.polyval(np.polyfit(order, offsets, 2, w=np.sqrt(sizes)), order))
    rough = min(sizes @ (offsets - curve) ** 2 for curve in curves)
    spread = sizes @ (offsets - np.average(offsets, weights=sizes)) ** 2
    beyond_chance = rough / (len(distinct) - 3) > noise * f.isf(SIGNIFICANCE, len(distinct) - 3, freedom)
    return float(spread / sizes.sum() / noise) if beyond_chance and rough > (1 - SMOOTH_SHARE) * spread else 0.0


def _offsets(level: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float, int]:
    """Fit an offset for each level beside the features. Return those, the residual variance and its freedom."""
    sizes = np.bincount(level)
    y = np.log(y) if y.min() > 0 else y
    X = np.nan_to_num(StandardScaler().fit_transform(X))
    X = np.hstack([X, X**2]) if len(y) > len(sizes) + 6 * X.shape[1] else X
    within = X - np.column_stack([np.bincount(level, x) / sizes for x in X.T])[level]
    slopes, _, rank, _ = np.linalg.lstsq(within, y)
    offsets, freedom = np.bincount(level, y - X @ slopes) / sizes, max(len(y) - len(sizes) - int(rank), 1)
    return offsets, max(np.sum((y - X @ slopes - offsets[level]) ** 2) / freedom, 1e-12 * y.var()), freedom
