"""A first matrix of mixtures, planned with no model of the property."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.spatial.distance import cdist, pdist

from nearfield.decide.exchange import Optimality, spread_out
from nearfield.decide.polytope import Polytope, distinct
from nearfield.errors import InputError

Aim = Literal["space-filling", "d", "i"]
Allowed = Callable[[np.ndarray], np.ndarray]
"""Says which mixtures meet the constraints that are not linear."""

SAMPLE, CORNERS, SHORTLIST, NEIGHBOURS = 2000, 3000, 600, 2500
# The share of the way to a wall that a run may move, round by round. Only a linear D-optimum lies wholly on corners.
STRIDES = [1.0, 0.5, 0.25, 0.1, 0.05, 0.02]
# The relative loss that the first exchanges accept. From 0.02 to 0.05 does about as well in benchmarks/designs.py.
HEAT = 0.04
# Products of a term and a candidate that the cooling may cost, which keeps a large design to seconds.
SWEEP_BUDGET = 2e8


@dataclass(frozen=True, eq=False)
class DesignSpace:
    """The mixtures that a design may use, in whole numbers of 1/`steps`, with an even `sample` of them.

    `share` is the part of the polytope that is `allowed`.
    """

    polytope: Polytope
    steps: int
    allowed: Allowed | None
    quadratic: bool
    sample: np.ndarray
    share: float

    @classmethod
    def of(
        cls, polytope: Polytope, steps: int, allowed: Allowed | None, quadratic: bool, rng: np.random.Generator
    ) -> Self:
        count = max(SAMPLE, 8 * count_terms(polytope, quadratic)) if quadratic else SAMPLE
        sample = polytope.rounded(polytope.sample(count, rng), steps)
        if len(sample) < count / 4:
            raise InputError("leaves too little room to round a glass. Give a fixed sum or ratio a small range.")
        if allowed is None:
            return cls(polytope, steps, None, quadratic, sample, 1.0)
        kept = allowed(sample)
        return cls(
            polytope, steps, allowed, quadratic, _multiplied(sample[kept], polytope, steps, allowed, rng), kept.mean()
        )

    @cached_property
    def widths(self) -> np.ndarray:
        """Each part's range, on which distances are measured, so that a minor part counts as much as a main one."""
        widths = np.ptp(self.polytope.corners, axis=0)
        return np.where(widths > 1e-9, widths, np.inf)

    def usable(self, shares: np.ndarray) -> np.ndarray:
        shares = distinct(self.polytope.rounded(shares, self.steps))
        return shares[self.allowed(shares)] if self.allowed and len(shares) else shares

    def terms(self, shares: np.ndarray) -> np.ndarray:
        """Return terms that span Scheffé's polynomial, and are orthonormal over the sample."""
        return self._plain_terms(shares) @ self._whitening

    def centroid(self) -> np.ndarray:
        """Return the centre of mass as one row or, if that is not allowed, the sampled mixture nearest to it."""
        middle = self.sample.mean(axis=0, keepdims=True)
        nearest = self.sample[cdist(middle / self.widths, self.sample / self.widths).argmin()]
        return np.vstack([self.usable(middle), nearest])[:1]

    def candidates(self, only_corners: bool, rng: np.random.Generator) -> np.ndarray:
        """Return corners and, unless those alone will do, mixtures on the faces and inside."""
        starts = self.sample[rng.integers(len(self.sample), size=CORNERS)]
        stages = self.polytope.towards_corners(starts, rng)
        pool = [stages[-1], self.polytope.corners]
        if not only_corners:
            faces = np.array(stages)[rng.integers(len(stages), size=CORNERS), np.arange(CORNERS)]
            pool += [faces[::2], self._traded(stages[-1][::2], 0.5, rng), self.sample[:300], self.centroid()]
        shares = distinct(self.polytope.rounded(np.vstack(pool), self.steps))
        if self.allowed is None:
            return shares
        # A limit cuts corners off, and the best runs then lie on the cut: bisect towards it from the inside.
        kept = self.allowed(shares)
        outer = rng.permutation(shares[~kept])[: CORNERS // 3]
        inner = self.sample[rng.integers(len(self.sample), size=len(outer))]
        for _ in range(4 if len(outer) else 0):
            holds = self.allowed(middle := (inner + outer) / 2)[:, None]
            inner, outer = np.where(holds, middle, inner), np.where(holds, outer, middle)
        return np.vstack([shares[kept], self.usable(np.vstack([inner, self.sample[:300]]))])

    def around(self, runs: np.ndarray, stride: float, rng: np.random.Generator) -> np.ndarray:
        count = min(NEIGHBOURS, 2 * len(runs) * runs.shape[1] ** 2)
        return self.usable(self._traded(runs[rng.integers(len(runs), size=count)], stride, rng))

    def _traded(self, shares: np.ndarray, stride: float, rng: np.random.Generator) -> np.ndarray:
        """Trade one part for another, each chosen among those that have room for it."""
        corners, parts = self.polytope.corners, np.eye(shares.shape[1])
        rooms = (corners.max(axis=0) - shares, shares - corners.min(axis=0))
        more, less = (parts[((room > 1e-9) * rng.random(shares.shape)).argmax(axis=1)] for room in rooms)
        lengths = self.polytope.reach(shares, more - less)[0] * np.where(rng.random(len(shares)) < 0.3, 1.0, stride)
        return shares + lengths[:, None] * (more - less)

    def _plain_terms(self, shares: np.ndarray) -> np.ndarray:
        free = (shares - self._middle) @ self._to_axes
        first, second = np.triu_indices(free.shape[1] if self.quadratic else 0)
        return np.column_stack([np.ones(len(shares)), free, free[:, first] * free[:, second]])

    @cached_property
    def _middle(self) -> np.ndarray:
        return self.sample.mean(axis=0)

    @cached_property
    def _to_axes(self) -> np.ndarray:
        return np.linalg.pinv(self.polytope.axes)

    @cached_property
    def _whitening(self) -> np.ndarray:
        return np.linalg.inv(np.linalg.qr(self._plain_terms(self.sample), mode="r")) * np.sqrt(len(self.sample))


def count_terms(polytope: Polytope, quadratic: bool) -> int:
    free = len(polytope.axes)
    return (free + 1) * (free + 2) // 2 if quadratic else free + 1


def choose_runs(space: DesignSpace, aim: Aim, given: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `count` mixtures to make beside those `given`."""
    if aim == "space-filling":
        points = distinct(space.sample)
        if len(points) < count:
            raise InputError(f"holds only about {len(points)} different glasses. Widen it, or ask for fewer.")
        return points[spread_out(points / space.widths, given / space.widths, count, rng)]
    optimality, on_corners = Optimality(aim, space.terms(given)), aim == "d" and not space.quadratic
    pool = space.candidates(on_corners, rng)
    terms = space.terms(pool)
    size = terms.shape[1]
    if on_corners:
        worth = optimality.ideal(terms, count, 12)[1]
        shortlist = np.argsort(-worth)[: max(SHORTLIST, 20 * size)]
        pool, terms = pool[shortlist], terms[shortlist]
    # A run is worth about size/count of the determinant, and the gains worth trading for are a small part of that.
    heat = HEAT * min(size / (count + len(given)), 0.7)
    sweeps = int(np.clip(SWEEP_BUDGET / (count * terms.size), 3, 24 if on_corners else 60))
    chosen = rng.choice(len(pool), count, replace=len(pool) < count)
    runs = pool[optimality.exchange(terms, chosen, heat * np.array([0, *np.geomspace(1, 0.1, sweeps), 0]), rng)]
    for stride in [1.0] * 2 if on_corners and space.allowed is None else STRIDES:
        pool = np.vstack([runs, space.around(runs, stride, rng)])
        runs = pool[optimality.exchange(space.terms(pool), np.arange(count), np.zeros(2), rng)]
    return runs


def choose_repeats(space: DesignSpace, runs: np.ndarray, given: np.ndarray, count: int) -> list[int]:
    """Return the runs to make again: in turn, the one on which a fit leans most."""
    terms, repeats = space.terms(runs), list[int]()
    optimality = Optimality("d", space.terms(given))
    for _ in range(count):
        leverage = np.einsum("ij,ij->i", terms @ optimality.inverse(np.vstack([terms, terms[repeats]])), terms)
        repeats.append(int((leverage - np.bincount(repeats, minlength=len(runs))).argmax()))
    return repeats


def quality(space: DesignSpace, runs: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """Return the efficiency and coverage of the `runs` with those `given`. What cannot be estimated is NaN.

    Efficiencies compare with the ideal for as many runs. Variances are in those of one measurement.
    """
    every, pool = np.vstack([given, runs]), np.vstack([runs, space.candidates(False, rng)])
    terms, own, points = space.terms(pool), space.terms(runs), distinct(every) / space.widths
    found = dict.fromkeys(["d_efficiency", "i_efficiency", "mean_variance", "largest_variance"], np.nan)
    if np.linalg.matrix_rank(space.terms(every)) == terms.shape[1]:
        d, i = (Optimality(kind, space.terms(given)) for kind in ("d", "i"))
        found = {
            "d_efficiency": min(d.ideal(terms, len(runs), 60)[0] / d.loss(own), 1.0),
            "i_efficiency": min(i.ideal(terms, len(runs), 60)[0] / i.loss(own), 1.0),
            "mean_variance": i.loss(own),
            "largest_variance": float(np.einsum("ij,ij->i", terms @ d.inverse(own), terms).max()),
        }
    gaps, parts = cdist(space.sample / space.widths, points).min(axis=1), np.sqrt(np.isfinite(space.widths).sum())
    return found | {
        "terms": terms.shape[1],
        "closest_pair": float(pdist(points).min() / parts) if len(points) > 1 else np.nan,
        "mean_gap": float(gaps.mean() / parts),
        "largest_gap": float(gaps.max() / parts),
        "allowed_share": float(space.share),
    }


def _multiplied(
    found: np.ndarray, polytope: Polytope, steps: int, allowed: Allowed, rng: np.random.Generator
) -> np.ndarray:
    """Grow a few allowed mixtures to a full sample, by steps that are as likely to be taken back (Metropolis)."""
    if not len(found) or len(found) >= SAMPLE / 2:
        return found
    walkers = found[np.arange(SAMPLE // 2) % len(found)]
    for _ in range(12):
        first, second = polytope.blends(2 * len(walkers), rng).reshape(2, *walkers.shape)
        moved = walkers + rng.uniform(0, 0.4, (len(walkers), 1)) ** 2 * 2 * (first - second)
        holds = polytope.holds(moved)
        if holds.any():
            holds[holds] = allowed(moved[holds])
        walkers = np.where(holds[:, None], moved, walkers)
        found = np.vstack([found, moved[holds]])
    found = distinct(polytope.rounded(found, steps))
    return found[allowed(found)][-SAMPLE:]
