"""Amounts of tracer. A user may count them in moles, becquerels, mass or a counter's own rate."""

import re
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from nearfield.errors import InputError
from nearfield.tables import quantity

_PHYSICAL = ("mol", "Bq", "kg")
# Counting rates depend on the counter, so they convert to nothing but themselves.
_COUNTED = re.compile(r"cpm|cps|dpm|counts?", re.IGNORECASE)
_BY_MASS = {
    r"(/ ?kg| kg\^?(-1|⁻¹)) ?(w|water|H2O|solution)?": "/L",
    r"(/ ?g| g\^?(-1|⁻¹)) ?(water|H2O|solution)?": "/mL",
    "ppmw?": "mg/L",
    "ppb": "ug/L",
    "molal": "mol/L",
}


@dataclass(frozen=True)
class Amount:
    """A TOML value such as "3 kBq": `value` in the unit `counted_in`."""

    value: float
    counted_in: str
    PER: ClassVar[str] = ""

    @classmethod
    def parse(cls, text: object) -> Self:
        counted = _COUNTED.search(str(text))
        for unit in [counted[0].lower()] if counted else _PHYSICAL:
            try:
                value = quantity(_COUNTED.sub("mol", str(text)), ("mol" if counted else unit) + cls.PER)
            except InputError:
                continue
            if value <= 0:
                raise InputError(f'"{text}" must be above zero.')
            return cls(value, unit)
        examples = '"1e-3 mol/L", "5 kBq/mL" or "20 mg/L"' if cls.PER else '"2 mol", "5 GBq" or "20 g"'
        raise InputError(
            f'"{text}" is not a tracer\'s {cls.__name__.lower()}. Write it like {examples}, with no comma.'
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(cls.parse)


@dataclass(frozen=True)
class Concentration(Amount):
    """An amount per m³. If it was given per mass of water, a kilogram is taken as a litre and `by_mass` says so.

    >>> Concentration.parse("2 cpm/m3")
    Concentration(value=2.0, counted_in='cpm', by_mass=False)
    """

    by_mass: bool = False
    PER: ClassVar[str] = "/m^3"

    @classmethod
    def parse(cls, text: object) -> Self:
        by_volume = per_volume(str(text))
        return replace(super().parse(by_volume), by_mass=by_volume != str(text))


def per_volume(text: str) -> str:
    """Return a concentration or its unit with each kilogram of water as a litre.

    >>> [per_volume(text) for text in ("0.3 mol/kg H2O", "Bq g-1", "5 ppb", "1 mg/L")]
    ['0.3 mol/L', 'Bq/mL', '5 ug/L', '1 mg/L']
    """
    for by_mass, by_volume in _BY_MASS.items():
        text = re.sub(rf"(?i)(?:{by_mass})$", by_volume, text)
    return text
