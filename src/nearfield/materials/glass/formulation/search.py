"""The recipe with the highest waste loading that meets every limit and stays in every model's domain."""

from dataclasses import dataclass, field, replace

import numpy as np

from nearfield.decide.optimise import Found, best_rounded, evolve, maximise, safest
from nearfield.decide.polytope import conflicting
from nearfield.materials.glass.formulation.problem import SOME_WASTE, RecipeProblem

STARTS = 1000
SHORT_SEARCH = 60


@dataclass(frozen=True, eq=False)
class Solution:
    """The grams of each material, or else the `conflict` that leaves no recipe.

    `leads` are mixtures from which to search a like problem: the optimum before rounding, and then others that hold.
    """

    masses: np.ndarray | None = None
    conflict: str = ""
    leads: np.ndarray = field(default_factory=lambda: np.empty(0))


def solve(problem: RecipeProblem, glass_mass: float, weigh_to: float, seed: int) -> Solution:
    """Return the best recipe in whole multiples of `weigh_to`. It is the rounded recipe that meets the constraints."""
    polytope, rng = problem.polytope, np.random.default_rng(seed)
    if names := polytope.conflict():
        advice = " An oxide that a model never saw may be listed in count_as_others." if SOME_WASTE in names else ""
        return Solution(conflict=f"No mixture of these materials has {_all_of(names)}.{advice}")
    starts = np.vstack([polytope.blends(STARTS, rng), polytope.sample(STARTS, rng)])
    if problem.properties:
        found = maximise(polytope, problem.slacks, starts, rng)
    else:
        found = Found(polytope.corners[[polytope.corners[:, 0].argmax()]], starts)
    if not found.feasible:
        return _conflict(problem, np.vstack([found.population[::10], starts[::6]]), rng)
    leads = np.vstack([found.best, rng.permutation(found.inside)[:40]])
    found = safest(polytope, problem.slacks, lambda shares: 1 - np.nanprod(problem.chances(shares), axis=1), found, rng)
    steps = weigh_to * np.array([material.retained for material in problem.materials]) / glass_mass
    counts = best_rounded(polytope, problem.slacks, found, steps, rng)
    if counts is None:
        return Solution(
            conflict=f"No recipe weighed to {weigh_to:g} g has {_all_of(problem.binding(found.best))}. "
            "Raise glass_mass, or lower weigh_to."
        )
    return Solution((counts * weigh_to).round(12), leads=leads)


def _conflict(problem: RecipeProblem, starts: np.ndarray, rng: np.random.Generator) -> Solution:
    def with_only(names: list[str]) -> RecipeProblem:
        return replace(problem, eased={name: np.inf for name in problem.slack_names if name not in names})

    def can_hold(names: list[str]) -> bool:
        return evolve(problem.polytope, with_only(names).slacks, starts, rng, SHORT_SEARCH, first_will_do=True).feasible

    # The domains go first, since a conflict among the limits is the one that the user can act on.
    conflict = conflicting([*(item.nearness for item in problem.properties), *problem.slack_names], can_hold)
    nearest = maximise(problem.polytope, with_only(conflict).slacks, starts, rng).best
    tight = zip(problem.polytope.names, problem.tight_bounds(nearest), strict=True)
    bounds = "; ".join(name for name, binds in tight if binds)
    return Solution(
        conflict=f"No glass was found with {_all_of(conflict)}."
        + (f" The closest is held back by: {bounds}." if bounds else "")
        + " Relax one of these, lower the confidence, or offer other additives."
    )


def _all_of(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"all of: {'; '.join(names)}"
