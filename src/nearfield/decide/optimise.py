"""The mixture with the most of its first part, under constraints that need not be smooth.

Differential evolution finds the region, since trees have steps and a domain has holes. SLSQP then finds the exact
corner where the constraints allow it. Every evaluation is a batch, which costs a model little more than one row.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize

from nearfield.decide.polytope import Polytope

POPULATION = 120
TRIALS = 12
GENERATIONS = 150
POLISH_STEPS = 25
STEP = 2e-4
# In shares: less than this is not worth a further ingredient, or a further generation.
NEGLIGIBLE = 2e-5
TRACE = 0.003

Slacks = Callable[[np.ndarray], np.ndarray]
"""Returns a row per mixture and a column per constraint, of order 1, and not negative where the constraint holds."""


@dataclass(frozen=True, eq=False)
class Found:
    """The last `population`, best first, and some mixtures that lie well `inside` all constraints: none, if none do."""

    population: np.ndarray
    inside: np.ndarray

    @property
    def best(self) -> np.ndarray:
        return self.population[0]

    @property
    def feasible(self) -> bool:
        return len(self.inside) > 0


def maximise(
    polytope: Polytope, slacks: Slacks, starts: np.ndarray, rng: np.random.Generator, generations: int = GENERATIONS
) -> Found:
    """Return the best mixtures found. If none meets the constraints, they are those that come closest."""
    found = evolve(polytope, slacks, starts, rng, generations)
    best = _polish(polytope, slacks, found.best, found.inside)
    if not _violation(slacks, best[None])[0]:
        return Found(np.vstack([best, found.population]), np.vstack([found.inside, best]))
    return found


def evolve(
    polytope: Polytope,
    slacks: Slacks,
    starts: np.ndarray,
    rng: np.random.Generator,
    generations: int = GENERATIONS,
    first_will_do: bool = False,
) -> Found:
    """Improve on `starts`, which lie in the polytope."""
    violation = _violation(slacks, starts)
    inside = [starts[violation == 0]]
    population, violation = _ranked(starts, violation)
    for _ in range(generations):
        settled = violation[-1] == 0 and np.ptp(population[:, 0]) < NEGLIGIBLE
        if settled or (first_will_do and violation[0] == 0):
            break
        parents, trials = _trials(population, violation, polytope, rng)
        if len(parents):
            tried = _violation(slacks, trials)
            inside.append(trials[tried == 0][:10])
            better = tried <= violation[parents]
            population[parents[better]], violation[parents[better]] = trials[better], tried[better]
            population, violation = _ranked(population, violation)
    return Found(population, np.vstack(inside))


def safest(
    polytope: Polytope, slacks: Slacks, risk: Callable[[np.ndarray], np.ndarray], found: Found, rng: np.random.Generator
) -> Found:
    """Where linear constraints alone set the optimum, a whole face shares it. Lead with its least `risk` (0 to 1)."""
    first = np.eye(len(found.best))[0]
    corner = polytope.farthest(first)
    if corner is None or corner[0] - found.best[0] > NEGLIGIBLE:
        return found
    face = polytope.with_least(corner[0] - NEGLIGIBLE, "")

    def shortfalls(shares: np.ndarray) -> np.ndarray:
        broken = _violation(slacks, shares)
        return -np.where(broken > 0, 3 + broken, 1 + risk(shares))[:, None]

    starts = np.vstack([found.best, face.blends(4 * POPULATION, rng)])
    return Found(
        np.vstack([evolve(face, shortfalls, starts, rng, GENERATIONS // 3).best, found.population]), found.inside
    )


def best_rounded(
    polytope: Polytope, slacks: Slacks, found: Found, steps: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Return whole numbers of each part's `steps` that still meet every constraint, or None if none are found.

    Plain rounding would break about half of the constraints that bind, so the candidates back off towards the inside.
    """
    count = 6000
    anchors = found.inside[rng.integers(len(found.inside), size=(3, count))].mean(axis=0)
    shares = found.best + np.geomspace(steps.min() / 3, 1, count)[:, None] * (anchors - found.best)
    shares[::3, 1:] *= found.best[1:] > NEGLIGIBLE
    shares[1::3, 1:] *= found.best[1:] > TRACE
    shares /= shares.sum(axis=1, keepdims=True)
    counts = np.unique(np.floor(shares / steps + rng.random(shares.shape)), axis=0)
    counts = counts[counts[:, 0] > 0]
    shares = counts * steps / (counts @ steps)[:, None]
    order = np.argsort(NEGLIGIBLE * (counts > 0).sum(axis=1) - shares[:, 0])
    order = order[polytope.holds(shares[order])]
    for start in range(0, len(order), 500):
        batch = order[start : start + 500]
        if (holds := _violation(slacks, shares[batch]) == 0).any():
            return counts[batch[holds.argmax()]]
    return None


def _violation(slacks: Slacks, shares: np.ndarray) -> np.ndarray:
    return np.maximum(-slacks(shares), 0).sum(axis=1)


def _ranked(shares: np.ndarray, violation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.lexsort((-shares[:, 0], violation))[:POPULATION]
    return shares[order], violation[order]


def _trials(
    population: np.ndarray, violation: np.ndarray, polytope: Polytope, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return some parents' positions, and a trial for each. What needs no model is checked first, on several tries."""
    shape = (len(population), TRIALS)
    first, second = population[rng.integers(len(population), size=(2, *shape))]
    leader = population[rng.integers(len(population) // 3 + 1, size=shape)]
    pull, spread = rng.uniform(0, 0.7, (*shape, 1)), rng.uniform(0.2, 1, (*shape, 1))
    trials = np.maximum(population[:, None] + pull * (leader - population[:, None]) + spread * (first - second), 0)
    trials /= trials.sum(axis=2, keepdims=True)
    usable = polytope.holds(trials) & ((trials[..., 0] > population[:, :1]) | (violation > 0)[:, None])
    parents = np.flatnonzero(usable.any(axis=1))
    return parents, trials[parents, usable[parents].argmax(axis=1)]


def _polish(polytope: Polytope, slacks: Slacks, start: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Return the best mixture that SLSQP leads to, or `start`."""
    axes = np.eye(len(start))

    @lru_cache(maxsize=1)
    def linearised(point: bytes) -> tuple[np.ndarray, np.ndarray]:
        shares = np.maximum(np.frombuffer(point), 0)
        shares /= shares.sum()
        # Towards each pure part, so that every probe is a mixture.
        values = slacks(np.vstack([shares, shares + STEP * (axes - shares)]))
        return values[0] - 1e-9, (values[1:] - values[0]).T / STEP

    constraints = [
        {"type": "eq", "fun": lambda z: z.sum() - 1, "jac": np.ones_like},
        {"type": "ineq", "fun": lambda z: polytope.rows @ z, "jac": lambda _: polytope.rows},
        {"type": "ineq", "fun": lambda z: linearised(z.tobytes())[0], "jac": lambda z: linearised(z.tobytes())[1]},
    ]

    reached = start

    def note(shares: np.ndarray) -> None:
        nonlocal reached
        reached = shares.copy()
        # On steps, the line search spends ten evaluations an iteration and gains nothing.
        if linearised.cache_info().misses > POLISH_STEPS:
            raise StopIteration

    # Older SciPy lets the callback's StopIteration out of SLSQP.
    with suppress(StopIteration):
        reached = minimize(
            lambda z: (-z[0], -axes[0]),
            start,
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * len(start),
            constraints=constraints,
            callback=note,
            options={"maxiter": POLISH_STEPS, "ftol": 1e-10},
        ).x
    short = np.concatenate([[0], np.geomspace(1e-7, 0.1, 20), np.linspace(0.15, 1, 18)])[:, None]
    # SLSQP ends a hair outside a curved constraint, and the way back to a `start` on its edge may stay outside.
    anchors = [start, *([inside.mean(axis=0)] if len(inside) else [])]
    line = np.maximum(np.vstack([reached + short * (anchor - reached) for anchor in anchors]), 0)
    line /= line.sum(axis=1, keepdims=True)
    line = np.vstack([line[polytope.holds(line)], start])
    return _ranked(line, _violation(slacks, line))[0][0]
