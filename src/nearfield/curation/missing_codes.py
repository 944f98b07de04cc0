"""Numbers that stand for "missing", such as -9999."""

import re

import numpy as np

# Coded levels, charges and logarithms are small, and rightly include -1.
LARGEST_CODED_LEVEL = 8
_NINES = re.compile(r"9{3,}(\.\d+)?")


def missing_code(values: np.ndarray, signed: bool) -> float | None:
    """Return the value that cannot be a measurement beside the others. A `signed` quantity may well be negative.

    >>> missing_code(np.array([0.4, 0.5, -1, 0.6]), False), missing_code(np.array([1, 2, -1, 3.0]), False)
    (-1.0, None)
    """
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 3:
        return None
    lowest, highest = float(distinct[0]), float(distinct[-1])
    if _is_nines(highest) and highest > 10 * np.abs(distinct[:-1]).max():
        return highest
    rest = distinct[1:]
    far = rest[0] - lowest > np.ptp(rest)
    if _is_nines(-lowest) and (far or rest[0] >= 0):
        return lowest
    if lowest >= 0 or rest[0] < 0 or lowest % 1:
        return None
    if lowest in (-1, -9, -99):
        few_levels = len(rest) <= LARGEST_CODED_LEVEL and (signed or not far)
        levels = lowest == -1 and rest[-1] <= LARGEST_CODED_LEVEL and (few_levels or not (rest % 0.5).any())
        return None if levels or (signed and not far) else lowest
    return lowest if -lowest > 10 * rest[-1] and not signed else None


def _is_nines(value: float) -> bool:
    return _NINES.fullmatch(f"{value:.12g}") is not None
