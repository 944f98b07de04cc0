"""What the name of a species, a clay or an exchangeable cation says of a row's inputs."""

from functools import cache

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.clays import EXCHANGEABLE_CHARGES, find_cation, find_clay
from nearfield.materials.clay.columns import only_column
from nearfield.materials.clay.inputs import EXCHANGEABLE_CHARGE, EXPOSURE, FILLED_BY
from nearfield.materials.clay.reference import reference_rows
from nearfield.materials.clay.species import find_species, listed_species
from nearfield.tables import Table

Properties = dict[str, dict[str, dict[str, float]]]
"""For each column of names (species, clay), each name's properties."""


def look_up(kind: str, text: str, formulas: bool = True) -> tuple[str, dict[str, float], str]:
    """Return a name's usual spelling, its properties, and why it is not known, if it is not.

    Without `formulas`, only the species that are listed are known.
    """
    try:
        if kind == "species":
            x = find_species(text)
            if not (formulas or x.listed):
                return str(text), {}, f'"{text}" is not a species that this model knows. Fit it again.'
            values = [x.Dw, x.weight, x.conductivity, x.radius, x.charge, x.hydrolysis]
            return x.name, dict(zip(FILLED_BY[kind], values, strict=True)), ""
        if kind == "clay":
            clay = find_clay(text)
            known = {
                "montmorillonite": clay.montmorillonite,
                EXCHANGEABLE_CHARGE.name: EXCHANGEABLE_CHARGES[clay.cation],
            }
            return clay.name, known | ({"grain density": clay.grain_density} if clay.grain_density else {}), ""
        return find_cation(text), {EXCHANGEABLE_CHARGE.name: EXCHANGEABLE_CHARGES[find_cation(text)]}, ""
    except InputError as error:
        return str(text), {}, str(error)


@cache
def reference_properties() -> Properties:
    """Return what every listed name gives today. A model keeps it, for the names that its own table lacked."""
    from nearfield.materials.clay.calibration import published_calibration

    clays = {row["name"]: look_up("clay", row["name"])[1] for row in reference_rows("clays")}
    return {
        "species": {name: look_up("species", name)[1] for name in listed_species()},
        "clay": {name: own | {EXPOSURE.name: published_calibration().exposure(name)} for name, own in clays.items()},
    }


def usual_name(kind: str, text: str) -> str:
    """Return the spelling under which a model knows a species, a clay or an exchangeable cation."""
    return look_up(kind, text)[0]


def species_names(table: Table) -> np.ndarray | None:
    """Return each row's species in its usual spelling, or None if the table names none."""
    if (column := only_column(table, "species")) is None:
        return None
    codes, texts = pd.factorize(table.text(column))
    return np.array([usual_name("species", text) for text in texts])[codes]
