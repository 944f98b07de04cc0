"""The glasses that bounds allow. A bound is a vector whose product with a glass is not negative."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nearfield.decide.polytope import Polytope
from nearfield.errors import InputError
from nearfield.materials.glass.expressions import read_expression
from nearfield.materials.glass.oxides import Basis, molar_mass
from nearfield.materials.limits_schema import LimitsFile, MinMax

MOST_COMPONENTS = 40


@dataclass(frozen=True, eq=False)
class Bound:
    """`side` is +1 if the ratio of the sums `above` and `below` may be at most `value`, and -1 if at least."""

    name: str
    above: np.ndarray
    below: np.ndarray
    value: float
    side: int

    @property
    def row(self) -> np.ndarray:
        """Scaled so that its product with a glass is about the fraction by which that glass clears the bound."""
        row = self.side * (self.value * self.below - self.above)
        return row / (np.abs(row).max() or 1.0)


def both_ends(
    name: str, above: np.ndarray, below: np.ndarray, low: float | None, high: float | None, suffix: str
) -> Iterator[Bound]:
    for value, side, words in ((low, -1, "at least"), (high, 1, "at most")):
        if value is not None:
            yield Bound(f"{name} {words} {value:.4g}{suffix}", above, below, value, side)


def read_bounds(bounds: Mapping[str, MinMax], basis: Basis, oxides: list[str], *, by_mass: bool) -> Iterator[Bound]:
    """Return bounds stated on `basis`, for glasses that are given on it too, or else `by_mass`."""
    masses = np.array([molar_mass(oxide) if by_mass and basis == "mol" else 1 for oxide in oxides])
    for text, allowed in bounds.items():
        expression = read_expression(text)
        above, below = expression.weights(oxides)
        unit = "" if expression.denominator else f" {basis}%"
        yield from both_ends(text, above / masses, below / masses, allowed.min, allowed.max, unit)


@dataclass(frozen=True, eq=False)
class GlassRegion:
    """The mixtures of `oxides`, as fractions on `basis`. Amounts are printed in percent, to some `decimals`."""

    oxides: list[str]
    basis: Basis
    polytope: Polytope
    decimals: int

    @cached_property
    def ranges(self) -> np.ndarray:
        """The least and the most of each oxide that all bounds together allow, as two rows."""
        return np.array([self.polytope.corners.min(axis=0), self.polytope.corners.max(axis=0)])

    @property
    def steps(self) -> int:
        """The number of printed steps in a whole glass."""
        return 10 ** (self.decimals + 2)

    def frame(self, glasses: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame((100 * glasses).round(self.decimals), columns=[f"{x} ({self.basis}%)" for x in self.oxides])

    def draw(self, count: int, rng: np.random.Generator, near: np.ndarray | None = None) -> pd.DataFrame:
        """Return up to `count` glasses, spread evenly or each `near` one given. The index counts those tried."""
        glasses = self.polytope.sample(count, rng) if near is None else self.polytope.sample_near(near, rng)
        return self.frame(self.polytope.snapped(glasses, self.steps)).dropna()


def read_region(settings: LimitsFile) -> GlassRegion:
    """Return the region whose components are the oxides that are bounded one by one."""
    if "basis" not in settings.model_fields_set:
        raise InputError('does not say whether its bounds are by mass or by mole. Begin it with basis = "wt" or "mol".')
    expressions = {text: read_expression(text) for text in settings.bounds}
    single = {text: x.oxides[0] for text, x in expressions.items() if len(x.oxides) == 1 and not x.denominator}
    oxides = list(dict.fromkeys(single.values()))
    if not 2 <= len(oxides) <= MOST_COMPONENTS:
        raise InputError(
            f"bounds {len(oxides)} oxides one by one, and a region needs 2 to {MOST_COMPONENTS}. "
            "Give each a line under [bounds], as in SiO2 = { min = 40, max = 55 }."
        )
    for text, expression in expressions.items():
        if strangers := [oxide for oxide in expression.oxides if oxide not in oxides]:
            raise InputError(f'"{text}" names {strangers[0]}, which has no bound of its own. Give it one.')
    least, most = np.sum([[settings.bounds[x].min or 0, _most(settings.bounds[x])] for x in single], axis=0).round(8)
    if len(single) == len(oxides) and not least <= 100 <= most:
        raise InputError(
            f"no glass adds up, since the minima sum to {least:g} and the maxima to {most:g}. "
            "Bounds are in percent, and every component needs one."
        )
    region = region_of(oxides, settings.basis, settings.bounds)
    if len(region.polytope.corners) == 1:
        raise InputError("allows one glass only. Widen some bounds.")
    return region


def region_of(oxides: list[str], basis: Basis, bounds: Mapping[str, MinMax]) -> GlassRegion:
    """Return the glasses of these oxides within the bounds, if there are any that can be printed."""
    each = list(read_bounds(bounds, basis, oxides, by_mass=False))
    polytope = Polytope(np.array([bound.row for bound in each]), [bound.name for bound in each])
    if conflict := polytope.conflict():
        raise InputError(f"no glass has all of: {'; '.join(conflict)}. Widen one of these.")
    region = GlassRegion(oxides, basis, polytope, _decimals([x for text, x in bounds.items() if "/" not in text]))
    if len(polytope.rounded(polytope.blends(40, np.random.default_rng(0)), region.steps)) < 10:
        raise InputError("leaves too little room to round a glass. Give a fixed sum or ratio a small range.")
    return region


def _most(allowed: MinMax) -> float:
    return 100 if allowed.max is None else allowed.max


def _decimals(bounds: list[MinMax]) -> int:
    """Enough to print each bound as it was typed, and to cut the narrowest range into twenty steps."""
    ends = np.array([[x.min or 0, _most(x)] for x in bounds])
    narrowest = np.min([width for width in np.ptp(ends, axis=1) if width > 0], initial=100)
    enough = (x for x in range(2, 6) if np.allclose(ends.round(x), ends, 0, 1e-9) and narrowest * 10**x >= 20)
    return next(enough, 6)
