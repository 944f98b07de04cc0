"""Iron counted once, where a table gives its total as well as FeO or Fe2O3."""

import re

import numpy as np

from nearfield.materials.glass.oxides import Basis, is_total_iron, molar_mass
from nearfield.tables import Table

IRON_OXIDES = ("Fe2O3", "FeO")
_IRON_ATOMS = {"Fe2O3": 2, "FeO": 1}
# Total iron and FeO come from separate analyses, so they agree only roughly.
_RELATIVE_TOLERANCE = 0.1
_SAYS_TOTAL = r"(?:total|all)\W+(?:iron|fe)\b.{{0,30}}\b{0}\b|\b{0}\b.{{0,30}}(?:total|all) (?:iron|fe)\b"


def total_iron_columns(table: Table, formulas: dict[str, str]) -> list[str]:
    """Return the headers that give all of the iron as one oxide, if iron has other columns too."""
    irons = [header for header, formula in formulas.items() if formula in IRON_OXIDES]
    if len(irons) < 2:
        return []
    totals = [header for header in irons if is_total_iron(header)] or [
        header
        for header in irons
        if any(re.search(_SAYS_TOTAL.format(formulas[header]), title, re.IGNORECASE) for title in table.titles)
    ]
    for header in irons:
        if "*" in header and header not in totals:
            raise table.error(
                f'may be the total iron, which the other iron columns would count twice. Head it "{formulas[header]} '
                '(total)" if it is, and otherwise take off the star.',
                column=header,
            )
    return totals


def split_iron(
    table: Table,
    amounts: dict[str, np.ndarray],
    totals: dict[str, tuple[str, np.ndarray]],
    basis: Basis,
    rounding: float,
) -> tuple[dict[str, np.ndarray], dict[int, str]]:
    """Return Fe2O3 and FeO, and a note by row, from the `amounts` of each oxide and the `totals`.

    Those are by header, each with the oxide that it is given as.

    A row with both oxides keeps them. With one, the other is the rest of the total. With neither, the total counts.
    """
    per_atom = {x: (molar_mass(x) if basis == "wt" else 1) / _IRON_ATOMS[x] for x in IRON_OXIDES}
    iron = {x: amounts.get(x, np.zeros(len(table))) / per_atom[x] for x in IRON_OXIDES}
    notes = {}
    for header, (own, values) in totals.items():
        total, stated = values / per_atom[own], iron["Fe2O3"] + iron["FeO"]
        rest = np.where(total > 0, total - stated, 0)
        tolerance = _RELATIVE_TOLERANCE * total + rounding / per_atom[own]
        both = (iron["Fe2O3"] > 0) & (iron["FeO"] > 0)
        if (faulty := (rest < -tolerance) | (both & (rest > tolerance))).any():
            row = int(faulty.argmax())
            raise table.error(
                f"gives the total iron as {values[row]:.4g}, but the row's other iron comes to "
                f"{stated[row] * per_atom[own]:.4g} as {own}. Correct the row.",
                row=row,
                column=header,
            )
        # What is left of a total after rounding is no oxide.
        rest = np.where(both | ((stated > 0) & (rest * per_atom[own] < rounding / 5)), 0, rest)
        lacking = np.where(stated == 0, own, np.where(iron["FeO"] > 0, "Fe2O3", "FeO"))
        for oxide in IRON_OXIDES:
            iron[oxide] = iron[oxide] + np.where(lacking == oxide, rest, 0)
        for row in np.flatnonzero((stated > 0) & (rest > 0)).tolist():
            notes[row] = f"{lacking[row]} {rest[row] * per_atom[lacking[row]]:.3g}, as the rest of the total iron"
    return {x: iron[x] * per_atom[x] for x in IRON_OXIDES if x in amounts or iron[x].any()}, notes
