"""A barrier's whole case, for other programs."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from nearfield.api.barrier import SAMPLES, BarrierFile, Samples, check_sampling
from nearfield.api.barrier_parameters import OneNuclide, read_barrier
from nearfield.files import output_folder
from nearfield.notices import command, note, warn
from nearfield.options import About, Seed
from nearfield.tables import write_csv
from nearfield.transport.barrier.export import ExportedCase
from nearfield.transport.barrier.export_files import program_files


@command
def export(
    settings: BarrierFile,
    *,
    samples: Samples = SAMPLES,
    seed: Seed = 0,
    out: Annotated[str | Path | None, About("A folder for each program's own file.", "DIR", "out folder")] = None,
) -> pd.DataFrame:
    """Return a barrier's parameters as PHREEQC, OpenGeoSys and GoldSim take them, and write their files."""
    check_sampling(samples, seed)
    read = read_barrier(settings, samples, seed)
    if isinstance(read, OneNuclide):
        case = ExportedCase.of_one_nuclide(read.barriers, read.in_buffer, read.parameters, read.total_porosity)
    else:
        case = ExportedCase.of_inventory(read.file, read.case, read.parameters, read.total_porosity)
    for warning in read.parameters.warnings:
        warn(warning)
    for sentence in read.parameters.origin:
        note(sentence)
    if out is not None:
        if not isinstance(read, OneNuclide) or read.barriers[0].source.inventory:
            warn("A PHREEQC input holds one nuclide's source at a fixed concentration: its inventory never runs down.")
        with output_folder(out, inputs=[settings, *read.parameters.files]) as folder:
            for name, content in program_files(case).items():
                (folder / name).parent.mkdir(exist_ok=True)
                if isinstance(content, str):
                    (folder / name).write_text(content, encoding="utf-8")
                else:
                    write_csv(content, folder / name)
    return case.table
