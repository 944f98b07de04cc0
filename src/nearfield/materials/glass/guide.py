"""Exploring glasses by hand."""

from typing import Any

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Specification
from nearfield.materials.glass.composition import convert_basis, read_composition
from nearfield.materials.glass.knowledge.built_in import BuiltInModel
from nearfield.materials.glass.knowledge.command import MELTER_CELSIUS
from nearfield.materials.glass.knowledge.components import COMPONENTS
from nearfield.materials.glass.knowledge.index import closest_values, shipped_index
from nearfield.materials.glass.oxides import component
from nearfield.materials.glass.what_if import compare_tables
from nearfield.materials.guide import Guide, Measurement
from nearfield.model.model import Model
from nearfield.notices import note
from nearfield.tables import Table

# A six-oxide borosilicate like the International Simple Glass, in wt%.
SIMPLE_GLASS = {"SiO2": 56.1, "B2O3": 17.3, "Na2O": 12.2, "Al2O3": 6.1, "CaO": 5.0, "ZrO2": 3.3}


class GlassGuide(Guide):
    SAMPLE = "glass"
    BASES = ("wt", "mol")

    def usual_features(self, model: Model) -> np.ndarray:
        if not isinstance(model, BuiltInModel):
            return super().usual_features(model)
        return np.array([SIMPLE_GLASS.get(x, 0.0) if x in COMPONENTS else MELTER_CELSIUS for x in model.space.names])

    def closest(self, model: Model, X: np.ndarray, count: int) -> list[Measurement]:
        if not isinstance(model, BuiltInModel):
            return super().closest(model, X, count)
        weights, celsius = X[:, : len(COMPONENTS)], X[0, len(COMPONENTS) :]
        positions, glasses = (x[:, 0] for x in closest_values(model.quantity, weights, np.resize(celsius, 1), count))
        temperatures = shipped_index().measured[model.quantity].celsius[positions]
        features = np.column_stack([100 * glasses, temperatures])[:, : X.shape[1]]
        return [
            Measurement(name, float(value), "", row)
            for name, value, row in zip(*model.published(positions), features, strict=True)
        ]

    def mixture(self, table: Table, given: Any, wanted: Any) -> tuple[dict[str, float], list[str]]:
        if not any(map(component, table.columns)):
            return {}, []
        glass = read_composition(table, given)
        if glass.no_glass:
            raise table.error(next(iter(glass.no_glass.values())))
        for _, change in glass.notes:
            note(f"The composition is changed: {change}.")
        percent = 100 * convert_basis(glass.fractions[0], glass.oxides, glass.basis, wanted)
        return dict(zip(glass.oxides, percent.tolist(), strict=True)), glass.used

    def changes(self, specification: Specification, before: Table, after: Table) -> pd.DataFrame:
        return compare_tables(specification, before, after)
