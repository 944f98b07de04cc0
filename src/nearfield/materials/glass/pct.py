"""The product consistency test (ASTM C1285): from a leachate's concentrations to normalised releases."""

import re
from dataclasses import dataclass

import numpy as np
from molmass import Formula

from nearfield.errors import InputError
from nearfield.materials.glass.composition import Composition, convert_basis
from nearfield.materials.glass.oxides import NOMINAL_MOLAR_MASSES
from nearfield.tables import Numbers, Table, convert, split_header
from nearfield.tables.cells import is_number

# In 1/m: Method A's 1 g of powder, of 0.02 m², in 10 mL of water.
METHOD_A_SURFACE_TO_VOLUME = 2000.0
_SURFACE_TO_VOLUME_RANGE = (100.0, 1e6)
_NAMES = {
    "boron": "B",
    "sodium": "Na",
    "lithium": "Li",
    "silicon": "Si",
    "aluminium": "Al",
    "aluminum": "Al",
    "potassium": "K",
    "calcium": "Ca",
}
# A litre of leachate weighs a kilogram.
_PARTS = {"ppm": "mg/L", "ppb": "µg/L", "mg/kg": "mg/L", "ug/g": "mg/L", "µg/g": "mg/L", "μg/g": "mg/L"}
_BARE_UNIT = re.compile(r"(.+?)[ _]+(pp[mb]|[mµμu]?(?:g|mol)(?:/|_per_|_)m?l)", re.IGNORECASE)
_NORMALISED = re.compile(r"(?<![a-z])(n[lrc]|norm\w*)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Release:
    """One element's normalised release in each row. NaN is a row with no leachate, or a glass without the element."""

    element: str
    per_litre: np.ndarray
    per_square_metre: np.ndarray
    censoring: np.ndarray


def normalised_release(
    table: Table,
    composition: Composition,
    leachate: str,
    blank: str | None,
    dilution: float | str,
    surface_to_volume: float | str,
) -> Release:
    """Return (leachate − blank)·dilution / the element's mass fraction in the glass, in g/L and over S/V in g/m².

    The blank is in the leachate's unit, unless its header has one, and was diluted alike. A leachate no higher than
    its blank becomes an upper bound, at the size of the blank.
    """
    element, unit = _element(table, leachate, composition), _name_and_unit(leachate)[1]
    if _NORMALISED.search(leachate):
        raise table.error("is headed as normalised already. Give it as `target`.", column=leachate)
    if unit is None:
        raise table.error(f'states no unit. Head it like "{element} (mg/L)".', column=leachate)
    measured, censoring = _grams_per_litre(table, leachate, unit, element)
    tested = ~np.isnan(measured)
    background = _blank(table, blank, unit, element, tested)
    within_blank = tested & (measured <= background)
    if (within_blank & (background <= 0)).any():
        row = int((within_blank & (background <= 0)).argmax())
        raise table.error("is not above zero. Give the detection limit, as in <0.1.", row=row, column=leachate)
    net = np.where(within_blank, background, measured - background)
    net *= _per_row(table, dilution, "dilution", None, (1, 1e6), tested, "a dilution factor of 1 or more, such as 10")
    share = _mass_fraction(composition, element)
    per_litre = np.divide(net, share, out=np.full(len(table), np.nan), where=share > 0)
    meaning = "the glass's surface over the water's volume in 1/m, such as 2000"
    ratio = _per_row(table, surface_to_volume, "surface_to_volume", "1/m", _SURFACE_TO_VOLUME_RANGE, tested, meaning)
    censoring = np.where(np.isnan(per_litre), 0, np.where(within_blank, -1, censoring))
    return Release(element, per_litre, 1000 * per_litre / ratio, censoring)


def _name_and_unit(header: str) -> tuple[str, str | None]:
    """Instruments write a concentration's unit without brackets.

    >>> _name_and_unit("B ppm"), _name_and_unit("Na_mg_L"), _name_and_unit("Li (µg/L)")
    (('B', 'ppm'), ('Na', 'mg/L'), ('Li', 'µg/L'))
    """
    if match := _BARE_UNIT.fullmatch(header):
        return match[1], re.sub("_per_|_", "/", match[2])
    return split_header(header)


def _element(table: Table, column: str, composition: Composition) -> str:
    present = {symbol for oxide in _formulas(composition).values() for symbol in oxide.composition()} - {"O"}
    by_word = {symbol.lower(): symbol for symbol in present} | {x: y for x, y in _NAMES.items() if y in present}
    named = {by_word[word] for word in re.findall(r"[a-z]+\d*", _name_and_unit(column)[0].lower()) if word in by_word}
    if len(named) != 1:
        raise table.error('does not name one element of these glasses. Head it like "B (mg/L)".', column=column)
    return named.pop()


def _formulas(composition: Composition) -> dict[int, Formula]:
    return {place: Formula(x) for place, x in enumerate(composition.oxides) if x not in NOMINAL_MOLAR_MASSES}


def _mass_fraction(composition: Composition, element: str) -> np.ndarray:
    by_mass = convert_basis(composition.fractions, composition.oxides, composition.basis, "wt")
    holders = {place: x.composition() for place, x in _formulas(composition).items() if element in x.composition()}
    return np.sum([by_mass[:, place] * parts[element].fraction for place, parts in holders.items()], axis=0)


def _in_grams_per_litre(values: np.ndarray, unit: str, element: str) -> np.ndarray:
    unit = _PARTS.get(unit.lower(), unit)
    if "mol" in unit or unit.endswith("M"):
        return convert(values, unit, "mol/L") * Formula(element).mass
    return convert(values, unit, "g/L")


def _grams_per_litre(table: Table, column: str, unit: str, element: str) -> Numbers:
    values, censoring = table.numbers(column)
    try:
        return Numbers(_in_grams_per_litre(values, _name_and_unit(column)[1] or unit, element), censoring)
    except InputError as error:
        raise table.error(str(error), column=column) from None


def _blank(table: Table, blank: str | None, unit: str, element: str, tested: np.ndarray) -> np.ndarray:
    if blank is None or is_number(blank):
        return _in_grams_per_litre(np.full(len(table), float(blank or 0)), unit, element)
    values, censoring = _grams_per_litre(table, table.column(blank), unit, element)
    if (faulty := tested & ~(values >= 0)).any():
        raise table.error(
            "must hold the blank's concentration, or 0.", row=int(faulty.argmax()), column=table.column(blank)
        )
    return np.where(censoring < 0, values / 2, values)


def _per_row(
    table: Table,
    source: float | str,
    setting: str,
    unit: str | None,
    ends: tuple[float, float],
    tested: np.ndarray,
    meaning: str,
) -> np.ndarray:
    if not isinstance(source, str):
        if not ends[0] <= source <= ends[1]:
            raise InputError(f"`{setting}` is {source:g}, which is not {meaning}.")
        return np.full(len(table), source)
    column = table.column(source)
    values, stated = table.numbers(column).values, split_header(column)[1]
    values = convert(values, stated, unit) if stated and unit else values
    if (faulty := tested & ~((values >= ends[0]) & (values <= ends[1]))).any():
        raise table.error(f"must hold {meaning}.", row=int(faulty.argmax()), column=column)
    return values
