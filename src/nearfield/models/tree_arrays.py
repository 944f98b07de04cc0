"""A regression tree as flat arrays, the same whichever library grew it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tree:
    """One entry per node, with the root at 0. A leaf has `left`, `right` and `feature` of -1, and holds a `value`.

    A row goes left where x[feature] <= threshold, compared in double precision, and a NaN where `missing_left`.
    """

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    value: np.ndarray


def double_threshold(single: np.ndarray) -> np.ndarray:
    """Return the largest doubles that round to at most `single`, for libraries that compare in single precision.

    >>> threshold = double_threshold(np.float32([0.1]))
    >>> (np.float32([threshold[0], np.nextafter(threshold[0], 1)]) <= np.float32(0.1)).tolist()
    [True, False]
    """
    midway = (single.astype(float) + np.nextafter(single, np.float32(np.inf)).astype(float)) / 2
    return np.where(midway.astype(np.float32) <= single, midway, np.nextafter(midway, -np.inf))
