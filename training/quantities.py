"""SciGlass's measurements, on the scales on which the networks learn them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Column:
    """A column of SciGlass. Values outside `plausible` are misprints. `emphasis` is its weight in training."""

    name: str
    plausible: tuple[float, float]
    typical_error: float
    emphasis: float = 0.3
    log: bool = False
    factor: float = 1.0


# Those that are not shipped still teach the networks, and a study may find its own property among them.
PLAIN = {
    "liquidus": Column("TLiq", (400, 2000), 35, emphasis=2),
    "tg": Column("TG", (150, 1000), 15, emphasis=1.3),
    "density": Column("DENSITY", (1.7, 9), 0.005, emphasis=1, log=True),
    "expansion": Column("ANY_TEC", (3, 300), 0.03, emphasis=0.7, log=True, factor=0.1),
    "softening": Column("LPT", (300, 1700), 15, emphasis=0.5),
    "refractive-index": Column("ND300", (1.35, 2.6), 0.007),
    "youngs-modulus": Column("MOD_UNG", (15, 180), 0.02, log=True),
    "dilatometric softening": Column("Mg", (200, 1100), 18),
    "other softening": Column("Tsoft", (200, 1400), 35),
    "melting": Column("Tm", (400, 2000), 60),
    "crystallisation": Column("tcr", (300, 1400), 35),
    "expansion to 300 °C": Column("TEC160", (3, 300), 0.03, log=True, factor=0.1),
    "Abbe number": Column("NUD300", (14, 85), 1.2, emphasis=0.15),
    "hardness": Column("MIKROTV", (1.5, 12), 0.05, log=True),
    "permittivity": Column("EPS730", (3, 40), 0.04, log=True),
    "surface tension": Column("any_sut", (60, 700), 0.03, log=True),
    "resistivity at 150 °C": Column("RO150", (1, 18), 0.4),
    "resistivity at 300 °C": Column("RO300", (0.5, 15), 0.3),
}
_VISCOSITY_AT = {f"V{celsius}": celsius for celsius in [*range(500, 1700, 100), 1800]}
# Littleton's softening point, the annealing point and the strain point are points of the curve too.
_TEMPERATURE_AT = {f"T{poise}": poise - 1.0 for poise in range(1, 14)} | {"LPT": 6.6, "ANPT": 12.1, "SPT": 13.5}
_RESISTIVITY_AT = {f"ro{celsius}": celsius for celsius in range(800, 1500, 200)}
COLUMNS = sorted({*(column.name for column in PLAIN.values()), *_VISCOSITY_AT, *_TEMPERATURE_AT, *_RESISTIVITY_AT})
_HUNDREDFOLD_CONDUCTIVITY = 3054


def measurements(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each value: its `glass` (a position in `table`), `quantity`, `celsius`, `value` and `column`.

    Viscosity is log10 of Pa s, and conductivity log10 of S/cm.
    """
    parts = []

    def add(quantity: str, column: str, celsius: pd.Series | float, values: pd.Series | float) -> None:
        part = pd.DataFrame({"celsius": celsius, "value": values}, index=table.index).dropna()
        parts.append(part.assign(glass=part.index, quantity=quantity, column=column))

    def plausible(name: str, low: float, high: float) -> pd.Series:
        return table[name].where(table[name].between(low, high))

    for quantity, column in PLAIN.items():
        values = plausible(column.name, *column.plausible) * column.factor
        add(quantity, column.name, 0.0, np.log10(values) if column.log else values)
    for name, celsius in _VISCOSITY_AT.items():
        add("viscosity", name, celsius, plausible(name, -1, 15) - 1)
    for name, viscosity in _TEMPERATURE_AT.items():
        add("viscosity", name, plausible(name, 250, 2000), viscosity)
    slip = np.where(table.KOD == _HUNDREDFOLD_CONDUCTIVITY, 2, 0)
    for name, celsius in _RESISTIVITY_AT.items():
        resistivity = table[name] + slip
        add("conductivity", name, celsius, -resistivity.where(resistivity.between(-1, 8)))
    return pd.concat(parts, ignore_index=True)
