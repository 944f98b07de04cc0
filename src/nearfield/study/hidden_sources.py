"""Sources under a header that does not say so: people's names, and numbers that only stand for a laboratory.

As a feature, such a column lets a model learn each source's offset, which a new source will not share.
"""

import re
import unicodedata

import numpy as np

from nearfield.curation.leaks import is_counter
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
_PERSON = re.compile(r"who|pi|(\w+[ _])?by|(operator|analyst|researcher|contributor|technician|team)s?", re.IGNORECASE)
_KIND = re.compile(r"(?<![a-z])(type|kind|class|grade|level|category|method|treatment)s?(?![a-z])", re.IGNORECASE)


def hidden_source(response: Response, columns: list[str]) -> str | None:
    """Return the first of the would-be features that tells who measured each row."""
    table = response.table
    if len(columns) < 2:
        return None
    values = {column: numbers_or_codes(table, column) for column in columns}
    for column, codes in values.items():
        count = len(np.unique(codes))
        if not FEWEST_SOURCES <= count <= len(table) / 3 or np.isnan(codes).mean() > 0.5 or _KIND.search(column):
            continue
        if _PERSON.fullmatch(column) or _holds_surnames(table, column):
            return column
        if table.is_numeric(column) and _may_be_codes(column, codes):
            others = [x for name, x in values.items() if name != column]
            if _differ_within(codes, others) and _has_erratic_effect(codes, others, response.values):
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
    if len(distinct) < FEWEST_CODED_SOURCES or (distinct % 1).any():
        return False
    # The year of a publication stands for that publication.
    if names_a_quantity(column) and not (column.strip().lower() == "year" and distinct.min() > 1900):
        return False
    serial, odd = bool((np.diff(distinct) == 1).all()) or is_counter(distinct), np.mean(distinct % 5 > 0) >= 0.5
    if in_blocks(codes):
        return bool(serial or odd)
    return len(distinct) >= FEWEST_SHUFFLED_CODES and bool(serial or (odd and distinct.min() > 100))


def _differ_within(codes: np.ndarray, others: list[np.ndarray]) -> bool:
    """A source has many samples. Where most features are fixed by the number, it is one sample's own property."""
    count = len(np.unique(codes))
    varying = [len(np.unique(np.nan_to_num(np.column_stack([codes, x])), axis=0)) > count for x in others]
    return bool(np.mean(varying) > 0.5)


def _has_erratic_effect(codes: np.ndarray, others: list[np.ndarray], y: np.ndarray) -> bool:
    """Return whether the codes shift the target, given the other features, in a way that their order does not tell."""
    from scipy.stats import f
    from sklearn.isotonic import isotonic_regression

    known = ~np.isnan(codes) & ~np.isnan(y)
    distinct, level = np.unique(codes[known], return_inverse=True)
    if len(distinct) < FEWEST_CODED_SOURCES:
        return False
    y = np.log(y[known]) if y[known].min() > 0 else y[known]
    X = np.column_stack([np.nan_to_num(x - np.nanmean(x)) / (np.nanstd(x) or 1) for x in others])[known]
    X = np.hstack([X, X**2]) if known.sum() > len(distinct) + 6 * X.shape[1] else X
    sizes = np.bincount(level)

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(level, values) / sizes

    within = np.column_stack([x - means(x)[level] for x in X.T])
    slopes, _, rank, _ = np.linalg.lstsq(within, y)
    offsets, freedom = means(y - X @ slopes), len(y) - len(distinct) - rank
    if freedom < 1:
        return False
    noise = np.sum((y - X @ slopes - offsets[level]) ** 2) / freedom
    order = np.arange(len(distinct))
    curves = [isotonic_regression(offsets, sample_weight=sizes, increasing=rising) for rising in (True, False)]
    curves.append(np.polyval(np.polyfit(order, offsets, 2, w=np.sqrt(sizes)), order))
    rough = min(sizes @ (offsets - curve) ** 2 for curve in curves)
    spread = sizes @ (offsets - np.average(offsets, weights=sizes)) ** 2
    beyond_noise = rough / (len(distinct) - 3) > noise * f.isf(SIGNIFICANCE, len(distinct) - 3, freedom)
    return bool(beyond_noise and rough > (1 - SMOOTH_SHARE) * spread)
