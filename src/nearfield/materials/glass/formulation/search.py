"""The recipe with the highest waste loading that meets every limit and stays in every model's domain."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nearfield.decide.optimise import Found, best_rounded, evolve, maximise, safest
from nearfield.decide.polytope import Polytope, conflicting
from nearfield.materials.glass.formulation.constraints import Bound, Property
from nearfield.materials.glass.formulation.ingredients import Ingredient

STARTS = 2000
LEAST_LOADING = 0.001
SOME_WASTE = f"a waste loading of at least {LEAST_LOADING:.1%}"
CONFIDENCES = [0.5, 0.7, 0.8, 0.9, 0.95, 0.975]
SHORT_SEARCH = 60
# A mass fraction. A linear constraint that is cleared by less counts as binding.
TIGHT = 3e-4
# In the slacks' own units, which are spreads of a prediction.
TIGHT_SLACK = 0.01


@dataclass(frozen=True, eq=False)
class Problem:
    """The waste is the first material. A mixture is the share of the glass's mass that each material supplies."""

    materials: list[Ingredient]
    oxides: list[str]
    bounds: list[Bound]
    properties: list[Property]
    confidence: float
    relaxed: Sequence[str] = field(default_factory=list)
    """The names of constraints to overlook."""

    @cached_property
    def compositions(self) -> np.ndarray:
        return np.array([[x.oxides.get(oxide, 0.0) / x.retained for oxide in self.oxides] for x in self.materials])

    @cached_property
    def polytope(self) -> Polytope:
        bounds = [*(bound for item in self.properties for bound in item.domain_bounds()), *self.bounds]
        rows = np.array([self.compositions @ bound.row for bound in bounds])
        can_fail = np.flatnonzero((rows < 0).any(axis=1))
        return Polytope(rows[can_fail], [bounds[row].name for row in can_fail]).with_least(LEAST_LOADING, SOME_WASTE)

    @property
    def slack_names(self) -> list[str]:
        names = []
        for item in self.properties:
            names += [f"{item.name} {limit}" for limit in item.limits] + [
                f"measured glasses nearby (domain of {item.name})"
            ]
        return names

    def slacks(self, shares: np.ndarray) -> np.ndarray:
        """Return how far each mixture is inside each of the constraints that `slack_names` lists."""
        columns, glasses = [], shares @ self.compositions
        for item, spread in zip(self.properties, self._spreads, strict=True):
            forecast, estimate = item.forecast(glasses)
            for limit in item.limits:
                bound = forecast.bound(limit.side, item.confidence or self.confidence)
                columns.append(limit.side * (limit.modelled - bound) / spread)
            columns.append(1 - estimate.distance / (item.farthest or 1e-9))
        slacks = np.array(columns).T.reshape(len(shares), -1)
        slacks[:, np.isin(self.slack_names, self.relaxed)] = 1.0
        return slacks

    def chances(self, shares: np.ndarray) -> np.ndarray:
        """Return a row per mixture, with its probability of meeting each property's limits."""
        glasses = shares @ self.compositions
        chances = [item.forecast(glasses)[0].joint_probability(item.limits) for item in self.properties]
        return np.array(chances).T.reshape(len(shares), -1)

    def binding(self, shares: np.ndarray) -> list[str]:
        """Return the constraints that a mixture barely meets, or that a little more waste would break."""
        more_waste = shares + 10 * TIGHT * (np.eye(len(shares))[0] - shares)
        here, beyond = self.slacks(np.array([shares, more_waste]))
        tight = np.concatenate([(here < TIGHT_SLACK) | (beyond < 0), self.tight_bounds(shares)])
        names = [*self.slack_names, *self.polytope.names]
        return list(dict.fromkeys(name for name, binds in zip(names, tight, strict=True) if binds))

    def ceiling(self, loading: float) -> list[str]:
        """Return the linear constraints that forbid a higher loading by themselves; none if the models cost some."""
        first = np.eye(len(self.materials))[0]
        corner = self.polytope.farthest(first)
        if corner is None or corner[0] - loading > TIGHT:
            return []

        def allow_more(names: list[str]) -> bool:
            return self.polytope.only(names).with_least(corner[0] + 1e-6, "").farthest(first) is not None

        tight = [
            name for name, row in zip(self.polytope.names, self.polytope.rows, strict=True) if row @ corner < TIGHT
        ]
        return conflicting(tight, allow_more)

    def tight_bounds(self, shares: np.ndarray) -> np.ndarray:
        rows = self.polytope.rows
        # A bound on a trace is always within TIGHT of the glass, so it must also be small beside its own terms.
        return (rows @ shares <= np.minimum(TIGHT, 0.01 * np.abs(rows) @ shares)) & (np.abs(rows) @ shares > 0)

    @cached_property
    def _spreads(self) -> list[float]:
        """Only the search's weighing of one shortfall against another depends on these."""
        glasses = np.random.default_rng(0).dirichlet(np.full(len(self.materials), 5.0), 50) @ self.compositions
        return [
            float(np.std(x.model.evidence.data.y if x.model.evidence else x.forecast(glasses)[0].centre)) or 1.0
            for x in self.properties
        ]


@dataclass(frozen=True, eq=False)
class Solution:
    """The grams of each material, or else the `conflict` that leaves no recipe."""

    masses: np.ndarray | None = None
    conflict: str = ""


def solve(problem: Problem, glass_mass: float, weigh_to: float, seed: int) -> Solution:
    """Return the best recipe in whole multiples of `weigh_to`. It is the rounded recipe that meets the constraints."""
    polytope, rng = problem.polytope, np.random.default_rng(seed)
    direction = np.eye(len(problem.materials))[0]
    if polytope.farthest(direction) is None:
        names = conflicting(polytope.names, lambda kept: polytope.only(kept).farthest(direction) is not None)
        advice = " An oxide that a model never saw may be listed in count_as_others." * (SOME_WASTE in names)
        return Solution(conflict=f"No mixture of these materials has {_all_of(names)}.{advice}")
    starts = polytope.sample(STARTS, rng)
    if problem.properties:
        found = maximise(polytope, problem.slacks, starts, rng)
    else:
        found = Found(np.array([polytope.farthest(direction)]), starts)
    if not found.feasible:
        return _conflict(problem, np.vstack([found.population[::10], starts[:300]]), rng)
    found = safest(polytope, problem.slacks, lambda shares: 1 - np.nanprod(problem.chances(shares), axis=1), found, rng)
    steps = weigh_to * np.array([material.retained for material in problem.materials]) / glass_mass
    counts = best_rounded(polytope, problem.slacks, found, steps, rng)
    if counts is None:
        return Solution(
            conflict=f"No recipe weighed to {weigh_to:g} g has {_all_of(problem.binding(found.best))}. "
            "Raise glass_mass, or lower weigh_to."
        )
    return Solution((counts * weigh_to).round(12))


def loading_curve(problem: Problem, loading: float, seed: int) -> dict[float, float]:
    """Return the highest loading found at each confidence, NaN where there is none. `loading` is that at its own."""
    varied = [x.model for x in problem.properties if x.model.uncertainty and x.confidence is None]
    rows = min((len(model.evidence.data) for model in varied if model.evidence), default=np.inf)
    levels = {level for level in CONFIDENCES if varied and 2 * (1 - level) * (rows + 1) >= 1}
    rng, curve, best = np.random.default_rng(seed), {}, np.nan
    starts = problem.polytope.sample(STARTS // 3, rng)
    for level in sorted({*levels, problem.confidence}, reverse=True):
        if level == problem.confidence:
            best = loading
        else:
            found = maximise(problem.polytope, replace(problem, confidence=level).slacks, starts, rng, SHORT_SEARCH)
            # A recipe that meets a higher confidence meets this one too.
            best = np.fmax(best, found.best[0] if found.feasible else np.nan)
        curve[level] = float(best)
    return dict(sorted(curve.items()))


def _conflict(problem: Problem, starts: np.ndarray, rng: np.random.Generator) -> Solution:
    def closest(names: list[str]) -> Found:
        relaxed = [name for name in problem.slack_names if name not in names]
        slacks = replace(problem, relaxed=relaxed).slacks
        return evolve(problem.polytope, slacks, starts, rng, SHORT_SEARCH, first_will_do=True)

    # The domains go first, since a conflict among the limits is the one that the user can act on.
    names = sorted(problem.slack_names, key=lambda name: not name.startswith("measured glasses"))
    conflict = conflicting(names, lambda kept: closest(kept).feasible)
    relaxed = replace(problem, relaxed=[name for name in names if name not in conflict])
    nearest = maximise(problem.polytope, relaxed.slacks, starts, rng).best
    tight = zip(problem.polytope.names, problem.tight_bounds(nearest), strict=True)
    bounds = "; ".join(name for name, binds in tight if binds)
    return Solution(
        conflict=f"No glass was found with {_all_of(conflict)}."
        + (f" The closest is held back by: {bounds}." if bounds else "")
        + " Relax one of these, lower the confidence, or offer other additives."
    )


def _all_of(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"all of: {'; '.join(names)}"
