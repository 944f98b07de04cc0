"""The numbers of a near field, in SI and moles, for many samples at once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nearfield.transport.nuclides import Chain

# A buffer this many decay lengths thick lets around 1e-12 of a nuclide through, which neither solver resolves.
MOST_DECAY_LENGTHS = 28.0
_BY_NUCLIDE = (
    "decay",
    "inventory",
    "dose_factor",
    "De",
    "alpha",
    "accessible_porosity",
    "solubility",
    "instant_release",
)


@dataclass(frozen=True)
class Case:
    """The last axis of every array runs over the samples. What has no limit, or is a slab's radius, is infinite."""

    chain: Chain
    duration: float
    # A row for each nuclide
    decay: np.ndarray
    inventory: np.ndarray
    dose_factor: np.ndarray
    De: np.ndarray
    alpha: np.ndarray
    accessible_porosity: np.ndarray
    solubility: np.ndarray
    instant_release: np.ndarray
    # A row for each stage of the glass: the fraction of its first mass that dissolves per second, and for how long
    glass_rates: np.ndarray
    glass_stages: np.ndarray
    # One value for each sample. `radius` and `face` are those of the buffer's inner face.
    failure: np.ndarray
    volume: np.ndarray
    radius: np.ndarray
    face: np.ndarray
    path: np.ndarray
    flow: np.ndarray

    def samples(self, which: Any) -> "Case":
        arrays = {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        changes: dict[str, Any] = {name: np.take(values, which, axis=-1) for name, values in arrays.items()}
        return replace(self, **changes)

    def family(self, positions: list[int]) -> "Case":
        rows = {name: getattr(self, name)[positions] for name in _BY_NUCLIDE}
        return replace(self, chain=self.chain.part(positions), **rows)

    @property
    def open_time(self) -> np.ndarray:
        """The time from the failure to the end of the period."""
        return np.maximum(self.duration - self.failure, 0.0)

    @property
    def crossing_time(self) -> np.ndarray:
        """L²/Da, for each nuclide."""
        return self.path**2 * self.alpha / self.De

    @property
    def decay_lengths(self) -> np.ndarray:
        """The buffer's thickness over √(Da/λ). Each one lets 1/e of a nuclide through."""
        return np.sqrt(self.decay * self.crossing_time)

    @property
    def precipitates_in_buffer(self) -> bool:
        """Whether it can happen at all. Only ingrowth can take the pore water past a solubility."""
        return bool(np.isfinite(self.solubility[self.chain.branching.any(axis=1)]).any())

    @property
    def source_changes(self) -> np.ndarray:
        """When each stage of the glass begins, counted from the failure, and last when the glass is gone."""
        changes, left = [np.zeros_like(self.failure)], np.ones_like(self.failure)
        for rate, lasts in zip(self.glass_rates, self.glass_stages, strict=True):
            spent = np.minimum(left / np.maximum(rate, 1e-100), lasts)
            changes.append(changes[-1] + spent)
            left = np.maximum(left - rate * spent, 0.0)
        return np.array(changes)

    def glass_dissolved(self, times: np.ndarray) -> np.ndarray:
        """Return the fraction of the glass that is gone, at times counted from the failure."""
        dissolved = np.zeros_like(times)
        for rate, lasts in zip(self.glass_rates, self.glass_stages, strict=True):
            spent = np.minimum(np.maximum(times, 0.0), lasts)
            dissolved, times = dissolved + rate * spent, times - spent
        return np.minimum(dissolved, 1.0)
