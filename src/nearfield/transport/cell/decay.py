"""A counted tracer decays. Where the cell file does not say whether that was corrected, does it matter?"""

import math
import re

from nearfield.errors import InputError
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.clay_body import DAY
from nearfield.transport.nuclides import find_nuclide

# Less decay than this over the run is within a counter's own error.
NEGLIGIBLE_DECAY = 0.02
# Of the nuclides with which each element is usually traced, the one that decays soonest.
USUAL_TRACERS = (
    "H-3", "C-14", "Na-22", "S-35", "Cl-36", "Ca-45", "Co-57", "Ni-63", "Zn-65", "Se-75", "Sr-85", "Tc-99",
    "I-125", "Cs-134", "Ba-133", "Eu-152", "Ra-226", "U-233", "Np-237", "Pu-238", "Am-241",
)  # fmt: skip


def undeclared_decay(experiment: Experiment, unit: str) -> list[str]:
    """Return a note if a tracer counted in `unit` hardly decayed over the run, and raise if it may have."""
    cell = experiment.cell
    if "decay" in cell.model_fields_set or not re.search("Bq|Ci|[cd]p[ms]|count", unit, re.IGNORECASE):
        return []
    nuclide, days = _nuclide(cell.species or "")
    lost = 1 - 0.5 ** (experiment.length / DAY / days) if nuclide else math.inf
    if lost <= NEGLIGIBLE_DECAY:
        return [
            f"There is no [decay], and {nuclide} loses under {NEGLIGIBLE_DECAY:.0%} in this run, so none is modelled."
        ]
    cause = f"{nuclide} loses {lost:.0%} over this run" if nuclide else "species does not name its nuclide"
    raise InputError(
        f"{experiment.name}: the tracer is counted by its activity, and {cause}, but the cell file has no [decay]. "
        "Add that section, with corrected = true if the counts were corrected back to the start of the run, or with "
        f'corrected = false and nuclide = "{nuclide or "Na-22"}" if they were not.'
    )


def _nuclide(species: str) -> tuple[str | None, float]:
    """Return the nuclide that a species names, or else its element's usual one, with its half-life in days.

    >>> [_nuclide(name)[0] for name in ("85Sr2+", "Cs-134", "H14CO3-", "HTO", "I-", "ReO4-")]
    ['Sr-85', 'Cs-134', 'C-14', 'H-3', 'I-125', None]
    """
    text = re.sub(r"^(HTO|THO|T2O|3H|triti.*)$", "H-3", species.translate(_RAISED).strip(), flags=re.IGNORECASE)
    if before := re.match(r"H?(\d{2,3}m?)-?([A-Z][a-z]?)", text):
        nuclide = f"{before[2]}-{before[1]}"
    elif after := re.match(r"([A-Z][a-z]?)[- ]?(\d{2,3}m?|(?<=H-)3)(?![\d+])", text):
        nuclide = f"{after[1]}-{after[2]}"
    else:
        element = re.match(r"H?([A-Z][a-z]?)", text)
        nuclide = next((name for name in USUAL_TRACERS if element and name.startswith(f"{element[1]}-")), "")
    try:
        return nuclide, find_nuclide(nuclide).half_life / DAY
    except InputError:
        return None, math.nan


_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ᵐ⁺⁻", "0123456789m+-")
