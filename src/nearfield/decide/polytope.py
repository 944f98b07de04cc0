"""The mixtures that meet linear constraints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

TOLERANCE = 1e-10
CORNERS = 24
# Steps of the random walk, per dimension. With these, the moments of a simplex are right to within sampling error.
STEPS = 10
# Fewer mixtures than this do not stand for a region.
FEW = 100


@dataclass(frozen=True, eq=False)
class Polytope:
    """The shares z, none negative and summing to 1, with `rows` @ z >= 0. Each row has one of the `names`."""

    rows: np.ndarray
    names: list[str]

    def only(self, names: Sequence[str]) -> Self:
        kept = [row for row, name in enumerate(self.names) if name in names]
        return type(self)(self.rows[kept], [self.names[row] for row in kept])

    def with_least(self, share: float, name: str) -> Self:
        """Return the mixtures that have at least this share of the first part."""
        return type(self)(np.vstack([self.rows, np.eye(self.rows.shape[1])[0] - share]), [*self.names, name])

    def holds(self, shares: np.ndarray) -> np.ndarray:
        return (shares >= 0).all(axis=-1) & (shares @ self.rows.T >= -TOLERANCE).all(axis=-1)

    def farthest(self, direction: np.ndarray) -> np.ndarray | None:
        """Return the corner that lies farthest in a direction, or None if there is no mixture at all."""
        found = self._farthest_each(direction[None])
        return found[0] if len(found) else None

    def _farthest_each(self, directions: np.ndarray) -> np.ndarray:
        corners = self._box_corners(directions)
        cut = ~self.holds(corners) | (np.abs(corners.sum(axis=1) - 1) > TOLERANCE)
        if not cut.any():
            return corners
        from scipy import sparse
        from scipy.optimize import linprog

        # The linear programmes are solved as one, since each call costs more than its solving.
        (count, parts), options = corners[cut].shape, {"primal_feasibility_tolerance": TOLERANCE, "presolve": False}
        rows, sums = (sparse.kron(sparse.eye(count), x, "csc") for x in (-self.rows, np.ones((1, parts))))
        costs = -directions[cut].ravel()
        solved = linprog(costs, rows, np.zeros(rows.shape[0]), sums, np.ones(count), options=options)
        if not solved.success:
            return corners[:0]
        corners[cut] = np.maximum(solved.x, 0).reshape(count, parts)
        return corners

    def _box_corners(self, directions: np.ndarray) -> np.ndarray:
        """Return the farthest corners if only the bounds on single parts counted: the best parts are filled first."""
        low, high = self._box
        order, corners = np.argsort(-directions, axis=1), np.empty(directions.shape)
        room = (high - low)[order]
        added = np.clip(1 - low.sum() - (room.cumsum(axis=1) - room), 0, room)
        np.put_along_axis(corners, order, added, axis=1)
        return low + corners

    @cached_property
    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most of each part, from the rows whose entries are all the same but one."""
        common = np.sort(self.rows, axis=1)[:, [self.rows.shape[1] // 2]]
        own = self.rows - common
        own[np.count_nonzero(own, axis=1) > 1] = 0
        ends = -common / np.where(own, own, 1)
        return ends.max(axis=0, where=own > 0, initial=0), ends.min(axis=0, where=own < 0, initial=1)

    def conflict(self) -> list[str]:
        """Return the names of constraints that no mixture meets together, or none if there is a mixture."""
        if len(self.corners):
            return []
        direction = np.zeros(self.rows.shape[1])
        return conflicting(self.names, lambda kept: self.only(kept).farthest(direction) is not None)

    @cached_property
    def corners(self) -> np.ndarray:
        """Some of the corners, among them one with the least and one with the most of each part."""
        axes = np.eye(self.rows.shape[1])
        directions = [*axes, *-axes, *np.random.default_rng(0).normal(size=(CORNERS, len(axes)))]
        return distinct(self._farthest_each(np.array(directions)))

    @cached_property
    def middle(self) -> np.ndarray:
        return self.corners.mean(axis=0)

    @cached_property
    def to_axes(self) -> np.ndarray:
        """Turns a difference between mixtures into multiples of the `axes`."""
        return self.axes.T / (self.axes**2).sum(axis=1)

    @cached_property
    def axes(self) -> np.ndarray:
        """A row for each direction in which there is room, about as long as that room. Fixed parts have none."""
        _, lengths, directions = np.linalg.svd(self.corners - self.middle, full_matrices=False)
        return (lengths[:, None] * directions)[lengths > 1e-8] / np.sqrt(len(self.corners))

    def blends(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return blends of corners, from near one corner to near the middle."""
        corners = self.corners
        weights = rng.gamma(rng.uniform(1, 12, (count, 1)) / len(corners), size=(count, len(corners))) + 1e-12
        return weights @ corners / weights.sum(axis=1, keepdims=True)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return mixtures spread evenly, each the end of its own hit-and-run walk. The polytope may be flat."""
        shares = self.blends(count, rng)
        clearance = self._walls @ shares.T
        for _ in range(STEPS * len(self.axes)):
            # All walks take one direction at a time, which makes a step a few operations on whole rows.
            direction = self._direction(shares, rng)
            rates = self._walls @ direction
            closing, opening = rates < -TOLERANCE, rates > TOLERANCE
            if closing.any() and opening.any():
                ahead = (clearance[closing] / -rates[closing, None]).min(axis=0)
                behind = (clearance[opening] / rates[opening, None]).min(axis=0)
                lengths = rng.random(count) * (ahead + behind) - behind
                shares += np.outer(lengths, direction)
                clearance += np.outer(rates, lengths)
        return np.maximum(shares, 0)

    def sample_near(self, mixtures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return a mixture of the polytope for each of some others, which may lie outside it."""
        low, high = self._box
        for _ in range(20):
            mixtures = np.clip(mixtures / np.maximum(mixtures.sum(axis=1, keepdims=True), 1e-300), low, high)
        lacking = 1 - mixtures.sum(axis=1, keepdims=True)
        room = np.where(lacking > 0, high - mixtures, mixtures - low)
        mixtures = np.maximum(mixtures + lacking * room / np.maximum(room.sum(axis=1, keepdims=True), 1e-300), 0)
        # One that a sum or a ratio rules out is replaced by a step towards it from inside.
        holds = self.holds(mixtures)
        inside = mixtures[holds] if holds.sum() >= FEW else self.sample(10 * FEW, rng)
        starts = inside[rng.integers(len(inside), size=(~holds).sum())]
        steps = mixtures[~holds] - starts
        mixtures[~holds] = starts + (rng.random(len(steps)) * self.reach(starts, steps)[0])[:, None] * steps
        return mixtures

    def reach(self, shares: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how many times its direction each mixture can move, and the position of the wall that stops it."""
        rates = directions @ self._walls.T
        lengths = np.maximum(shares @ self._walls.T, 0) / np.maximum(-rates, TOLERANCE)
        lengths[rates > -TOLERANCE] = np.inf
        walls = lengths.argmin(axis=1)
        lengths = lengths[np.arange(len(walls)), walls]
        return np.where(np.isinf(lengths), 0, lengths), walls

    def far_corners(self, directions: np.ndarray) -> np.ndarray:
        """Return a corner far out in each direction. It is the farthest, unless a sum or a ratio cuts that one off."""
        corners = self._box_corners(directions)
        if (cut := ~self.holds(corners)).any():
            corners[cut] = self._along_walls(directions[cut] @ self.axes.T)
        return corners

    def _along_walls(self, aims: np.ndarray) -> np.ndarray:
        """Go from the middle to a wall, then along it to the next, and so on. `aims` are in terms of the `axes`."""
        size, walls = len(self.axes), self._walls @ self.axes.T
        shares, met = np.tile(self.middle, (len(aims), 1)), np.empty((len(aims), size, size))
        for stage in range(size):
            directions = _unit(aims) @ self.axes
            lengths, stopped_by = self.reach(shares, directions)
            shares = np.maximum(shares + lengths[:, None] * directions, 0)
            normal, earlier = walls[stopped_by], met[:, :stage]
            normal -= np.einsum("nk,nkd->nd", np.einsum("nkd,nd->nk", earlier, normal), earlier)
            met[:, stage] = normal = _unit(normal)
            aims = aims - normal * np.einsum("nd,nd->n", normal, aims)[:, None]
        return shares

    def rounded(self, shares: np.ndarray, steps: int) -> np.ndarray:
        """Return the mixtures that can be `snapped`."""
        shares = self.snapped(shares, steps)
        return shares[~np.isnan(shares[:, 0])]

    def snapped(self, shares: np.ndarray, steps: int) -> np.ndarray:
        """Return mixtures in whole numbers of 1/`steps` that still hold, each moved inwards if need be, or else NaN."""
        found, rows = np.full(shares.shape, np.nan), np.arange(len(shares))
        for inwards in (0, 5, 20, 100):
            exact = (steps * shares + inwards * (self.middle - shares)).round(6)
            counts = np.floor(exact)
            ranks = np.argsort(np.argsort(counts - exact, axis=1), axis=1)
            counts += ranks < steps - counts.sum(axis=1, keepdims=True)
            holds = self.holds(counts / steps)
            found[rows[holds]] = counts[holds] / steps
            if holds.all():
                break
            shares, rows = shares[~holds], rows[~holds]
        return found

    @cached_property
    def _walls(self) -> np.ndarray:
        """The rows, and one for each part that they do not already keep from zero."""
        return np.vstack([self.rows, np.eye(self.rows.shape[1])[self.corners.min(axis=0) < 1e-9]])

    def _direction(self, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Trade one part for another where that is possible: in a box, such steps are the longest."""
        trade = np.zeros(shares.shape[1])
        trade[rng.permutation(len(trade))[:2]] = 1, -1
        if rng.random() < 0.8 and trade @ self.to_axes @ self.axes @ trade > 2 - 1e-9:
            return trade
        return rng.normal(size=len(self.axes)) @ self.axes


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)


def distinct(shares: np.ndarray) -> np.ndarray:
    """Return the different mixtures, in their order."""
    keys = shares.round(9) @ np.sin(np.arange(1, shares.shape[1] + 1))
    return shares[np.sort(np.unique(keys.round(13), return_index=True)[1])]


def conflicting(names: Sequence[str], can_hold: Callable[[list[str]], bool]) -> list[str]:
    """Return constraints that cannot hold together, none of which can be left out. Earlier ones are left out first.

    >>> conflicting(["a", "b", "c"], lambda names: not {"a", "c"} <= set(names))
    ['a', 'c']
    """
    needed = list(dict.fromkeys(names))
    for name in needed.copy():
        others = [other for other in needed if other != name]
        if not can_hold(others):
            needed = others
    return needed
