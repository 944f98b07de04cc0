"""A planned matrix of glasses, with how well it covers its region."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification, made_table
from nearfield.decide.designs import Aim, DesignSpace, quality
from nearfield.materials.glass.formulation.recipe import as_text
from nearfield.materials.glass.region import GlassRegion
from nearfield.parallel import workers
from nearfield.results import Result

_AIMS = {"space-filling": "space-filling", "d": "D-optimal", "i": "I-optimal"}


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    """`table` has the glasses to make. `runs` and `existing` are fractions of the region's oxides."""

    table: pd.DataFrame
    region: GlassRegion
    space: DesignSpace
    runs: np.ndarray
    existing: np.ndarray
    criterion: Aim
    limits: Specification
    seed: int

    @cached_property
    def quality(self) -> dict[str, float]:
        with workers(1):
            return quality(self.space, self.runs, self.existing, np.random.default_rng(self.seed))

    @property
    def values(self) -> dict[str, Any]:
        return {"criterion": self.criterion, "basis": self.region.basis} | self.quality

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"design": self.table, "coverage": self.coverage}
        return tables | ({"predictions": self.predictions} if self.limits.criteria else {})

    @property
    def piped_table(self) -> pd.DataFrame:
        return self.table.assign(**{oxide: as_text(self.table[oxide]) for oxide in self.region.oxides})

    @property
    def shown_tables(self) -> list[pd.DataFrame]:
        return [self.piped_table]

    @property
    def coverage(self) -> pd.DataFrame:
        """A row per oxide: what the bounds allow, what the glasses span, and the oxide that it moves with most."""
        every, oxides = 100 * np.vstack([self.existing, self.runs]), self.region.oxides
        least, most = 100 * self.region.ranges
        correlation = pd.DataFrame(every.round(9)).corr().fillna(0).to_numpy() * (1 - np.eye(len(oxides)))
        partner = np.abs(correlation).argmax(axis=1)
        return pd.DataFrame(
            {
                "oxide": oxides,
                "least allowed": least.round(6),
                "lowest": every.min(axis=0),
                "highest": every.max(axis=0),
                "most allowed": most.round(6),
                "levels": [len(np.unique(column.round(6))) for column in every.T],
                "most correlated with": np.where(correlation.any(axis=1), np.array(oxides)[partner], ""),
                "correlation": correlation[np.arange(len(oxides)), partner],
            }
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """What the limits' models predict for each glass."""
        judged = self.limits.judge(made_table(self.region.frame(self.runs))).table()
        return self.table[["glass"]].join(judged.filter(regex=" (predicted|lower|upper)$"))

    @property
    def summary(self) -> list[str]:
        found, model = self.quality, "quadratic" if self.space.quadratic else "linear"
        added = f", added to {len(self.existing)} already made" if len(self.existing) else ""
        sentences = [
            f"{len(self.runs)} glasses in {len(self.region.oxides)} components, {_AIMS[self.criterion]}{added}. "
            f"Amounts are in {self.region.basis}%, and the rows are in a random order for melting."
        ]
        if self.limits.criteria:
            limits = "; ".join(f"{x.name} {x.requirement}" for x in self.limits.criteria)
            sentences.append(
                f"All are predicted to meet the limits, as is {found['allowed_share']:.0%} of the region: {limits}."
            )
        if not np.isnan(found["d_efficiency"]):
            sentences.append(
                f"For a {model} model of {found['terms']} terms, the D-efficiency is {found['d_efficiency']:.0%} and "
                f"the I-efficiency {found['i_efficiency']:.0%} of the ideal for as many glasses. A prediction's "
                f"standard error is {np.sqrt(found['mean_variance']):.2f} times that of one measurement over the "
                f"region, and at worst {np.sqrt(found['largest_variance']):.2f} times."
            )
        closest = "" if np.isnan(found["closest_pair"]) else f" The closest two differ by {found['closest_pair']:.0%}."
        sentences.append(
            f"Coverage: a composition in the region differs from the nearest glass by {found['mean_gap']:.0%} of each "
            f"oxide's range on average, and by {found['largest_gap']:.0%} at most.{closest}"
        )
        return sentences
