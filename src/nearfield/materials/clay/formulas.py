"""The charge, mass and size of a dissolved species, from its formula."""

import re
import unicodedata
from dataclasses import dataclass

from nearfield.errors import InputError

# The ligands that the speciation's database abbreviates.
_LIGANDS = {
    "EDTA": "C10H12N2O8", "Edta": "C10H12N2O8", "Nta": "C6H6NO6", "NTA": "C6H6NO6", "Cit": "C6H5O7", "Ox": "C2O4",
    "Acetate": "C2H3O2", "Adipate": "C6H8O4", "Glu": "C6H10O7", "Isa": "C6H10O6", "Malonate": "C3H2O4",
    "Phthalat": "C8H4O4", "Pyrophos": "P2O7", "Suberate": "C8H12O4", "Succinat": "C4H4O4",
}  # fmt: skip
_GASES = ("H2", "O2", "N2", "Cl2", "I2", "He", "Ne", "Ar", "Kr", "Xe", "Rn")
_ONLY_CHARGE = dict.fromkeys(["H", "Li", "Na", "K", "Rb", "Cs"], 1) | dict.fromkeys(["Mg", "Ca", "Sr", "Ba", "Ra"], 2)
# With these, a formula whose charge was left off shows as a metal in an impossible oxidation state.
_LIGAND_STATES = {"O": -2, "C": 4, "S": 6, "F": -1, "Cl": -1} | _ONLY_CHARGE
_HIGHEST_STATES = {"U": 6, "Np": 6, "Pu": 6, "Am": 6, "Cm": 3, "Th": 4, "Zr": 4, "Eu": 3, "Sm": 3, "Ni": 2, "Tc": 7}
_OXYGEN_RADIUS = 1.4e-10  # m
_MOST_CHARGE = 10
_SUPERSCRIPT_CHARGE = re.compile(r"(?=[²³⁴⁵⁶⁷⁸⁹]?[⁺⁻]$)(?<![²³⁴⁵⁶⁷⁸⁹])")


@dataclass(frozen=True)
class IonFormula:
    """`weight` is in g/mol."""

    text: str
    charge: int
    atoms: dict[str, int]
    weight: float

    @property
    def name(self) -> str:
        sign = "+" if self.charge > 0 else "-"
        return self.text + (f"{sign}{abs(self.charge)}" if abs(self.charge) > 1 else sign * abs(self.charge))

    @property
    def radius(self) -> float:
        """In m, on the scale of crystal radii: a small centre, and the volume of an oxygen for each other atom."""
        heavy = sum(count for element, count in self.atoms.items() if element != "H")
        return _OXYGEN_RADIUS * (max(heavy, 1) - 0.8) ** (1 / 3)


def read_formula(text: str) -> IonFormula | None:
    """Return the species that `text` spells out, or None if it is no formula.

    >>> [read_formula(x).name for x in ("UO2(CO3)3 4-", "UO₂(CO₃)₃⁴⁻", "239Pu4+", "PuO2+", "Np(OH)4(aq)")]
    ['UO2(CO3)3-4', 'UO2(CO3)3-4', 'Pu+4', 'PuO2+', 'Np(OH)4']
    """
    plain = re.sub("[−–‐]", "-", unicodedata.normalize("NFKC", _SUPERSCRIPT_CHARGE.sub("^", text.strip())))
    body, charge = _split_charge(re.sub(r"^\d{2,3}m?(?=[A-Z])|\s*\(aq\)$|[_{}]|(?<=\^)0$|°$", "", plain).rstrip("^"))
    body = re.sub(r"^\[(.*)\]$", r"\1", body).replace("[", "(").replace("]", ")")
    if not re.fullmatch(r"(?:[A-Za-z()]|(?<=[A-Za-z)])[1-9]\d?(?!\d)){1,50}", body) or abs(charge) > _MOST_CHARGE:
        return None
    from molmass import Formula as Parsed

    expanded = re.sub("|".join(_LIGANDS), lambda ligand: f"({_LIGANDS[ligand[0]]})", body)
    try:
        parsed = Parsed(expanded, parse_groups=False, parse_oligos=False, parse_fractions=False, parse_arithmetic=False)
        atoms = {element: item.count for element, item in parsed.composition().items()}
    except ValueError:
        return None
    if len(atoms) == 1:
        (element,) = atoms
        if body not in _GASES and (charge == 0 or _ONLY_CHARGE.get(element, charge) != charge):
            return None
    _check_balance(text, atoms, charge)
    return IonFormula(body, charge, atoms, float(parsed.mass))


def _split_charge(text: str) -> tuple[str, int]:
    """A lone digit before the sign counts atoms, as in PuO2+, unless the ion is a single metal, as in Pu4+."""
    patterns = [
        r"(?P<body>.+?)[ ^]*(?P<sign>[+-])(?P<size>\d\d?)",
        r"(?P<body>.+?)[ ^]+(?P<size>\d)(?P<sign>[+-])",
        r"(?P<body>.+?) ?\((?P<size>\d?)(?P<sign>[+-])\)",
        r"(?P<body>.+[\d\]])(?<!\D1)(?P<size>\d)(?P<sign>[+-])",
        r"(?P<body>[A-Z][a-z]?)(?P<size>\d)(?P<sign>\+)",
        r"(?P<body>Se?)(?P<size>2)(?P<sign>-)",
        r"(?P<body>.+?)[ ^]*(?P<size>)(?P<sign>\++|-+)",
    ]
    for pattern in patterns:
        if match := re.fullmatch(pattern, text):
            size = int(match["size"] or len(match["sign"]))
            return match["body"], size if match["sign"][0] == "+" else -size
    return text, 0


def _check_balance(text: str, atoms: dict[str, int], charge: int) -> None:
    metals = [element for element in atoms if element not in _LIGAND_STATES]
    # Carbon and sulfur are at their highest only in carbonate and sulfate.
    oxidised = atoms.get("O", 0) >= 3 * atoms.get("C", 0) + 4 * atoms.get("S", 0)
    if len(metals) == 1 and metals[0] in _HIGHEST_STATES and oxidised:
        state = charge - sum(_LIGAND_STATES.get(element, 0) * count for element, count in atoms.items())
        if state > _HIGHEST_STATES[metals[0]] * atoms[metals[0]]:
            raise InputError(
                f'"{text}" is read with a charge of {charge:+d}, which its formula cannot have. '
                "Write the charge last, sign first, as in UO2(CO3)3-4."
            )
