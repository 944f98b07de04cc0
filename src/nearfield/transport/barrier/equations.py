"""One implicit step of decay, diffusion and precipitation, for a family of nuclides in many samples.

A node holds the amount n of a nuclide, at the concentration c = n / capacity. The first node includes the water
around the waste. Where an element would pass its solubility, the capacity grows until its isotopes together just
reach it: the excess is the precipitate, which has the same isotopic make-up as the water.

    dn/dt = −De·K·c − λ·n + Σ branching·λ·n of the parents
"""

import numpy as np

from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.mesh import Mesh

# A state has, for each nuclide, a row for each node and then these. WHOLE_GLASS is what all the glass would hold.
NODES, WHOLE_GLASS, RELEASED, DECAYED, OUTFLOW = slice(0, -4), -4, -3, -2, -1
# A face at zero concentration is one whose flow is this many times what the buffer can deliver.
_SINK = 1e9
# Added to a saturated node's storage, this pins the node at the solubility.
_PIN = 1e100


class Equations:
    def __init__(self, case: Case, elements: int) -> None:
        self.case, self.mesh = case, Mesh.of(case, elements)
        self.capacity = case.alpha[:, None] * self.mesh.volumes
        self.capacity[:, 0] += case.volume
        conductance = case.De * case.face / case.path
        self.flow = np.minimum(case.flow, _SINK * conductance)
        self.conductance = 1 / (1 / conductance + 1 / self.flow)
        self._nearly_sealed = (self.flow < 1e-4 * conductance).any()
        self._parents = [np.flatnonzero(row) for row in case.chain.branching]
        self._isotopes = case.chain.isotopes
        self._saturated = {
            element: np.zeros(self.mesh.volumes.shape, bool)
            for element, (first, *_) in self._isotopes.items()
            if np.isfinite(case.solubility[first]).all()
        }

    def start(self) -> np.ndarray:
        """Return the state just after the canister fails."""
        case = self.case
        left, decayed = case.chain.decayed(case.inventory, case.decay, case.failure)
        state = np.zeros((len(left), len(self.mesh.volumes) + 4, len(case.failure)))
        state[:, 0], state[:, DECAYED] = left * case.instant_release, decayed
        state[:, WHOLE_GLASS] = left - state[:, 0]
        return state

    def solve(self, known: np.ndarray, step: np.ndarray, guess: np.ndarray, glass_left: np.ndarray) -> np.ndarray:
        """Return the state y with y − step·dy/dt = `known`. `guess` stands in for parents that are not yet solved."""
        case, state = self.case, guess.copy()
        decays, capacities = step * case.decay, {}
        for index, nuclide in enumerate(case.chain.nuclides):
            if nuclide.element not in capacities:
                capacities[nuclide.element] = self._capacity(nuclide.element, known, state, decays, step)
            capacity, supply = capacities[nuclide.element], self._supply(index, known, state, decays)
            scale = 1 / (step * case.De[index])
            storage = capacity * ((1 + decays[index]) * scale)
            storage[-1] += self.flow[index] / case.De[index]
            load = supply[NODES] * scale
            concentration = self.mesh.solve(storage, load)
            if self._nearly_sealed:
                concentration = _balanced(concentration, storage, load)
            own = state[index]
            np.multiply(concentration, capacity, out=own[NODES])
            own[WHOLE_GLASS] = supply[WHOLE_GLASS] / (1 + decays[index])
            own[OUTFLOW] = self.flow[index] * concentration[-1]
        present = state[:, NODES].sum(axis=1) + glass_left * state[:, WHOLE_GLASS]
        state[:, DECAYED] = known[:, DECAYED] + decays * present
        state[:, RELEASED] = known[:, RELEASED] + step * state[:, OUTFLOW]
        return state

    def places(self, state: np.ndarray, glass_left: np.ndarray) -> np.ndarray:
        """Return each nuclide's amount in the glass, precipitate, canister's water and buffer, released and decayed."""
        mobile = state[:, NODES].copy()
        for element in self._saturated:
            isotopes = self._isotopes[element]
            most = self.capacity[isotopes[0]] * self.case.solubility[isotopes[0]]
            mobile[isotopes] *= most / np.maximum(mobile[isotopes].sum(axis=0), most)
        water, precipitate = mobile[:, 0] * self.case.volume / self.capacity[:, 0], (state[:, NODES] - mobile).sum(1)
        glass, buffer = glass_left * state[:, WHOLE_GLASS], mobile.sum(axis=1) - water
        return np.array([glass, precipitate, water, buffer, state[:, RELEASED], state[:, DECAYED]])

    def _supply(self, index: int, known: np.ndarray, state: np.ndarray, decays: np.ndarray) -> np.ndarray:
        supply = known[index]
        for parent in self._parents[index]:
            supply = supply + self.case.chain.branching[index, parent] * decays[parent] * state[parent]
        return supply

    def _capacity(
        self, element: str, known: np.ndarray, state: np.ndarray, decays: np.ndarray, step: np.ndarray
    ) -> np.ndarray:
        """Return an element's capacity at the end of the step, from the equation of all its isotopes together."""
        isotopes = self._isotopes[element]
        first = isotopes[0]
        if element not in self._saturated:
            return self.capacity[first]
        capacity, solubility = self.capacity[first], self.case.solubility[first]
        supplies = [self._supply(index, known, state, decays)[NODES] for index in isotopes]
        total, loss = supplies[0], 1 + decays[first]
        if len(isotopes) > 1:
            total, shares = np.sum(supplies, axis=0), np.abs(state[isotopes, NODES]) + 1e-200
            loss = 1 + np.einsum("ins,is->ns", shares, decays[isotopes]) / shares.sum(axis=0)
        held = capacity * loss
        excess = total - held * solubility
        if not (excess > 0).any():
            return capacity
        scale, drain = 1 / (step * self.case.De[first]), self.flow[first] / self.case.De[first]
        storage, load = held * scale, excess * scale
        storage[-1] += drain
        load[-1] -= drain * solubility
        return capacity + self._precipitate(element, storage, load) / (loss * (scale * solubility))

    def _precipitate(self, element: str, storage: np.ndarray, load: np.ndarray) -> np.ndarray:
        """Return the load that saturated nodes must take up to stay at the solubility.

        The unknown is the concentration above the solubility. The saturated nodes are found by trial, from the last
        step's, and only the samples in which they change are solved again.
        """
        saturated = self._saturated[element]
        above = self.mesh.solve(storage + _PIN * saturated, load)
        for _ in range(len(load)):
            changed = np.flatnonzero(((above > 0) != saturated).any(axis=0))
            if not len(changed):
                break
            saturated[:, changed] = trial = above[:, changed] > 0
            part = self.mesh.samples(changed)
            above[:, changed] = part.solve(storage.take(changed, 1) + _PIN * trial, load.take(changed, 1))
        return np.maximum(above, 0.0) * (_PIN * saturated)


def _balanced(concentration: np.ndarray, storage: np.ndarray, load: np.ndarray) -> np.ndarray:
    """Put back what round-off lost. With hardly any outflow, long steps make the equations nearly singular."""
    missing, sizes = (load - storage * concentration).sum(axis=0), np.abs(concentration)
    return concentration + sizes * (missing / ((storage * sizes).sum(axis=0) + 1e-300))
