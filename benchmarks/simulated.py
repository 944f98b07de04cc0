"""Simulated tables of the two papers' shapes, for timing. Their scores say nothing about real materials."""

import numpy as np
import pandas as pd

from nearfield.materials.glass.borosilicates import sciglass
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.simulation import INFLUENTIAL, NOISE, simulate_vht_with_truth


def glass_table(seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return 639 glasses as mole fractions of 10 oxides, and a noisy ln rate."""
    simulated = simulate_vht_with_truth(seed)
    rows = np.flatnonzero(simulated.outliers == "")[:639]
    mass = simulated.table[[f"{oxide} (wt%)" for oxide in INFLUENTIAL]].to_numpy()[rows]
    noise = np.random.default_rng(seed).normal(0, NOISE, len(rows))
    return convert_basis(mass, INFLUENTIAL, "wt", "mol"), simulated.ln_rate[rows] + noise


def diffusion_table(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return 16 columns (of 12 species, 8 clays and the conditions), and a noisy target shaped like log10 De."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed + 1)
    species = np.column_stack([np.resize([-2, -1, -1, 0, 1, 2], 12), fixed.normal(size=(12, 5))])
    species, clay = species[rng.integers(12, size=rows)], fixed.random((8, 4))[rng.integers(8, size=rows)]
    density, log_salt = rng.uniform(0.6, 2.0, rows).round(1), rng.uniform(-2.5, 0.5, rows).round(1)
    temperature, ph = rng.choice([20, 25, 25, 25, 40, 60, 80], rows), rng.normal(7.5, 1.3, rows).round(1)
    porosity, charge = 1 - density / (2.6 + 0.2 * clay[:, 1]), species[:, 0]
    log_kd = 0.8 * charge + 0.4 * species[:, 1] - 0.3 * log_salt + rng.normal(0, 0.4, rows)
    exclusion = np.minimum(charge, 0) * (0.5 + clay[:, 0]) * density * (1 - 0.5 * log_salt) / 5
    sorption = 0.25 * np.logaddexp(0, log_kd)
    y = -10 + 2 * np.log10(porosity) + 0.12 * species[:, 2] + exclusion + sorption + 0.01 * (temperature - 25)
    X = np.column_stack([species, clay, density, porosity, log_salt, temperature, ph, log_kd])
    return X, y + rng.normal(0, 0.12, rows)


def compiled_glasses(rows: int, seed: int = 0) -> pd.DataFrame:
    """Return any number of glasses near the SciGlass ones, 28 oxides in wt%, in sources of 10, with an invented `y`."""
    rng, real = np.random.default_rng(seed), sciglass().loc[:, "Al2O3":"Others"]
    sources = np.arange(rows) // 10
    mass = real.to_numpy()[rng.integers(len(real), size=sources[-1] + 1)][sources] * rng.lognormal(0, 0.2, (rows, 28))
    table = pd.DataFrame((100 * mass / mass.sum(axis=1, keepdims=True)).round(2), columns=real.columns)
    alkali = table["Na2O"] + 2 * table["Li2O"] + 0.7 * table["K2O"]
    y = 0.06 * table["SiO2"] - 0.1 * alkali + 0.1 * np.minimum(table["Al2O3"], alkali) + np.sin(table["B2O3"] / 4) / 2
    return table.assign(source=sources, y=y + rng.normal(0, 0.1, sources[-1] + 1)[sources] + rng.normal(0, 0.1, rows))
