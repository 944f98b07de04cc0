"""Units as this field writes them, converted by Pint."""

import re
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nearfield.errors import InputError
from nearfield.tables.cells import plain, read_number
from nearfield.tables.unit_names import AMBIGUOUS, DEFINITIONS, PHRASES, SHARE_KINDS, SHARES, WHOLE, meanings

_SCALE = re.compile(r"[×x*]? ?(?:(?:10\^|10(?=-)|1?[eE])\(?([+-]?\d+)\)?)[ *·×]*")
_QUANTITY = re.compile(r"(10\^[+-]?\d+|[+-]?[\d.]+(?:[eE][+-]?\d+| ?[×x*·] ?10\^[+-]?\d+)?) ?([^\d,.].*|1/.+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d+)?|\.000))([^\d,.eE].*|)")
_WORD = re.compile(r"([^\W\d]+)")
_MOST_WORDS = 8
_RATIO_KINDS = {"[mass]": "mass", "[substance]": "moles", "[length] ** 3": "volume"}


class _Meaning(NamedTuple):
    """`scale` leads the unit, as in "1e-12 m2/s". `kind` says what a share is a share of, where that is stated."""

    scale: float
    unit: Any
    kind: str | None = None


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in DEFINITIONS:
        registry.define(definition)
    return registry


@cache
def _readings(unit: str) -> list[_Meaning]:
    """Return what the text may mean, the likeliest first."""
    text = plain(unit.replace("º", "°").replace("˚", "°").replace("⁰C", "°C"))
    if AMBIGUOUS.search(text):
        raise InputError(f'"{unit}" could be in milligrams or in megagrams. Write mg/m3 or Mg/m3.')
    power = _SCALE.match(text)
    scale, text = (10.0 ** int(power[1]), text[power.end() :]) if power else (1.0, text)
    try:
        if share := _share(text):
            return [_Meaning(scale, _registry().parse_units(share[0]), share[1])]
        return [_Meaning(scale, _registry().parse_units(each), _ratio_kind(each)) for each in _expressions(text)]
    except Exception:  # Pint's parser raises errors of many unrelated types
        raise InputError(f'"{unit}" is not a known unit. Write it like mm, g/cm3, m2/s, mol/L or °C.') from None


def _share(text: str) -> tuple[str, str | None] | None:
    """Return the size and the kind of a share such as "wt.%", "% (v/v)" or "mole fraction"."""
    for pattern, size in SHARES.items():
        rest, found = re.subn(pattern, " ", text.lower(), count=1)
        rest = re.sub(r"\bby\b|[\s._()-]", "", rest)
        kind = next((kind for kind, words in SHARE_KINDS.items() if re.fullmatch(words, rest)), None)
        if found and (kind or not rest):
            return size, kind
    return None


def _expressions(text: str) -> list[str]:
    for pattern, name in WHOLE.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return [name]
    in_capitals = text.isupper() and len(text) > 1
    for pattern, replacement in PHRASES.items():
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"(?<=[^\W\d])(-?\d)", r"^\1", re.sub(r"[·⋅.*](?!\*)(?<!\*\*)", " ", text))
    # In g/m2 d everything after the stroke divides.
    text = re.sub(r"/ ?([^/()]+)", lambda below: f"/({below[1]})", text)
    parts = _WORD.split(text, maxsplit=_MOST_WORDS)
    choices = [meanings(part, in_capitals) if position % 2 else [part] for position, part in enumerate(parts)]
    return ["".join(chosen) for chosen in product(*choices)]


def _ratio_kind(expression: str) -> str | None:
    """Pint cancels g/kg and mL/L alike, and counts a radian as it does a whole turn."""
    unit = _registry().parse_units(expression)
    if "radian" in str(unit):
        return "radians"
    if "turns" in expression:
        return "turns"
    if not unit.dimensionless or not (first := _WORD.search(expression)):
        return None
    return _RATIO_KINDS.get(str(_registry().parse_units(first[0]).dimensionality))


def is_known_unit(text: str) -> bool:
    """Return whether `convert` understands the text."""
    try:
        return bool(_readings(text))
    except InputError:
        return False


def is_convertible(unit: str, to: str) -> bool:
    """Return whether both texts are units of one quantity."""
    try:
        convert(1, unit, to)
    except InputError:
        return False
    return True


def same_unit(first: str, second: str) -> bool:
    """Return whether two texts spell one unit, as "g/L" and "g l-1" do."""
    return is_convertible(first, second) and bool(np.allclose(convert([1, 2], first, second), [1, 2]))


def convert(values: ArrayLike, unit: str, to: str) -> np.ndarray:
    """Return the values, given in `unit`, in the unit `to`.

    >>> convert([1.6], "g/cm3", "kg m-3").round(6)
    array([1600.])
    """
    numbers = np.array(values, dtype=float)
    if unit == to:
        return numbers
    for source, target in product(_readings(unit), _readings(to)):
        if source.unit.dimensionality != target.unit.dimensionality:
            continue
        if source.kind and target.kind and source.kind != target.kind:
            raise InputError(f'"{unit}" counts {source.kind}, and {to} counts {target.kind}. Give it in {to}.')
        return np.asarray(_registry().convert(numbers * source.scale, source.unit, target.unit) / target.scale)
    raise InputError(f'"{unit}" cannot be converted to {to or "a plain number"}. Check the unit.')


def quantity(text: str | float, to: str) -> float:
    """Return a number with its unit, such as "6.58 mm", in the unit `to`. A bare number's unit is never guessed.

    >>> quantity("2 km", "m"), quantity("1,000 years", "yr"), quantity(0, "m3/kg")
    (2000.0, 1000.0, 0.0)
    """
    match = _QUANTITY.fullmatch(_ungrouped(plain(str(text))))
    usual = {"K": "°C", "s": "d"}.get(to, to)
    reading = read_number(match[1]) if match else None
    if match is None or reading is None or np.isnan(reading.value):
        raise InputError(
            f'"{text}" is not a number with a unit. Write it like "1.5 {usual}", with a decimal point and no comma.'
        )
    if match[2] is None and reading.value == 0 and not is_convertible(to, "K"):
        return 0.0
    if match[2] is None and not _readings(to)[0].unit.dimensionless:
        raise InputError(f'{text} has no unit. Write it like "{text} {usual}", with the unit that you mean.')
    return float(convert(reading.value, match[2] or "", to))


def _ungrouped(text: str) -> str:
    """Return a quantity without its thousands separators, or raise if its one separator may be a decimal mark."""
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", text)
    if not (grouped := _GROUPED.fullmatch(text)):
        return text
    number, unit = grouped[1], grouped[2].strip()
    in_years, whole = same_unit(unit, "yr"), re.sub("[,.]", "", number)
    # Nobody gives round years to three decimals, and no solid weighs a few kg/m³. "1,250 mm" could be either.
    certain = (in_years and number.endswith("00")) or same_unit(unit, "kg/m3")
    if (re.fullmatch(r"\d+,\d+", number) and not certain) or (in_years and re.fullmatch(r"\d+\.000", number)):
        small = f"{float(number.replace(',', '.')):g}"
        raise InputError(f'"{text}" could be either of two numbers. Write "{whole} {unit}" or "{small} {unit}".')
    return f"{number.replace(',', '')} {unit}".strip()
