"""Real measurements: 2,872 alkali borosilicates from SciGlass (EPAM Systems, ODbL), in wt%."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

from nearfield.materials.example_files import write_example

VISCOSITY = "log10_visc_1100C_Pas"
PROPERTIES = [VISCOSITY, "log10_visc_1200C_Pas", "liquidus_C", "Tg_C", "density_g_cm3"]

_TABLE, _LICENCE = "sciglass_borosilicates.csv", "LICENSE-sciglass.txt"
_DATA = files("nearfield.materials.glass") / "data"


def sciglass() -> pd.DataFrame:
    """Return the table. A property is NaN where it was not measured, and `source` is the publication."""
    with (_DATA / _TABLE).open("rb") as stream:
        return pd.read_csv(stream)


def write_sciglass(folder: Path) -> Path:
    """Write the table, its licence, and a few of its glasses that have no measured viscosity. Return the table."""
    glasses = sciglass()
    unmeasured = glasses[glasses[VISCOSITY].isna()].drop(columns=[*PROPERTIES, "source", "year"])
    write_example(unmeasured.iloc[::400], folder / "new_glasses.csv")
    write_example((_DATA / _LICENCE).read_text(encoding="utf-8"), folder / _LICENCE)
    return write_example((_DATA / _TABLE).read_text(encoding="utf-8"), folder / _TABLE)
