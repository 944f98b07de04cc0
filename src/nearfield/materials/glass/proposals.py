"""Possible glasses, within bounds on oxides and on their sums and ratios."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from nearfield.decide.proposals import Allowed, Region, as_range, propose, within
from nearfield.materials.glass.expressions import read_expression
from nearfield.models.features import FeatureSpace


def propose_glasses(
    space: FeatureSpace, measured: np.ndarray, bounds: Mapping[str, Allowed], count: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, Callable[[np.ndarray], np.ndarray]]:
    sums = {key: x for key, x in bounds.items() if _is_sum(key, space)}
    region = Region.of(space, measured, {key: x for key, x in bounds.items() if key not in sums})

    def keeps_bounds(X: np.ndarray) -> np.ndarray:
        allowed = region.holds(X)
        for text, ends in sums.items():
            above, below = read_expression(text).weights(space.names)
            amounts = np.nan_to_num(space.shown(X))
            below = below * np.isin(range(len(below)), space.columns("fraction"))
            with np.errstate(divide="ignore", invalid="ignore"):
                values = amounts @ above / (amounts @ below)
            allowed &= within(values, *as_range(text, ends)) & ~np.isnan(values)
        return allowed

    return propose(region, measured, list(range(len(space.features))), count, rng), keeps_bounds


def _is_sum(text: str, space: FeatureSpace) -> bool:
    return not any(name.startswith(text) for name in space.names) and any(sign in text for sign in "+-/")
