"""Possible experiments: measured ones, moved within bounds, and rounded as a laboratory would."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nearfield.decide.polytope import Polytope
from nearfield.errors import InputError
from nearfield.models.features import FeatureSpace
from nearfield.tables.headers import header_key, join_header, split_header

Allowed = tuple[float | None, float | None] | float | str | Sequence[str]
"""A range with either end open, one value, or the names that may be used."""

ROUNDING = 1e-9
EXTREME_SHARE = 0.01
MIXTURE_STEPS = 10_000


def as_range(name: str, allowed: Allowed) -> tuple[float, float]:
    ends = (allowed, allowed) if isinstance(allowed, str | float | int) else allowed
    try:
        low, high = (
            default if end is None else float(end) for end, default in zip(ends, (-np.inf, np.inf), strict=True)
        )
    except ValueError:
        low = high = np.nan
    if not (low <= high and np.isfinite([low, high]).any()):
        raise InputError(f'The bound on "{name}" is not a range. Give LOW:HIGH with the lower first, or one value.')
    return low, high


def as_names(allowed: Allowed) -> list[str]:
    names = [allowed] if isinstance(allowed, str | float | int) else allowed
    return [f"{name:g}" if isinstance(name, float) else str(name) for name in names]


def within(values: np.ndarray, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
    return ~(values < low - ROUNDING * np.abs(low)) & ~(values > high + ROUNDING * np.abs(high))


@dataclass(frozen=True, eq=False)
class Region:
    """Each feature's range in shown units, and each category's allowed codes. The user bounded those `asked`."""

    space: FeatureSpace
    low: np.ndarray
    high: np.ndarray
    levels: dict[int, list[int]]
    asked: np.ndarray

    @classmethod
    def of(cls, space: FeatureSpace, X: np.ndarray, bounds: Mapping[str, Allowed]) -> Self:
        """Cover the rows X but for a few extremes, which may be misprints. A bounded feature's open end covers all."""
        shown = pd.DataFrame(space.shown(X))
        low = shown.quantile(EXTREME_SHARE, interpolation="lower").to_numpy(copy=True)
        high = shown.quantile(1 - EXTREME_SHARE, interpolation="higher").to_numpy(copy=True)
        levels, asked = {}, np.zeros(len(low), bool)
        for name, allowed in bounds.items():
            column = _column(space, name)
            feature, asked[column] = space.features[column], True
            if feature.kind == "category":
                levels[column] = [position_of(text, feature.levels, name) for text in as_names(allowed)]
                continue
            least, most = as_range(name, allowed)
            low[column], high[column] = shown[column].min(), shown[column].max()
            if least > 10 * abs(high[column]) or (low[column] > 0 and 0 < most < low[column] / 10 and not feature.log):
                span = f"{low[column]:.4g} to {high[column]:.4g} {space.shown_units[column]}".strip()
                raise InputError(f'The bound on "{name}" is far from every measured value, {span}. Check its unit.')
            low[column] = least if least > -np.inf else min(low[column], most)
            high[column] = most if most < np.inf else max(high[column], least)
            low[column] = max(low[column], 0) if feature.kind == "fraction" or feature.log else low[column]
        return cls(space, low, high, levels, asked)

    def holds(self, X: np.ndarray) -> np.ndarray:
        """Only the features that the user bounded are held."""
        shown = self.space.shown(X)
        inside = (within(shown, self.low, self.high) & ~np.isnan(shown))[:, self.asked].all(axis=1)
        return inside & np.all([np.isin(X[:, column], codes) for column, codes in self.levels.items()], axis=0)


def propose(
    region: Region, measured: np.ndarray, free: list[int], count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the `free` features of possible experiments, as a table.

    Each starts from a measured row, so that features which go together still do, and then has one feature set anew.
    """
    space = region.space
    X = measured[rng.integers(len(measured), size=count)]
    picked = rng.choice(free, count) if free else np.empty(0)
    for column in free:
        values = space.shown(X)[:, column]
        redrawn = (picked == column) | np.isnan(values)
        if region.asked[column]:
            redrawn |= ~within(values, region.low[column], region.high[column]) | (column in region.levels)
        if redrawn.any() and not np.isnan(region.low[column]):
            X[redrawn] = space.move(X[redrawn], column, _draw(region, measured, column, int(redrawn.sum()), rng))
    shown, known = space.shown(X), space.shown(measured)
    table = {}
    for column in free:
        feature, values = space.features[column], shown[:, column]
        if feature.kind == "category":
            table[feature.name] = np.array(feature.levels)[values.astype(int)]
        else:
            ends = region.low[column], region.high[column]
            rounded = np.clip(_rounded(values, known[:, column], feature.log), *ends)
            table[join_header(feature.name, space.shown_units[column])] = rounded
    return pd.DataFrame(table, index=range(count))


def with_whole_mixtures(region: Region, drawn: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Return experiments in all features, with the parts of any mixture summing to 1 within their ranges."""
    if not (parts := region.space.columns("fraction")):
        return drawn
    # The ranges are rounded outwards, so that a part which never varied can be printed.
    low = np.floor((MIXTURE_STEPS * region.low[parts]).round(6)) / MIXTURE_STEPS
    high = np.ceil((MIXTURE_STEPS * region.high[parts]).round(6)) / MIXTURE_STEPS
    names, each = list(drawn.columns[parts]), np.eye(len(parts))
    polytope = Polytope(np.vstack([each - low[:, None], high[:, None] - each]), 2 * names)
    if not low.sum() - ROUNDING <= 1 <= high.sum() + ROUNDING:
        return drawn[:0]
    shares = polytope.snapped(polytope.sample_near(drawn[names].to_numpy(float), rng), MIXTURE_STEPS)
    return drawn.assign(**dict(zip(names, shares.T, strict=True))).dropna(subset=names)


def position_of(text: str, names: Sequence[str], what: str) -> int:
    keys = [header_key(name) for name in names]
    if text not in names and header_key(text) not in keys:
        raise InputError(f'The model has no {what} "{text}". Choose from: {", ".join(names)}.')
    return list(names).index(text) if text in names else keys.index(header_key(text))


def _column(space: FeatureSpace, name: str) -> int:
    bare = [split_header(feature)[0] for feature in space.names]
    return space.names.index(name) if name in space.names else position_of(name, bare, "feature")


def _draw(region: Region, measured: np.ndarray, column: int, count: int, rng: np.random.Generator) -> np.ndarray:
    feature, low, high = region.space.features[column], region.low[column], region.high[column]
    if feature.kind == "category":
        return rng.choice(region.levels.get(column, len(feature.levels)), count)
    if feature.log and high > 0:
        known = region.space.shown(measured)[:, column]
        return np.exp(rng.uniform(np.log(low or np.min(known[known > 0], initial=high)), np.log(high), count))
    return rng.uniform(low, high, count)


def _rounded(values: np.ndarray, known: np.ndarray, log: bool) -> np.ndarray:
    """Keep about a hundredth of the measured range, and whole numbers if all measured values are."""
    known = known[~np.isnan(known)]
    if log or not len(known) or not np.ptp(known):
        return np.array([float(f"{value:.{2 if log else 6}g}") for value in values])
    decimals = 1 - int(np.floor(np.log10(np.ptp(known))))
    return values.round(min(decimals, 0) if (known == known.round()).all() else decimals)
