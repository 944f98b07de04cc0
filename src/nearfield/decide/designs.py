"""A first matrix of mixtures, planned with no model of the property."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist, pdist

from nearfield.decide.exchange import Optimality, spread_out
from nearfield.decide.polytope import Polytope, distinct
from nearfield.errors import InputError
from nearfield.notices import report_progress

Aim = Literal["space-filling", "d", "i"]
Allowed = Callable[[np.ndarray], np.ndarray]
"""Says which mixtures meet the constraints that are not linear."""

SAMPLE, MOST_CANDIDATES = 2000, 3000
# The search grows with the region: corners are tried by the cube of its dimension, and SHORTLIST kept per linear term.
MOST_CORNERS, SHORTLIST = 10_000, 30
# The shares of the way to a wall that a run may move. Each is repeated until the loss falls by less than LEAST_GAIN.
STRIDES, LEAST_GAIN = [1.0, 0.35, 0.12, 0.04], 0.003
# The relative loss that the first exchanges accept, and the last. They were chosen in benchmarks/designs.py.
HEAT = (0.06, 0.007)
# Products of a term and a candidate that one stage may cost. A design that can afford few rounds shows its progress.
SWEEP_BUDGET, SLOW_ROUNDS = 4e8, 5


@dataclass(frozen=True, eq=False)
class DesignSpace:
    """The mixtures of a polytope that are `allowed`, in whole numbers of 1/`steps`."""

    polytope: Polytope
    steps: int
    allowed: Allowed | None = None
    quadratic: bool = False
    seed: int = 0

    @cached_property
    def sample(self) -> np.ndarray:
        """Mixtures spread evenly over the space. There are few or none if next to nothing is allowed."""
        drawn, kept = self._drawn
        if self.allowed is None:
            return drawn
        return _multiplied(drawn[kept], self.polytope, self.steps, self.allowed, np.random.default_rng(self.seed))

    @property
    def share(self) -> float:
        """The part of the polytope that is allowed."""
        return float(self._drawn[1].mean())

    @cached_property
    def _drawn(self) -> tuple[np.ndarray, np.ndarray]:
        count = max(SAMPLE, 8 * count_terms(self.polytope, self.quadratic))
        drawn = self.polytope.rounded(self.polytope.sample(count, np.random.default_rng(self.seed)), self.steps)
        return drawn, self.allowed(drawn) if self.allowed else np.ones(len(drawn), bool)

    @cached_property
    def widths(self) -> np.ndarray:
        """Each part's range, on which distances are measured, so that a minor part counts as much as a main one."""
        widths = np.ptp(self.polytope.corners, axis=0)
        return np.where(widths > 1e-9, widths, np.inf)

    def usable(self, shares: np.ndarray) -> np.ndarray:
        shares = self.polytope.rounded(shares, self.steps)
        return shares[self.allowed(shares)] if self.allowed and len(shares) else shares

    def terms(self, shares: np.ndarray) -> np.ndarray:
        """Return terms that span Scheffé's polynomial."""
        free = self.polytope.to_axes.T @ (shares - self.polytope.middle).T
        products = [free[first] * free[first:] for first in range(len(free))] if self.quadratic else []
        return np.vstack([np.ones(len(shares)), free, *products]).T

    def orthonormal_terms(self, shares: np.ndarray) -> np.ndarray:
        return self.terms(shares) @ self._whitening

    def centroid(self) -> np.ndarray:
        """Return the centre of mass as one row or, if that is not allowed, the sampled mixture nearest to it."""
        middle = self.sample.mean(axis=0, keepdims=True)
        nearest = self.sample[cdist(middle / self.widths, self.sample / self.widths).argmin()]
        return np.vstack([self.usable(middle), nearest])[:1]

    def candidates(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return up to `count` corners and, for a quadratic model, mixtures on the edges and inside."""
        polytope = self.polytope
        directions = rng.normal(size=(count, len(polytope.axes))) @ polytope.to_axes.T
        shares = distinct(np.vstack([polytope.far_corners(directions), polytope.corners]))
        if self.quadratic:
            pairs = min(max(len(shares) ** 2 // 4, 100), MOST_CANDIDATES)
            first, second = shares[rng.integers(len(shares), size=(2, pairs))]
            edges = self._traded(first[: shares.size], 0.5, rng)
            shares = np.vstack([shares, edges, (first + second) / 2, polytope.middle])
        shares = distinct(polytope.rounded(shares, self.steps))
        if self.allowed is None:
            return shares
        # A limit cuts corners off, and the best runs then lie on the cut: bisect towards it from the inside.
        kept = self.allowed(shares)
        outer = shares[~kept][rng.integers((~kept).sum(), size=SAMPLE // 2)] if not kept.all() else shares[:0]
        inner = self.sample[rng.integers(len(self.sample), size=len(outer))]
        for _ in range(4 if len(outer) else 0):
            holds = self.allowed(middle := (inner + outer) / 2)[:, None]
            inner, outer = np.where(holds, middle, inner), np.where(holds, outer, middle)
        return np.vstack([shares[kept], self.usable(np.vstack([inner, self.sample[:300]]))])

    def around(self, runs: np.ndarray, stride: float, rng: np.random.Generator) -> np.ndarray:
        each = min(runs.shape[1] ** 2, MOST_CANDIDATES // len(runs))
        return self.usable(self._traded(np.repeat(runs, each, axis=0), stride, rng))

    def _traded(self, shares: np.ndarray, stride: float, rng: np.random.Generator) -> np.ndarray:
        """Trade one part for another, each chosen among those that have room for it."""
        corners, parts = self.polytope.corners, np.eye(shares.shape[1])
        rooms = (corners.max(axis=0) - shares, shares - corners.min(axis=0))
        more, less = (parts[((room > 1e-9) * rng.random(shares.shape)).argmax(axis=1)] for room in rooms)
        lengths = self.polytope.reach(shares, more - less)[0] * np.where(rng.random(len(shares)) < 0.3, 1.0, stride)
        return shares + lengths[:, None] * (more - less)

    @cached_property
    def _whitening(self) -> np.ndarray:
        return np.linalg.inv(np.linalg.qr(self.terms(self.sample), mode="r")) * np.sqrt(len(self.sample))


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
    terms_of = space.terms if aim == "d" else space.orthonormal_terms
    optimality, size = Optimality(aim, terms_of(given)), count_terms(space.polytope, space.quadratic)
    free = len(space.polytope.axes)
    pool = space.candidates(min(300 + 2 * free**3, MOST_CANDIDATES if space.quadratic else MOST_CORNERS), rng)
    terms = terms_of(pool)
    if not space.quadratic:
        worth = optimality.worth(terms, optimality.inverse(optimality.ideal(terms, count, 12)))
        shortlist = np.argsort(-worth)[: SHORTLIST * size]
        pool, terms = pool[shortlist], terms[shortlist]
    sweeps = min(_affordable(count, terms.size), round((free + 1) * max(2, 60 / count)))
    # A run is worth about size/count of the determinant, and the gains worth trading for are a small part of that.
    heat = np.append(np.geomspace(*HEAT, sweeps), 0) * min(size / (count + len(given)), 0.7)
    runs = pool[optimality.exchange(terms, rng.choice(len(pool), count, replace=len(pool) < count), heat, rng)]
    loss, rounds = optimality.loss(terms_of(runs)), _affordable(count, size * MOST_CANDIDATES)
    # D gains next to nothing from fine moves, unless a limit has curved the region's edge.
    strides = STRIDES if space.allowed or aim == "i" else STRIDES[: 2 if space.quadratic else 1]
    for done, stride in enumerate(strides, 1):
        for _ in range(rounds):
            pool = np.vstack([runs, space.around(runs, stride, rng)])
            terms = terms_of(pool)
            chosen = optimality.exchange(terms, np.arange(count), np.zeros(1), rng)
            runs, before, loss = pool[chosen], loss, optimality.loss(terms[chosen])
            if loss > (1 - LEAST_GAIN) * before:
                break
        if rounds < SLOW_ROUNDS:
            report_progress("Moving the glasses", done, len(strides))
    return runs


def _affordable(count: int, entries: int) -> int:
    """Return how many sweeps over `count` runs the budget allows, with so many entries in the candidates' terms."""
    return max(int(SWEEP_BUDGET / (count * entries)), 2)


def choose_repeats(space: DesignSpace, runs: np.ndarray, given: np.ndarray, count: int) -> list[int]:
    """Return the runs to make again: in turn, the one on which a fit leans most."""
    terms, repeats = space.terms(runs), list[int]()
    optimality = Optimality("d", space.terms(given))
    for _ in range(count):
        leverage = optimality.worth(terms, optimality.inverse(np.vstack([terms, terms[repeats]])))
        repeats.append(int((leverage - np.bincount(repeats, minlength=len(runs))).argmax()))
    return repeats


def quality(space: DesignSpace, runs: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """Return the efficiency and coverage of the `runs` with those `given`. What cannot be estimated is NaN.

    Efficiencies compare with the ideal for as many runs. Variances are in those of one measurement.
    """
    every, pool = (
        np.vstack([given, runs]),
        np.vstack([runs, space.candidates(MOST_CANDIDATES, rng), space.sample[:300]]),
    )
    terms, own, points = space.orthonormal_terms(pool), space.orthonormal_terms(runs), distinct(every) / space.widths
    found = dict.fromkeys(["d_efficiency", "i_efficiency", "mean_variance", "largest_variance"], np.nan)
    if np.linalg.matrix_rank(space.terms(every)) == terms.shape[1]:
        d, i = (Optimality(kind, space.orthonormal_terms(given)) for kind in ("d", "i"))
        found = {
            "d_efficiency": min(d.loss(d.ideal(terms, len(runs), 60)) / d.loss(own), 1.0),
            "i_efficiency": min(i.loss(i.ideal(terms, len(runs), 60)) / i.loss(own), 1.0),
            "mean_variance": i.loss(own),
            "largest_variance": float(d.worth(terms, d.inverse(own)).max()),
        }
    gaps, parts = cdist(space.sample / space.widths, points).min(axis=1), np.sqrt(np.isfinite(space.widths).sum())
    return found | {
        "terms": terms.shape[1],
        "closest_pair": float(pdist(points).min() / parts) if len(points) > 1 else np.nan,
        "mean_gap": float(gaps.mean() / parts),
        "largest_gap": float(gaps.max() / parts),
        "allowed_share": space.share,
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
