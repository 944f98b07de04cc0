"""Choosing n of many candidates, by exchanging one at a time.

Each exchange is drawn at random, the better ones more often, and ever more surely as the search cools (annealing).
That leaves the local optima at which a plain exchange stops, for less than restarts would cost.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from nearfield.notices import stop_if_cancelled

# Keeps the information matrix of a poor start invertible. Beside one glass's information, it is nothing.
RIDGE = 1e-5
# Of the repulsion between two glasses. The higher, the more nearly only the closest pair counts.
POWER = 12


@dataclass(frozen=True, eq=False)
class Optimality:
    """D maximises the determinant of the information, and I minimises the trace of its inverse.

    For I, the terms are orthonormal over the region, so that this trace is the mean variance of a prediction.
    `given` has the terms of the runs that the design includes in any case.
    """

    kind: Literal["d", "i"]
    given: np.ndarray

    @cached_property
    def _known(self) -> np.ndarray:
        return self.given.T @ self.given + RIDGE * np.eye(self.given.shape[1])

    def inverse(self, terms: np.ndarray) -> np.ndarray:
        return np.linalg.inv(self._known + terms.T @ terms)

    def loss(self, terms: np.ndarray) -> float:
        """Return a value that halves if every run is made twice."""
        inverse = self.inverse(terms)
        return float(np.trace(inverse) if self.kind == "i" else np.exp(np.linalg.slogdet(inverse)[1] / len(inverse)))

    def ideal(self, terms: np.ndarray, count: int, steps: int) -> np.ndarray:
        """Return the terms of the best design if `count` runs could be split over the candidates at will.

        This is the multiplicative algorithm of Silvey, Titterington and Torsney (1978).
        """
        weights, least = np.full(len(terms), count / len(terms)), 1e-3 * count / len(terms)
        for _ in range(steps):
            worth = self.worth(terms, self.inverse(terms * np.sqrt(weights)[:, None]))
            weights = weights * (worth if self.kind == "d" else np.sqrt(worth))
            weights *= count / weights.sum()
            terms, weights = terms[weights > least], weights[weights > least]
        return terms * np.sqrt(weights * count / weights.sum())[:, None]

    def worth(self, terms: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        """Return how fast the loss falls with each candidate's share of the runs, up to a common factor."""
        solved = terms @ inverse
        return np.einsum("ij,ij->i", solved, terms if self.kind == "d" else solved)

    def exchange(self, terms: np.ndarray, chosen: np.ndarray, heat: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the best choice met in one sweep over the runs at each `heat`, which is a relative gain."""
        columns, met = np.ascontiguousarray(terms.T), []
        noise = rng.gumbel(size=2 * len(terms)) if heat.any() else np.zeros(2 * len(terms))
        for level, shifts in zip(heat, rng.integers(len(terms), size=(len(heat), len(chosen))).tolist(), strict=True):
            stop_if_cancelled()
            noises = level * noise
            chosen = self._sweep(columns, chosen, [noises[shift : shift + len(terms)] for shift in shifts])
            met.append(chosen)
        return min(met[-3:], key=lambda x: self.loss(terms[x])) if len(met) > 1 else chosen

    def _sweep(self, columns: np.ndarray, chosen: np.ndarray, noises: list[np.ndarray]) -> np.ndarray:
        """Take out each run in turn, and put in the candidate that then gains most (Sherman and Morrison's formula)."""
        inverse, replaced, by_trace = self.inverse(columns.T[chosen]), [], self.kind == "i"
        solved, scale = inverse @ columns, len(inverse) / inverse.trace()
        # The factor by which each candidate would multiply the determinant, and the fall of the trace times that.
        factors, falls = 1 + np.einsum("ij,ij->j", solved, columns), np.einsum("ij,ij->j", solved, solved)

        def changed(position: int, sign: int, inverse: np.ndarray, factors: np.ndarray, falls: np.ndarray) -> tuple:
            own = inverse.dot(columns[:, position])
            step = own / (sign - 1 + factors[position])
            shared, scaled = np.array([own, step]).dot(columns)
            if by_trace:
                falls = falls - scaled * (2 * inverse.dot(own) - own.dot(own) * step).dot(columns)
            return inverse - own[:, None] * step, factors - shared * scaled, falls

        for old, noise in zip(chosen.tolist(), noises, strict=True):
            without = changed(old, -1, inverse, factors, falls)
            gain = scale * without[2] / without[1] if by_trace else without[1] / without[1][old]
            replaced.append(new := (gain + noise).argmax())
            if new != old:
                inverse, factors, falls = changed(new, 1, *without)
        return np.array(replaced)


def spread_out(points: np.ndarray, given: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the positions of points that lie far from each other and from those `given` (Morris and Mitchell's φp)."""

    def repulsion(some: np.ndarray) -> np.ndarray:
        return np.maximum(cdist(some, points, "sqeuclidean"), 1e-12) ** (-POWER / 2)

    fixed, chosen = repulsion(given).sum(axis=0), rng.choice(len(points), count, replace=False)
    pushes = repulsion(points[chosen])
    for heat in [*np.geomspace(0.5, 0.02, max(3, 600 // count)), 0, 0]:
        stop_if_cancelled()
        for run in range(count):
            pushes[run] = 0
            chosen[run] = (np.log(fixed + pushes.sum(axis=0) + 1e-300) - heat * rng.gumbel(size=len(points))).argmin()
            pushes[run] = repulsion(points[chosen[[run]]])
    return chosen
