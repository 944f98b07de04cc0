"""Curves against temperature, as a result."""

from dataclasses import dataclass

import pandas as pd

from nearfield.materials.glass.temperature import TEMPERATURE
from nearfield.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class TemperatureCurves(Result):
    """`curves` has a row per glass and temperature, and `temperatures` one per glass and value asked for."""

    title: str
    logarithmic: bool
    level: float
    simulated: bool
    curves: pd.DataFrame
    temperatures: pd.DataFrame

    @property
    def summary(self) -> list[str]:
        low, high = self.curves[TEMPERATURE].agg(["min", "max"])
        return [f"{self.title} from {low:g} to {high:g} °C, with {self.level:.0%} intervals for a new measurement."]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return (
            {"temperatures": self.temperatures, "curves": self.curves}
            if len(self.temperatures)
            else {"curves": self.curves}
        )

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.shown_tables[0]
