"""Predicting for a laboratory that is in the table: its offset, and the errors that are left within it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nearfield.model.dataset import Dataset
from nearfield.models.fitting import errors
from nearfield.validation.intervals import Intervals, calibrate
from nearfield.validation.neighbours import Neighbours
from nearfield.validation.splits import materials

# A source's scatter is taken as that of all sources until it has shown its own in about this many rows.
PRIOR_ROWS = 8.0
# In mean absolute deviations from the source's median. A misprint must not move its offset.
LARGEST_RESIDUAL = 4.0


@dataclass(frozen=True)
class OwnSources:
    """Each source's offset from the model, and the factor on `intervals` that its own scatter calls for.

    `held_out` is each row as predicted with the offset that its source's other samples show, and `distance` is its
    distance from all other rows. The `intervals` are calibrated on those.
    """

    offsets: np.ndarray
    factors: np.ndarray
    intervals: Intervals
    held_out: np.ndarray
    distance: np.ndarray

    @classmethod
    def of(
        cls, data: Dataset, fitted: np.ndarray, held_out: np.ndarray, neighbours: Neighbours, noise: float
    ) -> Self | None:
        """Return None if no two sources have several samples. `fitted` are the final model's values for the rows."""
        if data.sources is None:
            return None
        # Rows without a source have the code -1, and come last.
        sources = data.sources % (len(data.source_names) + 1)
        pool = _Pool(sources, materials(data.space, data.X), data.censoring == 0, len(data.source_names) + 1)
        (counts, other_counts), residuals = pool.sums(np.ones(len(data))), pool.tamed(data.y - held_out)
        if len(np.unique(sources[other_counts > 0])) < 2:
            return None
        sums, other_sums = pool.sums(residuals)
        means = sums / np.maximum(counts, 1)
        within = pool.sums((residuals - means[sources]) ** 2)[0].sum() / np.maximum(counts - 1, 0).sum()
        seen = counts > 0
        between = max(float(np.mean(means[seen] ** 2 - within / counts[seen])), 1e-6 * within)
        prior = within / between if within else 1.0

        def unexplained(count: np.ndarray) -> np.ndarray:
            """The fewer rows a source has, the more of its offset is still unknown."""
            return np.sqrt(1 + 1 / (count + prior))

        corrected = held_out + other_sums / (other_counts + prior)
        misses = errors(data.y, corrected, data.censoring) / unexplained(other_counts)
        usual = float(np.abs(misses).mean()) or 1.0
        sizes, other_sizes = pool.sums(np.abs(misses) / usual)
        misses /= (other_sizes + PRIOR_ROWS) / (other_counts + PRIOR_ROWS)
        # Each row is its own nearest neighbour, at no distance.
        count = neighbours.count
        distance = replace(neighbours, count=count + 1).query(data.X)[0] * (count + 1) / count
        return cls(
            # The final model has seen the source, and has already learnt some of its offset.
            pool.sums(pool.tamed(data.y - fitted))[0] / (counts + prior),
            unexplained(counts) * (sizes + PRIOR_ROWS) / (counts + PRIOR_ROWS),
            calibrate(misses, corrected, distance, data.censoring, pool.samples, noise),
            corrected,
            distance,
        )

    def intervals_of(self, source: int) -> Intervals:
        pooled, factor = self.intervals, float(self.factors[source])
        square = factor**2 * pooled.mean_square_error
        return replace(pooled, above=factor * pooled.above, below=factor * pooled.below, mean_square_error=square)


@dataclass(frozen=True)
class OffsetEstimator:
    estimator: Any
    offset: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator.predict(X) + self.offset


class _Pool:
    """The measured rows of each source. A bound says too little about an offset."""

    def __init__(self, sources: np.ndarray, material: np.ndarray, measured: np.ndarray, count: int) -> None:
        self.sources, self.measured, self.count = sources, measured, count
        self.samples = np.unique(sources * (material.max() + 1) + material, return_inverse=True)[1]

    def sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the sum over each source, and for each row the sum over its source's other samples."""
        values = np.where(self.measured, values, 0.0)
        totals = np.bincount(self.sources, values, self.count)
        return totals, totals[self.sources] - np.bincount(self.samples, values)[self.samples]

    def tamed(self, residuals: np.ndarray) -> np.ndarray:
        from scipy.ndimage import median

        codes = np.unique(self.sources, return_inverse=True)[1]
        centres = median(residuals, codes, np.arange(codes.max() + 1))[codes]
        reach = LARGEST_RESIDUAL * np.abs(residuals - centres).mean()
        return np.clip(residuals, centres - reach, centres + reach)
