"""Dissolved species, found under the many ways that people write them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from nearfield.errors import InputError
from nearfield.materials.clay.formulas import IonFormula, read_formula
from nearfield.materials.clay.reference import close_names, reference_rows

FARADAY = 96485.33212  # C/mol
GAS_CONSTANT = 8.314462618  # J/(mol K)
ZERO_CELSIUS = 273.15  # K
REFERENCE_TEMPERATURE = 298.15  # K

# The pK of a species that does not hydrolyse in any pore water.
NO_HYDROLYSIS = 16.0
ASSUMED = "assumed from its size and charge"
NON_SORBING = ["HTO", "HDO", "H2O", "Cl-", "Br-", "I-", "NO3-", "TcO4-", "ReO4-"]

# These elements change charge with pH or redox state, and De changes with it.
_AMBIGUOUS = {
    "se": "HSeO3-, SeO3-2, SeO4-2 or HSe-",
    "cr": "HCrO4- or CrO4-2",
    "cr(vi)": "HCrO4- (below pH 6.5) or CrO4-2",
    "c": "HCO3- or CO3-2",
    "s": "SO4-2 or HS-",
    "np": "Np(OH)4 (reducing water), NpO2+ or NpO2CO3-",
    "u": "U(OH)4 (reducing water), UO2(CO3)3-4, Ca2UO2(CO3)3 or UO2+2 (acid water)",
    "u(vi)": "UO2(CO3)3-4, Ca2UO2(CO3)3 or UO2+2 (acid water)",
    "pu": "Pu(OH)4, Pu+3, PuCO3+ or PuO2+",
    "pu(vi)": "PuO2+2 (acid water) or PuO2(CO3)2-2",
}
# What these oxidation states are in a neutral water with little carbonate.
_USUAL_FORMS = {f"{metal.lower()}(iv)": f"{metal}(OH)4" for metal in ("U", "Np", "Pu", "Zr", "Sn")} | {
    "tc(iv)": "TcO(OH)2",
    "pu(iii)": "Pu+3",
    "pu(v)": "PuO2+",
}
# By charge: the usual Dw in m²/s, and the usual pK, of the simple cations that are listed. Others are taken as alike.
_USUAL_CATIONS = {1: (1.5e-9, 14.0), 2: (7.5e-10, 9.5), 3: (6.1e-10, 7.5), 4: (4.6e-10, 2.5)}
# In m³/s: kT/6πη of water at 25 °C, which is Dw times the radius of a sphere.
_STOKES = 2.45e-19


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
    hydrolysis: float = NO_HYDROLYSIS
    """The pK of a cation's first hydrolysis."""

    @property
    def listed(self) -> bool:
        """Whether it is in species.csv, and not only worked out from its formula."""
        return self.name in listed_species()

    @property
    def conductivity(self) -> float:
        """Return the limiting molar conductivity in S m²/mol, from Nernst-Einstein: λ = z²F²Dw / RT."""
        return (self.charge * FARADAY) ** 2 * self.Dw / (GAS_CONSTANT * REFERENCE_TEMPERATURE)


def find_species(text: str) -> Species:
    """Return the species that `text` names. An isotope is taken as its element.

    >>> [find_species(text).name for text in ("137Cs", "Sr²⁺", "Re(VII)", "SO4 2-", "Np(IV)")]
    ['Cs+', 'Sr+2', 'ReO4-', 'SO4-2', 'Np(OH)4']
    """
    spellings, key = _spellings(), _key(text)
    element = re.sub(r"^(h?)\d{2,3}m?-?(?=[a-z])|(?<=[a-z])-?\d{2,3}m?$", r"\1", key)
    # The m of 99Mo belongs to the element, and that of 99mTc to the isotope.
    for spelling in (key, key.lstrip("0123456789"), element):
        if spelling in spellings:
            return spellings[spelling]
    if element in _AMBIGUOUS:
        raise InputError(f'"{text}" has several forms in water. Name the one you mean: {_AMBIGUOUS[element]}.')
    if formula := read_formula(_USUAL_FORMS.get(key.lstrip("0123456789"), text)):
        return listed_species().get(formula.name) or _from_formula(formula)
    close = close_names(element, {spelling: species.name for spelling, species in spellings.items()})
    remedy = f"Did you mean {' or '.join(close)}?" if close else f"Known species: {', '.join(listed_species())}."
    raise InputError(
        f'"{text}" is not a known species. {remedy} Any other is read from its formula and charge, as in UO2(CO3)3-4.'
    )


@cache
def listed_species() -> dict[str, Species]:
    return {species.name: species for species in _spellings().values()}


def usual_hydrolysis(charge: float) -> float:
    """Return the pK that is taken for a species of which only the charge is known."""
    return _USUAL_CATIONS[min(round(charge), 4)][1] if charge > 0.5 else NO_HYDROLYSIS


def _from_formula(formula: IonFormula) -> Species:
    """A complex binds to the clay's edges as its metal does, and one whose metal is not listed as a trivalent one."""
    Dw, hydrolysis = _STOKES / formula.radius, NO_HYDROLYSIS
    if formula.charge > 0:
        Dw, hydrolysis = min(Dw, _USUAL_CATIONS[min(formula.charge, 4)][0]), usual_hydrolysis(formula.charge)
        if len(formula.atoms) > 1 and formula.text != "NH4":
            metals = [x.hydrolysis for x in listed_species().values() if x.formula in formula.atoms and x.charge > 0]
            hydrolysis = min(metals, default=usual_hydrolysis(3))
    source = "estimated: from the number of atoms"
    return Species(
        formula.name, formula.text, formula.charge, Dw, formula.weight, formula.radius, ASSUMED, source, hydrolysis
    )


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
            hydrolysis=float(row["hydrolysis_pK"] or NO_HYDROLYSIS),
        )
        names = [formula + ending for ending in endings] + row["other_names"].split(";")
        spellings |= {_key(name): species for name in names if name}
    return spellings


def _key(text: str) -> str:
    plain = re.sub("[−–‐]", "-", unicodedata.normalize("NFKC", text)).casefold()
    return re.sub(r"\(aq\)|[\s^_{}\[\]]", "", plain).replace("(edta)", "edta").replace("-edta", "edta")
