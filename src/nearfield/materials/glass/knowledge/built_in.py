"""The built-in models, such as `sciglass:viscosity`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from nearfield.materials.glass.imported.parts import PublishedRanges, SumRange
from nearfield.materials.glass.knowledge.components import COMPONENTS
from nearfield.materials.glass.knowledge.errors import HeldOutErrors
from nearfield.materials.glass.knowledge.index import closest_values, distinct_runs, shipped_index
from nearfield.materials.glass.knowledge.networks import Networks, shipped_networks
from nearfield.materials.glass.knowledge.properties import LEAST_FORMERS, PREFIX, PROPERTIES
from nearfield.materials.glass.knowledge.reader import BuiltInReader
from nearfield.materials.glass.knowledge.shipped import read_arrays
from nearfield.model.model import Estimate, Model
from nearfield.model.predictor import Predictor
from nearfield.model.reader import Rows
from nearfield.model.target import Target

# As log10 of Pa s. A stiffer glass takes too long to relax for a measurement of its viscosity.
STIFFEST = 14.0
_WASTE_LIQUIDUS = (
    "Few waste glasses have a published liquidus, and the spinel in them raises it: for glasses with Cr2O3 or NiO, "
    "take the interval and not the prediction."
)


@dataclass(frozen=True, eq=False)
class NetworkEstimator:
    """One quantity, from the known components and then, for a curve, the temperature in °C."""

    networks: Networks
    quantity: str

    def predict(self, X: np.ndarray) -> np.ndarray:
        glasses, rows = distinct_runs(X[:, : len(COMPONENTS)])
        return self.networks.value(self.networks.outputs(glasses)[rows], self.quantity, X[:, -1])


@dataclass(frozen=True, repr=False)
class BuiltInModel(Model):
    """Its distances are from the published glasses whose property was measured."""

    @property
    def quantity(self) -> str:
        return self.name.removeprefix(PREFIX)

    @property
    def cautions(self) -> list[str]:
        return [_WASTE_LIQUIDUS] if self.quantity == "liquidus" else []

    def estimate(self, X: np.ndarray) -> Estimate:
        """`nearest` is a position among the published values of the property."""
        weights = X[:, : len(COMPONENTS)]
        values, glasses = closest_values(self.quantity, weights, X[:, -1], 1)
        return Estimate(self.predictor.predict(X), np.linalg.norm(weights - glasses[0], axis=1), values[0])

    def published(self, positions: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Return the origins of some published values, as in "Hrma P. 2009, at 1100 °C", and the values."""
        index = shipped_index()
        measured = index.measured[self.quantity]
        sources = index.source[measured.glass[positions]]
        facts = [index.authors[sources].tolist(), index.years[sources].tolist(), measured.celsius[positions].tolist()]
        names = [f"{author} {year}" + (f", at {at} °C" if at else "") for author, year, at in zip(*facts, strict=True)]
        return names, self.target.natural(measured.value[positions]).astype(float).round(6)

    def _nearest(self, positions: np.ndarray) -> dict[str, Any]:
        names, values = self.published(positions)
        return {"nearest_row": np.nan, "nearest_name": names, "nearest_value": values}

    def objections(self, rows: Rows, estimate: Estimate) -> np.ndarray:
        reasons = super().objections(rows, estimate)
        if self.quantity == "viscosity":
            reasons[(estimate.centre > STIFFEST) & (reasons == "")] = "the glass is solid at this temperature"
        return reasons


@cache
def built_in_model(name: str) -> BuiltInModel:
    quantity = name.removeprefix(PREFIX)
    about, arrays = PROPERTIES[quantity], read_arrays("errors")
    own = {key.removeprefix(f"{quantity} "): array for key, array in arrays.items() if key.startswith(f"{quantity} ")}
    reader = BuiltInReader.of(with_temperature=about.celsius is not None)
    ranges = [(0, 100 * most) for most in own["most"]] + ([about.celsius] if about.celsius else [])
    low, high = np.array(ranges, dtype=float).T
    formers = np.isin(COMPONENTS, ["SiO2", "B2O3"]).astype(float)
    applicability = PublishedRanges(
        reader.space,
        low,
        high,
        np.zeros(len(low), dtype=bool),
        float(own["farthest"]),
        sums=[SumRange("SiO2 + B2O3 (wt%)", 100 * formers, np.ones(len(formers)), 100 * LEAST_FORMERS, 100)],
    )
    return BuiltInModel(
        name,
        "glass",
        reader,
        Target(about.title, about.unit, "log10" if about.log else "none"),
        Predictor([], NetworkEstimator(shipped_networks(), quantity)),
        applicability,
        HeldOutErrors(own["coefficients"], own["centre_range"], arrays["probabilities"], own["sizes"]),
    )
