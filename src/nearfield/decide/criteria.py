"""Rows against the limits of several loaded models at once. Nothing here reads or writes a file."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from nearfield.decide.conditions import as_cells, condition_key
from nearfield.decide.forecast import Forecast
from nearfield.decide.limits import Formula
from nearfield.decide.verdicts import Requirement, Scatter, judge, lacks_skill, worst
from nearfield.errors import InputError
from nearfield.model.model import Model
from nearfield.model.reader import Rows
from nearfield.tables import Table

# In percent. A glass that was made to lie on a bound must not leave it when its table is saved.
RULE_ROUNDING = 1e-5

ScatterOf = Callable[[Model, Table, np.ndarray], Scatter]


@dataclass(frozen=True, eq=False)
class Criterion:
    """A model at fixed `conditions`, with what is required of it. With no limits, it only predicts.

    `origin` is the model as the user named it.
    """

    name: str
    model: Model
    requirement: Requirement
    conditions: Mapping[str, float | str] = field(default_factory=dict)
    origin: str = ""

    def overruled(self, table: Table) -> list[str]:
        """Return the table's columns that the conditions stand in for."""
        keys = {condition_key(name) for name in self.conditions}
        return [column for column in table.columns if condition_key(column) in keys]

    def read(self, table: Table, basis: Any = None) -> Rows:
        """Return the rows' features at the conditions."""
        if cells := as_cells(self.model, self.conditions):
            table = replace(table, cells=table.cells.drop(columns=self.overruled(table)).assign(**cells))
        return self.model.reader.read(table, basis)

    def required_of(self, table: Table, basis: Any = None) -> Requirement:
        """Return the requirement, in which a limit that is a formula has its value for each row."""
        limits = [
            limit.at(limit.formula.of_table(table, basis, every_part=True)) if limit.formula else limit
            for limit in self.requirement.limits
        ]
        return replace(self.requirement, limits=limits)

    def assess(
        self, table: Table, basis: Any = None, scatter_of: ScatterOf | None = None, *, brief: bool = False
    ) -> pd.DataFrame:
        """Return the columns of `predict`, and those of `judge` if there are limits. A formula adds `min` or `max`.

        A `brief` answer takes half as long. It lacks the nearest row, and its note says only why a row is outside.
        """
        model, rows, requirement = self.model, self.read(table, basis), self.required_of(table, basis)
        estimate = model.estimate(rows.X) if brief else None
        if estimate is None:
            results = model.predict(rows)
        else:
            values = model.target.natural(np.vstack([estimate.centre, model.interval(rows.X, estimate, 0.9)]))
            reasons = model.objections(rows, estimate)
            columns = dict(zip(("predicted", "lower", "upper"), values, strict=True))
            results = pd.DataFrame(columns | {"in_domain": reasons == "", "note": reasons})
        if not requirement.limits:
            return results
        scatter = scatter_of(model, table, rows.X) if scatter_of else None
        verdicts = judge(model, rows.X, results["in_domain"].to_numpy(), requirement, scatter, estimate)
        return results.assign(**{x.key: x.value for x in requirement.limits if x.formula}).join(verdicts)


@dataclass(frozen=True, eq=False)
class Rule:
    """A bound on the composition, which needs no model. An open end is infinite."""

    formula: Formula
    low: float
    high: float

    def room(self, table: Table, basis: Any = None) -> np.ndarray:
        """Return how far each row is inside the bound: negative if it breaks it."""
        values = self.formula.of_table(table, basis)
        return np.minimum(values - self.low, self.high - values) + RULE_ROUNDING


@dataclass(frozen=True, eq=False)
class Judgement:
    """By name: what each criterion's `assess` gave for the rows, and the `room` that they have within each rule."""

    assessed: dict[str, pd.DataFrame]
    room: dict[str, np.ndarray]

    @property
    def verdicts(self) -> dict[str, np.ndarray]:
        """Each limited property's verdict, and that of the bounds. A min and a max are each judged by itself."""
        verdicts = {}
        for name, frame in self.assessed.items():
            sides = [column for column in ("verdict_min", "verdict_max") if column in frame] or ["verdict"]
            if "verdict" in frame:
                verdicts[name] = worst([frame[side].to_numpy(str) for side in sides])
        if self.room:
            verdicts["bounds"] = np.where(np.min(list(self.room.values()), axis=0) >= 0, "pass", "fail")
        return verdicts

    @property
    def verdict(self) -> np.ndarray:
        """`pass` where every limit passes at its own confidence, and every bound holds."""
        return worst(list(self.verdicts.values()))

    def table(self) -> pd.DataFrame:
        """Return a row per row judged: each property's numbers and verdict, and then those of all together."""
        columns: dict[str, Any] = {}
        verdicts, chances = self.verdicts, []
        for name, frame in self.assessed.items():
            shown = [x for x in ("predicted", "lower", "upper", "min", "max", "probability") if x in frame]
            columns |= {f"{name} {column}": frame[column].to_numpy() for column in shown}
            if name in verdicts:
                columns[f"{name} verdict"] = verdicts[name]
                chances.append(frame["probability"].to_numpy())
        if self.room:
            columns["bounds verdict"] = verdicts["bounds"]
            chances.append((verdicts["bounds"] == "pass").astype(float))
        if chances:
            missed = [np.where(x == "pass", "", name) for name, x in verdicts.items() if name != "bounds"]
            missed += [np.where(room >= 0, "", name) for name, room in self.room.items()]
            columns |= {
                "probability": np.prod(chances, axis=0),
                "least probability": np.maximum(1 - np.sum(1 - np.array(chances), axis=0), 0),
                "verdict": self.verdict,
                "not passed": ["; ".join(filter(None, names)) for names in zip(*missed, strict=True)],
            }
        notes = zip(*(frame["note"] for frame in self.assessed.values()), strict=True)
        return pd.DataFrame(columns | {"note": [_joined_notes(list(self.assessed), texts) for texts in notes]})


@dataclass(frozen=True, eq=False)
class Specification:
    """All that a row must meet."""

    criteria: list[Criterion]
    rules: Sequence[Rule] = ()

    @property
    def simulated(self) -> bool:
        return any(criterion.model.simulated for criterion in self.criteria)

    @property
    def cautions(self) -> list[str]:
        names: dict[str, dict[str, None]] = defaultdict(dict)
        for criterion in self.criteria:
            for text in criterion.model.cautions:
                names[text][criterion.model.target.name] = None
        return [f"{', '.join(of)}: {text}" if len(self.criteria) > 1 else text for text, of in names.items()]

    def knows(self, header: str) -> bool:
        return any(criterion.model.reader.knows(header) for criterion in self.criteria)

    def judge(
        self, table: Table, basis: Any = None, scatter_of: ScatterOf | None = None, *, brief: bool = False
    ) -> Judgement:
        return Judgement(
            {criterion.name: criterion.assess(table, basis, scatter_of, brief=brief) for criterion in self.criteria},
            {rule.formula.text: rule.room(table, basis) for rule in self.rules},
        )

    def allows(self, table: Table, basis: Any = None) -> np.ndarray:
        """Return whether each row's predictions meet the limits, in or out of the domains. It screens experiments."""
        allowed = np.ones(len(table), bool)
        for criterion in self.criteria:
            if reason := lacks_skill(criterion.model):
                raise InputError(reason)
            if not allowed.any():
                break
            rest = table.take(allowed)
            X, requirement = criterion.read(rest, basis).X, criterion.required_of(rest, basis)
            if requirement.confidence > 0.5:
                forecast = Forecast.of(criterion.model, X, criterion.model.estimate(X), requirement.claim)
            else:
                forecast = Forecast(criterion.model.predictor.predict(X)[:, None], np.full((len(X), 1), np.nan), None)
            room = [x.side * (x.modelled - forecast.bound(x.side, requirement.confidence)) for x in requirement.limits]
            allowed[allowed] = np.min(room, axis=0) >= 0
        return allowed

    def record(self) -> pd.DataFrame:
        """Return what each model is and what was asked of it, for a report."""
        return pd.DataFrame(
            {
                "property": x.name,
                "limits": str(x.requirement),
                "claim": x.requirement.assurance if x.requirement.limits else "",
                "model": x.origin,
                "reference": _reference(x.model),
            }
            for x in self.criteria
        )


def made_table(frame: pd.DataFrame, name: str = "The rows") -> Table:
    """Return rows that were computed as a table. Unlike a user's, it has no titles or summary rows to look for."""
    return Table(name, frame, np.arange(len(frame)) + 2)


def _reference(model: Model) -> str:
    if model.evidence is None:
        return model.name
    return f"{model.name}, on {len(model.evidence.data)} {'simulated' if model.simulated else 'measured'} rows"


def _joined_notes(names: list[str], texts: Sequence[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    return "; ".join(f"{name}: {text}" for name, text in zip(names, texts, strict=True) if text)
