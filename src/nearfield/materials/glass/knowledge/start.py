"""What the networks know, as a start for a study of glass."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nearfield.materials.glass.knowledge.components import conversion
from nearfield.materials.glass.knowledge.index import shipped_index
from nearfield.materials.glass.knowledge.networks import Networks, shipped_networks
from nearfield.materials.glass.knowledge.quantities import NetworkQuantity, possible_quantities
from nearfield.materials.glass.reader import GlassSpace
from nearfield.models.anchors import Anchors

# The Euclidean distance in mass fractions within which a glass leans on the same networks as a glass of the table.
REACH = 0.02


@dataclass(frozen=True, eq=False)
class NetworkKnowledge:
    """The networks' `quantities` for rows that start with a table's oxides, which `to_masses` turns into theirs.

    A glass of the table is predicted only by the networks that saw neither it nor a twin, as `shares` says. Otherwise
    their memory would pass for skill in the scores, and narrow the intervals.
    """

    networks: Networks
    to_masses: np.ndarray
    shares: Anchors
    quantities: list[NetworkQuantity]

    @classmethod
    def of(cls, space: GlassSpace, X: np.ndarray, only: str | None = None) -> Self:
        """Offer what the rows X of a study could have measured, or `only` the forms of one property."""
        to_masses = conversion(space.oxides)
        if space.basis == "mol":
            to_masses *= np.array([[space.molar_masses[oxide]] for oxide in space.oxides])
        weights = np.unique(_weights(X, to_masses), axis=0)
        unfamiliar = shipped_index().unfamiliar_networks(weights, to_masses.any(axis=0))
        shares = unfamiliar / unfamiliar.sum(axis=1, keepdims=True)
        anchored = slice(0 if unfamiliar.all() else None)
        # If the table is one published source, the network that missed it must predict that source's new glasses too:
        # the others have learnt its offset already, and the study would add it again.
        anchors = Anchors(weights[anchored], shares[anchored], shares.mean(axis=0), REACH)
        return cls(shipped_networks(), to_masses, anchors, possible_quantities(space, X, only))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def values(self, X: np.ndarray, which: np.ndarray) -> np.ndarray:
        weights = _weights(X, self.to_masses)
        outputs = self.networks.outputs(weights, self.shares.at(weights).round(12))
        return np.column_stack([self.quantities[position].value(self.networks, outputs, X) for position in which])


def _weights(X: np.ndarray, to_masses: np.ndarray) -> np.ndarray:
    masses = np.maximum(X[:, : len(to_masses)], 0) @ to_masses
    return masses / masses.sum(axis=1, keepdims=True)
