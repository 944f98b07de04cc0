"""The species of one element against pH, from PHREEQC with the ThermoChimie database and its SIT activity model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.thermochimie import DATABASE, analogue_of, find_master, oxidation_states, without_redox
from nearfield.results import Result

PH_GRID = np.round(np.linspace(1, 12, 111), 1)
# mol/L. The specific ion interaction theory is not used above a few mol/kg.
MOST_CONCENTRATED = 3.0
LEAST_SHOWN = 0.005

_PUNCH = """SELECTED_OUTPUT
-reset false
USER_PUNCH
-headings species solids
10 total = SYS("{element}", count, name$, type$, moles)
20 FOR i = 1 TO count
30 list$ = list$ + " " + name$(i) + " " + STR_E$(moles(i) / total, 16, 8)
40 NEXT i
50 highest = SYS("phases", phases, phase$, kind$, index)
60 FOR i = 1 TO phases
65 entry$ = " " + phase$(i) + " " + PHASE_FORMULA$(phase$(i)) + ":" + STR_E$(index(i), 1, 3)
70 IF index(i) > 0 THEN solids$ = solids$ + entry$
80 NEXT i
90 PUNCH "." + list$, "." + solids$
END
"""


@dataclass(frozen=True)
class Crossover:
    pH: float
    below: str
    above: str


@dataclass(frozen=True, repr=False)
class Speciation(Result):
    """`fractions` has the pH, then each species' share of the dissolved element. `totals` are in mol/L."""

    element: str
    totals: dict[str, float]
    pH: float
    fractions: pd.DataFrame
    warnings: list[str]

    @property
    def at_pH(self) -> dict[str, float]:
        """The shares at the pH that was asked for, largest first."""
        shares = self.fractions.set_index("pH").loc[self.pH].sort_values(ascending=False)
        return {str(name): float(share) for name, share in shares.items()}

    @property
    def dominant(self) -> str:
        return next(iter(self.at_pH))

    @property
    def crossovers(self) -> list[Crossover]:
        """Where one species takes over from another as the most abundant."""
        shares, found = self.fractions.set_index("pH"), []
        for (low, below), (high, above) in pairwise(shares.idxmax(axis=1).items()):
            if below != above:
                lead = np.log((shares.loc[[low, high], above] + 1e-30) / (shares.loc[[low, high], below] + 1e-30))
                found.append(Crossover(float(np.interp(0, lead, [low, high])), below, above))
        return found

    @property
    def summary(self) -> list[str]:
        return [
            f"At pH {self.pH:g}, {self.dominant} dominates: {self.at_pH[self.dominant]:.1%} of the {self.element}.",
            *(f"{each.above} takes over from {each.below} at pH {each.pH:.1f}." for each in self.crossovers),
        ]

    @property
    def values(self) -> dict[str, Any]:
        crossovers = [vars(each) for each in self.crossovers]
        shares = {"pH": self.pH, "dominant": self.dominant, "fractions": self.at_pH, "crossovers": crossovers}
        return {"element": self.element, **shares, "database": DATABASE, "warnings": self.warnings}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"speciation": self.fractions}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.fractions.round(4)


def speciate_solution(totals: Mapping[str, float], pH: float) -> Speciation:
    """Return the species of the first of `totals`, at 25 °C. No oxidation state changes, and no solid forms."""
    if not PH_GRID[0] <= pH <= PH_GRID[-1]:
        raise InputError(f"A pH of {pH:g} is outside {PH_GRID[0]:g} to {PH_GRID[-1]:g}, the range that is computed.")
    solver, masters = _phreeqc(), [find_master(name) for name in totals]
    if len(set(masters)) < len(masters):
        raise InputError(f"{', '.join(totals)}: one component is given twice. Give its total once.")
    for name, total in totals.items():
        if not 0 < total <= MOST_CONCENTRATED:
            raise InputError(
                f"{name}: {total:g} mol/L is not above 0 and at most {MOST_CONCENTRATED:g}. Check the unit."
            )
    element, grid = masters[0].partition("(")[0], np.union1d(PH_GRID, [pH])
    lines = "".join(f"{master} {total:.9g}\n" for master, total in zip(masters, totals.values(), strict=True))
    # The last two differ only in pe. A solid with the same saturation in both needs no change of oxidation state.
    waters = [*((value, 4) for value in grid), (pH, 4), (pH, 5)]
    solutions = "".join(
        f"SOLUTION {n}\n-units mol/L\npH {acid}\npe {pe}\n{lines}" for n, (acid, pe) in enumerate(waters)
    )
    if solver.RunString(without_redox() + solutions + _PUNCH.format(element=element)):
        cause = " ".join(solver.GetErrorString().split())[:200]
        raise InputError(f"PHREEQC could not solve this solution ({cause}). Try lower concentrations.")
    output = solver.GetSelectedOutput()
    shares = pd.DataFrame([_pairs(text) for text in output["species"][:-2]]).astype(float).fillna(0.0)
    _check_ligands(masters, list(shares.columns[shares.max() > 0]))
    shares = shares[shares.idxmax().sort_values().index].loc[:, shares.max() >= LEAST_SHOWN]
    warnings = _database_warnings(list(totals), masters, list(shares.columns))
    reducing, oxidising = map(_pairs, output["solids"][-2:])
    if solids := [name for name, text in reducing.items() if oxidising.get(name) == text and _holds(text, element)]:
        warnings.append(
            f"At pH {pH:g} the solution is oversaturated in {', '.join(solids[:4])}. Nothing precipitates here."
        )
    fractions = shares.rename(columns=_our_spelling)
    fractions.insert(0, "pH", grid)
    return Speciation(_our_spelling(element), dict(zip(masters, totals.values(), strict=True)), pH, fractions, warnings)


def _check_ligands(masters: list[str], species: list[str]) -> None:
    """A gap in the database would pass for a ligand that does not bind. Each oxidation state has its own complexes."""
    for ligand in masters[1:]:
        # Only ligands have names of over two letters, but Ox.
        organic = ligand == "Ox" or len(ligand.partition("(")[0]) > 2
        if organic and not any(_holds(name, ligand) for name in species):
            raise InputError(
                f"{DATABASE} has no complex of {masters[0]} with {ligand}, so it cannot tell how much of it is bound. "
                f"Leave out {ligand} to see the other species."
            )


def _holds(formula: str, component: str) -> bool:
    return re.search(f"{component}(?![a-z])", formula) is not None


def _pairs(punched: str) -> dict[str, str]:
    words = punched.split()[1:]
    return dict(zip(words[::2], words[1::2], strict=True))


def _phreeqc() -> Any:
    try:
        from phreeqc import Phreeqc
    except ImportError:
        raise InputError('Speciation needs PHREEQC. In the clone, run: pip install ".[speciation]"') from None
    solver = Phreeqc()
    solver.LoadBuiltInDatabase(DATABASE)
    return solver


def _database_warnings(given: list[str], masters: list[str], species: list[str]) -> list[str]:
    warnings = []
    for text, master in zip(given, masters, strict=True):
        element = master.partition("(")[0]
        if text.casefold() == element.casefold() != master.casefold() and (element != "Cl" or text == given[0]):
            others = ", ".join(state for state in oxidation_states(element) if state != master)
            warnings.append(f"{element} is taken as {master}. For another oxidation state, write one of: {others}.")
    borrowed = [f"{_our_spelling(x)} from {_our_spelling(source)}" for x in species if (source := analogue_of(x))]
    if borrowed:
        americium = "americium " if all(" from Am" in each for each in borrowed) else ""
        warnings.append(f"Some constants are {americium}analogues, not measurements: {', '.join(borrowed)}.")
    return warnings


def _our_spelling(name: str) -> str:
    """Return a database's species in the spelling of `find_species`.

    >>> _our_spelling("Eu(Edta)-"), _our_spelling("H(CrO4)-"), _our_spelling("Eu(OH)2+")
    ('EuEDTA-', 'HCrO4-', 'Eu(OH)2+')
    """
    return re.sub(r"\(([^()]*)\)(?!\d)", r"\1", name).replace("Edta", "EDTA")
