"""Wastes and additives: what a gram of each leaves in the glass."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from nearfield.errors import InputError
from nearfield.materials.glass.composition import TOTAL_TOLERANCE
from nearfield.materials.glass.oxides import component, is_loss, is_total, misspelling, stated_basis
from nearfield.tables import Table, split_header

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
_HALOGENS = ["F", "Cl", "Br", "I"]
_OXIDE_OF = {x: form.format(x) for form, elements in _OXIDES_BY_FORM.items() for x in elements.split()}
_VOLATILE = ["H", "C", "N", "O"]
_NOT_OXIDES_OF_GLASS = re.compile(r"H2O|CO2|N2O5|SO[24]|PO4|.+(F\d?|Cl)")
_BY_MASS = re.compile(r"((wt|weight|mass)\.? ?)?(%|fraction)|pp[mb]w?|[kmμµun]?g(/.+)?", re.IGNORECASE)
_BY_MOLE = re.compile(r"(?i:\bm?mol(e|es|ar|arity)?\b)|[(\[]m?M[)\]]")


@dataclass(frozen=True)
class Ingredient:
    """The mass of each oxide that a unit mass leaves in the glass. The rest is lost on melting."""

    name: str
    oxides: dict[str, float]

    @property
    def retained(self) -> float:
        return sum(self.oxides.values())


def oxides_from(name: str) -> dict[str, float]:
    """Return the oxides that a unit mass of an oxide, an element or a compound becomes.

    >>> {oxide: round(mass, 4) for oxide, mass in oxides_from("Na2CO3").items()}
    {'Na2O': 0.5848}
    """
    if is_loss(name):
        return {}
    if name.isupper() and name not in _OXIDE_OF and name.title() in _OXIDE_OF:
        raise InputError(f'"{name}" could be an element or a compound. Write the element as {name.title()}.')
    oxide = None if name in _OXIDE_OF else component(name)
    if oxide and not _NOT_OXIDES_OF_GLASS.fullmatch(oxide):
        return {oxide: 1.0}
    if name not in _OXIDE_OF and (fault := misspelling(name)) and not re.fullmatch(r"[CN]O\d", name):
        raise InputError(f'"{name}": {fault}')
    oxides = {}
    for element, share in _mass_shares(oxide or name).items():
        if element in _HALOGENS:
            oxides[element] = share
        elif element in _OXIDE_OF:
            oxides[_OXIDE_OF[element]] = share / _mass_shares(_OXIDE_OF[element])[element]
        elif element not in _VOLATILE:
            raise InputError(f'"{name}": no oxide of {element} is known. Check the formula, or count it as Others.')
    return oxides


def read_additive(name: str, assay: str | Mapping[str, float]) -> Ingredient:
    """Return an additive given as a pure compound's formula, or as an assay in wt% that includes its loss."""
    parts = {assay: 100.0} if isinstance(assay, str) else assay
    return _material(name, parts, _closed_total(sum(parts.values())))


def read_waste(parts: Mapping[str, float]) -> Ingredient:
    """Return a waste given like an additive's assay, or as elements in any one unit of mass."""
    elements = [name for name in parts if name in _OXIDE_OF]
    if elements and not any(map(is_loss, parts)):
        return _material("waste, as oxides", parts, _material("", parts, 1.0).retained)
    masses = [amount * (sum(oxides_from(name).values()) if name in elements else 1) for name, amount in parts.items()]
    return _material("waste", parts, _closed_total(sum(masses)))


def read_wastes(table: Table) -> dict[str, Ingredient]:
    """Return each row's waste by its name, which is in the first column unless that is an amount."""
    first = table.columns[0]
    named = not (names_an_amount(first) and table.is_numeric(first))
    headers = [x for x in table.columns[named:] if (table.is_numeric(x) or names_an_amount(x)) and not is_total(x)]
    units = {split_header(header)[1] for header in headers} - {None}
    # With wastes in columns, their names may hold the unit.
    around = [] if units else [*table.titles, first, *table.text(first)]
    by_mole = any(stated_basis(x) == "mol" for x in table.columns) or any(map(_BY_MOLE.search, around))
    if by_mole or not all(_BY_MASS.fullmatch(str(x)) for x in units):
        raise table.error(
            "has amounts that are not masses. Use a unit such as wt%, mg/kg or g/L, and no other numbers."
        )
    if len(units) > 1:
        raise table.error("gives its amounts in different units. Put them all in one.")
    amounts = {}
    for header in headers:
        name = _substance(header)
        if name in amounts:
            raise table.error(f"gives {name} a second time. Remove one of the two columns.", column=header)
        # A detection limit counts in full: for a limit on the glass, that is the safe side.
        values, censoring = table.numbers(header, absent_is_zero=True)
        if (censoring > 0).any():
            raise table.error("is only a lower bound. Give an amount.", row=int(censoring.argmax()), column=header)
        amounts[name] = values * (100 if table.has_percent_signs(header) else 1)
    wastes = {}
    for row, number in enumerate(table.rows):
        label = (str(table.text(first)[row]) if named else "") or f"row {number}"
        try:
            waste = read_waste({name: float(values[row]) for name, values in amounts.items()})
        except InputError as error:
            raise table.error(str(error), row=row) from None
        wastes[f"{label} (row {number})" if label in wastes else label] = waste
    return wastes


def names_an_amount(header: str) -> bool:
    try:
        oxides_from(_substance(header))
    except InputError:
        return False
    return True


def _substance(header: str) -> str:
    name, unit = split_header(header)
    return name if unit else component(header) or header


def _material(name: str, parts: Mapping[str, float], total: float) -> Ingredient:
    oxides: Counter[str] = Counter()
    for part, amount in parts.items():
        if amount < 0:
            raise InputError(f"{part} is negative. Give an amount, or 0.")
        oxides.update({oxide: amount * share / total for oxide, share in oxides_from(part).items() if amount})
    if not oxides:
        raise InputError("leaves nothing in the glass. Give its oxides, or leave it out.")
    return Ingredient(name, dict(oxides))


def _closed_total(total: float) -> float:
    if abs(total - 100) > TOTAL_TOLERANCE:
        raise InputError(
            f"sums to {total:.4g}, not to 100 wt%. Give what is lost on melting as LOI, and the rest as Others."
        )
    return total


def _mass_shares(formula: str) -> dict[str, float]:
    from molmass import Formula

    try:
        parsed = Formula(formula.replace("·", "."), parse_groups=False, parse_oligos=False, parse_fractions=False)
        return {element: item.fraction for element, item in parsed.composition().items()}
    except ValueError:
        raise InputError(f'"{formula}" is not a formula. Write it like SiO2, Na, Na2CO3 or LOI.') from None
