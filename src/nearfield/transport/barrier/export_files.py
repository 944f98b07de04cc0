"""The files that `export` writes for other programs."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from nearfield.transport.barrier.exact import ExactRelease
from nearfield.transport.barrier.export import ExportedCase, ExportedNuclide
from nearfield.transport.clay_body import FASTEST_DE, YEAR

# PHREEQC's time steps follow Dp, so its run time grows with the retardation.
MOST_EXPLICIT_RETARDATION = 10.0
SHIFTS = 50
_TRACER_MOLALITY = 1e-4


class _StatedMedium(NamedTuple):
    De: float
    alpha: float
    accessible_porosity: float
    Dp: float
    retardation: float
    Kd: float


def program_files(case: ExportedCase) -> dict[str, str | pd.DataFrame]:
    """Return each file's content by its name."""
    table, chained = case.table, any(each.daughters for each in case.nuclides)
    files: dict[str, str | pd.DataFrame] = {
        "parameters.csv": table,
        "goldsim.csv": table[table["program"].isin(["GoldSim", "all"])].drop(columns="program"),
        "opengeosys.xml": _render("opengeosys.xml", case, chained=chained),
    }
    if chained:
        files["opengeosys_decay.xml"] = _render("opengeosys_decay.xml", case)
    if case.parameters.uncertain and case.parameters.count:
        files["samples.csv"] = case.samples
    for each in case.nuclides:
        stem = f"phreeqc/{each.name}" if len(case.nuclides) > 1 else "phreeqc"
        files[f"{stem}.pqi"], files[f"{stem}_expected.csv"] = _phreeqc(case, each)
    return files


def _phreeqc(case: ExportedCase, nuclide: ExportedNuclide) -> tuple[str, pd.DataFrame]:
    """Return an input that runs the breakthrough from a fixed source, and our own curve for the same problem."""
    draws = (nuclide.De, nuclide.alpha, nuclide.porosity, nuclide.Dp, nuclide.retardation, case.Kd(nuclide))
    barrier, medium = nuclide.alone, _StatedMedium(*(float(each[0]) for each in draws))
    release, buffer, concentration = (
        ExactRelease(barrier, medium.De, medium.alpha),
        barrier.buffer,
        barrier.highest_concentration,
    )
    longest = release.stack.crossing_time * (2 if release.resolved else 1 / release.decay_lengths)
    time_step = min(release.rise_time(0.99), longest) / SHIFTS
    # Decay steepens the profile, and a coarse grid then lets too much through.
    cells = int(np.clip(2.5 * release.decay_lengths**1.5, 30, 150))
    length = buffer.path / cells
    areas = release.stack.area_at((np.arange(cells) + 0.5) * length)
    last_half = length / 2 / medium.De / release.stack.area_at(buffer.path - length / 4)
    conductance = 1 / (last_half + 1 / (barrier.outer.flow or math.inf))
    folded = medium.retardation > MOST_EXPLICIT_RETARDATION
    sorbs = medium.retardation > 1 + 1e-6 and not folded
    coefficient = medium.De / medium.alpha if folded else medium.Dp
    porosity = min(medium.accessible_porosity, 0.99)
    text = _render(
        "phreeqc.pqi",
        case,
        nuclide=_word(nuclide.name),
        medium=medium,
        # Kinetics slow PHREEQC severalfold, so decay that changes nothing is left out.
        decay=barrier.decay if barrier.decay * time_step * SHIFTS > 1e-3 else 0.0,
        ring=bool(buffer.height),
        concentration=concentration,
        unit=barrier.counted_in,
        tracer=_TRACER_MOLALITY,
        waters=list(areas / areas[0]),
        length=length,
        folded=folded,
        sorbs=sorbs,
        log_k=math.log10(medium.retardation - 1) if sorbs else None,
        coefficient=coefficient,
        fastest=FASTEST_DE,
        porosity=porosity,
        exponent=math.log(coefficient / FASTEST_DE, porosity),
        drain=conductance / (medium.alpha * areas[-1] * length) if barrier.outer.flow else 0.0,
        shifts=SHIFTS,
        time_step=time_step,
        year=YEAR,
        rate_per_molality=conductance * concentration / _TRACER_MOLALITY * YEAR,
    )
    times = time_step * np.arange(SHIFTS + 1)
    return text, pd.DataFrame(
        {"time (yr)": times / YEAR, f"rate ({barrier.counted_in}/yr)": release.rate(times) * YEAR}
    )


def _render(template: str, case: ExportedCase, **values: Any) -> str:
    templates = Environment(loader=PackageLoader("nearfield.transport"), trim_blocks=True, undefined=StrictUndefined)
    templates.filters |= {"g": "{:.6g}".format, "word": _word}
    return templates.get_template(template).render(case=case, simulated=case.parameters.simulated, **values) + "\n"


def _word(name: str) -> str:
    """A name is the user's text, and must not become a keyword or a tag in another program's input."""
    return re.sub(r"[^A-Za-z0-9]+", "", name) or "nuclide"
