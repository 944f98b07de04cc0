"""The physics model's estimates for several species and conditions, as one result."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nearfield.materials.clay.estimate import Diffusivity
from nearfield.results import Result


@dataclass(frozen=True, repr=False)
class Diffusivities(Result):
    """An estimate for each species under each set of conditions."""

    estimates: list[Diffusivity]

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for each in self.estimates:
            row: dict[str, Any] = {"species": each.species, **each.conditions}
            row |= each.De.columns("De", "m²/s")
            if each.alpha and each.Da:
                row |= each.alpha.columns("alpha", "") | each.Da.columns("Da", "m²/s")
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def varied(self) -> list[str]:
        """The conditions that take several values, the one with the most first."""
        counts = self.table[list(self.estimates[0].conditions)].nunique()
        return list(counts[counts > 1].sort_values(ascending=False, kind="stable").index)

    @property
    def assumed(self) -> list[str]:
        return list(dict.fromkeys(text for each in self.estimates for text in each.assumed))

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys(text for each in self.estimates for text in each.cautions))

    @property
    def summary(self) -> list[str]:
        band = f"Each band holds a new laboratory's value with a probability of {self.estimates[0].level:.0%}."
        return [f"De from the physics model. {band}", "Assumed:", *(f"  {text}" for text in self.assumed)]

    @property
    def values(self) -> dict[str, Any]:
        return {"level": self.estimates[0].level, "assumed": self.assumed, "cautions": self.cautions}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"diffusivity": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table
