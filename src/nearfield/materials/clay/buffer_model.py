"""A fitted model's De in a buffer."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.inputs import DE
from nearfield.materials.clay.targets import target_named
from nearfield.model.model import Model
from nearfield.tables import convert, read_table, split_header
from nearfield.transport.barrier.file import Site, Transport
from nearfield.transport.barrier.ranges import STATED_LEVEL
from nearfield.transport.intervals import Interval


class ModelledDe(NamedTuple):
    """`De` is in m²/s. `note` says what was filled in, or why the buffer is outside the model's domain."""

    De: Interval
    in_domain: bool
    note: str


def modelled_De(model: Model, site: Site, transport: Transport, species: str, section: str) -> ModelledDe:
    """Return the prediction for the site, as one row of a table. `section` is where the file names the model."""
    name = transport.model
    no_De = InputError(f"{name}: predicts {model.target.title}, which is no De. Name a model of De.")
    # Da and Dp have the unit of De, so only the name tells them apart.
    if target_named(model.target.name) is not DE:
        raise no_De
    known = {
        "species": species,
        "clay": site.clay,
        "dry density (kg/m3)": site.buffer.dry_density,
        "grain density (kg/m3)": site.buffer.grain_density,
        "montmorillonite": site.buffer.montmorillonite,
        "temperature (K)": site.temperature,
        "pH": site.pH,
        "ionic strength (mol/L)": site.ionic_strength,
    }
    row = {header: value for header, value in known.items() if value is not None} | transport.inputs
    try:
        rows = model.reader.read(replace(read_table(pd.DataFrame([row])), name="The barrier file, as a row"))
    except InputError as error:
        raise InputError(
            f"{name}: {error} Give clay, temperature, pH and ionic_strength at the top of that file, and the "
            f"model's other columns under [{section}.inputs]."
        ) from None
    predicted = model.predict(rows, STATED_LEVEL).iloc[0]
    unit = model.target.unit or split_header(model.target.name)[1] or "m^2/s"
    try:
        De = Interval(*convert(predicted[["predicted", "lower", "upper"]].to_numpy(float), unit, "m^2/s"))
    except InputError:
        raise no_De from None
    if not 0 < De.lower <= De.upper < 1e-6:
        raise InputError(f"{name}: gives {De.text('m²/s')}, which is no De. Fit De in m²/s, with `log`.")
    return ModelledDe(De, predicted["in_domain"], predicted["note"])
