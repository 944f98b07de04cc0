"""Subscripts in formulas, superscripts in units, and settings as code: once, for every page and every figure."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup, escape

_ELEMENTS = (
    "H Li Be B C N O F Na Mg Al Si P S Cl K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Rb Sr Y Zr Nb Mo Tc Ru Rh "
    "Pd Ag Cd In Sn Sb Te I Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Ra "
    "Th Pa U Np Pu Am Cm Ln R"
)
_COUNT = r"(?:1[0-2]|[2-9])?"
_ATOM = f"(?:{'|'.join(sorted(_ELEMENTS.split(), key=len, reverse=True))}){_COUNT}"
_GROUP = rf"\((?:{_ATOM})+\){_COUNT}"
# Only oxides, halides and salts count, as whole words: B2, CS3 and SON68 are somebody's glasses.
_FORMULA = rf"(?:{_ATOM}|{_GROUP})+(?:(?:O|F|Cl){_COUNT}|{_GROUP})"
_LOWERED = re.compile(rf"(?<![\w.\\-])(?:{_FORMULA}|log10)(?![\w]|[.-]\w)")
_SQUARED = re.compile(rf"(?<![\w.-])({_FORMULA})²")
_RAISED = re.compile(r"(?:(?<=[/(])|(?<=[\d⁰¹²³⁴-⁹] )|^(?=\w+/))([cdm]?m)([23])(?!\w)")
# Eu+3, Cl-, SeO3-2 and UO2(CO3)3-4, but neither the isotope H-3 nor a glass called Al2O3-2.
_CATION = rf"(?![A-Z][a-z]?\d[A-Z])(?:{_ATOM}|{_GROUP})+(?=\+)"
_ANION = rf"(?:Cl|Br|I|F|HSe?)(?=-(?!\d))|[A-Za-z]+(?:O[34]|EDTA)|(?:{_ATOM})+(?:{_GROUP})+"
_ION = re.compile(rf"(?<![\w.-])({_CATION}|{_ANION})([+-])([2-6]?)(?![\w+-]|\.\w)")
# In Sr2+ the digit is the charge.
_METAL_ION = re.compile(r"(?<![\w.-])([A-Z][a-z]?)([2-4])\+(?![\w+-])")
_POWER = re.compile(r"(?<![\w.=])(\d+(?:\.\d+)?)e([-+]\d+)(?!\w|\.\w)")
_INDEX = re.compile("(?P<lower>[₀-₉]+)|[⁰¹²³⁴-⁹⁺⁻]+")
_CODE = re.compile(r"`([^`]+)`")
_SUBSCRIPTS, _SUPERSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


@lru_cache(maxsize=4096)
def typeset(text: str) -> str:
    """Return plain text with Unicode's subscripts, as a figure needs them.

    >>> typeset("log10 rate (g/m2/d) of glass B2, with Al2O3 and Ca(OH)2, in SiO2.csv")
    'log₁₀ rate (g/m²/d) of glass B2, with Al₂O₃ and Ca(OH)₂, in SiO2.csv'
    >>> typeset("4·Na2O·CaO − 85·SiO2²")
    '4·Na₂O·CaO − 85·(SiO₂)²'
    >>> typeset("Eu+3, HCrO4-, SeO3-2, Cl-36 and H-3")
    'Eu³⁺, HCrO₄⁻, SeO₃²⁻, Cl-36 and H-3'
    >>> typeset("Sr2+, EuCl+2, NpO2+, HSe-, UO2(CO3)3-4 and glass Al2O3-2, at 3×10⁻¹¹ m2/s")
    'Sr²⁺, EuCl²⁺, NpO₂⁺, HSe⁻, UO₂(CO₃)₃⁴⁻ and glass Al2O3-2, at 3×10⁻¹¹ m²/s'
    """
    return _with_indices(text, lambda digits: digits.translate(_SUBSCRIPTS))


@lru_cache(maxsize=4096)
def as_html(text: str) -> Markup:
    """Return text for a page, where a search for Al2O3 still finds it. Nothing in `text` is taken as markup.

    >>> str(as_html("<b>Na2O needs `basis=wt`"))
    '&lt;b&gt;Na<sub>2</sub>O needs <code>basis=wt</code>'
    """
    pieces = _CODE.split(str(escape(text)))
    pieces[::2] = [_with_indices(piece, "<sub>{}</sub>".format) for piece in pieces[::2]]
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return Markup("".join(pieces))


def capitalised(title: str) -> str:
    """Unlike `str.capitalize`, this leaves the case of a unit or a formula alone."""
    return title[0].upper() + title[1:]


def with_powers(text: str) -> str:
    """Return a sentence with its powers of ten written out. Tables keep theirs, so that they can be copied.

    >>> with_powers("from 2.8e-10 to 1e+06.")
    'from 2.8×10⁻¹⁰ to 1×10⁶.'
    """
    return _POWER.sub(lambda number: f"{number[1]}×10{str(int(number[2])).translate(_SUPERSCRIPTS)}", text)


def with_shifted_digits(svg: str) -> str:
    """Return an SVG whose indices are plain digits, raised or lowered. The PDF's font lacks Unicode's own.

    >>> with_shifted_digits('<text id="Na₂O">Na₂O</text>')
    '<text id="Na₂O">Na<tspan baseline-shift="-20%" font-size="75%">2</tspan>O</text>'
    """

    def shifted(index: re.Match[str]) -> str:
        shift = "-20%" if index["lower"] else "45%"
        return f'<tspan baseline-shift="{shift}" font-size="75%">{unicodedata.normalize("NFKC", index[0])}</tspan>'

    return re.sub(">[^<]+<", lambda text: _INDEX.sub(shifted, text[0]), svg)


def _with_indices(text: str, lowered: Callable[[str], str]) -> str:
    text = _RAISED.sub(lambda unit: unit[1] + unit[2].translate(_SUPERSCRIPTS), text)

    def formula(word: str) -> str:
        return re.sub(r"\d+", lambda digits: lowered(digits[0]), word)

    text = _SQUARED.sub(r"(\1)²", text)
    text = _METAL_ION.sub(r"\1+\2", text)
    text = _ION.sub(lambda ion: formula(ion[1]) + (ion[3] + ion[2]).translate(_SUPERSCRIPTS), text)
    return _LOWERED.sub(lambda word: formula(word[0]), text)
