"""Two glasses side by side, or a glass before and after a swap of oxides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification, made_table
from nearfield.decide.limits import CLAIMS
from nearfield.errors import InputError
from nearfield.materials.glass.differences import INDEPENDENT, differences
from nearfield.materials.glass.expressions import oxide_named
from nearfield.materials.glass.given import GivenGlasses, GlassesArgument, pairs
from nearfield.materials.limit_options import Conditions, ModelOrLimits, OneTarget
from nearfield.materials.limits_file import input_files, specify
from nearfield.notices import command, warn
from nearfield.options import About, CompositionSet, GivenBasis, Level, OutFile, Sheet
from nearfield.parallel import workers
from nearfield.results import Result
from nearfield.tables import Table, save_table
from nearfield.validation.intervals import Claim

MOST_SENTENCES = 12
_KINDS = {"mean": "the true difference", "measurement": "the difference between two new measurements in one laboratory"}


@dataclass(frozen=True, eq=False, repr=False)
class GlassComparison(Result):
    """`table` has a row for each pair of glasses and each property."""

    table: pd.DataFrame
    level: float
    claim: Claim

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"differences": self.table}

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table

    @property
    def summary(self) -> list[str]:
        sentences = []
        for pair, rows in self.table.groupby(["from", "to"], sort=False) if len(self.table) <= MOST_SENTENCES else []:
            sentences += [f"From {pair[0]} to {pair[1]}:", *(f"  {_sentence(row)}" for _, row in rows.iterrows())]
        return [*sentences, f"Each interval holds {_KINDS[self.claim]} with a probability of {100 * self.level:g}%."]


def _swap(text: str) -> dict[str, float]:
    try:
        return {oxide: float(points) for oxide, points in pairs(text, "Na2O=-1,Li2O=+1").items()}
    except ValueError:
        raise InputError(f'`swap` {text}: write it like "Na2O=-1,Li2O=+1", with each oxide once.') from None


@command
@workers(1)
def compare(
    model: ModelOrLimits,
    glasses: GlassesArgument,
    *,
    swap: Annotated[
        Mapping[str, float] | str | None,
        About('Change each glass by these percentage points, as in "Na2O=-1,Li2O=+1".', "OXIDE=X,...", parse=_swap),
    ] = None,
    against: Annotated[
        str | None, About("The glass to compare the others with. By default, the first.", "NAME")
    ] = None,
    conditions: Conditions = None,
    target: OneTarget = None,
    level: Level = 0.9,
    claim: Annotated[
        Claim, About("What the interval holds: the true difference, or that of two new measurements.")
    ] = "mean",
    basis: GivenBasis = None,
    composition: CompositionSet = None,
    sheet: Sheet = None,
    out: OutFile = None,
) -> GlassComparison:
    """Return how each property differs between a glass and the others of its table, or after a `swap` in each."""
    if claim not in CLAIMS:
        raise InputError(f"`claim` {claim}: give mean or measurement.")
    specification = specify(model, target=target, conditions=conditions)
    for caution in specification.cautions:
        warn(caution)
    given = GivenGlasses.read(glasses, basis, sheet, composition, specification.knows)
    given.check_conditions(specification)
    names, before = np.array(given.names), given.frame()
    if swap:
        if against is not None:
            raise InputError("`swap` compares each glass with itself. Leave out `against`.")
        points = _swap(swap) if isinstance(swap, str) else swap
        after = given.frame(given.changed(points))
        changes = [f"{oxide_named(oxide)} {x:+g}" for oxide, x in points.items()]
        labels = {"from": names, "to": ", ".join(changes) + f" {given.basis}%"}
    else:
        if len(names) < 2:
            raise InputError('There is one glass. Give a second, or a change such as `swap="Na2O=-1,Li2O=+1"`.')
        base = 0 if against is None else given.position(against, "against")
        others = np.arange(len(names)) != base
        before, after = before.iloc[[base] * others.sum()], before[others]
        labels = {"from": names[base], "to": names[others]}
    table = compare_tables(specification, made_table(before), made_table(after), level, claim)
    table = pd.DataFrame(labels).join(table).reset_index(drop=True)
    if outside := int((~table["in_domain"]).sum()):
        warn(f"{outside} of {len(table)} differences reach outside a model's domain, where the interval may not hold.")
    if out is not None:
        save_table(table, out, inputs=[glasses, *input_files(model, specification)])
    return GlassComparison(table, level, claim)


def compare_tables(
    specification: Specification, before: Table, after: Table, level: float = 0.9, claim: Claim = "mean"
) -> pd.DataFrame:
    """Return a row for each property and pair of rows, indexed by the pair. Any limits add the two verdicts."""
    frames = []
    for criterion in specification.criteria:
        model = criterion.model
        found = differences(model, criterion.read(before), criterion.read(after), level, claim)
        if model.simulated:
            found["note"] = ["; ".join(filter(None, [text, "from a simulated model"])) for text in found["note"]]
        if criterion.requirement.limits:
            for column, table in {"verdict before": before, "verdict after": after}.items():
                found[column] = Specification([criterion]).judge(table, brief=True).verdict
        frames.append(pd.DataFrame({"property": criterion.name, "unit": model.target.unit}, found.index).join(found))
    table = pd.concat(frames).sort_index(kind="stable")
    last = [column for column in ("verdict before", "verdict after", "in_domain", "note") if column in table]
    return table[[*table.columns.drop(last), *last]]


def _sentence(row: pd.Series) -> str:
    values = f"{row['before']:.4g} to {row['after']:.4g}"
    values = f"a probability of {values}" if row["unit"] == "probability" else f"{values} {row['unit']}"
    text = f"{row['property']}: {values}".strip()
    if pd.notna(row.get("ratio")):
        percents = [100 * (row[x] - 1) for x in ("ratio", "ratio lower", "ratio upper")]
        change, *ends = (f"{x:+.0f}%" if abs(x) >= 1 else f"{x:+.1g}%" for x in percents)
    else:
        change, *ends = (f"{row[x]:+.3g}" for x in ("difference", "lower", "upper"))
    if np.isnan(row["lower"]):
        return f"{text}, a change of {change}, with no interval."
    doubt = ", so there may be none" if row["lower"] < 0 < row["upper"] else ""
    doubt += ". That interval is likely too wide" if INDEPENDENT in row["note"] else ""
    return f"{text}, a change of {change} ({ends[0]} to {ends[1]}){doubt}."
