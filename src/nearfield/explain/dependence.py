"""A feature's effect averaged over a table: partial dependence, and accumulated local effects (ALE)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from nearfield.explain.effort import THOROUGH
from nearfield.explain.samples import representative
from nearfield.explain.sampling import Function
from nearfield.models.features import FeatureSpace
from nearfield.models.precision import single_precision

STEPS = 13
ROWS_PER_STEP = 24
HISTOGRAM_BARS = 20
Move = Callable[[np.ndarray, int, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class LocalSteps:
    """Rows moved to the lower end of their own step of a grid, followed by the same rows moved to its upper end."""

    X: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, move: Move, X: np.ndarray, column: int, values: np.ndarray, grid: np.ndarray) -> Self:
        """`values` is the column in shown units, and `grid` holds two or more of them."""
        order = np.random.default_rng(0).permutation(len(X))
        values = values[order]
        within = [order[(low <= values) & (values <= high)][:ROWS_PER_STEP] for low, high in pairwise(grid)]
        rows, steps = X[np.concatenate(within)], np.repeat(np.arange(len(within)), list(map(len, within)))
        return cls(np.vstack([move(rows, column, grid[steps]), move(rows, column, grid[steps + 1])]), steps)

    def accumulate(self, output: np.ndarray) -> np.ndarray:
        """Return the effect at each point of the grid, from 0 at the first, given the output at each row of `X`."""
        lower, upper = np.split(output, 2)
        return np.append(0, np.cumsum(np.bincount(self.steps, upper - lower) / np.bincount(self.steps)))


@single_precision()
def dependence(
    function: Function,
    space: FeatureSpace,
    X: np.ndarray,
    columns: list[int],
    untied: bool = False,
    rows: int = THOROUGH.averaged_rows,
) -> pd.DataFrame:
    """Return `partial` dependence and `accumulated` effects at each `value` (in shown units) of each `column`.

    Partial dependence gives every row each value, however unlike its own. Accumulated effects move a row only across
    its own step of the grid, and are shifted to the same mean. With `untied`, only a mixture's total is kept.
    """
    move = partial(FeatureSpace.move, space) if untied else space.move
    shown, sample, curves = space.shown(X), X[representative(space, X, rows)], []
    for column in columns:
        values, category = shown[:, column], space.features[column].kind == "category"
        grid = np.unique(values[values >= 0]) if category else grid_of(values)
        moved = move(np.tile(sample, (len(grid), 1)), column, grid.repeat(len(sample)))
        means = function(moved).reshape(len(grid), -1).mean(axis=1)
        accumulated = np.full(len(grid), np.nan)
        if not category and len(grid) > 1:
            local = LocalSteps.of(move, X, column, values, grid)
            accumulated = local.accumulate(function(local.X))
            accumulated += np.nanmean(np.interp(values, grid, means - accumulated))
        curves.append(pd.DataFrame({"column": column, "value": grid, "partial": means, "accumulated": accumulated}))
    return pd.concat(curves, ignore_index=True)


def grid_of(values: np.ndarray, steps: int = STEPS) -> np.ndarray:
    """Return values that occur, so that a count stays whole, spread over all but the outermost 1% of the rows."""
    distinct, (low, high) = np.unique(values[~np.isnan(values)]), np.nanpercentile(values, [1, 99])
    usual = distinct[(low <= distinct) & (distinct <= high)]
    return np.unique(np.quantile(usual if len(usual) > 1 else distinct, np.linspace(0, 1, steps), method="nearest"))


def histograms(space: FeatureSpace, X: np.ndarray, columns: list[int]) -> pd.DataFrame:
    """Return how many `rows` lie between `low` and `high` (in shown units) along each numeric `column`'s grid."""
    shown, bars = space.shown(X), [pd.DataFrame({"column": np.array([], int), "low": [], "high": [], "rows": []})]
    for column in np.setdiff1d(columns, space.columns("category")):
        values, log = shown[:, column], space.features[column].log
        values = values[values > 0 if log else ~np.isnan(values)]
        if len(values) and np.ptp(grid := grid_of(values)) > 1e-9 * np.abs(values).max():
            edges = (np.geomspace if log else np.linspace)(grid[0], grid[-1], HISTOGRAM_BARS + 1)
            rows = np.histogram(values, edges)[0]
            bars.append(pd.DataFrame({"column": column, "low": edges[:-1], "high": edges[1:], "rows": rows}))
    return pd.concat(bars, ignore_index=True)
