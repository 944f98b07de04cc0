"""Lumping a mixture's minor parts into Others, where the table is too small to give each a coefficient."""

from itertools import product

import numpy as np
from scipy.special import fdtri

from nearfield.models.polynomial import Terms

# With this many rows for each part, every part keeps its own coefficient.
ROWS_PER_PART = 3
# A minor part averages less than this share of the mixture, and varies by less than the next.
MINOR_MEAN, MINOR_RANGE = 0.05, 0.02
SIGNIFICANCE = 0.005

Lumps = list[list[int]]
"""The columns that add up to each column of a smaller matrix."""


def lump_minor_parts(X: np.ndarray, y: np.ndarray, parts: np.ndarray) -> Lumps:
    """Return each column by itself, but the minor `parts` together and last, save those with a clear effect."""
    minor = []
    if len(X) < ROWS_PER_PART * parts.sum():
        shares = X / (X @ parts).mean()
        ordered = np.sort(shares, axis=0)
        # One row alone cannot show an effect, since any error in it would pass for one.
        spans = np.minimum(ordered[-1] - ordered[1], ordered[-2] - ordered[0]) if len(X) > 2 else 0
        minor = np.flatnonzero(parts & (shares.mean(axis=0) < MINOR_MEAN) & (spans < MINOR_RANGE)).tolist()
    while len(minor) > 1:
        design = summed(X, _lumps(X.shape[1], minor))
        freedom = len(X) - design.shape[1] - 1
        rest = np.column_stack([y, X[:, minor]])
        residuals, *others = (rest - design @ np.linalg.lstsq(design, rest)[0]).T
        # What a trace adds to the other columns is only its rounding.
        sizes = [x @ x if np.ptp(x) > MINOR_RANGE / 10 * (X @ parts).mean() else np.inf for x in others]
        gains = (np.array(others) @ residuals) ** 2 / sizes
        variance = (residuals @ residuals - gains.max()) / max(freedom, 1)
        if freedom < 1 or gains.max() <= fdtri(1, freedom, 1 - SIGNIFICANCE) * variance:
            break
        del minor[gains.argmax()]
    return _lumps(X.shape[1], minor)


def summed(X: np.ndarray, lumps: Lumps) -> np.ndarray:
    return X if len(lumps) == X.shape[1] else np.column_stack([X[:, lump].sum(axis=1) for lump in lumps])


def spelt_out(terms: Terms, coefficients: np.ndarray, lumps: Lumps) -> tuple[Terms, np.ndarray]:
    """Return a polynomial in the lumps as one in the columns.

    >>> spelt_out([[0], [1], [0, 1]], np.array([1.0, 2, 3]), [[1], [0, 2]])
    ([[1], [0], [2], [0, 1], [1, 2]], array([1., 2., 2., 3., 3.]))
    """
    plain: dict[tuple[int, ...], float] = {}
    for term, coefficient in zip(terms, coefficients, strict=True):
        for factors in product(*(lumps[column] for column in term)):
            key = tuple(sorted(factors))
            plain[key] = plain.get(key, 0.0) + coefficient
    return [list(key) for key in plain], np.array(list(plain.values()))


def _lumps(columns: int, minor: list[int]) -> Lumps:
    minor = minor if len(minor) > 1 else []
    return [[column] for column in range(columns) if column not in minor] + ([minor] if minor else [])
