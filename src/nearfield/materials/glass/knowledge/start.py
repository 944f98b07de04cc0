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

# The Euclidean distance in mass fractions within which a glass leans on the same network as a glass of the table.
REACH = 0.02
MOSTLY = 0.5


@dataclass(frozen=True, eq=False)
class NetworkKnowledge:
    """The networks' `quantities` for rows that start with a table's oxides, which `to_masses` turns into theirs.

    A glass of the table is predicted by a network that saw neither it nor a twin, as `shares` says. Otherwise
    its memory would pass for skill in the scores, and narrow the intervals.
    """

    networks: Networks
    to_masses: np.ndarray
    shares: Anchors
    quantities: list[NetworkQuantity]

    @classmethod
    def of(cls, space: GlassSpace, X: np.ndarray, only: str | None = None, electrical: bool = False) -> Self:
        """Offer what the rows X of a study could have measured, or `only` the forms of one property."""
        to_masses = conversion(space.oxides)
        if space.basis == "mol":
            to_masses *= np.array([[space.molar_masses[oxide]] for oxide in space.oxides])
        weights = np.unique(_weights(X, to_masses), axis=0)
        own, elsewhere = _fresh_networks(shipped_index().unfamiliar_networks(weights, to_masses.sum(axis=0) > 0))
        kept = np.unique([*own, elsewhere])
        anchored = slice(None if len(kept) > 1 else 0)
        shares = Anchors(weights[anchored], 1.0 * (own[anchored, None] == kept), 1.0 * (kept == elsewhere), REACH)
        return cls(shipped_networks().only(kept), to_masses, shares, possible_quantities(space, X, only, electrical))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def values(self, X: np.ndarray, which: np.ndarray) -> np.ndarray:
        weights = _weights(X, self.to_masses)
        outputs = self.networks.outputs(weights, self.shares.at(weights).round(12))
        return np.column_stack([self.quantities[position].value(self.networks, outputs, X) for position in which])


def _weights(X: np.ndarray, to_masses: np.ndarray) -> np.ndarray:
    masses = np.maximum(X[:, : len(to_masses)], 0) @ to_masses
    return masses / masses.sum(axis=1, keepdims=True)


def _fresh_networks(unfamiliar: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the network for each of a table's glasses, of those to which it is `unfamiliar`, and that for new ones.

    New glasses get the main network, unless the table is mostly one published source. The main network has learnt
    that source's offset already, and the study would add it again.
    """
    main = unfamiliar.shape[1] - 1
    preference = unfamiliar[~unfamiliar[:, main]].sum(axis=0) / len(unfamiliar)
    preference[main] = MOSTLY
    return np.where(unfamiliar, preference, -1).argmax(axis=1), int(preference.argmax())
