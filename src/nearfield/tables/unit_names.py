"""This field's names for units. They come before Pint's, to which a ton is 907 kg and a Pas is a pascal."""

import re

DEFINITIONS = [
    # A count is no decay until the counter's efficiency is known.
    "detected = [detected]",
    "cpm = detected / minute",
    "detected_per_second = detected / second",
    "dpm = becquerel / 60",
    "equivalent = [equivalent] = eq",
    "parts_per_billion = 1e-9",
    "pascal_second = pascal * second",
    "turns_per_minute = 1 / minute",
]

# Whole units, in any letter case.
WHOLE = {
    r"(°|o|deg\.?|degrees?)?[ _]?(c|celsius|centigrade)": "degC",
    r"(°|deg\.?|degrees?)?[ _]?(k|kelvin)": "K",
    r"(°|deg\.?|degrees?)?[ _]?(f|fahrenheit)": "degF",
    r"-*|1|unitless|dimensionless|ratio": "dimensionless",
    r"(r|u|rev|revs|revolutions)\.? ?(/|per) ?min(ute)?|r\.p\.m\.?": "turns_per_minute",
}
SHARES = {
    r"%|pct|per ?cent(age)?": "percent",
    r"frac(tion)?": "dimensionless",
    r"ppm": "ppm",
    r"ppb": "parts_per_billion",
}
SHARE_KINDS = {
    "mass": r"wt|w|weight|mass|ma|gew|w/w|m/m|wt/wt",
    "moles": r"mol|mole|molar|mol/mol",
    "volume": r"vol|v|volume|v/v|vol/vol",
    "atoms": r"at|atom|atomic",
    "mass per volume": r"w/v|m/v",
}

# Symbols whose letter case decides what they mean.
_EXACT = {
    "M": "molar",
    "mM": "millimolar",
    "uM": "micromolar",
    "nM": "nanomolar",
    "pM": "picomolar",
    "Mg": "megagram",
    "MPa": "megapascal",
    "mPa": "millipascal",
    "MBq": "megabecquerel",
    "mBq": "millibecquerel",
    "mS": "millisiemens",
    "uS": "microsiemens",
    "S": "siemens",
    "P": "poise",
    "C": "degC",
    "Å": "angstrom",
    "mD": "millidarcy",
    "Mt": "megatonne",
}
# Words that mean the same in any letter case: nobody here means megametres, megalitres or milliyears.
# Where there are two meanings, the quantity that is wanted tells them apart.
_ANY_CASE = {
    "s sec secs": "second",
    "min mins": "minute",
    "h hr hrs": "hour",
    "d dy": "day",
    "wk wks": "week",
    "a y yr yrs annum": "year",
    "ka ky kyr kyrs kyear kyears": "kiloyear",
    "ma my myr myrs myear myears mya": "megayear",
    "ga gyr gyrs gyear gyears": "gigayear",
    "gy": "gray gigayear",
    "mo mos": "month",
    "m": "meter",
    "km": "kilometer",
    "dm": "decimeter",
    "cm": "centimeter",
    "mm": "millimeter",
    "um": "micrometer",
    "nm": "nanometer",
    "g gm": "gram",
    "kg kgw": "kilogram",
    "mg": "milligram",
    "ug mcg": "microgram",
    "ng": "nanogram",
    "t ton tons tonne tonnes mt": "tonne",
    "kt": "kilotonne",
    "l": "liter",
    "ml cc ccm": "milliliter",
    "ul": "microliter",
    "mol mols": "mole",
    "mmol": "millimole",
    "umol": "micromole",
    "nmol": "nanomole",
    "meq": "milliequivalent",
    "k": "kelvin",
    "degc": "degC",
    "pa": "pascal",
    "kpa": "kilopascal",
    "mpa": "megapascal",
    "gpa": "gigapascal",
    "pas": "pascal_second",
    "dpas": "decipascal_second",
    "mpas": "millipascal_second",
    "dpa": "decipascal",
    "cp": "centipoise",
    "cps": "detected_per_second centipoise",
    "bq": "becquerel",
    "kbq": "kilobecquerel",
    "gbq": "gigabecquerel",
    "tbq": "terabecquerel",
    "ci": "curie",
    "mci": "millicurie",
    "uci": "microcurie",
    "kj": "kilojoule",
    "ohm": "ohm",
    "ms": "millisecond millisiemens",
    "rpm": "turns_per_minute",
    "rps hz": "hertz",
    "cpm": "cpm",
    "dpm": "dpm",
}
_FOLDED = {word: names.split() for words, names in _ANY_CASE.items() for word in words.split()}
# In capitals throughout, a word may be either of two units.
_IN_CAPITALS = {"M": ["meter", "molar"], "S": ["second", "siemens"], "MBQ": ["megabecquerel"]} | {
    f"{prefix}M": [f"{name}meter", f"{name}molar"] for prefix, name in [("M", "milli"), ("U", "micro"), ("N", "nano")]
}
# A megagram per litre is a slip for a milligram, and nothing here flows at megapascal seconds.
PHRASES = {
    r"\bMg(?= ?/ ?(?:[lL]|m[lL]|k?g)\b| (?:[lL]|k?g)\^?-1)": "mg",
    r"(?i)\bmpa[ .·⋅*-]+s\b(?!\^?-)": "mPas",
    r"(?i)(?<=\w)-(?=[a-z])": " ",
    r"\bgm(?=\^?-[23])": "g m",
    r"^/": "1/",
    r"(?i)° ?c\b": "degC",
    r"(?i)(?<=/) ?100 ?g\b": "hectogram",
    r"(?i) per ": "/",
    r"(?i)^(?:thousand|k) (?:years?|yrs?|a|y)$": "ka",
    r"^(?:(?i:million|mio\.?)|M) (?i:years?|yrs?|a|y)$|^[mM]\.y\.?$": "Ma",
    r"(?i)^billion (?:years?|yrs?)$": "Ga",
    r"(?i)\bmetric ton": "ton",
    r"μ": "u",
    r"Μ": "U",
}
# Milligrams and megagrams per cubic metre are both in use.
AMBIGUOUS = re.compile(r"MG ?(/ ?M\^?3|M\^?-3)")


def meanings(word: str, in_capitals: bool) -> list[str]:
    """Return the names in Pint of the units that a word may mean.

    >>> meanings("Myrs", False), meanings("M", False), meanings("M", True)
    (['megayear'], ['molar'], ['meter', 'molar'])
    """
    if in_capitals and word in _IN_CAPITALS:
        return _IN_CAPITALS[word]
    if word in _EXACT:
        return [_EXACT[word]]
    spelt_out = len(word) > 4 or word.lower() in ("day", "days", "hour", "week", "year", "mole", "gram", "bar", "atm")
    return _FOLDED.get(word.lower()) or [word.lower() if spelt_out and word in (word.title(), word.upper()) else word]
