"""One buffer's parameters in the conventions of PHREEQC, OpenGeoSys and GoldSim. docs/barrier.md gives the sources."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from nearfield.transport.amounts import Concentration
from nearfield.transport.assessment import rise_time
from nearfield.transport.barrier import Barrier, BarrierSource, Release
from nearfield.transport.clay_body import FASTEST_DE, YEAR, distribution_coefficient

# PHREEQC's time steps follow Dp, so its run time grows with the retardation.
MOST_EXPLICIT_RETARDATION = 10.0
SHIFTS = 50
_TRACER_MOLALITY = 1e-4


@dataclass(frozen=True)
class Medium:
    """`Dw` is the diffusivity in free water, if it is known."""

    De: float
    alpha: float
    accessible_porosity: float
    total_porosity: float
    dry_density: float
    Dw: float | None
    simulated: bool

    @property
    def Dp(self) -> float:
        return self.De / self.accessible_porosity

    @property
    def retardation(self) -> float:
        return self.alpha / self.accessible_porosity

    @property
    def Kd(self) -> float:
        return distribution_coefficient(self.alpha, self.accessible_porosity, self.dry_density)


def parameter_table(barrier: Barrier, medium: Medium) -> pd.DataFrame:
    """Return what to enter in each program, under that program's own name for it."""
    # GoldSim's tortuosity may not pass 1, which surface diffusion of a cation would ask for.
    reference = max(medium.Dw or 0.0, medium.Dp)
    rows = [
        ("PHREEQC", "diffusion_coefficient", medium.Dp, "m2/s", "Dp = De / accessible porosity"),
        ("PHREEQC", "porosity", medium.accessible_porosity, "", "accessible porosity"),
        ("PHREEQC", "sorbed over dissolved", medium.retardation - 1, "", "dry density × Kd / accessible porosity"),
        ("OpenGeoSys", "pore_diffusion", medium.Dp, "m2/s", "Dp = De / accessible porosity"),
        ("OpenGeoSys", "porosity", medium.accessible_porosity, "", "accessible porosity"),
        ("OpenGeoSys", "retardation_factor", medium.retardation, "", "α / accessible porosity"),
        ("OpenGeoSys", "decay_rate", barrier.decay, "1/s", "ln 2 / half-life"),
        ("GoldSim", "Reference Diffusivity", reference, "m2/s", "of the fluid: Dw, or Dp if Dw is lower or unknown"),
        ("GoldSim", "Relative Diffusivity", 1.0, "", "of the fluid"),
        ("GoldSim", "Dry Density", medium.dry_density, "kg/m3", "of the solid"),
        ("GoldSim", "Porosity", medium.total_porosity, "", "total porosity"),
        ("GoldSim", "Available Porosity", medium.accessible_porosity / medium.total_porosity, "", "accessible / total"),
        ("GoldSim", "Tortuosity", medium.Dp / reference, "", "Dp / Reference Diffusivity"),
        ("GoldSim", "Partition Coefficient", medium.Kd, "m3/kg", "Kd"),
    ]
    if barrier.decay:
        rows.append(("GoldSim", "Half-life", math.log(2) / barrier.decay / YEAR, "yr", "of the species"))
    table = pd.DataFrame(rows, columns=["program", "parameter", "value", "unit", "meaning"])
    return table.assign(note="from simulated data") if medium.simulated else table


def opengeosys_medium(barrier: Barrier, medium: Medium) -> str:
    return _render("opengeosys.xml", barrier, medium)


def phreeqc_input(barrier: Barrier, medium: Medium) -> tuple[str, pd.DataFrame]:
    """Return an input that runs the breakthrough from a fixed source, and our own curve for the same problem."""
    concentration = barrier.highest_concentration if math.isfinite(barrier.highest_concentration) else 1.0
    fixed = barrier.but(
        source=BarrierSource.model_construct(concentration=Concentration(concentration, barrier.counted_in))
    )
    release, buffer = Release(fixed, medium.De, medium.alpha), barrier.buffer
    longest = release.stack.crossing_time * (2 if release.resolved else 1 / release.decay_lengths)
    time_step = min(rise_time(release, 0.99), longest) / SHIFTS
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
        barrier,
        medium,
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


def _render(template: str, barrier: Barrier, medium: Medium, **values: Any) -> str:
    templates = Environment(loader=PackageLoader("nearfield.transport"), trim_blocks=True, undefined=StrictUndefined)
    templates.filters["g"] = "{:.6g}".format
    # The name is the user's text, and must not become a keyword or a tag in another program's input.
    nuclide = re.sub(r"[^A-Za-z0-9]+", "", barrier.nuclide) or "nuclide"
    known = {"nuclide": nuclide, "medium": medium, "decay": barrier.decay, "simulated": medium.simulated}
    return templates.get_template(template).render(known | values) + "\n"
