"""Several cells side by side."""

import math
from dataclasses import dataclass

import pandas as pd

from nearfield.results import Result
from nearfield.transport.cell.result import LABELS, UNITS, CellFit


@dataclass(frozen=True, repr=False)
class CellSeries(Result):
    """The fits, by the name of their cell file."""

    fits: dict[str, CellFit]

    @property
    def simulated(self) -> bool:
        return any(fit.cell.simulated for fit in self.fits.values())

    @property
    def level(self) -> float:
        return next(iter(self.fits.values())).level

    @property
    def table(self) -> pd.DataFrame:
        """Each cell's parameters with the ends of their intervals."""
        rows = []
        for name, fit in self.fits.items():
            row = {"cell": name, "species": fit.cell.species, "dry density (kg/m³)": fit.cell.sample.dry_density}
            for quantity, interval in fit.estimates.items():
                row |= interval.columns(quantity, UNITS[quantity])
            rows.append(row | {"misfit": fit.misfit, "simulated": fit.cell.simulated})
        return pd.DataFrame(rows)

    @property
    def overview(self) -> pd.DataFrame:
        """The table for a reader: an interval to a cell, and powers of ten in the headings."""
        columns = {"cell": [f"{name} (misfit)" if fit.misfit else name for name, fit in self.fits.items()]}
        for quantity, heading in LABELS.items():
            intervals = [fit.estimates.get(quantity) for fit in self.fits.values()]
            if not any(intervals):
                continue
            sizes = [abs(interval.value) for interval in intervals if interval and interval.value]
            power = math.floor(math.log10(min(sizes))) if sizes and UNITS[quantity] else 0
            heading += f" ({f'1e{power} ' if power else ''}{UNITS[quantity]})" if UNITS[quantity] else ""
            texts = [interval.times(10.0**-power).text() if interval else "" for interval in intervals]
            columns[heading] = [
                "0 (assumed)" if quantity == "Kd" and fit.Kd_assumed else text
                for fit, text in zip(self.fits.values(), texts, strict=True)
            ]
        return pd.DataFrame(columns)

    @property
    def experiments(self) -> pd.DataFrame:
        """A row of conditions, De, Da and Kd for each cell that fits, to add to a table of experiments."""
        rows = [
            {
                "cell": name,
                "species": fit.cell.species,
                "clay": fit.cell.clay,
                "dry density (kg/m3)": fit.cell.sample.dry_density,
                "grain density (kg/m3)": fit.cell.sample.grain_density,
                "temperature (K)": fit.cell.temperature,
                "pH": fit.cell.pH,
                "ionic strength (mol/L)": fit.cell.ionic_strength,
                "De (m2/s)": _fixed(fit, "De"),
                "Da (m2/s)": _fixed(fit, "Da"),
                "Kd (m3/kg)": None if fit.Kd_assumed or "alpha" in fit.not_fixed else _fixed(fit, "Kd"),
                "simulated": fit.cell.simulated or None,
            }
            for name, fit in self.fits.items()
            if not fit.misfit
        ]
        return pd.DataFrame(rows).dropna(axis="columns", how="all")

    @property
    def summary(self) -> list[str]:
        return [f"{'Simulated cells' if self.simulated else 'Cells'}, with {self.level:.0%} intervals."]

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        return [self.overview]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"cells": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table


def _fixed(fit: CellFit, quantity: str) -> float | None:
    """A Kd that scatters below zero is none."""
    known = quantity in fit.estimates and quantity not in fit.not_fixed
    return max(fit.estimates[quantity].value, 0.0) if known else None
