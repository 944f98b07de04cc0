"""Simulated through-diffusion cells, of the kind in the bentonite paper: a 1.2 cm block at several densities.

The parameters are invented. They follow the paper's account only in kind: HCrO4- does not sorb, EuEDTA- does, and
everything falls with density.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.planning import RUN_LAGS
from nearfield.transport.cell.run import Schedule, amounts_found
from nearfield.transport.clay_body import DAY
from nearfield.transport.solver import time_lag

DENSITIES = (1300, 1500, 1700)
GRAIN_DENSITY = 2750
NOISE = 0.04
SAMPLES = 20
# Free-water diffusivity in m²/s, and Kd in m³/kg.
_SPECIES = {"HCrO4-": (1.2e-9, 0.0), "EuEDTA-": (5e-10, 5e-4)}


@dataclass(frozen=True)
class SimulatedCell:
    """The contents of a cell file and of its curve, with the values that were planted."""

    name: str
    settings: dict[str, Any]
    curve: pd.DataFrame
    De: float
    alpha: float


def simulate_cells(seed: int = 0) -> list[SimulatedCell]:
    rng = np.random.default_rng(seed)
    return [_simulate(species, density, rng) for species in _SPECIES for density in DENSITIES]


def _simulate(species: str, density: int, rng: np.random.Generator) -> SimulatedCell:
    Dw, Kd = _SPECIES[species]
    accessible = round(1.2 * (1 - density / GRAIN_DENSITY) ** 2, 3)
    De, alpha = 0.4 * Dw * accessible**1.5, accessible + density * Kd
    filter_ = {"thickness": "1 mm", "porosity": 0.35, "De": f"{Dw / 5:.2g} m^2/s"}
    settings = {
        "simulated": True,
        "species": species,
        "clay": "MX-80",
        "temperature": "25 degC",
        "pH": 5.3,
        "ionic_strength": "0.6 mol/L",
        "sample": {
            "geometry": "planar",
            "thickness": "1.2 cm",
            "diameter": "2.54 cm",
            "dry_density": f"{density} kg/m^3",
            "dry_density_sd": "25 kg/m^3",
            "grain_density": f"{GRAIN_DENSITY} kg/m^3",
        }
        | ({"accessible_porosity": accessible, "accessible_porosity_sd": 0.02} if Kd else {}),
        "source": {"concentration": "1 mmol/L", "volume": "200 mL", "filter": filter_},
        "receiver": {"volume": "10 mL", "replaced": True, "filter": filter_},
    }
    cell = Cell.model_validate(settings)
    days = np.arange(1, SAMPLES + 1) * np.ceil(2 * RUN_LAGS * time_lag(cell.stack(De, alpha)) / DAY / SAMPLES) / 2
    schedule = Schedule.regular(cell.receiver, days * DAY)
    found = amounts_found(cell, De, alpha, schedule) * rng.normal(1, NOISE, SAMPLES)
    cumulative = [float(f"{amount:.5g}") for amount in schedule.cumulative(found)]
    curve = pd.DataFrame({"time (d)": days, "cumulative (mol)": cumulative, "simulated": True})
    return SimulatedCell(f"simulated_{species.rstrip('-')}_{density}", settings, curve, De, alpha)
