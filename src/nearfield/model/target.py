"""The quantity that a study predicts, and the scale on which it is modelled."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Target:
    name: str
    unit: str = ""
    transform: Literal["none", "ln", "log10"] = "none"

    def modelled(self, values: np.ndarray) -> np.ndarray:
        """Return values in the target's own unit on the modelled scale."""
        return values if self.transform == "none" else {"ln": np.log, "log10": np.log10}[self.transform](values)

    def natural(self, modelled: np.ndarray) -> np.ndarray:
        """Return modelled values in the target's own unit."""
        if self.transform == "none":
            return modelled
        with np.errstate(over="ignore"):
            return np.exp(modelled) if self.transform == "ln" else np.power(10.0, modelled)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def modelled_title(self) -> str:
        return self.title if self.transform == "none" else f"{self.transform} {self.title}"
