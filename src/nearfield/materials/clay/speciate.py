"""An element's species against pH."""

import re
from collections.abc import Mapping
from typing import Annotated

from nearfield.errors import InputError
from nearfield.files import output_folder
from nearfield.materials.clay.inputs import in_usual_unit
from nearfield.materials.clay.speciation import Speciation, speciate_solution
from nearfield.notices import command, warn
from nearfield.options import About, OutFolder

_ANIONS = {"CL": "Cl", "NO3": "N(5)", "HCO3": "C(4)", "CO3": "C(4)", "SO4": "S(6)"}
_SALT = re.compile(rf"(Li|Na|K|Cs|Mg|Ca|Sr|Ba)(2?)\(?({'|'.join(_ANIONS)})\)?(2?)", re.IGNORECASE)


def _totals(texts: list[str]) -> dict[str, str]:
    pairs = dict(text.split("=", 1) for text in texts if "=" in text)
    if len(pairs) < len(texts):
        raise InputError("Give each component once, as NAME=TOTAL. For example: Eu=1e-3 EDTA=1e-3 NaCl=0.6")
    return pairs


_TOTALS = "Total concentrations, in mol/L or with a unit: Eu=1e-3 EDTA=1mM NaCl=0.6. The first is the one followed."


@command
def speciate(
    totals: Annotated[
        Mapping[str, str | float], About(_TOTALS, "NAME=TOTAL...", argument=True, repeat=True, parse=_totals)
    ],
    *,
    pH: Annotated[float, About("The pH at which to name the dominant species.", spellings=("--pH", "--ph"))] = 7.0,
    out: OutFolder = None,
) -> Speciation:
    """Return the species of the first of `totals`. A total is a number in mol/L, or a text such as "1 mmol/L".

    A salt such as "NaCl" or "CaCl2" stands for its ions.
    """
    molar: dict[str, float] = {}
    for name, total in totals.items():
        for component, count in _components(name).items():
            molar[component] = molar.get(component, 0.0) + count * in_usual_unit(total, "mol/L", name)
    if not molar:
        raise InputError("Give the total concentration of at least one element.")
    speciation = speciate_solution(molar, pH)
    for warning in speciation.warnings:
        warn(warning)
    if out is not None:
        from nearfield.materials.clay.report.speciation import speciation_page
        from nearfield.report.page import write_page

        with output_folder(out) as folder:
            write_page(speciation_page(speciation), folder)
    return speciation


def _components(name: str) -> dict[str, int]:
    if salt := _SALT.fullmatch(name):
        return {salt[1].title(): int(salt[2] or 1), _ANIONS[salt[3].upper()]: int(salt[4] or 1)}
    return {name: 1}
