"""The quantity that a study predicts, and the scale on which it is modelled."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import exp10, expit, logit

from nearfield.tables.headers import NAMED_LOGARITHM

_TO_MODELLED = {"ln": np.log, "log10": np.log10, "logit": logit}
_TO_NATURAL = {"ln": np.exp, "log10": exp10, "logit": expit}


@dataclass(frozen=True)
class Target:
    """With the transform `logit`, the target is the probability of a yes, and is modelled as its log odds."""

    name: str
    unit: str = ""
    transform: Literal["none", "ln", "log10", "logit"] = "none"

    def modelled(self, values: np.ndarray) -> np.ndarray:
        """Return values in the target's own unit on the modelled scale."""
        return values if self.transform == "none" else _TO_MODELLED[self.transform](values)

    def natural(self, modelled: np.ndarray) -> np.ndarray:
        """Return modelled values in the target's own unit."""
        with np.errstate(over="ignore"):
            return modelled if self.transform == "none" else _TO_NATURAL[self.transform](modelled)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def logarithm_in_name(self) -> str:
        """One of "ln", "log10" and the like, if the user's own column holds logarithms."""
        found = NAMED_LOGARITHM.search(self.title) if self.transform == "none" else None
        return found[1].lower() if found else ""

    @property
    def modelled_title(self) -> str:
        if self.transform == "logit":
            return f"log odds of {self.name}"
        return self.title if self.transform == "none" else f"{self.transform} {self.title}"
