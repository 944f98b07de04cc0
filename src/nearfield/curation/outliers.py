"""Screens for rows that stand far from all the others."""

import numpy as np

TAIL = 0.02
# In a smaller table, or where more rows than this share stand out, the outlying rows are the design.
FEWEST_ROWS, LARGEST_SHARE = 80, 0.15
MISFIT_DEVIATIONS = 4.0
MISFIT = "gross misfit: every model misses it by over 4 standard deviations"


def extreme_values(X: np.ndarray, least_excess: float = 0.0) -> np.ndarray:
    """Return which cells lie beyond their column's central 96% by over half its width, and by over `least_excess`."""
    low = np.quantile(X, TAIL, axis=0, method="higher")
    high = np.quantile(X, 1 - TAIL, axis=0, method="lower")
    reach = np.maximum((high - low) / 2, least_excess)
    extreme = (low - reach > X) | (high + reach < X)
    designed = len(X) <= FEWEST_ROWS or extreme.any(axis=1).mean() > LARGEST_SHARE
    return np.zeros_like(extreme) if designed else extreme


def gross_misfits(errors: np.ndarray) -> np.ndarray:
    """Return which rows every model (a column of held-out `errors`) misses on one side by 4 standard deviations."""
    standardised = errors / np.maximum(errors.std(axis=0), np.finfo(float).tiny)
    return (standardised > MISFIT_DEVIATIONS).all(axis=1) | (standardised < -MISFIT_DEVIATIONS).all(axis=1)
