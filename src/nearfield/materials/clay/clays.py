"""Named bentonites, and what is known of them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from nearfield.errors import InputError
from nearfield.materials.clay.reference import close_names, reference_rows

# kg/m³, between the two measured values that we have (2700 and 2769). Porosity moves by 0.01 over that span.
TYPICAL_GRAIN_DENSITY = 2750.0
EXCHANGEABLE_CHARGES = {"Na": 1, "K": 1, "Ca": 2, "Mg": 2, "Ba": 2}


@dataclass(frozen=True)
class Clay:
    """`montmorillonite` is a mass fraction, and `cation` the main exchangeable one.

    `grain_density` is in kg/m³, and None where we have no source for it.
    """

    name: str
    montmorillonite: float
    grain_density: float | None
    cation: str


def find_clay(text: str) -> Clay:
    """Return the clay that `text` names.

    >>> find_clay("mx80 bentonite").name
    'MX-80'
    """
    spellings = _spellings()
    if _key(text) in spellings:
        return spellings[_key(text)]
    names = {spelling: clay.name for spelling, clay in spellings.items()}
    close = close_names(_key(text), names)
    remedy = f"Did you mean {close[0]}?" if close else f"Known clays: {', '.join(dict.fromkeys(names.values()))}."
    raise InputError(f'"{text}" is not a known clay. {remedy} For any other, give its montmorillonite fraction.')


def same_clay(first: str | None, second: str | None) -> bool:
    """Return False only for two known clays that differ. Any other name may be a batch of either."""
    return len({_spellings().get(_key(name)) for name in (first, second) if name} - {None}) < 2


def find_cation(text: str) -> str:
    """Return the symbol of an exchangeable cation.

    >>> find_cation("Ca2+")
    'Ca'
    """
    symbol = re.sub(r"\d", "", _key(text)).capitalize()
    if symbol not in EXCHANGEABLE_CHARGES:
        raise InputError(f'"{text}" is not a known exchangeable cation. Use {", ".join(EXCHANGEABLE_CHARGES)}.')
    return symbol


@cache
def _spellings() -> dict[str, Clay]:
    spellings: dict[str, Clay] = {}
    for row in reference_rows("clays"):
        grain_density = float(row["grain_density_kg_m3"]) if row["grain_density_kg_m3"] else None
        clay = Clay(row["name"], float(row["montmorillonite"]), grain_density, row["cation"])
        spellings |= {_key(name): clay for name in [clay.name, *row["other_names"].split(";")]}
    return spellings


def _key(text: str) -> str:
    return re.sub(r"bentonite|[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
