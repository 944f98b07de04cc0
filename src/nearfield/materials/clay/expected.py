"""What to expect of a cell that has not been run."""

from nearfield.errors import InputError
from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY
from nearfield.materials.clay.estimate import estimate_diffusivity
from nearfield.materials.clay.species import ZERO_CELSIUS
from nearfield.notices import note
from nearfield.transport.cell.file import Cell
from nearfield.transport.clay_body import FASTEST_DE


def expected_transport(cell: Cell, De: float | None, alpha: float | None, Kd: float) -> tuple[float, float]:
    """Fill in De from the physics model, and α from Kd."""
    sample = cell.sample
    if not sample.dry_density or (De is None and not cell.species):
        raise InputError("Without both `De` and `alpha`, a plan needs species and dry_density in the cell file.")
    if not 0 <= Kd <= 500:
        raise InputError(f"`Kd` is in m³/kg, from 0 to 500, and is {Kd:g}. 1 m³/kg is 1000 mL/g.")
    porosity = sample.accessible_porosity or sample.total_porosity or 1 - sample.dry_density / TYPICAL_GRAIN_DENSITY
    try:
        estimate = estimate_diffusivity(
            cell.species or "",
            sample.dry_density,
            clay=cell.clay,
            grain_density=sample.grain_density,
            ionic_strength=cell.ionic_strength,
            temperature=cell.temperature - ZERO_CELSIUS if cell.temperature else None,
        )
    except InputError as error:
        if De is None:
            raise InputError(f"{error} Or give `De`.") from None
    else:
        porosity = sample.accessible_porosity or estimate.accessible_porosity.value
        if De is None:
            De = min(estimate.De.value, FASTEST_DE)
            note(f"De is taken from the physics model: {estimate.De.text('m²/s')}.")
    if alpha is None:
        alpha = porosity + sample.dry_density * Kd
        note(f"α is {alpha:.3g}, from Kd and an accessible porosity of {porosity:.2g}.")
    return De, alpha
