"""What one cell means: a number, a bound, a gap or a label."""

import math
import re
import unicodedata
from numbers import Real
from typing import NamedTuple

import pandas as pd

UNCALCULATED = "=(not calculated)"
"""Stands for a workbook's formula that was saved without its result."""
DASHES = "-‐‑‒–—―−"
# Case matters: Na and Nd are elements.
_GAP = re.compile(rf"[{DASHES}]*|NA|ND|NaN|nan|NULL|null|<NA>|#N/A|(?i:n\. ?[ad]\.?|n/a)")
_ABSENT = re.compile(rf"[{DASHES}]*|n[./ ]{{0,2}}[ad]\.?|nan|null|none|nil|<na>", re.I)
_UNDETECTED = re.compile(r"not detected|b\.?d\.?l?\.?|< ?(lo[dq]|m?d\.?l\.?)|tr(aces?|\.)?", re.I)
_UNKNOWN = re.compile(r"#n/a|\?+|\.|/|n[./ ]{0,2}[mr]\.?|not (measured|determined|reported)|missing|unknown|tbd", re.I)
_BOUNDS = {">": 1, "≥": 1, ">=": 1, "<": -1, "≤": -1, "<=": -1}
_DIGITS = r"(?:\d+(?:\.\d*)?|\.\d+)"
_NUMBER = re.compile(
    rf"""(?:(?P<bound>[<>]=?|[≤≥]) | [~≈])? \s*
    \(? (?P<mantissa>[+-]?\s?{_DIGITS}) (?:\s*(?:±|\+/?-)\s*{_DIGITS} | \(\d+\))? \)?
    (?: \s*[eE](?P<exponent>[+-]?\d+) | \s*[×xX*·⋅]\s*10\s*(?:\^|\*\*|(?=-))[({{]?(?P<power>[+-]?\d+)[)}}]? )?
    (?: \s*(?:±|\+/?-)\s*{_DIGITS}[eE][+-]?\d+ )?
    \s*(?P<percent>%)?""",
    re.VERBOSE | re.ASCII,
)
_PLAIN_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d*)?", re.ASCII)
_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
# 10² is a hundred, and 2³ may be eight. After any other number, what is raised points to a footnote.
_FOOTNOTED = re.compile(r"(.*[\d%]) ?⁽?[ᵃᵇᶜᵈᵉᶠᵍʰ]⁾?|(?!.*(?<![\d.])10\D*$)(.*[\d.]\d) ?⁽?[¹²³⁴⁵⁶⁷⁸⁹]⁾?")
_GROUP_SPACE = re.compile(r"(?<![\d.])\d{1,3}(?:[ '’]\d{3})+(?!\d)")
_TO_HYPHEN = str.maketrans(dict.fromkeys(DASHES, "-"))
_INVISIBLE = str.maketrans(dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff\u00ad\u202a\u202c"))


class Reading(NamedTuple):
    """A cell as a number. NaN is a gap, and `absent` says whether that gap can mean "none of it".

    A gap with `censoring` is below a detection limit that the cell does not state.
    """

    value: float
    censoring: int = 0
    percent: bool = False
    absent: bool = False


def tidy(text: str) -> str:
    """Return the text without invisible characters, line breaks and extra spaces."""
    return " ".join((text if text.isascii() else text.translate(_INVISIBLE)).split())


def plain(text: str) -> str:
    """Return the text with typographic minus signs and exponents as a keyboard has them.

    >>> plain("1.2×10⁻¹¹ m²/s")
    '1.2×10^-11 m^2/s'
    """
    if text.isascii():
        return tidy(text)
    marked = _SUPERSCRIPTS.sub(r"^\g<0>", text)
    return tidy(unicodedata.normalize("NFKC", marked).translate(_TO_HYPHEN))


def read_number(cell: object) -> Reading | None:
    """Return what the cell says, or None if it is neither a number nor a gap.

    >>> read_number("> 1.2×10³")[:2]
    (1200.0, 1)
    """
    if isinstance(cell, str):
        return _parse(plain(cell))
    if pd.isna(cell) is True:
        return Reading(math.nan, absent=True)
    if isinstance(cell, Real) and not math.isinf(cell):
        return Reading(float(cell))
    return None if isinstance(cell, Real) else _parse(str(cell))


def _parse(text: str) -> Reading | None:
    if _PLAIN_NUMBER.fullmatch(text):
        return Reading(float(text))
    if _ABSENT.fullmatch(text):
        return Reading(math.nan, absent=True)
    if _UNDETECTED.fullmatch(text):
        return Reading(math.nan, -1, absent=True)
    if _UNKNOWN.fullmatch(text):
        return Reading(math.nan)
    text = _GROUP_SPACE.sub(lambda group: re.sub(r"\D", "", group[0]), text)
    match = _NUMBER.fullmatch(re.sub(r"^([<>=≤≥ ]*)10\^", r"\g<1>1×10^", text))
    # Accountants write (5) for -5, and chemists for a doubtful 5.
    if match is None or text.count("(") != text.count(")") or re.search(r"(?<![\d^])\([^±+]*\)", text):
        return None
    value = float(f"{match['mantissa'].replace(' ', '')}e{match['exponent'] or match['power'] or 0}")
    return Reading(value, _BOUNDS.get(match["bound"], 0), bool(match["percent"])) if math.isfinite(value) else None


def without_raised_mark(cell: object) -> object:
    """Return a number without the raised letter or digit that points to its footnote, and any other cell as it is.

    >>> [without_raised_mark(cell) for cell in ("241¹", "10ᵃ", "10²", "5×10³", "m²")]
    ['241', '10', '10²', '5×10³', 'm²']
    """
    match = _FOOTNOTED.fullmatch(cell) if isinstance(cell, str) and not cell.isascii() else None
    return match[1] or match[2] if match and read_number(match[1] or match[2]) else cell


def is_number(cell: object) -> bool:
    """Return whether the cell holds a number or a bound, whatever its decimal mark.

    >>> is_number("1 648,7"), is_number("<0,1"), is_number("7, 28")
    (True, True, False)
    """
    if isinstance(cell, str) and "," in cell:
        cell = re.sub(r"(?<=\d)(?:[.,](?=\d)|\s(?=\d{3}(?!\d)))", "", cell)
    reading = read_number(cell)
    return reading is not None and not math.isnan(reading.value)


def is_label(cell: object) -> bool:
    """Return whether the cell holds text that is neither a number nor a gap."""
    return isinstance(cell, str) and read_text(cell) != "" and not is_number(cell)


def read_text(cell: object) -> str:
    """Return the cell as a label, or "" for a gap."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = "" if pd.isna(cell) is True else tidy(str(cell))
    return "" if _GAP.fullmatch(text) else text


def dilution_factor(text: str) -> float | None:
    """Return the factor in a dilution as laboratories write it, or None for any other text.

    >>> [dilution_factor(text) for text in ("10", "10x", "1:10", "1 in 2,5", "10-fold", "ten")]
    [10.0, 10.0, 10.0, 2.5, 10.0, None]
    """
    written = re.fullmatch(r"(?:1 ?(?::|in) ?|[x×] ?)?(\d+(?:[.,]\d\d?)?) ?(?:[x×]|-?fold)?", text, re.IGNORECASE)
    return float(written[1].replace(",", ".")) if written else None
