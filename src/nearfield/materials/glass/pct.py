"""The product consistency test (ASTM C1285): from a leachate's concentrations to normalised releases."""

import re
from dataclasses import dataclass

import numpy as np
from molmass import Formula

from nearfield.decide.limits import Stated
from nearfield.errors import InputError
from nearfield.materials.glass.composition import Composition, convert_basis
from nearfield.materials.glass.oxides import NOMINAL_MOLAR_MASSES
from nearfield.materials.glass.raw_tests import RawSetting
from nearfield.model.model import Model
from nearfield.notices import note
from nearfield.tables import Numbers, Table, convert, quantity, split_header
from nearfield.tables.cells import plain, read_number
from nearfield.tables.headers import NAMED_LOGARITHM
from nearfield.transport.amounts import per_volume

# In 1/m: Method A's 1 g of powder, of 0.02 m², in 10 mL of water.
METHOD_A_SURFACE_TO_VOLUME = 2000.0
LITRES_PER_CUBIC_METRE = 1000
_SURFACE_TO_VOLUME = RawSetting(
    "surface_to_volume", "1/m", 100.0, 1e6, "the glass's surface over the water's volume in 1/m, such as 2000"
)
_DILUTION = RawSetting("dilution", "", 1.0, 1e6, "a dilution factor of 1 or more, such as 10")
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
_BARE_UNIT = re.compile(r"(.+?)[ _]+(pp[mb]|[mμu]?(?:g|mol)(?:(?:/|_per_|_)m?l| m?l\^?-1))", re.IGNORECASE)
# The B of "PCT-B" is the method, and no boron.
_METHOD = re.compile(r"pct-[ab]\b(?=.*[a-z])|method [ab]\b")
_NORMALISED = re.compile(r"(?<![a-z])(n[lrc]|norm\w*)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Release:
    """One element's normalised release in each row. NaN is a row with no leachate, or a glass without the element."""

    element: str
    per_litre: np.ndarray
    surface_to_volume: np.ndarray
    censoring: np.ndarray

    @property
    def per_square_metre(self) -> np.ndarray:
        return LITRES_PER_CUBIC_METRE * self.per_litre / self.surface_to_volume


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
    if NAMED_LOGARITHM.search(leachate):
        raise table.error("is headed as a logarithm. Give the concentrations themselves.", column=leachate)
    if unit is None:
        raise table.error(f'states no unit. Head it like "{element} (mg/L)".', column=leachate)
    measured, censoring = _grams_per_litre(table, leachate, unit, element)
    tested = ~np.isnan(measured)
    background = _blank(table, blank or "0", unit, element, tested)
    within_blank = tested & (measured <= background)
    if (within_blank & (background <= 0)).any():
        row = int((within_blank & (background <= 0)).argmax())
        raise table.error("is not above zero. Give the detection limit, as in <0.1.", row=row, column=leachate)
    net = np.where(within_blank, background, measured - background)
    net *= _DILUTION.per_row(table, dilution, tested)
    share = _mass_fraction(composition, element)
    per_litre = np.divide(net, share, out=np.full(len(table), np.nan), where=share > 0)
    ratio = _SURFACE_TO_VOLUME.per_row(table, surface_to_volume, tested)
    censoring = np.where(np.isnan(per_litre), 0, np.where(within_blank, -1, censoring))
    return Release(element, per_litre, ratio, censoring)


def limit_on_release(model: Model, limit: Stated) -> Stated:
    """Return a limit in g/m² as one in g/L, or the reverse, if the model was fitted on leachates of one S/V."""
    ratio, by_area = model.settings.get("surface_to_volume"), model.target.unit == "g/m²"
    if not isinstance(ratio, float) or not isinstance(limit, str):
        return limit
    try:
        stated = quantity(limit, "g/L" if by_area else "g/m2")
    except InputError:
        return limit
    per_area = LITRES_PER_CUBIC_METRE / ratio
    converted = f"{stated * per_area if by_area else stated / per_area:.10g} {model.target.unit}"
    note(f"At these tests' S/V of {ratio:g} /m, the limit of {limit} is {converted}.")
    return converted


def _name_and_unit(header: str) -> tuple[str, str | None]:
    """Instruments write a concentration's unit without brackets.

    >>> _name_and_unit("B ppm"), _name_and_unit("Na_mg_L"), _name_and_unit("Li (µg/L)")
    (('B', 'ppm'), ('Na', 'mg/L'), ('Li', 'µg/L'))
    """
    if match := _BARE_UNIT.fullmatch(plain(header)):
        return match[1], re.sub("_per_|_", "/", match[2])
    return split_header(header)


def _element(table: Table, column: str, composition: Composition) -> str:
    present = {symbol for oxide in _formulas(composition).values() for symbol in oxide.composition()} - {"O"}
    by_word = {symbol.lower(): symbol for symbol in present} | {x: y for x, y in _NAMES.items() if y in present}
    words = re.findall(r"[a-z]+\d*", _METHOD.sub("", _name_and_unit(column)[0].lower()))
    named = {by_word[word] for word in words if word in by_word}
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
    unit = per_volume(unit)
    if "mol" in unit or unit.endswith("M"):
        return convert(values, unit, "mol/L") * Formula(element).mass
    return convert(values, unit, "g/L")


def _grams_per_litre(table: Table, column: str, unit: str, element: str) -> Numbers:
    values, censoring = table.numbers(column)
    try:
        return Numbers(_in_grams_per_litre(values, _name_and_unit(column)[1] or unit, element), censoring)
    except InputError as error:
        raise table.error(str(error), column=column) from None


def _blank(table: Table, blank: str, unit: str, element: str, tested: np.ndarray) -> np.ndarray:
    """A blank below its detection limit counts as half of that."""
    if (column := table.find(blank)) or not re.match(r"[-<\d.]", blank):
        values, censoring = _grams_per_litre(table, column := column or table.column(blank), unit, element)
        if (faulty := tested & ~(values >= 0)).any():
            raise table.error("must hold the blank's concentration, or 0.", row=int(faulty.argmax()), column=column)
        return np.where(censoring < 0, values / 2, values)
    number, own_unit = _name_and_unit(blank)
    if (reading := read_number(number)) is None or not reading.value >= 0:
        raise InputError(f'`blank` is "{blank}". Give a column, or a concentration such as 0.05 or "0.05 mg/L".')
    value = reading.value / 2 if reading.censoring else reading.value
    return _in_grams_per_litre(np.full(len(table), value), own_unit or unit, element)
