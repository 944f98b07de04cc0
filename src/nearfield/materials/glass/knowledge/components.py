"""The components that the networks know, and what becomes of every other one."""

import re
from functools import cache

import numpy as np

OTHERS = "Others"
_NAMES = """SiO2 B2O3 Al2O3 P2O5 GeO2 Li2O Na2O K2O Rb2O Cs2O BeO MgO CaO SrO BaO ZnO CdO PbO TiO2 ZrO2 HfO2 SnO2 ThO2
UO2 Fe2O3 FeO MnO Cr2O3 NiO CoO CuO V2O5 Nb2O5 Ta2O5 MoO3 WO3 Sc2O3 Y2O3 La2O3 CeO2 Nd2O3 Sm2O3 Gd2O3 Er2O3 Yb2O3 Ga2O3
In2O3 Tl2O As2O3 Sb2O3 Bi2O3 TeO2 Ag2O SO3 F Cl H2O"""
COMPONENTS = [*_NAMES.split(), OTHERS]
# Too few published glasses hold these elements. Each counts as one of like charge and size, atom for atom.
_STAND_INS = {
    **dict.fromkeys(["Pr", "Pm", "Am", "Cm"], "Nd"),
    **dict.fromkeys(["Tb", "Dy"], "Gd"),
    **dict.fromkeys(["Ho", "Tm"], "Er"),
    **dict.fromkeys(["Pu", "Np", "Pa"], "Th"),
    **{"Eu": "Sm", "Lu": "Yb", "Ac": "La", "Ra": "Ba"},
}
_LUMPED = {"RE2O3": "Nd2O3", "Ln2O3": "Nd2O3"}
_BY_ELEMENT = {re.split(r"\d|(?<=.)O", name)[0]: name for name in COMPONENTS if name not in ("FeO", OTHERS)}
_OTHERS_MASS_PER_CATION = 100.0


def conversion(formulas: list[str]) -> np.ndarray:
    """Return the mass of each of `COMPONENTS` (columns) that a unit mass of each formula (rows) counts as."""
    return np.array([[counted_as(formula).get(name, 0.0) for name in COMPONENTS] for formula in formulas])


@cache
def counted_as(formula: str) -> dict[str, float]:
    """Return the masses of known components that hold the same cations and halogens as a unit mass of `formula`.

    >>> {name: round(mass, 3) for name, mass in counted_as("CaF2").items()}
    {'CaO': 0.718, 'F': 0.487}
    >>> counted_as("RuO2")
    {'Others': 1.0}
    """
    formula = _LUMPED.get(formula, formula)
    if formula in COMPONENTS:
        return {formula: 1.0}
    atoms = _atoms(formula)
    elements = {_STAND_INS.get(element, element): count for element, count in atoms.items() if element != "O"}
    is_oxide_or_halide = not atoms.keys().isdisjoint(["O", "F", "Cl"])
    if not is_oxide_or_halide or not elements.keys() <= _BY_ELEMENT.keys():
        return {OTHERS: 1.0}
    return {
        _BY_ELEMENT[element]: count * mass_per_cation(_BY_ELEMENT[element]) / _molar_mass(formula)
        for element, count in elements.items()
    }


def mass_per_cation(name: str) -> float:
    """Return the grams of a known component that hold one mole of its cation, or of its halogen."""
    if name == OTHERS:
        return _OTHERS_MASS_PER_CATION
    return _molar_mass(name) / sum(count for element, count in _atoms(name).items() if element != "O")


def _atoms(formula: str) -> dict[str, int]:
    """Return the count of each element, or nothing for a name that is no plain formula."""
    if not re.fullmatch(r"([A-Z][a-z]?\d*)+", formula):
        return {}
    atoms: dict[str, int] = {}
    for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", formula):
        atoms[element] = atoms.get(element, 0) + int(count or 1)
    return atoms


def _molar_mass(formula: str) -> float:
    from molmass import Formula

    return Formula(formula).mass
