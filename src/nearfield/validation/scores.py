"""Measures of a model's errors. A prediction beyond a censored row's bound counts as right."""

import numpy as np
import pandas as pd

from nearfield.models.fitting import Folds, errors

LEAST_GAIN = 0.03
# With few groups, or errors that lie in a few rows, no gain is certain group by group. One this large counts anyway,
# if shuffled rows almost never follow the predictions as closely.
LARGE_GAIN = 0.25
SHUFFLES, MOST_SHUFFLED_ROWS = 300, 2000


def scores(y: np.ndarray, predicted: np.ndarray, censoring: np.ndarray | None = None) -> dict[str, float]:
    """Return the mean absolute error, the root mean square error and R² about the mean of y."""
    error = errors(y, predicted, censoring)
    mean_square = float(np.mean(error**2))
    r2 = 1 - mean_square / float(np.var(y)) if np.ptp(y) else np.nan
    return {"mae": float(np.mean(np.abs(error))), "rmse": mean_square**0.5, "r2": r2}


def covered(y: np.ndarray, lower: np.ndarray, upper: np.ndarray, censoring: np.ndarray) -> np.ndarray:
    """Return whether each interval holds its measurement, or reaches past its bound."""
    return ((lower <= y) | (censoring > 0)) & ((y <= upper) | (censoring < 0))


def constant_predictions(y: np.ndarray, folds: Folds) -> np.ndarray:
    """Predict each fold by the median of its training rows: the constant with the least absolute error."""
    predicted = np.empty(len(y))
    for train, test in folds:
        predicted[test] = np.median(y[train])
    return predicted


def beats_constant(y: np.ndarray, predicted: np.ndarray, censoring: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether held-out predictions have skill: they beat a constant by more than chance."""
    from scipy.stats import t

    constant = np.abs(errors(y, np.full(len(y), np.median(y)), censoring))
    gain = constant - np.abs(errors(y, predicted, censoring))
    standard_error, freedom = _standard_error(gain, groups)
    if gain.mean() > max(LEAST_GAIN * constant.mean(), t.ppf(0.95, freedom) * standard_error):
        return True
    squares = [np.sum(errors(y, x, censoring) ** 2) for x in (predicted, np.full(len(y), y.mean()))]
    large = gain.mean() > LARGE_GAIN * constant.mean() or squares[0] < (1 - LARGE_GAIN) * squares[1]
    return bool(large and _follows(y, predicted))


def falls_short(inside: np.ndarray, groups: np.ndarray, level: float) -> bool:
    """Return whether fewer intervals held than `level` by more than chance, given that a group's rows miss together."""
    from scipy.stats import t

    standard_error, freedom = _standard_error(inside.astype(float), groups)
    standard_error = max(standard_error, np.sqrt(level * (1 - level) / len(inside)))
    return bool(inside.mean() + 0.5 / len(inside) < level - t.ppf(0.95, freedom) * standard_error)


def _standard_error(values: np.ndarray, groups: np.ndarray) -> tuple[float, int]:
    """Return the standard error of the mean, counting group by group, and its degrees of freedom."""
    codes = np.unique(groups, return_inverse=True)[1]
    freedom = max(int(codes.max()), 1)
    squares = np.sum(np.bincount(codes, values - values.mean()) ** 2)
    return float(np.sqrt(squares * (freedom + 1) / freedom) / len(values)), freedom


def _follows(y: np.ndarray, predicted: np.ndarray) -> bool:
    """Return whether at most 1% of shuffles of y are as well correlated with the predictions."""
    step = len(y) // MOST_SHUFFLED_ROWS + 1
    y, centred = y[::step], predicted[::step] - predicted[::step].mean()
    shuffled = np.random.default_rng(0).permuted(np.tile(y, (SHUFFLES, 1)), axis=1)
    return bool(np.mean(shuffled @ centred >= y @ centred) <= 0.01)


def pass_fail_rates(passed: np.ndarray, good: np.ndarray) -> dict[str, float]:
    """Return the share of failing rows that were passed, and of good rows that were refused."""
    return {
        "false_pass": float(passed[~good].mean()) if (~good).any() else np.nan,
        "false_fail": float((~passed[good]).mean()) if good.any() else np.nan,
    }


def bias_by_band(y: np.ndarray, predicted: np.ndarray, along: np.ndarray, bands: int = 6) -> pd.DataFrame:
    """Return the mean of predicted minus measured, with its standard error, in equally filled bands of `along`."""
    rows = pd.DataFrame({"along": along, "bias": predicted - y})
    banded = rows.groupby(pd.qcut(rows["along"].rank(method="min"), bands, duplicates="drop"), observed=True)
    return banded.agg(
        low=("along", "min"),
        high=("along", "max"),
        middle=("along", "median"),
        rows=("bias", "size"),
        bias=("bias", "mean"),
        standard_error=("bias", "sem"),
    ).reset_index(drop=True)


def point_density(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return how crowded a scatter is around each point, from 0 to 1."""
    from scipy.ndimage import gaussian_filter
    from scipy.stats import binned_statistic_2d

    grid = binned_statistic_2d(x, y, None, "count", bins=60, expand_binnumbers=True)
    density = gaussian_filter(grid.statistic, 2.5)[tuple(grid.binnumber - 1)]
    return density / density.max()
