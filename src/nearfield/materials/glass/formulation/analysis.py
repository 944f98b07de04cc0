"""A waste's analysis as a laboratory reports it: molarities for the main ions, and masses for the rest."""

import re
from collections.abc import Mapping

from nearfield.errors import InputError
from nearfield.materials.glass.formulation.chemistry import element_masses
from nearfield.tables import convert
from nearfield.tables.units import is_convertible

_BY_MASS = re.compile(r"((wt|weight|mass)\.? ?)?(%|fraction)|pp[mb]w?|[kmμµun]?g(/.+)?", re.IGNORECASE)
_AMOUNT = re.compile(r"\s*<?\s*(\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+)\s*([^\d\s.,].*?)\s*")


def to_one_unit(units: Mapping[str, str | None]) -> dict[str, float]:
    """Return the factor that brings each substance's amount to a unit of mass that all share.

    >>> {name: round(x, 3) for name, x in to_one_unit({"Na": "M", "Cr": "mg/L"}).items()}
    {'Na': 22.99, 'Cr': 0.001}
    """
    stated = set(units.values()) - {None}
    if len(stated) <= 1 and all(_BY_MASS.fullmatch(str(unit)) for unit in stated) and not is_per_volume(units):
        return dict.fromkeys(units, 1.0)
    if bare := [name for name, unit in units.items() if unit is None]:
        raise InputError(f"gives no unit for {', '.join(bare)}, and the others are not all in one. State each unit.")
    if all(is_convertible(str(unit), "wt%") for unit in stated):
        return {name: float(convert(1, str(unit), "wt%")) for name, unit in units.items()}
    return {name: _grams_per_litre(name, str(unit)) for name, unit in units.items()}


def is_per_volume(units: Mapping[str, str | None]) -> bool:
    return all(unit and (is_convertible(unit, "mol/L") or is_convertible(unit, "g/L")) for unit in units.values())


def as_masses(analysis: Mapping[str, float | str]) -> tuple[dict[str, float], bool]:
    """Return amounts typed as numbers, or as text like "5.6 M", in one unit of mass, and whether that is g/L.

    "<0.1 g/L" counts in full.
    """
    numbers, units = {}, dict[str, str | None]()
    for name, amount in analysis.items():
        if not isinstance(amount, str):
            numbers[name], units[name] = amount, None
        elif found := _AMOUNT.fullmatch(amount):
            numbers[name], units[name] = float(found[1]), found[2]
        else:
            raise InputError(f'{name} is "{amount}". Write it like 12.5, "12.5 g/L" or "0.5 M".')
    if None in units.values() and any(unit and "%" not in unit for unit in units.values()):
        raise InputError("gives some amounts with a unit and some without. State each unit.")
    return {name: numbers[name] * factor for name, factor in to_one_unit(units).items()}, is_per_volume(units)


def _grams_per_litre(name: str, unit: str) -> float:
    if is_convertible(unit, "mol/L"):
        return float(convert(1, unit, "mol/L")) * sum(element_masses(name).values())
    if is_convertible(unit, "g/L"):
        return float(convert(1, unit, "g/L"))
    raise InputError(
        f"gives {name} in {unit}. Give all amounts as shares by mass, such as wt% and mg/kg, "
        "or all per volume, such as mol/L and mg/L. Leave out whatever is no amount of substance."
    )
