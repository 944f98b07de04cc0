"""A simulated diffusion table of the bentonite paper's shape. It is no evidence about real clays.

De comes from smooth empirical curves, and not from the physics model's equations, so the hybrid has no head start
beyond trends that any bentonite shows. The clays and the sources are made up.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from nearfield.materials.clay.species import ZERO_CELSIUS, find_species

ROWS_WITH_PH, ROWS_WITHOUT_PH, OUTLIERS = 324, 514, 6
SOURCE_SPREAD, NOISE = 0.15, 0.08  # standard deviations of log10 De
DENSITY, STRENGTH, TEMPERATURE, DE = "dry density (kg/m3)", "ionic strength (mol/L)", "T (°C)", "De (m2/s)"

# The sign of each planted effect on De, by feature. Salt speeds anions and slows cations.
TRENDS = {"dry density": -1, "porosity": 1, "montmorillonite": -1, "temperature": 1, "Dw": 1, "charge": 1, "pH": -1}

_CLAYS = pd.DataFrame(
    {
        "clay": [f"simulated clay {letter}" for letter in "ABCDEFGH"],
        "montmorillonite": [0.48, 0.8, 0.99, 0.75, 0.92, 0.35, 0.6, 0.86],
        "external surface area (m2/g)": [46.0, 31.0, 52.0, 27.0, 61.0, 33.0, 58.0, 38.0],
        "grain density (kg/m3)": [2700.0, 2760.0, 2850.0, 2660.0, 2710.0, 2680.0, 2740.0, 2790.0],
        "stacking number": [9.0, 21.0, 14.0, 26.0, 12.0, 8.0, 7.0, 18.0],
    }
)
_SPECIES_SHARES = {
    "HTO": 22, "Cl-": 12, "I-": 12, "ReO4-": 8, "TcO4-": 4, "HSeO3-": 5, "HCrO4-": 4, "SO4-2": 2,
    "CeEDTA-": 2, "CoEDTA-2": 2, "Cs+": 13, "Na+": 7, "Sr+2": 7,
}  # fmt: skip
_DENSITY_SHARES = {800: 7, 1000: 6, 1200: 12, 1300: 10, 1400: 14, 1500: 8, 1600: 20, 1700: 7, 1800: 11, 2000: 5}


@dataclass(frozen=True)
class SimulatedClay:
    """`log_De` is each row's truth, free of noise and offsets. `outliers` are the positions of the planted ones."""

    table: pd.DataFrame
    log_De: np.ndarray
    pH: np.ndarray
    outliers: np.ndarray


def true_log_De(rows: pd.DataFrame) -> np.ndarray:
    """Return log10 De in m²/s for rows with the simulated table's columns, and no gaps."""
    species = [find_species(name) for name in rows["species"]]
    Dw, charge = np.array([(one.Dw, one.charge) for one in species]).T
    density, clay = rows[DENSITY].to_numpy() / 1000, rows["montmorillonite"].to_numpy()
    salinity = np.tanh(0.8 * (np.log10(rows[STRENGTH].to_numpy()) + 1))
    kelvin = rows[TEMPERATURE].to_numpy() + ZERO_CELSIUS
    pores = -0.75 - 0.55 * (density - 0.8) - 0.2 * (density - 0.8) ** 2 - 0.45 * (clay - 0.7)
    exclusion = (
        np.sqrt(np.maximum(-charge, 0)) * (0.3 + 0.8 * expit((density * clay - 1.1) / 0.3)) * (1 - 0.5 * salinity)
    )
    enhancement = (charge > 0) * (0.4 + 0.15 * charge + 0.2 * clay) * (1 - 0.6 * salinity)
    # Stokes-Einstein, with a Vogel curve for the viscosity.
    warmth = np.log10(kelvin / 298.15) + 250 * (1 / (298.15 - 140) - 1 / (kelvin - 140))
    alkalinity = -0.07 * np.clip(rows["pH"].to_numpy() - 6, 0, 3)
    return np.log10(Dw) + pores - exclusion + enhancement + warmth + alkalinity


def simulate_clay(seed: int = 0) -> SimulatedClay:
    """Return 838 experiments from 60 sources. As in real compilations, whole sources left pH unreported."""
    random = np.random.default_rng(seed)
    sizes = [*_sizes(random, ROWS_WITH_PH, 24), *_sizes(random, ROWS_WITHOUT_PH, 36)]
    table = pd.concat([_source(random, number, size) for number, size in enumerate(sizes)], ignore_index=True)
    outliers = np.sort(random.choice(len(table), OUTLIERS, replace=False))
    table.loc[outliers[::2], TEMPERATURE] = 140.0
    table.loc[outliers[1::2], "stacking number"] = 120.0
    log_De, pH = true_log_De(table), table["pH"].to_numpy(copy=True)
    error = np.repeat(random.normal(0, SOURCE_SPREAD, len(sizes)), sizes) + random.normal(0, NOISE, len(table))
    table = table.assign(**_sorption(random, table, error), **{DE: _rounded(10 ** (log_De + error))})
    table.loc[ROWS_WITH_PH:, "pH"] = np.nan
    return SimulatedClay(table.assign(simulated=True), log_De, pH, outliers)


def simulate_unseen(seed: int = 0) -> pd.DataFrame:
    """Return a further laboratory's density series, like those of the paper's Fig. 9. EuEDTA- is a new species."""
    random = np.random.default_rng([seed, 1])
    series = {
        "EuEDTA-": [1300, 1500, 1700],
        "HCrO4-": [1300, 1500, 1700],
        "Cs+": [800, 1400],
        "HTO": [1100, 1400, 1700],
    }
    rows = pd.DataFrame(
        [(name, x) for name, densities in series.items() for x in densities], columns=["species", DENSITY]
    )
    rows = rows.assign(**_CLAYS.iloc[1], **{STRENGTH: 0.5, TEMPERATURE: 25.0, "pH": 7.0})
    error = random.normal(0, SOURCE_SPREAD) + random.normal(0, NOISE, len(rows))
    return rows.assign(**{DE: _rounded(10 ** (true_log_De(rows) + error))}, simulated=True)


def _sizes(random: np.random.Generator, rows: int, sources: int) -> np.ndarray:
    return 3 + random.multinomial(rows - 3 * sources, random.dirichlet(np.full(sources, 2.0)))


def _source(random: np.random.Generator, number: int, size: int) -> pd.DataFrame:
    """One study: one clay, a few species, a density series, and perhaps a series in salinity or temperature."""

    def some(shares: dict, most: int) -> np.ndarray:
        weights = np.array(list(shares.values()))
        chosen = random.choice(list(shares), random.integers((most + 1) // 2, most + 1), p=weights / weights.sum())
        return random.choice(chosen, size)

    kind = random.integers(len(_CLAYS))
    strength = some({0.01: 3, 0.05: 2, 0.1: 5, 0.3: 2, 0.5: 3, 1.0: 2}, random.choice([1, 4]))
    heated = random.random() < 0.25
    pH = 7.8 + 0.6 * np.cos(2.0 * kind) - 0.5 * np.log10(strength / 0.1) + random.normal(0, 0.5)
    species = some(_SPECIES_SHARES, 4)
    acid = np.array([name.startswith(("HCr", "HSe")) or "EDTA" in name for name in species])
    return pd.DataFrame(
        {
            "source": f"simulated study {number + 1:02}",
            "species": species,
            **_CLAYS.iloc[kind],
            DENSITY: some(_DENSITY_SHARES, 5).astype(float),
            STRENGTH: strength,
            TEMPERATURE: random.choice([15.0, 25.0, 40.0, 60.0, 80.0], size) if heated else random.choice([20.0, 25.0]),
            "pH": (pH - 2.2 * acid + random.normal(0, 0.25, size)).round(1),
        }
    )


def _sorption(random: np.random.Generator, table: pd.DataFrame, error: np.ndarray) -> dict[str, np.ndarray]:
    """Return Kd and α. They are fitted to the same curve as De, so they share its error."""
    charge = np.array([find_species(name).charge for name in table["species"]])
    density, strength = table[DENSITY].to_numpy(), table[STRENGTH].to_numpy()
    porosity = 1 - density / table["grain density (kg/m3)"].to_numpy()
    accessible = porosity * np.where(charge < 0, expit(0.8 * np.log(strength) + 2 * (1.9 - density / 1000)), 1)
    exchange = np.where(table["species"] == "Cs+", 0.03, 1e-3 * charge**2) * table["montmorillonite"] / strength
    Kd = np.where(charge > 0, exchange, np.where(table["species"].str.contains("EDTA|Se"), 4e-4, 0))
    shared = 10 ** (error + random.normal(0, NOISE, len(table)))
    return {"Kd (m3/kg)": _rounded(Kd * shared), "alpha": _rounded((accessible + density * Kd) * shared)}


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.char.mod("%.3g", values).astype(float)
