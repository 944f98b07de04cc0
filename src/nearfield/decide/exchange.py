"""Choosing n of many candidates, by exchanging one at a time.

Each exchange is drawn at random, the better ones more often, and ever more surely as the search cools (annealing).
That leaves the local optima at which a plain exchange stops, for less than restarts would cost.
"""

from dataclasses import dataclass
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

    The terms are orthonormal over the region, so that this trace is the mean variance of a prediction.
    `given` has the terms of the runs that the design includes in any case.
    """

    kind: Literal["d", "i"]
    given: np.ndarray

    def inverse(self, terms: np.ndarray) -> np.ndarray:
        return np.linalg.inv(self.given.T @ self.given + terms.T @ terms + RIDGE * np.eye(terms.shape[1]))

    def loss(self, terms: np.ndarray) -> float:
        """Return a value that halves if every run is made twice."""
        inverse = self.inverse(terms)
        return float(np.trace(inverse) if self.kind == "i" else np.exp(np.linalg.slogdet(inverse)[1] / len(inverse)))

    def ideal(self, terms: np.ndarray, count: int, steps: int) -> tuple[float, np.ndarray]:
        """Return the loss if `count` runs could be split over the candidates at will, and each candidate's worth.

        This is the multiplicative algorithm of Silvey, Titterington and Torsney (1978).
        """
        weights, worth = np.full(len(terms), count / len(terms)), np.empty(len(terms))
        active = np.arange(len(terms))
        for _ in range(steps):
            rows = terms[active]
            solved = rows @ self.inverse(rows * np.sqrt(weights)[:, None])
            worth = np.einsum("ij,ij->i", solved, rows if self.kind == "d" else solved)
            weights = weights * (worth if self.kind == "d" else np.sqrt(worth))
            kept = weights > 1e-3 * weights.sum() / len(terms)
            active, weights = active[kept], weights[kept] * count / weights[kept].sum()
        weighted = terms[active] * np.sqrt(weights)[:, None]
        solved = terms @ self.inverse(weighted)
        return self.loss(weighted), np.einsum("ij,ij->i", solved, terms if self.kind == "d" else solved)

    def exchange(self, terms: np.ndarray, chosen: np.ndarray, heat: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the best choice met in one sweep over the runs at each `heat`, which is a relative gain."""
        chosen, best, least = chosen.copy(), chosen, np.inf
        noise, columns = rng.gumbel(size=2 * len(terms)), np.ascontiguousarray(terms.T)
        for level in [*heat, None]:
            stop_if_cancelled()
            if (loss := self.loss(terms[chosen])) < least:
                best, least = chosen.copy(), loss
            if level is not None:
                self._sweep(columns, chosen, level * noise, rng)
        return best

    def _sweep(self, columns: np.ndarray, chosen: np.ndarray, noise: np.ndarray, rng: np.random.Generator) -> None:
        size, count = columns.shape
        inverse = self.inverse(columns.T[chosen])
        solved = inverse @ columns
        variance, squares = np.einsum("ij,ij->j", solved, columns), np.einsum("ij,ij->j", solved, solved)
        for run, shift in zip(rng.permutation(len(chosen)), rng.integers(count, size=len(chosen)), strict=True):
            old = chosen[run]
            own = inverse @ columns[:, old]
            shared = own @ columns
            # Fedorov's formulas: the ratio of the determinants, and the fall of the trace.
            gain = ratio = (1 + variance) * (1 - variance[old]) + shared**2
            if self.kind == "i":
                fall = (1 - variance[old]) * squares + 2 * shared * (inverse @ own @ columns)
                fall -= (1 + variance) * squares[old]
                gain = np.where(ratio > 1e-6, size * fall / (np.maximum(ratio, 1e-6) * np.trace(inverse)), -np.inf)
            new = chosen[run] = (gain + noise[shift : shift + count]).argmax()
            for position, sign in [] if new == old else [(new, 1), (old, -1)]:
                own = inverse @ columns[:, position]
                shared, factor = own @ columns, sign / (1 + sign * variance[position])
                if self.kind == "i":
                    squares -= factor * shared * (2 * (inverse @ own @ columns) - factor * (own @ own) * shared)
                variance -= factor * shared**2
                inverse -= np.outer(factor * own, own)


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
