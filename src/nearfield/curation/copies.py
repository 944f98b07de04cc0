"""Rows that were entered twice. As replicates, they would claim that the measurement has no scatter."""

import numpy as np

from nearfield.curation.leaks import rounding_steps
from nearfield.validation.lack_of_fit import pooled_sd

# Where true replicates would agree in every digit more often than this, an agreement proves nothing.
CHANCE = 0.05


def copied_from(values: np.ndarray, censoring: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    """Return, for each row, the position of the earlier row that it repeats in features and target, or else -1."""
    keys = np.column_stack([replicates, values, censoring])
    _, first, codes = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    original = first[codes.ravel()]
    repeats = (original != np.arange(len(values))) & (censoring == 0)
    if not repeats.any():
        return np.full(len(values), -1)
    # A value such as 0 is common among all experiments, and a coarsely rounded one among replicates.
    _, kinds, counts = np.unique(values[~repeats], return_inverse=True, return_counts=True)
    others = np.zeros(len(values))
    others[~repeats] = counts[kinds] - 1
    common = (others[original] > 2) & (others[original] > 2 * CHANCE * len(kinds))
    differing = ~repeats & (censoring == 0)
    scatter = pooled_sd(values[differing], replicates[differing])[0]
    coarse = rounding_steps(values) > CHANCE * 2 * np.sqrt(np.pi) * scatter
    return np.where(repeats & ~common & ~coarse, original, -1)
