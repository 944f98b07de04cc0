"""One-dimensional effects: from one row, move one feature at a time, with whatever is tied to it following."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nearfield.models.encoded import log_floor
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import MOST_MATRIX_SAMPLES
from nearfield.models.lumps import MINOR_RANGE
from nearfield.validation.applicability import TRACE
from nearfield.validation.splits import materials

PERCENTILES = [15, 85]
STEPS = 15
LEVEL = 0.9
# As a share of the largest effect.
LEAST_EFFECT = 0.05


@dataclass(frozen=True)
class Traces:
    """The points `X` on every trace from `centre`, with the column moved and its value in shown units."""

    space: FeatureSpace
    centre: np.ndarray
    X: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, space: FeatureSpace, centre: np.ndarray, table: np.ndarray, columns: list[int]) -> Self:
        """Move each of `columns` between its percentiles in `table`, or a category through its levels.

        In a small table, a feature moves over its whole range: a design may vary it in only two rows.
        """
        shown, designed = space.shown(table), materials(space, table).max() < MOST_MATRIX_SAMPLES
        grids = [_grid(space, column, shown[:, column], designed) for column in columns]
        points = [
            space.move(centre.repeat(len(grid), axis=0), column, grid)
            for column, grid in zip(columns, grids, strict=True)
        ]
        return cls(space, centre, np.vstack(points), np.repeat(columns, list(map(len, grids))), np.concatenate(grids))

    def effects(self, output: np.ndarray, refitted: np.ndarray) -> pd.DataFrame:
        """Rank and group the features, given the `output` at each point, and each refit's change from the centre.

        The parts of a mixture share a unit, so they come first, by the size of their slope. The others follow, by the
        size of their change. Last are minor parts without a clear effect: over a short range, any slope is possible.
        """
        rows = []
        for column in np.unique(self.columns):
            feature, on = self.space.features[column], self.columns == column
            values, curve = self.values[on], output[on]
            if feature.kind == "category":
                ends, low, high, slope = (curve.argmin(), curve.argmax()), np.nan, np.nan, np.nan
            else:
                ends, low, high = (0, -1), values[0], values[-1]
                slope = np.polyfit(np.linspace(0, 1, len(curve)), curve, 1)[0]
                slope /= np.log10(high / low) if feature.log else high - low
            changes = refitted[:, on][:, ends[1]] - refitted[:, on][:, ends[0]]
            change, swing = curve[ends[1]] - curve[ends[0]], np.ptp(curve)
            turns = abs(change) < swing / 2 and not swing <= 2 * jackknife(refitted[:, on]).max()
            unit = self.space.shown_units[column]
            rows.append((feature.name, unit, low, high, slope, change, jackknife(changes), swing, turns, feature.kind))
        names = ["feature", "unit", "low", "high", "slope", "change", "margin", "swing", "turns", "kind"]
        table = pd.DataFrame(rows, columns=names)
        mixed = table["kind"] == "fraction"
        whole = self.space.shown(self.centre)[0, self.space.columns("fraction")].sum()
        span = (table["high"] - table["low"]) / (whole or 1.0)
        table.insert(1, "effect", _groups(table, mixed & (span < TRACE)))
        faint = mixed & ((table["effect"] == "little effect") | ((table["effect"] == "unclear") & (span < MINOR_RANGE)))
        size = table["slope"].where(mixed & ~faint, table["change"]).abs()
        order = np.lexsort([-size.to_numpy(), ~mixed, faint])
        return table.iloc[order].drop(columns=["swing", "turns", "kind"]).reset_index(drop=True)


def jackknife(refitted: np.ndarray) -> np.ndarray:
    """Return the half-width of an estimate's 90% interval, from its values (along axis 0) with each fold left out.

    The refits share most of their rows, so their plain spread would be too narrow. NaN without refits.
    """
    from scipy.stats import t

    folds = len(refitted)
    if folds < 2:
        return np.full(refitted.shape[1:], np.nan)[()]
    return t.ppf(0.5 + LEVEL / 2, folds - 1) * np.sqrt(folds - 1) * refitted.std(axis=0)


def usual_range(values: np.ndarray) -> tuple[float, float]:
    """Return the 15th and 85th percentiles. Where most rows share one value, reach from it into the others.

    >>> usual_range(np.array([0.0] * 90 + [2.0] * 9 + [9.0]))
    (0.0, 2.0)
    """
    low, high = np.nanpercentile(values, PERCENTILES)
    if not _differ(low, high) and len(others := values[_differ(values, low)]):
        ends = [low, *np.percentile(others, PERCENTILES)]
        low, high = min(ends), max(ends)
    return float(low), float(high)


def _whole_range(values: np.ndarray) -> tuple[float, float]:
    return float(np.nanmin(values)), float(np.nanmax(values))


def _differ(a: np.ndarray, b: float) -> np.ndarray:
    return np.abs(a - b) > 1e-9 * abs(b)


def _grid(space: FeatureSpace, column: int, values: np.ndarray, designed: bool) -> np.ndarray:
    feature, reach = space.features[column], _whole_range if designed else usual_range
    if feature.kind == "category":
        return np.unique(values[values >= 0])
    if feature.log:
        return np.geomspace(*reach(np.maximum(values, log_floor(values))), STEPS)
    low, high = reach(values)
    if high - low < STEPS and not np.nansum(values % 1):
        return np.arange(np.floor(low), np.ceil(high) + 1)  # a count stays whole
    return np.linspace(low, high, STEPS)


def _groups(table: pd.DataFrame, hardly_varies: pd.Series) -> np.ndarray:
    size, least = table["change"].abs(), LEAST_EFFECT * table["swing"].max()
    groups = {
        "little effect": np.fmax(table["swing"], table["margin"]) <= least,
        "rises and falls": table["turns"] & ~hardly_varies,
        "unclear": (size <= table["margin"]) | hardly_varies,
        "differs by level": table["kind"] == "category",
        "raises": table["change"] > 0,
    }
    return np.select(list(groups.values()), list(groups), "lowers")
