"""A buffer's parameters for other programs."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.api.barrier import BarrierFile, read_barrier
from nearfield.api.barrier_parameters import diffusing_species, total_porosity
from nearfield.files import output_folder
from nearfield.notices import command, note, warn
from nearfield.options import About
from nearfield.tables import write_csv
from nearfield.transport.export import Medium, opengeosys_medium, parameter_table, phreeqc_input


@command
def export(
    settings: BarrierFile,
    *,
    out: Annotated[str | Path | None, About("A folder for each program's own file.", "DIR", "out folder")] = None,
) -> pd.DataFrame:
    """Return a barrier's median parameters as PHREEQC, OpenGeoSys and GoldSim take them, and write their files."""
    barrier, drawn, inputs = read_barrier(settings, level=0.9, seed=0)
    De, alpha, accessible = (float(np.median(draws)) for draws in (drawn.De, drawn.alpha, drawn.accessible_porosity))
    if barrier.transport.Kd is not None:  # The median of a sum is not the sum of the medians.
        alpha = accessible + barrier.buffer.dry_density * barrier.transport.Kd
    # A cell's α may fall a little below the porosity by chance, and no program takes a negative Kd.
    accessible = min(accessible, alpha)
    species = diffusing_species(barrier)
    medium = Medium(
        De=De,
        alpha=alpha,
        accessible_porosity=accessible,
        total_porosity=max(total_porosity(barrier), accessible),
        dry_density=barrier.buffer.dry_density,
        Dw=species.Dw if species else None,
        simulated=drawn.simulated,
    )
    table = parameter_table(barrier, medium)
    for warning in drawn.warnings:
        warn(warning)
    for sentence in drawn.origin:
        note(sentence)
    if out is not None:
        if barrier.source.inventory:
            warn("The PHREEQC input holds the source at a fixed concentration: its inventory never runs down.")
        text, expected = phreeqc_input(barrier, medium)
        with output_folder(out, inputs=inputs) as folder:
            (folder / "phreeqc.pqi").write_text(text, encoding="utf-8")
            write_csv(expected, folder / "phreeqc_expected.csv")
            (folder / "opengeosys.xml").write_text(opengeosys_medium(barrier, medium), encoding="utf-8")
            write_csv(table[table["program"] == "GoldSim"].drop(columns="program"), folder / "goldsim.csv")
            write_csv(table, folder / "parameters.csv")
    return table
