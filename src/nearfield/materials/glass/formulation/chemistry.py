"""Chemical formulas as suppliers and mineralogists write them, and the oxides that they leave in a melt."""

import re
import unicodedata
from collections import Counter

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import component, is_loss, misspelling

# What an element becomes in a melt in air.
_OXIDES_BY_FORM = {
    "{}2O": "Li Na K Rb Cs Ag Tl",
    "{}O": "Be Mg Ca Sr Ba Ra Mn Co Ni Cu Zn Cd Hg Pb Pd",
    "{}2O3": "B Al Ga In As Sb Bi Cr Fe Rh Au Ac Am Cm Sc Y La Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu",
    "{}O2": "Si Ge Sn Ti Zr Hf Ru Ir Pt Se Te Ce Th Np Pu",
    "{}2O5": "P V Nb Ta Pa",
    "{}O3": "S Mo W U",
    "{}2O7": "Tc Re",
}
OXIDE_OF = {x: form.format(x) for form, elements in _OXIDES_BY_FORM.items() for x in elements.split()}
HALOGENS = ["F", "Cl", "Br", "I"]
_VOLATILE = ["H", "C", "N", "O"]
_NOT_OXIDES_OF_GLASS = re.compile(r"H2O|CO2|N2O5|SO[24]|PO4|.+(F\d?|Cl)")

_COUNT = r"\d+/[1-9]\d*|\d+(?:[.,]\d+)?"
_TOKEN = re.compile(rf"([A-Z][a-z]?|[(\[]|[)\]])({_COUNT})?")
# In SO42-, only the last digit is the charge. In NO3-, none is.
_CHARGE = re.compile(r"(?:[⁰¹²³⁴⁵]?[⁺⁻]|[ ^]\d?[+-]|(?<=\d)\d[+-]|[+-]\d?)$")
_JOINT = re.compile(r"[·•⋅∙・*×]|\sx\s|-(?=[\d.,/ ]*H2O)|(?<!\d)\.|\.(?!\d)")
_MIXED_NUMBER = re.compile(r"(\d*)([¼½¾])")


def oxides_from(name: str) -> dict[str, float]:
    """Return the oxides that a unit mass of an oxide, an element or a compound becomes.

    >>> {oxide: round(mass, 4) for oxide, mass in oxides_from("Na2CO3").items()}
    {'Na2O': 0.5848}
    """
    if is_loss(name):
        return {}
    if name.isupper() and name not in OXIDE_OF and name.title() in OXIDE_OF:
        raise InputError(f'"{name}" could be an element or a compound. Write the element as {name.title()}.')
    oxide = None if name in OXIDE_OF else component(name)
    if oxide and not _NOT_OXIDES_OF_GLASS.fullmatch(oxide):
        return {oxide: 1.0}
    if name not in OXIDE_OF and (fault := misspelling(name)) and not re.fullmatch(r"[CN]O\d-?", name):
        raise InputError(f'"{name}": {fault}')
    oxides = {}
    for element, share in mass_shares(oxide or name).items():
        if element in HALOGENS:
            oxides[element] = share
        elif element in OXIDE_OF:
            oxides[OXIDE_OF[element]] = share / mass_shares(OXIDE_OF[element])[element]
        elif element not in _VOLATILE:
            raise InputError(f'"{name}": no oxide of {element} is known. Check the formula, or count it as Others.')
    return oxides


def mass_shares(formula: str) -> dict[str, float]:
    """Return each element's share of a compound's mass."""
    masses = element_masses(formula)
    return {element: mass / sum(masses.values()) for element, mass in masses.items()}


def element_masses(formula: str) -> dict[str, float]:
    """Return the grams of each element in a mole of a compound."""
    from molmass import ELEMENTS

    atoms = count_atoms(formula)
    if not atoms or not all(element in ELEMENTS and count > 0 for element, count in atoms.items()):
        raise InputError(f'"{formula}" is not a formula. Write it like SiO2, Na, Na2CO3, CaSO4·0.5H2O or LOI.')
    if zero := re.search(r"[A-Za-z]0\d|[A-Za-z]\d?0\d(?![.,])", formula):
        raise InputError(f'"{formula}": {zero[0]} has a zero where the letter O is likely meant.')
    return {element: count * ELEMENTS[element].mass for element, count in atoms.items()}


def count_atoms(formula: str) -> dict[str, float]:
    """Return the number of atoms of each element, or nothing unless every character has a part in the formula.

    molmass reads every full stop as the dot of a hydrate, and so takes 2.5SiO2 for 5 SiO2.

    >>> count_atoms("K₂CO₃·1.5H₂O"), count_atoms("AlO1.5")
    ({'K': 2.0, 'C': 1.0, 'O': 4.5, 'H': 3.0}, {'Al': 1.0, 'O': 1.5})
    """
    text = _MIXED_NUMBER.sub(lambda x: str(int(x[1] or 0) + unicodedata.numeric(x[2])), formula.strip())
    text = unicodedata.normalize("NFKC", _CHARGE.sub("", text.replace("−", "-"))).replace("⁄", "/")
    total: dict[str, float] = {}
    for joined in _JOINT.split(text):
        for compound in _split_at_stops(re.sub(r"(?<!\d)\s+|\s+(?!\d)", "", joined)):
            if not (atoms := _compound(compound)):
                return {}
            total |= {element: total.get(element, 0.0) + count for element, count in atoms.items()}
    return total


def _split_at_stops(text: str) -> list[str]:
    """A full stop between digits joins two whole compounds, as in CaSO4.2H2O. Otherwise it is a decimal point."""
    for stop in re.finditer(r"(?<!\D[01])\.", text):
        first, rest = text[: stop.start()], _split_at_stops(text[stop.end() :])
        if _is_whole(first) and _is_whole(rest[0]):
            return [first, *rest]
    return [text]


def _is_whole(compound: str) -> bool:
    elements = set(_compound(compound))
    anions = elements & {"O", "S", *HALOGENS}
    return compound.lstrip("0123456789.,/") == "H2O" or bool(anions and elements - {"H", "O", *HALOGENS})


def _compound(text: str) -> dict[str, float]:
    """Count a formula that may have a multiplier before it and brackets within it."""
    multiplier = re.match(_COUNT, text)
    body = text[multiplier.end() :] if multiplier else text
    tokens = _TOKEN.findall(body)
    if "".join(symbol + count for symbol, count in tokens) != body:
        return {}
    groups: list[Counter[str]] = [Counter()]
    for symbol, count in tokens:
        if symbol in "([" and not count:
            groups.append(Counter())
        elif symbol in "([" or (symbol in ")]" and len(groups) == 1):
            return {}
        else:
            atoms = groups.pop() if symbol in ")]" else {symbol: 1}
            groups[-1].update({element: number * _number(count) for element, number in atoms.items()})
    times = _number(multiplier[0] if multiplier else "")
    return {element: number * times for element, number in groups[0].items()} if len(groups) == 1 else {}


def _number(text: str) -> float:
    above, _, below = text.replace(",", ".").partition("/")
    return float(above or 1) / float(below or 1)
