"""Temperatures among the features. A rate follows Arrhenius's law, so its logarithm is a straight line in 1/T."""

import re

import numpy as np

from nearfield.models.features import Feature

ABSOLUTE_ZERO = {"C": -273.15, "K": 0.0, "F": -459.67}
# No test is colder than this, in kelvin. A colder column holds differences, or something else.
COLDEST = 200.0
# Without a unit, a column that lies wholly in this range is taken to be in kelvin: water is liquid there.
KELVIN_RANGE = (270.0, 650.0)
_UNIT = re.compile(r"(?:°|o|deg(?:ree)?s?[ ._]*)?(c|k|f)|(c)elsius|(k)elvins?|(f)ahrenheit")
# A difference, an inverse or a logarithm of a temperature, or something else that was measured at one.
_DERIVED = re.compile(
    r"[Δδ±/]|\d ?°|\b(?:delta|diff\w*|rise|change|range|gradient|ramp|rate|inv\w*|recip\w*|log\w*|ln|sd|std|at|ph)\b",
    re.IGNORECASE,
)


def absolute_zero(feature: Feature, values: np.ndarray) -> float:
    """Return absolute zero on the scale of a feature that is a temperature, and NaN for any other.

    >>> [absolute_zero(Feature(name), np.array([300.0, 360.0])) for name in ("T_C", "Temp.", "pH_at_T", "t (d)")]
    [-273.15, 0.0, nan, nan]
    """
    known = values[~np.isnan(values)]
    if feature.kind != "number" or feature.log or not len(known):
        return np.nan
    scale = _scale(feature)
    if scale is None:
        return np.nan
    if not scale:
        scale = "K" if KELVIN_RANGE[0] <= known.min() and known.max() <= KELVIN_RANGE[1] else "C"
    return ABSOLUTE_ZERO[scale] if known.min() - ABSOLUTE_ZERO[scale] >= COLDEST else np.nan


def reciprocal(values: np.ndarray, zero: float) -> np.ndarray:
    """Return 1000/T, for T counted from the absolute `zero`. It stays finite for an impossible temperature."""
    return 1000 / np.maximum(values - zero, 1.0)


def reciprocal_name(name: str, zero: float) -> str:
    """Return the formula of `reciprocal`, as a factor in an equation.

    >>> reciprocal_name("T_C", -273.15), reciprocal_name("T_K", 0.0)
    ('(1000/(T_C + 273.15))', '(1000/T_K)')
    """
    return f"(1000/({name} + {-zero:g}))" if zero else f"(1000/{name})"


def _scale(feature: Feature) -> str | None:
    """Return "C", "K" or "F" for a temperature, "" for one without a unit, and None for anything else."""
    from nearfield.tables import split_header

    name, unit = split_header(re.sub(r"/?\s*[°º˚]", "°", feature.name.replace("℃", "°C")))
    if _DERIVED.search(name.replace("_", " ")):
        return None
    if unit := feature.unit or unit:
        # A bare C or F may be coulombs or farads, and a bare K a thousand.
        return _letter(unit) if len(unit) > 1 or _is_named(name) or unit == "K" else None
    *start, last = re.split(r"[\s_]+|(?=°)", name.strip())
    if start and _letter(last) and (len(last) > 1 or _is_named(" ".join(start))):
        return _letter(last)
    return "" if _is_named(name) else None


def _is_named(name: str) -> bool:
    from nearfield.tables.headers import TEMPERATURE_WORD

    words = re.findall(r"[A-Z]?[a-zé]+|[A-Z]+(?![a-z])", name)
    # A small t is a time.
    return bool(words) and (words[-1] == "T" or any(re.fullmatch(TEMPERATURE_WORD, x, re.I) for x in words))


def _letter(unit: str) -> str | None:
    match = _UNIT.fullmatch(unit.replace("° ", "°").casefold())
    return "".join(match.groups("")).upper() if match else None
