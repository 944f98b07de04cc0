"""Column headers: a name, and often a unit."""

import re
import unicodedata

from nearfield.tables.cells import plain, tidy

_BRACKETED = re.compile(r"(.+?)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])")
_QUALIFIED = re.compile(r"(.+?) [(\[]([^()\[\]]+)[)\]],? ?([^()\[\]]+)")
# After a name, "(a)" may be years and ² a square. After a unit's bracket, both are footnotes.
_FOOTNOTE_MARK = re.compile(
    r"(?<=[)\]]) ?(?:[¹²³⁴⁵]+⁾?|\(?[a-f]\)|[a-f])$|(?<=\S) ?(?:[*†‡§]|⁽?[ᵃᵇᶜᵈᵉᶠᵍʰ],?⁾?)+(?=$| ?[(\[][^\d])"
)
TEMPERATURE_WORD = r"temp(?:[eé]ratur[ae]?)?"
_SEPARATED = re.compile(r"(.+?)(?:, | / )(.+)")
# A bare slash is mostly a ratio, as in Na/K. After a temperature or a time it gives the unit.
_OVER_UNIT = re.compile(rf"(t|{TEMPERATURE_WORD}\.?|time)/(.+)", re.IGNORECASE)
_UNIT = re.compile(
    r"""[(\[].*[)\]] | [^\#]*[%°].* | [\w^*.· -]*[\w)]\ ?/\ ?\(?(?:[cdmμ]?m\^?[23]|[cmk]?[mgl]|s|d|h|mol|a|yr?|min)\b.*
    | .*\b(?:[cmμ]?m|s|g|kg|l|d)\^?-[123]\b.* | (?:log\w*\ )?(?:pa[ .·*]*s|poise)
    | [kcdhsmgå] | [μumcn]m | [cm]?m\^?[23] | [μum]?(?:mol|l) | [mk]g | [km]?(?:pa|bq) | deg\ ?c | pp[mb] | min | hrs?
    | (?:day|hour|year|week|month|micron|second|minute|sec|[km]?yr)s? | rpm | cp | [cd]pm | [md]pa[ .·*]*s | gpa
    | (?:mole?|mass|weight|wt)\.?\ fraction""",
    re.VERBOSE | re.IGNORECASE,
)
# As in log10_visc, ln(PCT), logK and logViscosity, but not in "logging" or Ln2O3.
NAMED_LOGARITHM = re.compile(
    r"""(?<![a-z])(log[ _]?(?:10|₁₀)|(?:log|lg|ln(?![2₂]))
    (?=[a-z]?(?![a-z]) | (?-i:(?<=[gn])[A-Z]) | arithm|visc|rate|eta|cond|res|kd|de))""",
    re.IGNORECASE | re.VERBOSE,
)
_UNCERTAINTY = re.compile(
    r"±|\+/?-|[12]? ?σ|r?s\.?d\.?|std|st(d|\.)?\.? ?dev\.?|err(or|\.)?|uncertainty|unc\.?|fehler|stabw"
    r"|s\.e\.(m\.)?|ci ?9\d ?%?|9\d ?% ?ci",
    re.IGNORECASE,
)


def split_header(header: str) -> tuple[str, str | None]:
    """Return a header's name and its unit, which is None if it states none.

    >>> split_header("T (K)"), split_header("depth, µm"), split_header("pH")
    (('T', 'K'), ('depth', 'µm'), ('pH', None))
    >>> split_header("depth (mm)*"), split_header("depth (mm) mean")
    (('depth', 'mm'), ('depth mean', 'mm'))
    """
    header = without_footnote_mark(header.replace("（", "(").replace("）", ")"))
    if match := _BRACKETED.fullmatch(header):
        return match[1].rstrip(", /"), (match[2] or match[3] or "").strip() or None
    if (match := _QUALIFIED.fullmatch(header)) and is_unit(match[2]):
        return f"{match[1]} {match[3]}", match[2]
    if (match := _SEPARATED.fullmatch(header) or _OVER_UNIT.fullmatch(header)) and is_unit(match[2]):
        return match[1], match[2]
    return header, None


def without_footnote_mark(text: str) -> str:
    """Return a header or a label without the mark that points to a footnote.

    >>> [without_footnote_mark(text) for text in ("SiO2ᵃ", "De* (m2/s)", "depth (mm)(b)", "age (a)", "R²")]
    ['SiO2', 'De (m2/s)', 'depth (mm)', 'age (a)', 'R²']
    """
    return _FOOTNOTE_MARK.sub("", tidy(text))


def is_temperature_name(name: str) -> bool:
    """Return whether a name, without its unit, is just a word for temperature. A small t is a time.

    >>> [is_temperature_name(x) for x in ("T", "Temp.", "Température", "t", "Tg")]
    [True, True, True, False, False]
    """
    return re.fullmatch(rf"(?-i:T)|{TEMPERATURE_WORD}\.?", name.strip(), re.IGNORECASE) is not None


def is_unit(text: str) -> bool:
    """Return whether the text looks like a unit, without the cost of loading Pint."""
    # A number in brackets is a negative or a doubtful one. Only (1) is a unit, that of a plain number.
    if re.fullmatch(r"[(\[](?!1.$)[<>~+-]?[\d.,]+[)\]]", plain(text)):
        return False
    return len(text) < 40 and _UNIT.fullmatch(plain(text)) is not None


def join_header(name: str, unit: str) -> str:
    """Return the header for a name and the cell under it in a row of units."""
    unit = unit[1:-1].strip() if re.fullmatch(r"\(.*\)|\[.*\]", unit) else unit
    return name if unit in ("", "-", name, split_header(name)[1]) else f"{name} ({unit})".strip()


def is_uncertainty(header: str) -> bool:
    """Return whether the header names the error of the column before it, as "±" and "SD" do."""
    return _UNCERTAINTY.fullmatch(split_header(header)[0]) is not None


def is_error_bar(header: str) -> bool:
    """Return whether the header is an uncertainty's, alone or after its quantity's name, as in "rate SD"."""
    return is_uncertainty(header) or is_uncertainty(re.split(r"[\s_]+", split_header(header)[0])[-1])


def spaced(header: str) -> str:
    """Return a header's words in lower case, however they were joined.

    >>> spaced("DilutionFactor"), spaced("depth_mm")
    ('dilution factor', 'depth mm')
    """
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header).lower()


def header_key(header: str) -> str:
    """Return the header without the differences of case, spacing and typography that users overlook."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", header).casefold())
