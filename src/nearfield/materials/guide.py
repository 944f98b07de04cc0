"""What a material adds when its models are explored by hand. As it stands, `Guide` serves any table."""

from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification
from nearfield.model.model import Model
from nearfield.tables import Table

_BOUNDS = {0: "", 1: "a lower bound", -1: "an upper bound"}

Presets = dict[str, dict[str, dict[str, float]]]
"""For each kind of name, such as species: each name, and the features that it sets, in shown units."""


class Measurement(NamedTuple):
    """`value` is in the target's own unit. `features` are in shown units."""

    name: str
    value: float
    remark: str
    features: np.ndarray


class Guide:
    SAMPLE: ClassVar = "row"
    BASES: ClassVar[tuple[str, ...]] = ()
    """The bases on which its mixture may be shown."""
    OVERREACH: ClassVar = 0.15
    """How far a slider goes beyond the measured range, as a share of it, so that the domain's edge is seen."""

    def usual_features(self, model: Model) -> np.ndarray:
        """Return, in shown units, the measured row nearest to the middle, or else the middle of the domain."""
        if model.evidence is None:
            return (model.applicability.low + model.applicability.high) / 2
        X = model.evidence.data.X
        points = model.evidence.neighbours.coordinates(X)
        distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        return model.space.shown(X[np.lexsort([distances, np.isnan(X).sum(axis=1)])[:1]])[0]

    def closest(self, model: Model, X: np.ndarray, count: int) -> list[Measurement]:
        """Return the measurements nearest to the one row of X."""
        if model.evidence is None:
            return []
        data, neighbours = model.evidence.data, model.evidence.neighbours
        distances = np.linalg.norm(neighbours.coordinates(data.X) - neighbours.coordinates(X), axis=1)
        found = []
        for row in np.argsort(distances, kind="stable")[:count]:
            name = str(data.labels[row]) or f"row {data.rows[row]}"
            if data.sources is not None and data.source_names and data.sources[row] >= 0:
                name += f" ({data.source_names[data.sources[row]]})"
            value = float(model.target.natural(data.y[row]))
            value = round(value) if model.target.transform == "logit" else value
            remark = ", ".join(filter(None, [_BOUNDS[data.censoring[row]], "simulated" if model.simulated else ""]))
            found.append(Measurement(name, value, remark, model.space.shown(data.X[[row]])[0]))
        return found

    def presets(self, model: Model) -> Presets:
        return {}

    def mixture(self, table: Table, given: str | None, wanted: str) -> tuple[dict[str, float], list[str]]:
        """Return the first row's parts in percent on the `wanted` basis, and the columns that they were read from."""
        return {}, []

    def changes(self, specification: Specification, before: Table, after: Table) -> pd.DataFrame:
        """Return each `property` with its `unit`, `before`, `after` and `difference`, and any `lower` and `upper`."""
        first, second = (specification.judge(table, brief=True).assessed for table in (before, after))
        rows = [
            (x.name, x.model.target.unit, first[x.name]["predicted"][0], second[x.name]["predicted"][0])
            for x in specification.criteria
        ]
        table = pd.DataFrame(rows, columns=["property", "unit", "before", "after"])
        return table.assign(difference=table["after"] - table["before"])
