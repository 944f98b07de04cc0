"""Possible glasses like the measured ones, in the region that bounds on oxides and on their sums and ratios leave."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from nearfield.decide.proposals import Allowed, Region, as_range, propose
from nearfield.errors import InputError
from nearfield.materials.glass.reader import GlassSpace
from nearfield.materials.glass.region import GlassRegion, region_of
from nearfield.materials.limits_schema import MinMax
from nearfield.models.features import FeatureSpace


def propose_glasses(
    space: FeatureSpace, measured: np.ndarray, bounds: Mapping[str, Allowed], count: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, Callable[[np.ndarray], np.ndarray]]:
    """Return blends of measured glasses, each with one oxide or condition set anew and brought into the region."""
    assert isinstance(space, GlassSpace)
    sums = {key: x for key, x in bounds.items() if _is_sum(key, space)}
    ranges = Region.of(space, measured, {key: x for key, x in bounds.items() if key not in sums})
    region, oxides = _region(space, ranges, sums), len(space.oxides)
    blends, others = measured[rng.integers(len(measured), size=(2, count))]
    blends[:, :oxides] += rng.uniform(0, 0.5, (count, 1)) * (others - blends)[:, :oxides]
    drawn = propose(ranges, blends, list(range(len(space.features))), count, rng)
    glasses = region.draw(count, rng, near=drawn.iloc[:, :oxides].to_numpy() / 100)
    return glasses.join(drawn.iloc[:, oxides:]), ranges.holds


def _region(space: GlassSpace, ranges: Region, sums: Mapping[str, Allowed]) -> GlassRegion:
    """A measured range is rounded outwards, so that it can be printed."""
    bounds = {}
    for oxide, low, high in zip(space.oxides, ranges.low.round(9), ranges.high.round(9), strict=False):
        is_fixed = low == high and ranges.asked[space.names.index(oxide)]
        ends = (low, high) if is_fixed else (np.floor(round(100 * low, 6)) / 100, np.ceil(round(100 * high, 6)) / 100)
        bounds[oxide] = MinMax(min=ends[0], max=ends[1])
    for text, allowed in sums.items():
        least, most = (end if np.isfinite(end) else None for end in as_range(text, allowed))
        bounds[text] = MinMax(min=least, max=most)
    try:
        return region_of(space.oxides, space.shown_basis, bounds)
    except InputError as error:
        raise InputError(f"`bounds`: {error} An oxide stays in its measured range unless you bound it.") from None


def _is_sum(text: str, space: FeatureSpace) -> bool:
    return not any(name.startswith(text) for name in space.names) and any(sign in text for sign in "+-/")
