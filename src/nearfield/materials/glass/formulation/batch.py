"""What to weigh for a glass of a given composition."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from nearfield.errors import InputError
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.formulation.file import MaterialsFile
from nearfield.materials.glass.formulation.ingredients import Ingredient, read_additive, read_waste
from nearfield.materials.glass.formulation.recipe import as_text, with_total
from nearfield.materials.glass.given import GivenGlasses, GlassesArgument
from nearfield.materials.glass.oxides import NOMINAL_MOLAR_MASSES
from nearfield.materials.limits_file import file_name
from nearfield.notices import command, report_progress, warn
from nearfield.options import About, CompositionSet, GivenBasis, OutFile, Sheet, TomlSource
from nearfield.results import Result
from nearfield.tables import quantity, read_toml, save_table

MOST_GLASSES = 2000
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
    stock += settings.read_additives() or _usual_chemicals(wanted)
    settings.note_unused_retention(stock)
    yields = pd.DataFrame([x.oxides for x in settings.retained(stock)], [x.name for x in stock]).fillna(0.0)
    if lacking := [oxide for oxide in wanted if oxide not in yields or not yields[oxide].any()]:
        raise InputError(
            f"{file_name(materials or {})}: no material supplies {', '.join(lacking)}. Add one to [additives]."
        )
    targets = targets.reindex(columns=yields.columns, fill_value=0.0)

    sheets, checks = [], []
    for row, (name, target) in enumerate(zip(given.names, targets.to_numpy(), strict=True)):
        masses = (np.round(grams * _closest(yields.to_numpy(), target) / step) * step).round(12)
        made = masses @ yields.to_numpy()
        check = pd.DataFrame(
            {"oxide": yields.columns, "target (wt%)": 100 * target, "as batched (wt%)": 100 * made / made.sum()}
        )
        _check_match(name, check, step / grams)
        batch = pd.DataFrame(
            {"material": yields.index, "mass (g)": masses, "in the glass (g)": masses * yields.sum(axis=1).to_numpy()}
        )
        sheets.append(with_total(batch[masses > 0]))
        checks.append(check[(target > 0) | (made > 0)])
        if len(targets) > 200:
            report_progress("Batching", row + 1, len(targets))
    table, as_batched = (
        pd.concat(x, keys=given.names, names=["glass"]).reset_index(level=0).reset_index(drop=True)
        for x in (sheets, checks)
    )
    if out is not None:
        save_table(table, out, inputs=[glasses, materials])
    return BatchSheet(table, as_batched, grams, step)


def _usual_chemicals(oxides: list[str]) -> list[Ingredient]:
    if lumps := [oxide for oxide in oxides if oxide in NOMINAL_MOLAR_MASSES]:
        warn(f"{' and '.join(lumps)}: no chemical. Weigh your own mix of oxides, or give its assay in `materials`.")
    names = dict.fromkeys(name for oxide in oxides for name in USUAL_CHEMICALS.get(oxide, [oxide]))
    return [read_additive(name, name) for name in names]


def _closest(yields: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return each material's mass for a unit mass of glass, with the least sum of misses. Earlier ones win ties."""
    count, oxides = yields.shape
    misses = np.eye(oxides)
    balances = np.block([[yields.T, misses, -misses], [yields.sum(axis=1), np.zeros(2 * oxides)]])
    # Misses count as in a chi-squared, so that an impurity is made up for in the main oxides, and not in the traces.
    weights = 1 / np.sqrt(np.maximum(target, 1e-3))
    costs = np.concatenate([1e-5 * np.arange(count) * yields.sum(axis=1), weights, weights])
    return linprog(costs, A_eq=balances, b_eq=[*target, 1]).x[:count]


def _check_match(name: str, check: pd.DataFrame, step: float) -> None:
    misses = (check["as batched (wt%)"] - check["target (wt%)"]).abs()
    lost = (check["target (wt%)"] > 0) & (check["as batched (wt%)"] == 0)
    worst = misses[misses > CLOSE].nlargest(MOST_NAMED).index if misses.max() > CLOSE else [lost.idxmax()]
    found = [
        f"{made:.3g} wt% of {oxide}, for a target of {aim:.3g}" for oxide, aim, made in check.loc[worst].to_numpy()
    ]
    text = f"{name}: the closest batch has {'; '.join(found)}."
    coarse = misses.max() <= 100 * step
    remedy = "Raise `mass`, or lower `weigh_to`." if coarse else "Offer purer or other materials in `materials`."
    if misses.max() > TOO_FAR:
        raise InputError(f"{text} {remedy}")
    if misses.max() > CLOSE or lost.any():
        warn(f"{text} {remedy}")
