"""The statistics by which a least-squares mixture model is usually judged: adjusted R², PRESS and leverage."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import orth

from nearfield.models.scaling import spread


@dataclass(frozen=True)
class LeastSquaresFit:
    """R² is about the mean. `deleted` is each row's error when it is left out, and PRESS their sum of squares."""

    terms: int
    r2: float
    adjusted_r2: float
    press: float
    press_r2: float
    leverage: np.ndarray
    residuals: np.ndarray
    deleted: np.ndarray

    @classmethod
    def of(cls, design: np.ndarray, y: np.ndarray) -> Self:
        """Judge the fit of y to a column for each term, which takes the choice of terms as given."""
        design = design / spread(design)
        span = orth(design, rcond=1e-9)
        leverage, residuals = np.sum(span**2, axis=1), y - span @ (span.T @ y)
        deleted = residuals / np.maximum(1 - leverage, 1e-9)
        # The closed form is 0/0 for a row that alone fixes a coefficient.
        for row in np.flatnonzero(leverage > 1 - 1e-7):
            others = np.arange(len(y)) != row
            deleted[row] = y[row] - design[row] @ np.linalg.lstsq(design[others], y[others], rcond=1e-9)[0]
        total, freedom, press = np.sum((y - y.mean()) ** 2), len(y) - span.shape[1], float(deleted @ deleted)
        r2 = float(1 - residuals @ residuals / total)
        adjusted = 1 - (1 - r2) * (len(y) - 1) / freedom if freedom else np.nan
        return cls(span.shape[1], r2, adjusted, press, float(1 - press / total), leverage, residuals, deleted)
