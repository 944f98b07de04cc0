"""From α to the porosities and Kd."""

import numpy as np

from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.fitting import Posterior
from nearfield.transport.clay_body import distribution_coefficient


def derived_draws(
    cell: Cell, posterior: Posterior, charge: int | None, companion: np.ndarray | None, rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], str]:
    """Return joint draws of each quantity that can be known, and what Kd rests on.

    `companion` holds draws of α from a non-sorbing anion.
    """
    sample, alpha = cell.sample, posterior.alpha
    draws = {"De": posterior.De, "alpha": alpha, "Da": posterior.De / alpha}
    if not cell.source.concentration:
        cause = (
            "A thin source leaves no water to compare the clay with"
            if cell.source.is_thin
            else "The source's concentration is not given"
        )
        return {"Da": draws["Da"]}, f"{cause}, so the profile fixes Da alone, and not De, α or Kd."
    density = rng.normal(sample.dry_density or np.nan, sample.dry_density_sd, len(alpha))
    total = 1 - density / (sample.grain_density or np.nan)
    accessible = None
    if sample.accessible_porosity:
        accessible = rng.normal(sample.accessible_porosity, sample.accessible_porosity_sd, len(alpha))
        basis = "The accessible porosity is the one stated in the cell file."
    elif companion is not None:
        accessible, basis = rng.choice(companion, len(alpha)), "The accessible porosity is α of the companion cell."
    elif sample.total_porosity is None:
        basis = "Porosities and Kd need dry_density and grain_density in the cell file."
    elif charge is not None and charge >= 0:
        accessible, basis = total, f"{cell.species} is no anion, so all of the porosity is accessible."
    elif np.mean(alpha < total) > (0.95 if charge is None else 0.5):
        accessible = alpha
        basis = "α is below the total porosity, so it is taken as an anion's accessible porosity. Kd is assumed zero."
    elif charge is None:
        accessible = total
        basis = "No known species is named, so all of the porosity is taken as accessible. For an anion, Kd is higher."
    else:
        least, most = (np.median(distribution_coefficient(alpha, porosity, density)) for porosity in (total, 0 * total))
        basis = (
            f"{cell.species} is an anion that sorbs, so Kd is only known to lie between {least:.2g} and {most:.2g} "
            "m³/kg. To fix it, give accessible_porosity or a companion."
        )
    if sample.total_porosity is not None:
        draws["total_porosity"] = total
    if accessible is not None:
        draws["accessible_porosity"] = accessible
        if sample.dry_density:
            draws["Kd"] = distribution_coefficient(alpha, accessible, density)
    return draws, basis
