"""What each feature does to a model's prediction, moved alone from one row: the traces, their bands, and a ranking."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.explain.samples import median_row, varying
from nearfield.explain.traces import LEVEL, Traces, jackknife
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows

MEDIAN = "the table's median"
MOST_NAMED, MOST_MEASURED = 3, 2
CAUSES = "These are the model's effects. Where features vary together in the table, it cannot tell which is the cause."
NO_SKILL = "This model predicts no better than a constant, so take its effects as noise."


@dataclass(frozen=True)
class Effects:
    """The `points` of each trace from the row `centre`, and a `table` with a row per feature, on the modelled scale.

    `columns` are the features that the model uses and that vary.
    """

    model: Model
    columns: list[int]
    centre: np.ndarray
    centre_name: str
    points: pd.DataFrame
    table: pd.DataFrame

    @classmethod
    def of(
        cls, model: Model, rows: np.ndarray, refits: list[Predictor], start: tuple[str, np.ndarray] | None = None
    ) -> Self:
        """`rows` set each feature's range, and `refits` its margin. `start` is a named row, in place of the median."""
        space = model.space
        columns = sorted({*varying(model.predictor.prepare(rows))} & {*varying(space.shown(rows))})
        if not columns:
            raise InputError(
                "Every row is the same to this model, so there is nothing to compare. Give different rows."
            )
        name, centre = start or (MEDIAN, median_row(space, rows))
        traces = Traces.of(space, centre, rows, columns)
        estimate, X = model.estimate(traces.X), np.vstack([centre, traces.X])
        try:
            lower, upper = model.interval(traces.X, estimate, LEVEL, "mean")
        except InputError:  # too few rows for this level
            lower = upper = np.full(len(traces.X), np.nan)
        refitted = np.array([refit.predict(X) for refit in refits]).reshape(len(refits), len(X))
        changes = refitted[:, 1:] - refitted[:, :1]
        points = {
            "column": traces.columns,
            "value": traces.values,
            "output": estimate.centre,
            "mean_lower": lower,
            "mean_upper": upper,
            "change_margin": jackknife(changes),
            "in_domain": model.objections(Rows(traces.X), estimate) == "",
        }
        return cls(model, columns, centre, name, pd.DataFrame(points), traces.effects(estimate.centre, changes))

    @property
    def largest_first(self) -> pd.DataFrame:
        """The table by the size of each change, with the clear effects first."""
        faint = self.table["effect"].isin(["unclear", "little effect"])
        return self.table.iloc[np.lexsort([-self.table["change"].abs(), faint])]

    @property
    def directions(self) -> str:
        """Which way the leading features move the prediction, in one sentence."""
        table, target = self.largest_first, self.model.target
        if self.model.evidence and not self.model.evidence.beats_constant:
            return f"{target.name}: {NO_SKILL}"
        verbs = {
            "raises": "rises most with",
            "lowers": "falls most with",
            "rises and falls": "has a peak or a trough along",
            "differs by level": "differs by",
        }
        clauses = [
            f"{verbs[effect]} {listed(rows['feature'][:MOST_NAMED].tolist())}"
            for effect, rows in table.groupby("effect", sort=False)
            if effect in verbs
        ]
        subject = f"For {target.name}, the {target.unit}" if target.transform == "logit" else target.name
        return f"{subject} {'; it '.join(clauses)}." if clauses else f"No feature has a clear effect on {target.name}."

    @property
    def sentences(self) -> list[str]:
        """The directions, and the largest effects in the target's own unit."""
        if self.model.evidence and not self.model.evidence.beats_constant:
            return [NO_SKILL]
        table = self.largest_first
        steps = [self._step(row) for _, row in table[table["effect"].isin(["raises", "lowers"])].iterrows()]
        sizes = [f"Starting from {self.centre_name}, {', and '.join(steps[:MOST_MEASURED])}."] if steps else []
        return [self.directions, *sizes, *self._steepest, CAUSES]

    @property
    def _steepest(self) -> list[str]:
        """A part of a mixture may act strongly, and yet change little because the table hardly varies it."""
        space, table = self.model.space, self.table
        parts = table["feature"].isin([space.names[column] for column in space.columns("fraction")])
        clear = table[parts & table["effect"].isin(["raises", "lowers"])]
        if len(clear) < 2:
            return []
        steepest = clear.loc[clear["slope"].abs().idxmax()]
        return [f"For each {steepest['unit'] or 'part'} added, {steepest['feature']} has the strongest effect."]

    def _step(self, effect: pd.Series) -> str:
        target, column = self.model.target, self.model.space.names.index(effect["feature"])
        first, last = target.natural(self.points["output"][self.points["column"] == column].to_numpy()[[0, -1]])
        moved = _from_to(effect["low"], effect["high"], effect["unit"])
        unit = "" if target.transform == "logit" else target.unit
        return f"raising {effect['feature']} {moved} takes it {_from_to(first, last, unit)}"


def _from_to(first: float, last: float, unit: str) -> str:
    """Write two numbers to three figures, or to as many more as show their difference.

    >>> _from_to(0, 6.2345, "wt%"), _from_to(2.65123, 2.65456, ""), _from_to(950, 1250, "°C")
    ('from 0 to 6.23 wt%', 'from 2.6512 to 2.6546', 'from 950 to 1250 °C')
    """
    largest = max(abs(first), abs(last))
    figures = max(3, 2 + int(np.ceil(np.log10(largest / abs(last - first)))) if first != last else 0)
    return f"from {float(f'{first:.{figures}g}'):g} to {float(f'{last:.{figures}g}'):g} {unit}".strip()


def listed(names: list[str], most: int = 6) -> str:
    """Return the names as a list in words.

    >>> listed(list("abc")), listed(list("abcdefgh"))
    ('a, b and c', 'a, b, c, d, e, f and 2 more')
    """
    *first, last = names
    if len(first) > most:
        first, last = first[:most], f"{len(first) + 1 - most} more"
    return f"{', '.join(first)} and {last}" if first else last
