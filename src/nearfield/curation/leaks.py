"""Columns that give the target away, judged by their values: counters, functions of the target, and error bars."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

FEWEST_VALUES = 8
MOST_VALUES = 2000
# A computed column misses its formula by rounding alone. Coarser rounding than this share of the column's standard
# deviation could hide an honest predictor's scatter.
LARGEST_ROUNDING = 0.03
# An honest predictor ranks this many rows without one slip only if its R² is above about 0.9999.
PERFECTLY_RANKED = 30
MOST_CLASSES = 6

Scale = Callable[[np.ndarray], np.ndarray]
_SCALES: list[Scale] = [np.positive, np.log, np.reciprocal, np.sqrt, np.square]


def is_counter(values: np.ndarray) -> bool:
    """Return whether the values number the rows, in any order, with perhaps a few rows deleted.

    >>> is_counter(np.array([3.0, 1, 2, 4, 5, 6, 7, 9, 10, 11])), is_counter(np.arange(0.0, 100, 5))
    (True, False)
    """
    values = values[~np.isnan(values)]
    if len(values) < FEWEST_VALUES or (values % 1).any():
        return False
    steps = np.diff(np.sort(values))
    in_order = (np.diff(values) > 0).all()
    return bool(steps.min() == 1 and np.mean(steps == 1) >= (0.6 if in_order else 0.8))


def is_function_of(values: np.ndarray, target: np.ndarray) -> bool:
    """Return whether the values were computed from the target: a copy, another unit, a logarithm, a power, a rank."""
    values, target = _known(values, target)
    if len(np.unique(values)) < FEWEST_VALUES or len(np.unique(target)) < FEWEST_VALUES:
        return False
    ranked = values[np.argsort(target, kind="stable")]
    if abs(np.corrcoef(np.argsort(np.argsort(ranked)), np.arange(len(ranked)))[0, 1]) < 0.9:
        return False
    pairs = [(np.positive, scale) for scale in _SCALES] + [(np.log, np.positive), (np.log, np.log)]
    return any(_is_linear(values, own, [target], other) for own, other in pairs) or _same_order(values, target)


def is_computed_with(values: np.ndarray, target: np.ndarray, other: np.ndarray) -> bool:
    """Return whether the values are a sum, difference, product or ratio of the target and another column."""
    values, target, other = _known(values, target, other)
    if min(len(np.unique(values)), len(np.unique(target))) < 2 * FEWEST_VALUES:
        return False
    return any(
        _is_linear(values, scale, [target, other], scale) and not _is_linear(values, scale, [other], scale)
        for scale in (np.positive, np.log)
    )


def is_plain_result(target: np.ndarray, first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether the target is the sum or difference of two columns, or in proportion to their product or ratio.

    Unlike `is_computed_with`, this admits no weights, and so no honest pair of predictors however well they fit.
    """
    target, first, second = _known(target, first, second)
    if len(np.unique(target)) < 2 * FEWEST_VALUES or not (np.ptp(first) and np.ptp(second)):
        return False
    for scale in (np.positive, np.log) if min(target.min(), first.min(), second.min()) > 0 else (np.positive,):
        result, one, other = scale(target), scale(first), scale(second)
        for misses in (result - one - other, result - one + other, result + one - other):
            if misses.std() < LARGEST_ROUNDING * result.std():
                # A few levels, such as 7, 28 and 90 days, were not rounded.
                rounded = [x for x in (target, first, second) if len(np.unique(x)) > FEWEST_VALUES]
                slack = sum(_slack(column, scale) for column in rounded) + 1e-7 * result.std()
                factor = np.average(misses, weights=slack**-2) if scale is np.log else 0
                if (np.abs(misses - factor) <= 1.2 * slack).all():
                    return True
    return False


def is_mean_of(target: np.ndarray, columns: list[np.ndarray]) -> bool:
    """Return whether the target is the mean of the columns, as that of replicates is. Some may have gaps."""
    block = np.column_stack(columns)
    rows = np.flatnonzero(~np.isnan(target) & ((~np.isnan(block)).sum(axis=1) > 1))[:MOST_VALUES]
    target, block = target[rows], block[rows]
    if len(np.unique(target)) < FEWEST_VALUES or np.isnan(block).all(axis=0).any():
        return False
    misses = np.abs(target - np.nanmean(block, axis=1))
    if misses.mean() > LARGEST_ROUNDING * target.std():
        return False
    slack = _slack(target, np.positive) + np.median(rounding_steps(block[~np.isnan(block)])) / 2
    return bool((misses <= 1.2 * slack + 1e-7 * target.std()).all())


def is_class_of(codes: np.ndarray, target: np.ndarray) -> bool:
    """Return whether a few classes, such as pass and fail, are cuts through the target's range.

    Two materials whose values lie far apart also divide the range, but they leave a gap between them.
    """
    codes, target = _known(codes, target)
    classes = sorted((target[codes == code] for code in np.unique(codes)[: MOST_CLASSES + 1]), key=np.min)
    if not 2 <= len(classes) <= MOST_CLASSES or len(target) < 20 or min(map(len, classes)) < 3:
        return False
    return all(
        0 < above.min() - below.max() < 0.25 * min(np.ptp(below), np.ptp(above))
        and above.min() - below.max() < 5 * np.ptp([*below, *above]) / (len(below) + len(above))
        for below, above in pairwise(classes)
    )


def is_error_bar_of(values: np.ndarray, target: np.ndarray, least_correlation: float) -> bool:
    """Return whether the values are small beside the target, and grow in proportion to it."""
    values, target = _known(values, np.abs(target))
    positive = (values > 0) & (target > 0)
    if (values < 0).any() or positive.mean() < 0.8 or len(np.unique(values[positive])) < FEWEST_VALUES:
        return False
    bars, sizes = np.log(values[positive]), np.log(target[positive])
    if not np.ptp(sizes) or np.median(bars - sizes) > np.log(0.3):
        return False
    return bool(np.corrcoef(bars, sizes)[0, 1] > least_correlation and 0.6 < np.polyfit(sizes, bars, 1)[0] < 1.4)


def rounding_steps(values: np.ndarray) -> np.ndarray:
    """Return the size of each value's last digit, whether the column has fixed decimals or fixed figures.

    >>> rounding_steps(np.array([1.25, 10.5, 230.0])).round(6).tolist()
    [0.01, 0.1, 1.0]
    """
    size = np.abs(values[values != 0])
    if not len(size):
        return np.zeros(len(values))
    leading = 10 ** np.floor(np.log10(size) + 1e-9)
    scaled = (size / leading)[:, None] * 10.0 ** np.arange(7)
    whole = np.column_stack([np.abs(scaled - scaled.round()) < 1e-6, np.ones(len(size), bool)])
    further_figures = whole.argmax(axis=1)
    steps = np.full(len(values), np.min(leading / 10.0**further_figures))
    steps[values != 0] = np.maximum(steps[0], leading / 10.0 ** further_figures.max())
    return steps


def _known(*columns: np.ndarray) -> np.ndarray:
    """Return the columns without the rows that have a gap, and with no more rows than the judgement needs."""
    stacked = np.array(columns, dtype=float)
    stacked = stacked[:, ~np.isnan(stacked).any(axis=0)]
    return stacked[:, :: stacked.shape[1] // MOST_VALUES + 1]


def _is_setting(values: np.ndarray) -> bool:
    """Values that somebody chose are evenly spaced, and were not rounded."""
    steps = np.diff(np.unique(values))
    return len(steps) < 2 or bool(np.ptp(steps) < 1e-6 * steps.max())


def _is_linear(values: np.ndarray, own: Scale, columns: list[np.ndarray], scale: Scale) -> bool:
    """Return whether `own(values)` is linear in the columns on their `scale`, but for the rounding of them all."""
    with np.errstate(all="ignore"):
        left, right = own(values), np.column_stack([scale(column) for column in columns])
    if not (np.isfinite(left).all() and np.isfinite(right).all() and left.std() and right.std(axis=0).all()):
        return False
    spreads = right.std(axis=0)
    design = np.column_stack([(right - right.mean(axis=0)) / spreads, np.ones(len(left))])
    coefficients = np.linalg.lstsq(design, left)[0]
    if np.std(left - design @ coefficients) > LARGEST_ROUNDING * left.std():
        return False
    slack = _slack(values, own) + 1e-7 * left.std()
    for column, slope in zip(columns, np.abs(coefficients[:-1] / spreads), strict=True):
        slack += slope * _slack(column, scale)
    # Rounding by up to the slack has a mean square of a third of the slack's square, at most.
    weighted = design / slack[:, None]
    misses = left / slack - weighted @ np.linalg.lstsq(weighted, left / slack)[0]
    return bool(np.mean(misses**2) < 0.5 and np.abs(misses).max() < 1.5)


def _slack(values: np.ndarray, scale: Scale) -> np.ndarray:
    half = 0.0 if _is_setting(values) else rounding_steps(values) / 2
    return np.abs(scale(values + np.copysign(half, values)) - scale(values))


def _same_order(values: np.ndarray, target: np.ndarray) -> bool:
    """A series in time may rise without a slip too, but its rows stand in that order."""
    falls = np.mean(np.diff(values) < 0)
    if len(np.unique(values)) < PERFECTLY_RANKED or _is_setting(values) or not 0.2 < falls < 0.8:
        return False
    return any((np.diff(x[np.lexsort([x, target])]) >= 0).all() for x in (values, -values))
