"""What the first six networks say, on average, of glasses that nobody has melted.

The main network learns this beside the measurements. It then has the steadiness of their mean between the measured
glasses, at a sixth of the cost in time and in the size of a saved model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from nearfield.materials.glass.knowledge.networks import Networks
from training.quantities import PLAIN
from training.sciglass import TEST_PART, Glasses, borosilicate, waste_like

GLASSES = 300_000
# The weight of a miss of 1 in each parameter of the two curves. That of another output is its emphasis per error.
_CURVE_WEIGHTS = [4, 100, 15, 6, 3, 1]
WEIGHT = 0.06


@dataclass(frozen=True)
class Lessons:
    weights: np.ndarray
    outputs: torch.Tensor

    @classmethod
    def of(cls, glasses: Glasses, teachers: Networks) -> Self:
        """Mix pairs of glasses. Borosilicates, and waste glasses most of all, are drawn more often."""
        random, known = np.random.default_rng(0), glasses.weights[glasses.seen[:, TEST_PART]]
        odds = 1 + 5 * borosilicate(known) + 60 * waste_like(known)
        first, second = (known[random.choice(len(known), GLASSES, p=odds / odds.sum())] for _ in range(2))
        weights = first + random.random((GLASSES, 1)) ** 2 / 2 * (second - first)
        shares = np.full((GLASSES, len(teachers)), 1 / len(teachers))
        return cls(weights, torch.tensor(teachers.outputs(weights, shares)).float())

    def loss(self, outputs: torch.Tensor, drawn: np.ndarray) -> torch.Tensor:
        weights = torch.tensor(
            [*_CURVE_WEIGHTS, *(column.emphasis / column.typical_error for column in PLAIN.values())]
        )
        return WEIGHT * ((outputs - self.outputs[drawn]).abs() @ weights).mean()
