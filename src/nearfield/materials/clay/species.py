"""Dissolved species, found under the many ways that people write them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from nearfield.errors import InputError
from nearfield.materials.clay.reference import close_names, reference_rows

FARADAY = 96485.33212  # C/mol
GAS_CONSTANT = 8.314462618  # J/(mol K)
ZERO_CELSIUS = 273.15  # K
REFERENCE_TEMPERATURE = 298.15  # K

# These elements change charge with pH or redox state, and De changes with it.
_AMBIGUOUS = {
    "se": "HSeO3-, SeO3-2, SeO4-2 or HSe-",
    "cr": "HCrO4- or CrO4-2",
    "cr(vi)": "HCrO4- (below pH 6.5) or CrO4-2",
    "c": "HCO3- or CO3-2",
    "s": "SO4-2 or HS-",
    "np": "NpO2+",
    "u": "UO2+2 (in acid, carbonate-free water only)",
    "u(vi)": "UO2+2 (in acid, carbonate-free water only)",
}


@dataclass(frozen=True)
class Species:
    """`Dw` is in m²/s, in free water at 25 °C; `weight` in g/mol; `radius` in m."""

    name: str
    formula: str
    charge: int
    Dw: float
    weight: float
    radius: float
    Dw_source: str
    radius_source: str

    @property
    def conductivity(self) -> float:
        """Return the limiting molar conductivity in S m²/mol, from Nernst-Einstein: λ = z²F²Dw / RT."""
        return (self.charge * FARADAY) ** 2 * self.Dw / (GAS_CONSTANT * REFERENCE_TEMPERATURE)


def find_species(text: str) -> Species:
    """Return the species that `text` names. An isotope is taken as its element.

    >>> [find_species(text).name for text in ("137Cs", "Sr²⁺", "Re(VII)", "SO4 2-")]
    ['Cs+', 'Sr+2', 'ReO4-', 'SO4-2']
    """
    spellings, key = _spellings(), _key(text)
    element = re.sub(r"^(h?)\d{2,3}m?-?(?=[a-z])|(?<=[a-z])-?\d{2,3}m?$", r"\1", key)
    # The m of 99Mo belongs to the element, and that of 99mTc to the isotope.
    for spelling in (key, key.lstrip("0123456789"), element):
        if spelling in spellings:
            return spellings[spelling]
    if element in _AMBIGUOUS:
        raise InputError(f'"{text}" has several forms in water. Name the one you mean: {_AMBIGUOUS[element]}.')
    close = close_names(element, {spelling: species.name for spelling, species in spellings.items()})
    known = ", ".join(dict.fromkeys(species.name for species in spellings.values()))
    remedy = f"Did you mean {' or '.join(close)}?" if close else f"Known species: {known}."
    raise InputError(f'"{text}" is not a known species. {remedy}')


@cache
def _spellings() -> dict[str, Species]:
    spellings: dict[str, Species] = {}
    for row in reference_rows("species"):
        formula, charge = row["formula"], int(row["charge"])
        sign, size = "+" if charge > 0 else "-", abs(charge)
        endings = [f"{sign}{size}", f"{size}{sign}", sign * size, ""]
        species = Species(
            name=formula + (endings[0] if size > 1 else sign * size),
            formula=formula,
            charge=charge,
            Dw=float(row["Dw_m2_s"]),
            weight=float(row["weight_g_mol"]),
            radius=float(row["radius_m"]),
            Dw_source=row["Dw_source"],
            radius_source=row["radius_source"],
        )
        names = [formula + ending for ending in endings] + row["other_names"].split(";")
        spellings |= {_key(name): species for name in names if name}
    return spellings


def _key(text: str) -> str:
    plain = re.sub("[−–‐]", "-", unicodedata.normalize("NFKC", text)).casefold()
    return re.sub(r"\(aq\)|[\s^_{}\[\]]", "", plain).replace("(edta)", "edta").replace("-edta", "edta")
