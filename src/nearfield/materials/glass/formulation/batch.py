"""What to weigh for a glass of a given composition."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog

from nearfield.errors import InputError
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.formulation.file import MaterialsFile
from nearfield.materials.glass.formulation.ingredients import read_additive, read_waste
from nearfield.materials.glass.formulation.recipe import as_text
from nearfield.materials.glass.given import GivenGlasses, GlassesArgument
from nearfield.materials.glass.oxides import NOMINAL_MOLAR_MASSES
from nearfield.materials.limits_schema import file_name
from nearfield.notices import command, warn
from nearfield.options import About, CompositionSet, GivenBasis, OutFile, Sheet, TomlSource
from nearfield.results import Result
from nearfield.tables import quantity, read_toml, save_table

MOST_GLASSES = 2000
# So many glasses make one linear programme, since a call costs more than its solving.
AT_ONCE = 100
# In wt% of one oxide: a batch that misses by more gets a warning, and by more than the second is another glass.
CLOSE, TOO_FAR = 0.05, 0.5
# The oxide that is short, for want of a pure source, often misses by less than the one that its source brings along.
MOST_NAMED = 4
# What a laboratory usually weighs for each, the first choice first. Any other oxide is weighed as such.
USUAL_CHEMICALS = {
    "B2O3": ["H3BO3"],
    **{f"{metal}2O": [f"{metal}2CO3"] for metal in ("Li", "Na", "K", "Rb", "Cs")},
    **{f"{metal}O": [f"{metal}CO3"] for metal in ("Ca", "Sr", "Ba")},
    "P2O5": ["NH4H2PO4"],
    "SO3": ["Na2SO4", "K2SO4", "Li2SO4", "CaSO4", "BaSO4"],
    "F": ["NaF", "KF", "LiF", "CaF2", "AlF3"],
    "Cl": ["NaCl", "KCl", "LiCl", "CaCl2"],
    "Br": ["NaBr", "KBr"],
    "I": ["NaI", "KI"],
}


@dataclass(frozen=True, eq=False, repr=False)
class BatchSheet(Result):
    """`table` has a row for each glass and material, and each glass's total. `as_batched` checks the rounded masses."""

    table: pd.DataFrame
    as_batched: pd.DataFrame
    glass_mass: float
    weigh_to: float

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"batch": self.table, "as_batched": self.as_batched}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table.round({"in the glass (g)": 4}).assign(**{"mass (g)": as_text(self.table["mass (g)"])})

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        return [self.piped_table]

    @property
    def summary(self) -> list[str]:
        misses = (self.as_batched["as batched (wt%)"] - self.as_batched["target (wt%)"]).abs()
        return [
            f"Each batch makes {self.glass_mass:g} g of glass, and is weighed to {self.weigh_to:g} g.",
            f"As weighed, no oxide is more than {misses.max():.3f} wt% from its target.",
        ]


@command
def batch_sheet(
    glasses: GlassesArgument,
    materials: Annotated[
        TomlSource | None,
        About("A file with the [additives] at hand. By default, pure chemicals.", "FILE.toml", "toml"),
    ] = None,
    *,
    mass: Annotated[
        str | None, About('The glass to make, as in "200 g". By default the file\'s, or 1000 g.', "MASS")
    ] = None,
    weigh_to: Annotated[str | None, About("The balance's step. By default the file's, or 0.01 g.", "MASS")] = None,
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    sheet: Sheet = None,
    out: OutFile = None,
) -> BatchSheet:
    """Return the grams of each material that melt to each glass, with the totals."""
    settings = read_toml({} if materials is None else materials, MaterialsFile)
    settings.note_unused(materials or {}, ("waste", "additives", "retention", "glass_mass", "weigh_to"))
    grams = settings.glass_mass if mass is None else quantity(mass, "g")
    step = settings.weigh_to if weigh_to is None else quantity(weigh_to, "g")
    if not 0 < 100 * step <= grams:
        raise InputError("`weigh_to` must be above zero, and at most a hundredth of `mass`.")
    given = GivenGlasses.read(glasses, basis, sheet, composition)
    if len(given.names) > MOST_GLASSES:
        raise InputError(
            f"There are {len(given.names):,} glasses, and one run takes {MOST_GLASSES:,}. Split the table."
        )
    oxides = list(given.percent)
    targets = pd.DataFrame(convert_basis(given.percent, oxides, given.basis, "wt"), columns=oxides)
    wanted = [oxide for oxide in oxides if targets[oxide].any()]
    stock = [read_waste(settings.waste)] if settings.waste else []
    usual = {} if settings.additives else _usual_chemicals(wanted)
    stock += settings.read_additives() or [read_additive(name, name) for name in usual]
    ranks = np.array([usual.get(material.name, 0) for material in stock]) if usual else np.arange(len(stock))
    settings.note_unused_retention(stock)
    yields = pd.DataFrame([x.oxides for x in settings.retained(stock)], [x.name for x in stock]).fillna(0.0)
    if lacking := [oxide for oxide in wanted if oxide not in yields or not yields[oxide].any()]:
        raise InputError(
            f"{file_name(materials or {})}: no material supplies {', '.join(lacking)}. Add one to [additives]."
        )
    targets = targets.reindex(columns=yields.columns, fill_value=0.0)

    aims, supplies = targets.to_numpy(), yields.to_numpy()
    shares = np.vstack([_closest(supplies, ranks, aims[x : x + AT_ONCE]) for x in range(0, len(aims), AT_ONCE)])
    masses = (np.round(grams * shares / step) * step).round(12)
    made = masses @ supplies
    made /= made.sum(axis=1, keepdims=True)
    for name, aim, reached in zip(given.names, 100 * aims, 100 * made, strict=True):
        _check_match(name, list(yields.columns), aim, reached, step / grams)
    weighed = {"mass (g)": masses, "in the glass (g)": masses * supplies.sum(axis=1)}
    weighed = {header: np.column_stack([x, x.sum(axis=1).round(9)]) for header, x in weighed.items()}
    table = _long(given.names, "material", [*yields.index, "total"], weighed)
    amounts = {"target (wt%)": 100 * aims, "as batched (wt%)": 100 * made}
    as_batched = _long(given.names, "oxide", list(yields.columns), amounts)
    if out is not None:
        save_table(table, out, inputs=[glasses, materials])
    return BatchSheet(table, as_batched, grams, step)


def _usual_chemicals(oxides: list[str]) -> dict[str, int]:
    """Return each chemical with its rank among the sources of its oxide."""
    if lumps := [oxide for oxide in oxides if oxide in NOMINAL_MOLAR_MASSES]:
        warn(f"{' and '.join(lumps)}: no chemical. Weigh your own mix of oxides, or give its assay in `materials`.")
    return {name: rank for oxide in oxides for rank, name in enumerate(USUAL_CHEMICALS.get(oxide, [oxide]))}


def _closest(yields: np.ndarray, ranks: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return each material's mass for a unit mass of each glass, with the least misses. Low `ranks` win ties."""
    count, oxides = yields.shape
    misses = np.eye(oxides)
    balances = np.block([[yields.T, misses, -misses], [yields.sum(axis=1), np.zeros(2 * oxides)]])
    # Misses count as in a chi-squared, so that an impurity is made up for in the main oxides, and not in the traces.
    weights = 1 / np.sqrt(np.maximum(targets, 1e-3))
    costs = np.hstack([np.tile(1e-5 * ranks * yields.sum(axis=1), (len(targets), 1)), weights, weights])
    wholes = np.column_stack([targets, np.ones(len(targets))])
    solved = linprog(costs.ravel(), A_eq=sparse.kron(sparse.eye(len(targets)), balances, "csc"), b_eq=wholes.ravel())
    return solved.x.reshape(len(targets), -1)[:, :count]


def _long(glasses: list[str], kind: str, names: list[str], amounts: dict[str, np.ndarray]) -> pd.DataFrame:
    """Return a row for each glass and each of the `names` of which it has any amount."""
    rows, columns = np.nonzero(np.any([x > 0 for x in amounts.values()], axis=0))
    labels = {"glass": np.array(glasses)[rows], kind: np.array(names)[columns]}
    return pd.DataFrame(labels | {header: x[rows, columns] for header, x in amounts.items()})


def _check_match(name: str, oxides: list[str], target: np.ndarray, made: np.ndarray, step: float) -> None:
    misses, lost = np.abs(made - target), np.flatnonzero((target > 0) & (made == 0))
    worst = [x for x in np.argsort(-misses)[:MOST_NAMED] if misses[x] > CLOSE] or list(lost[:MOST_NAMED])
    if not worst:
        return
    found = "; ".join(f"{made[x]:.3g} wt% of {oxides[x]}, for a target of {target[x]:.3g}" for x in worst)
    coarse = misses.max() <= 100 * step
    remedy = "Raise `mass`, or lower `weigh_to`." if coarse else "Offer purer or other materials in `materials`."
    if misses.max() > TOO_FAR:
        raise InputError(f"{name}: the closest batch has {found}. {remedy}")
    warn(f"{name}: the closest batch has {found}. {remedy}")
