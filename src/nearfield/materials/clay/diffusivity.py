"""De from the physics model, with no table: for one case, or for several species over ranges of conditions."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Any

import numpy as np

from nearfield.errors import InputError
from nearfield.files import RESULTS, output_folder
from nearfield.materials.clay.diffusivities import Diffusivities
from nearfield.materials.clay.estimate import Diffusivity, checked, described_species, estimate_diffusivity
from nearfield.materials.clay.inputs import INPUTS, in_usual_unit
from nearfield.notices import command, warn
from nearfield.options import About, Level, OutFolder

MOST_CASES = 5000
# A range without a step is cut into this many values.
RANGE_VALUES = 7
Values = float | str | Sequence[float | str]
_RANGE = re.compile(r"\s*(?::|\.\.|\bto\b|(?<=\d)[-–])\s*")
_NUMBER = re.compile(r"[\d.]+(?:[eE][+-]?\d+)?")


@command
def diffusivity(
    species: Annotated[
        str | Sequence[str],
        About("Such as HTO, 36Cl, Cs+, Sr2+ or UO2(CO3)3-4.", "SPECIES...", argument=True, repeat=True),
    ],
    dry_density: Annotated[Values, About("In kg/m³: a value, a list, or a range such as 1200:1800:100.", "X,...")],
    *,
    clay: Annotated[str | None, About("Such as GMZ, FEBEX or Kunigel. By default, MX-80.", "NAME")] = None,
    montmorillonite: Annotated[float | None, About("Its mass fraction. By default, the clay's.")] = None,
    cation: Annotated[str | None, About("The exchangeable cation. By default, the clay's.", "Na|Ca|...")] = None,
    grain_density: Annotated[float | None, About("In kg/m³. By default, the clay's.")] = None,
    ionic_strength: Annotated[
        Values | None, About("Of the outer water, in mol/L: a value, list or range. By default, 0.1.", "X,...")
    ] = None,
    temperature: Annotated[Values | None, About("In °C: a value, list or range. By default, 25.", "X,...")] = None,
    Kd: Annotated[
        Values | None, About("In m³/kg, for α and Da: one for each species.", "X,...", spellings=("--Kd", "--kd"))
    ] = None,
    charge: Annotated[Values | None, About("In place of the formula's: one for each species.", "Z,...")] = None,
    Dw: Annotated[
        Values | None,
        About("In free water at 25 °C, in m²/s: one for each species.", "X,...", spellings=("--Dw", "--dw")),
    ] = None,
    level: Level = 0.9,
    out: OutFolder = None,
) -> Diffusivity | Diffusivities:
    """Estimate De in saturated bentonite, and warn where published values do not back it."""
    names = [name.strip() for text in _listed(species) for name in str(text).split(",") if name.strip()]
    spans = [
        _span("dry density", dry_density),
        _span("ionic strength", ionic_strength),
        _span("temperature", temperature),
    ]
    if not 0 < len(names) * math.prod(map(len, spans)) <= MOST_CASES:
        raise InputError(f"Give 1 to {MOST_CASES:,} combinations of species, density, salinity and temperature.")
    own = [_one_each(name, given, len(names)) for name, given in [("charge", charge), ("Dw", Dw), ("Kd", Kd)]]
    estimates = []
    for name, its_charge, its_Dw, its_Kd in zip(names, *own, strict=True):
        tracer = described_species(name, its_charge, its_Dw)
        read_as = [] if name == tracer.name else [f"{name} is {tracer.name}"]
        for density, strength, warmth in product(*spans):
            found = estimate_diffusivity(
                tracer, density, clay, montmorillonite, cation, grain_density, strength, warmth, level, its_Kd
            )
            estimates.append(replace(found, assumed=read_as + found.assumed))
    several = Diffusivities(estimates)
    for caution in several.cautions:
        warn(caution)
    if out is not None:
        from nearfield.materials.clay.report.diffusivity import diffusivity_page
        from nearfield.report.page import write_page

        with output_folder(out) as folder:
            write_page(diffusivity_page(several), folder)
            (folder / RESULTS).write_text(several.to_json(), encoding="utf-8")
    return several if len(estimates) > 1 else estimates[0]


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) or np.ndim(given) == 0 else list(given)


def _number(name: str, given: float | str) -> float:
    return in_usual_unit(given, INPUTS[name].unit, f"`{name.replace(' ', '_')}`")


def _span(name: str, given: Values | None) -> list[Any]:
    """Return the values in a list of numbers and ranges. A range of salinity without a step is cut in equal factors.

    >>> _span("temperature", ["20:60:20", 90]), _span("ionic strength", "0.001:1")[::2]
    ([20.0, 40.0, 60.0, 90.0], [0.001, 0.01, 0.1, 1.0])
    """
    if given is None:
        return [None]
    values: list[float] = []
    for item in _listed(given):
        parts = _range_parts(name, item) if isinstance(item, str) else [float(item)]
        low, high = (checked(name, end) for end in (parts[0], parts[min(len(parts), 2) - 1]))
        if len(parts) == 1:
            values.append(low)
        elif len(parts) == 2 and low < high:
            spaced = np.geomspace if INPUTS[name].log and low > 0 else np.linspace
            values += [float(f"{value:.4g}") for value in spaced(low, high, RANGE_VALUES)]
        elif len(parts) == 3 and 0 < (high - low) / MOST_CASES <= parts[2] <= (high - low) * (1 + 1e-9):
            values += np.arange(low, high + parts[2] / 1e6, parts[2]).round(9).tolist()
        else:
            raise InputError(f"`{name.replace(' ', '_')}`: write a range as from:to or from:to:step, and not {item}.")
    return list(dict.fromkeys(values))


def _range_parts(name: str, text: str) -> list[float]:
    """Return from, to and step in the usual unit. A unit after the last holds for those that have none.

    >>> _range_parts("temperature", "293.15:333.15:20 K")
    [20.0, 60.0, 20.0]
    """
    pieces = _RANGE.split(text.strip())
    last_unit = _NUMBER.sub("", pieces[-1], count=1)
    parts = [_number(name, piece + last_unit if _NUMBER.fullmatch(piece) else piece) for piece in pieces]
    if len(parts) == 3:  # A step of 20 K is not one of −253 °C.
        parts[2] -= _number(name, f"0{last_unit}")
    return [float(f"{part:.12g}") for part in parts]


def _one_each(name: str, given: Values | None, count: int) -> list[float | None]:
    values: list[float | None] = [None] if given is None else [_number(name, item) for item in _listed(given)]
    if len(values) not in (1, count):
        raise InputError(f"`{name}` has {len(values)} values, for {count} species. Give one for each, in their order.")
    return values if len(values) == count else values * count
