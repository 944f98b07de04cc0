"""The published glasses behind the networks: what was measured on each, by whom, and which networks saw it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from nearfield.materials.glass.knowledge.components import COMPONENTS, OTHERS
from nearfield.materials.glass.knowledge.shipped import read_arrays

# Amounts are stored as whole numbers of this mass fraction.
AMOUNT_STEP = 2e-5
# Glasses whose mass fractions differ by less than this, summed over the components, are twins.
TWIN = 0.02
GLASSES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class GlassSearch:
    """Finds the nearest of some glasses. `by_component` holds their mass fractions, a row for each component."""

    by_component: np.ndarray

    def nearest(self, weights: np.ndarray, count: int = 1) -> np.ndarray:
        """Return the positions of each row's `count` nearest glasses, by Euclidean distance, the nearest first."""
        # The components that no row holds count through the squared lengths alone.
        held = np.flatnonzero(weights.any(axis=0))
        known = np.vstack([self.by_component[held], self._half_squares])
        queries = np.column_stack([-weights[:, held], np.ones(len(weights))]).astype(np.float32)
        found = np.empty((len(weights), min(count, known.shape[1])), dtype=int)
        for start in range(0, len(weights), GLASSES_AT_ONCE):
            scores = queries[start : start + GLASSES_AT_ONCE] @ known
            for column in found[start : start + GLASSES_AT_ONCE].T:
                column[:] = scores.argmin(axis=1)
                scores[np.arange(len(scores)), column] = np.inf
        return found

    def distance(self, weights: np.ndarray) -> np.ndarray:
        """Return the Euclidean distance to the nearest glass, in mass fractions."""
        return np.linalg.norm(weights - self.glasses(self.nearest(weights)[:, 0]), axis=1)

    def glasses(self, positions: np.ndarray) -> np.ndarray:
        return self.by_component.T[positions]

    @cached_property
    def _half_squares(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self.by_component, self.by_component) / 2


@dataclass(frozen=True, eq=False)
class Measured:
    """One quantity's values, on the scale on which it was learnt, sorted by `glass`: a position in the index."""

    glass: np.ndarray
    celsius: np.ndarray
    value: np.ndarray

    def nearest_in_temperature(self, glasses: np.ndarray, celsius: np.ndarray) -> np.ndarray:
        """Return the position of each glass's value at the temperature nearest to its `celsius`."""
        first, end = np.searchsorted(self.glass, glasses), np.searchsorted(self.glass, glasses, side="right")
        own = np.minimum(first[:, None] + np.arange((end - first).max(initial=1)), end[:, None] - 1)
        return own[np.arange(len(own)), np.abs(self.celsius[own] - celsius[:, None]).argmin(axis=1)]


@dataclass(frozen=True, eq=False)
class GlassIndex:
    """`by_component` has a column for each glass, and `seen` a row, with a column for each network.

    `source` is each glass's position in `authors`, `years` and `codes`, which are SciGlass's own numbers.
    """

    by_component: np.ndarray
    seen: np.ndarray
    source: np.ndarray
    authors: np.ndarray
    years: np.ndarray
    codes: np.ndarray
    measured: dict[str, Measured]

    def unfamiliar_networks(self, weights: np.ndarray, named: np.ndarray) -> np.ndarray:
        """Return, for each glass, which networks (columns) saw no twin of it, or else those whose twin is least like.

        `named` says which components the glasses' table has. The others are compared as one sum, since the table may
        have lumped them.
        """
        from scipy.spatial import KDTree

        named = named & (np.array(COMPONENTS) != OTHERS)
        glasses = np.column_stack([weights[:, named], weights[:, ~named].sum(axis=1)])
        rest = ~named @ self.by_component
        possible = rest <= glasses[:, -1].max() + TWIN
        for amounts, column in zip(glasses.T, np.flatnonzero(named), strict=False):
            possible &= self.by_component[column] >= amounts.min() - TWIN
            possible &= self.by_component[column] <= amounts.max() + TWIN
        published = np.column_stack([self.by_component[:, possible][named].T, rest[possible]])
        pairs = KDTree(glasses).sparse_distance_matrix(KDTree(published), TWIN, p=1, output_type="ndarray")
        nearest_seen = np.full((len(weights), self.seen.shape[1]), TWIN)
        np.minimum.at(nearest_seen, pairs["i"], np.where(self.seen[possible][pairs["j"]], pairs["v"][:, None], TWIN))
        return nearest_seen == nearest_seen.max(axis=1, keepdims=True)


@cache
def shipped_index() -> GlassIndex:
    arrays = read_arrays("index")
    counts = arrays["component_counts"]
    by_component = np.zeros((len(COMPONENTS), len(counts)), dtype=np.float32)
    by_component[arrays["components"], np.repeat(np.arange(len(counts)), counts)] = arrays["amounts"] * AMOUNT_STEP
    measured = {
        quantity: Measured(arrays[f"{quantity} steps"].cumsum(), arrays[f"{quantity} celsius"], arrays[quantity])
        for quantity in arrays["quantities"].tolist()
    }
    others = {name: arrays[name] for name in ("seen", "source", "authors", "years", "codes")}
    return GlassIndex(by_component, measured=measured, **others)


def closest_values(
    quantity: str, weights: np.ndarray, celsius: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for the nearest glasses with a value of `quantity`, that value's position and the glass's composition.

    Both have a first axis of length `count`, the nearest first.
    """
    index, (glasses, search) = shipped_index(), _measured_glasses(quantity)
    distinct, rows = distinct_runs(weights)
    nearest = search.nearest(distinct, count)[rows].T
    values = [index.measured[quantity].nearest_in_temperature(glasses[row], celsius) for row in nearest]
    return np.array(values), search.glasses(nearest)


def distinct_runs(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each glass once, where rows repeat it at other temperatures, and each row's position among those."""
    first = np.ones(len(weights), bool)
    first[1:] = (weights[1:] != weights[:-1]).any(axis=1)
    return weights[first], first.cumsum() - 1


@cache
def _measured_glasses(quantity: str) -> tuple[np.ndarray, GlassSearch]:
    """Return the positions in the index of the glasses whose `quantity` was measured, and the search among them."""
    index = shipped_index()
    glasses = np.unique(index.measured[quantity].glass)
    return glasses, GlassSearch(index.by_component.take(glasses, axis=1))
