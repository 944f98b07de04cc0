"""The components of a glass, recognised in column headers by their formulas."""

import re
import unicodedata
from functools import cache
from typing import Literal

from nearfield.errors import InputError
from nearfield.tables.cells import tidy
from nearfield.tables.headers import without_footnote_mark

Basis = Literal["wt", "mol"]

_RARE_EARTHS = "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu"
# Only valences that glasses have, so that "No", "Rho" and "Geo" are not oxides.
_ELEMENTS_BY_FORM = {
    "{}2O": "H Li Na K Rb Cs Cu Ag Tl",
    "{}O": "Be Mg Ca Sr Ba Ra Mn Fe Co Ni Cu Zn Cd Hg Pb Sn Pd Eu",
    "{}2O3": f"B Al Ga In Tl P As Sb Bi Ti V Cr Mn Fe Co Ni Rh Ru Au Ac Pu Am Cm {_RARE_EARTHS}",
    "{}O2": "C Si Ge Sn Pb Ti Zr Hf V Mn Mo W Tc Re Ru Rh Ir Pt S Se Te Ce Pr Tb Th Pa U Np Pu Am Cm",
    "{}2O5": "N P As Sb Bi V Nb Ta Pa Np",
    "{}O3": "S Se Te Cr Mo W Re U",
    "{}2O7": "Tc Re",
    "{}3O4": "Mn Fe Co Pb",
    "{}3O8": "U",
    "{}F": "Li Na K",
    "{}F2": "Mg Ca Sr Ba Zn Pb",
    "{}F3": "Al La",
    "{}Cl": "Li Na K",
}
# Lumped components have no formula. Others is between the light anions and the heavy oxides that it usually holds,
# and the rare earths count as Nd2O3.
NOMINAL_MOLAR_MASSES = {"Others": 100.0, "RE2O3": 336.5, "Ln2O3": 336.5}
_COMPONENTS = [
    *(form.format(element) for form, elements in _ELEMENTS_BY_FORM.items() for element in elements.split()),
    *("Pr6O11", "Tb4O7", "AgO", "SO4", "PO4", "F", "Cl", "Br", "I"),
    *NOMINAL_MOLAR_MASSES,
]
_BY_SPELLING = {name.lower(): name for name in _COMPONENTS if name not in ("I", "AgO")} | {
    "other": "Others",
    "other oxides": "Others",
    "other components": "Others",
    "ree2o3": "RE2O3",
    "f2": "F",
    "fluorine": "F",
    "chlorine": "Cl",
    "cl2": "Cl",
}
# IUPAC writes a mass fraction as w(SiO2), and a mole fraction as x(SiO2).
_BASES: dict[Basis, str] = {"wt": r"wt|weight|mass|w/w|m/m|w(?= ?%)|^[wω](?=\()", "mol": r"mol(?:e|ar)?|^x(?=\()"}
_BASIS = re.compile(rf"(?<![a-z])(?:(?P<wt>{_BASES['wt']})|(?P<mol>{_BASES['mol']}))(?=pct|frac|perc|[^a-z]|$)", re.I)
_AMOUNT = re.compile(r"%|(?<![a-z])(?:pct|per ?cent(?:age)?|frac(?:tion)?|content|(?:in|by)(?= ))(?![a-z0-9])", re.I)
_TRACE_UNIT = re.compile(r"(?<![a-z])(?:pp[mb]w?|[mμu]g/k?g|g/kg|at\.? ?%|cat(?:ion)? ?%)", re.I)
_TOTAL_IRON = re.compile(
    r"(?:(?:t|σ|∑|tot|total|sum)(?: (?:iron|fe))?(?: as)? ?|fe ?(?:t|tot|total) as )(?P<after>fe2o3|feo)"
    r"|(?P<before>fe2o3|feo) ?(?:t|tot|total|(?:as )?(?:total|all) (?:iron|fe)|ges|gesamt)"
)
_LOSS = re.compile(r"l ?o ?i|loss( on ignition)?|moisture|water|volatiles?|toc|tic", re.IGNORECASE)
_LOOK_ALIKES = str.maketrans("01i", "oll")
_BY_LOOK = {spelling.translate(_LOOK_ALIKES): name for spelling, name in _BY_SPELLING.items() if len(spelling) > 2}


def _bare(header: str) -> str:
    """Return the header without its basis, its unit of share, footnote marks and punctuation."""
    # After a formula, neither (a) nor a raised digit can be a unit.
    text = unicodedata.normalize("NFKC", re.sub(r"\([a-f]\)|[¹²³⁴-⁹]", " ", without_footnote_mark(header)))
    text = _AMOUNT.sub(" ", _BASIS.sub(" ", text))
    return tidy(re.sub(r"[()\[\]_,.:/*†‡−-]", " ", text))


def component(header: str) -> str | None:
    """Return the formula of the component that the header names, or None.

    >>> [component(header) for header in ("SiO₂", "wt% AL2O3", "CO2", "COO", "No", "Na2O (g/L)", "F⁻")]
    ['SiO2', 'Al2O3', 'CO2', 'CoO', None, None, 'F']
    """
    bare = _bare(header)
    total_iron = _TOTAL_IRON.fullmatch(bare.lower())
    if (joined := bare.replace(" ", "")) in _COMPONENTS:
        return joined
    return _BY_SPELLING.get((total_iron["after"] or total_iron["before"]) if total_iron else bare.lower())


def is_total_iron(header: str) -> bool:
    """Return whether the header gives all of the iron as one oxide, like FeOT or "total Fe as Fe2O3"."""
    words = _bare(header).lower().split()
    # One more word may name the set of columns, such as "analysed".
    return any(_TOTAL_IRON.fullmatch(" ".join(part)) for part in (words, words[1:], words[:-1]))


def qualified_component(header: str) -> tuple[str, str] | None:
    """Return the formula and the word in a header that has one word besides its component.

    >>> qualified_component("SiO2_target (wt%)"), qualified_component("XRF Na2O"), qualified_component("Na2O (g/L)")
    (('SiO2', 'target'), ('Na2O', 'XRF'), None)
    """
    if component(header) or _TRACE_UNIT.search(header) or re.search(r"\w ?/ ?[^wm\W]|/m[2²]|:", header):
        return None
    words = _bare(header).split()
    for count in (1, 2):
        for name, word in ((words[:-count], words[-count:]), (words[count:], words[:count])):
            formula = component(" ".join(name)) if name else None
            if formula and "".join(word).isalpha():
                return formula, " ".join(word)
    return None


def mentions_component(header: str) -> bool:
    """Return whether the header names a component, alone or with a word such as "analysed"."""
    return is_component(header) or qualified_component(header) is not None


def is_component(header: str) -> bool:
    """Return whether the header names an oxide, a halogen or a lumped component such as Others."""
    return component(header) is not None


def is_total(header: str) -> bool:
    """Return whether the header names the sum of the components."""
    weighed = stated_basis(header) and not _AMOUNT.search(header)  # "Total mass"
    return (
        not weighed and re.fullmatch(r"(oxides? )?(totals?|sum|σ)( (of )?oxides)?", _bare(header).lower()) is not None
    )


def is_loss(header: str) -> bool:
    """Return whether the header names what melting drives off, such as LOI."""
    return _LOSS.fullmatch(_bare(header)) is not None


def stated_basis(text: str) -> Basis | None:
    """Return the basis that a header states, if it does.

    >>> stated_basis("SiO2_mol%"), stated_basis("w(SiO2)"), stated_basis("x(SiO2)"), stated_basis("MoO3")
    ('mol', 'wt', 'mol', None)
    """
    match = _BASIS.search(text)
    return None if match is None else "wt" if match["wt"] else "mol"


def names_composition(header: str) -> bool:
    """Return whether the header speaks of all components at once, like "Oxide (wt%)" in a table's corner."""
    return re.fullmatch(r"(oxides?|components?|composition|basis|units?)?", _bare(header).lower()) is not None


def misspelling(header: str) -> str | None:
    """Return what is wrong with a header that is nearly a component, which must not be dropped in silence.

    >>> misspelling("Si02")
    'not an oxide. Did you mean SiO2 (letter O)?'
    """
    if is_component(header):
        return None
    bare = _bare(header).replace(" ", "")
    if _TRACE_UNIT.search(header) and is_component(_TRACE_UNIT.sub("", header)):
        return "not in a unit of composition. Give it in wt% or mol%, like the other components."
    if bare in ("CO", "Co"):
        return "could be cobalt or carbon monoxide. Give it as an oxide: CoO, Co2O3, Co3O4 or CO2."
    if meant := _BY_LOOK.get(bare.lower().translate(_LOOK_ALIKES)):
        return f"not an oxide. Did you mean {meant}{' (letter O)' if '0' in bare else ''}?"
    formula = re.fullmatch(r"([A-Z][a-z]?)\d?O\d?", bare) if len(bare) > 2 else None
    oxides = [name for name in _COMPONENTS if formula and re.fullmatch(rf"{formula[1]}\d?O\d*", name)]
    return f"not an oxide found in glass. Did you mean {' or '.join(oxides)}?" if oxides and bare != "NO2" else None


@cache
def molar_mass(name: str) -> float:
    """Return a component's molar mass in g/mol.

    >>> round(molar_mass("SiO2"), 2)
    60.08
    """
    from molmass import Formula

    formula = component(name)
    if formula is None:
        raise InputError(f'"{name}": {misspelling(name) or "not a component of glass. Give a formula such as SiO2."}')
    return NOMINAL_MOLAR_MASSES.get(formula) or Formula(formula).mass


def molar_masses() -> dict[str, float]:
    """Return the molar mass of every component, in g/mol."""
    return {name: molar_mass(name) for name in _COMPONENTS}
