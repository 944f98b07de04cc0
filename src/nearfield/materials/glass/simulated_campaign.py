"""A simulated laboratory's workbook. Its laws are invented, and say nothing about real glasses."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

GLASSES = 60
_RANGES = {"B2O3": (7, 14), "Na2O": (14, 23), "Al2O3": (6, 16), "CaO": (2, 9), "Li2O": (0, 4), "ZrO2": (2, 6)}
_BORON_IN_B2O3 = 0.3106


def simulate_campaign(path: str | Path, seed: int = 0) -> None:
    """Write a workbook of compositions with Tg and nepheline, and sheets of viscosities and PCT leachates."""
    rng = np.random.default_rng(seed)
    glass = pd.DataFrame({oxide: rng.uniform(*ends, GLASSES).round(1) for oxide, ends in _RANGES.items()})
    glass.insert(0, "SiO2", (100 - glass.sum(axis=1)).round(1))
    excess, names = glass - glass.mean(), {"glass": [f"SIM-{number + 1:02}" for number in range(GLASSES)]}

    def planted(noise: float, **slopes: float) -> pd.Series:
        return excess[list(slopes)] @ pd.Series(slopes) + rng.normal(0, noise, GLASSES)

    nepheline = rng.random(GLASSES) < expit(planted(0, Al2O3=0.9, Na2O=0.5, B2O3=-0.4) - 1)
    results = {
        "Tg (°C)": (490 + planted(4, Li2O=-17, Na2O=-6, ZrO2=4, Al2O3=2)).round(),
        "nepheline": np.where(nepheline, "yes", "no"),
    }
    steepness = 2900 + planted(15, Li2O=-170, Na2O=-50, B2O3=-40, CaO=-25, Al2O3=12)
    viscosities = {
        f"viscosity {celsius} °C (Pa s)": (
            10 ** (steepness / (celsius - 250) - 2.5 + rng.normal(0, 0.02, GLASSES))
        ).round(2)
        for celsius in (950, 1050, 1150, 1250)
    }
    release = np.exp(planted(0.15, Na2O=0.15, Li2O=0.25, B2O3=0.1, Al2O3=-0.12, ZrO2=-0.08) - 0.1)
    boron = 1000 * release * glass["B2O3"] / 100 * _BORON_IN_B2O3
    sheets = {
        "Glasses": names | glass.add_suffix(" (wt%)").to_dict("series") | results,
        "Viscosity": names | viscosities,
        "PCT": names | {"B (mg/L)": (boron / 5 + 0.05).round(2), "B blank (mg/L)": 0.05, "dilution": 5},
    }
    with pd.ExcelWriter(path) as book:
        for name, columns in sheets.items():
            pd.DataFrame(columns).assign(simulated=True).to_excel(book, sheet_name=name, index=False)
