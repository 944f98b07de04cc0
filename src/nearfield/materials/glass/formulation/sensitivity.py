"""What the loading would be under other limits. Each figure is a search of its own, from the recipe that was found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from nearfield.decide.limits import Limit, read_limits
from nearfield.decide.optimise import NEGLIGIBLE, maximise
from nearfield.errors import InputError
from nearfield.materials.glass.formulation.problem import RecipeProblem
from nearfield.notices import report_progress
from nearfield.parallel import workers

CONFIDENCES = [0.5, 0.7, 0.8, 0.9, 0.95, 0.975]
# Generations of a search that starts beside its answer, and of one that may have far to go.
NEAR, FAR = 5, 20
# SLSQP cannot finish the search on a model that moves in steps, so evolution must.
ON_STEPS = 60
CURVE_POINTS = 9
LOADING = "loading (wt%)"


@dataclass(frozen=True)
class Dial:
    """A constraint that can be moved: its `value` now, and a `step` that an engineer might grant."""

    name: str
    value: float
    side: int
    step: float
    title: str
    limit: Limit | None = None


def dials(problem: RecipeProblem, glass: np.ndarray) -> dict[str, Dial]:
    """Return the constraints that have a value. That of a formula is what is added to it."""
    found = {}
    for item, spread in zip(problem.properties, problem.spreads, strict=True):
        for name, limit in item.limits_at(glass[None]).items():
            size = float(np.abs(limit.value).max())
            # A tenth of a temperature, or of a logarithm, has nothing to do with how much it varies.
            size = size if limit.target.transform != "none" or limit.formula else min(size or spread, spread)
            title = f"{item.name}, {limit.key}" + (f" beyond {limit.formula.text}" if limit.formula else "")
            title += f" ({limit.unit})" if limit.unit else ""
            found[name] = Dial(name, 0.0 if limit.formula else limit.value, limit.side, _step(size), title, limit)
    for bound in problem.bounds:
        title = re.sub(r"(at least|at most) \S+ ?(\S+%)?", lambda x: f"{x[1]} ({x[2]})" if x[2] else x[1], bound.name)
        if bound.name in problem.polytope.names and not bound.name.startswith("no "):
            found[bound.name] = Dial(bound.name, bound.value, bound.side, min(_step(abs(bound.value)), 1.0), title)
    return found


def find_dial(known: dict[str, Dial], words: str) -> Dial:
    """Return the constraint that some words of its name pick out, such as "viscosity max"."""
    wanted = re.sub(r"\bmin\b", "least", re.sub(r"\bmax\b", "most", words.casefold())).split()
    found = [name for name in known if all(word in name.casefold() for word in wanted)]
    for preferred in (
        lambda name: "(domain of" not in name,
        lambda name: name.casefold().startswith(f"{wanted[0]} at "),
    ):
        found = list(filter(preferred, found)) or found if wanted else []
    if len(found) != 1:
        names = found or [name for name in known if "(domain of" not in name]
        fault = "could mean any of" if found else "is none of"
        raise InputError(f'`curve`: "{words}" {fault}: {"; ".join(names)}. Give words of one, and min or max.')
    return known[found[0]]


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """`leads` are the solution's, and `loading` is that of its recipe as weighed."""

    problem: RecipeProblem
    leads: np.ndarray
    loading: float
    seed: int

    @property
    def dials(self) -> dict[str, Dial]:
        return dials(self.problem, self.leads[0] @ self.problem.compositions)

    def gains(self, binding: list[str]) -> pd.DataFrame:
        """Return the points of loading gained by easing each constraint by a step, and by dropping it."""
        rows, known = [], self.dials
        base = self._best(self.problem, self.leads, NEAR)
        leads = np.vstack([base, self.leads])
        for done, name in enumerate(binding):
            report_progress("Relaxing each binding constraint", done + 1, len(binding))
            dial, row, eased = known.get(name), {"constraint": name, "relaxed to": "", "gain (wt%)": np.nan}, base
            if dial:
                eased = self._best(self._eased(name, dial.step), leads, NEAR)
                row |= {"relaxed to": _moved(dial), "gain (wt%)": _points(eased[0] - base[0])}
            if not dial or eased[0] - base[0] > NEGLIGIBLE:
                eased = self._best(self._eased(name, np.inf), np.vstack([eased, leads]), NEAR)
            rows.append(row | {"gain without it (wt%)": _points(eased[0] - base[0])})
        table = pd.DataFrame(rows, columns=["constraint", "relaxed to", "gain (wt%)", "gain without it (wt%)"])
        return table.sort_values("gain without it (wt%)", ascending=False, kind="stable", ignore_index=True)

    def against_limit(self, dial: Dial, ends: Sequence[float | str] | None = None) -> pd.DataFrame:
        """Return the highest loading found at several values of one limit, NaN where there is no recipe."""
        values = dial.value + dial.side * dial.step * np.array([-4, -2, -1, 0, 1, 2, 4, 6, 8])
        if ends is not None:
            first, last = (_value(dial, end) for end in ends)
            values = np.union1d(np.linspace(first, last, CURVE_POINTS), dial.value)
        if dial.limit is None or not (dial.limit.formula or dial.limit.target.transform == "none"):
            values = values[(values > 0) | (values == dial.value) | (dial.value < 0)]
        amounts = np.unique((dial.side * (values - dial.value)).round(12))
        loadings = self._loosening([self._eased(dial.name, amount) if amount else None for amount in amounts])
        curve = pd.DataFrame(
            {dial.title: dial.value + dial.side * amounts, LOADING: 100 * loadings, "as stated": amounts == 0}
        )
        return curve.sort_values(dial.title, ignore_index=True)

    def against_confidence(self) -> dict[float, float]:
        """Return the highest loading found at each confidence, NaN where there is no recipe."""
        problem = self.problem
        varied = [x.model for x in problem.properties if x.model.uncertainty and not x.own_confidence]
        rows = min((len(model.evidence.data) for model in varied if model.evidence), default=np.inf)
        levels = {level for level in CONFIDENCES if varied and 2 * (1 - level) * (rows + 1) >= 1}
        ordered = sorted({*levels, problem.confidence}, reverse=True)
        problems = [None if level == problem.confidence else replace(problem, confidence=level) for level in ordered]
        return dict(sorted(zip(ordered, self._loosening(problems).tolist(), strict=True)))

    def _loosening(self, problems: list[RecipeProblem | None]) -> np.ndarray:
        """Each problem is looser than the one before, whose recipe therefore meets it too. None is the stated one."""
        loadings, leads = [], self.leads
        for done, problem in enumerate(problems):
            report_progress("Searching along a curve", done + 1, len(problems))
            best = np.array([self.loading]) if problem is None else self._best(problem, leads, FAR)
            leads = np.vstack([best, leads]) if problem and not np.isnan(best[0]) else leads
            loadings.append(best[0])
        return np.fmax.accumulate(loadings)

    @cached_property
    def _has_steps(self) -> bool:
        """Whether a prediction jumps, as those of trees do, on the way from the recipe to another mixture."""
        way = np.linspace(self.leads[0], self.leads[-1], 200) @ self.problem.compositions
        moves = (np.diff(item.forecast(way)[1].centre) for item in self.problem.properties)
        return any(np.abs(np.diff(x)).max() > 0.5 * np.abs(x).mean() for x in moves)

    def _eased(self, name: str, amount: float) -> RecipeProblem:
        return replace(self.problem, eased={name: amount})

    def _best(self, problem: RecipeProblem, leads: np.ndarray, generations: int) -> np.ndarray:
        """Return the best mixture found, or NaNs."""
        rng, none = np.random.default_rng(self.seed), np.full(leads.shape[1], np.nan)
        same_bounds = np.array_equal(problem.polytope.rows, self.problem.polytope.rows)
        polytope = self.problem.polytope if same_bounds else problem.polytope
        if (corner := polytope.farthest(np.eye(len(none))[0])) is None or not problem.properties:
            return none if corner is None else corner
        starts = np.vstack([leads[polytope.holds(leads)], corner])
        generations = ON_STEPS if self._has_steps else generations
        if generations > NEAR:
            starts = np.vstack([starts, polytope.blends(300, rng)])
        with workers(1):
            found = maximise(polytope, problem.slacks, starts, rng, generations)
        return found.best if found.feasible else none


def _step(size: float) -> float:
    """About a tenth, as 1, 2 or 5 times a power of ten."""
    power = 10.0 ** np.floor(np.log10((size or 1.0) / 10))
    return float(min((factor * power for factor in (1, 2, 5, 10)), key=lambda x: abs(np.log(10 * x / (size or 1.0)))))


def _points(share: float) -> float:
    return round(100 * max(share, 0.0), 3)


def _moved(dial: Dial) -> str:
    if dial.limit and dial.limit.formula:
        return f"{dial.limit.formula.text} {'+' if dial.side > 0 else '-'} {dial.step:g}"
    return f"{dial.value + dial.side * dial.step:.4g} {dial.limit.unit if dial.limit else ''}".strip()


def _value(dial: Dial, end: float | str) -> float:
    if dial.limit and not dial.limit.formula:
        return read_limits(dial.limit.target, end, None)[0].value
    try:
        return float(end)
    except ValueError:
        raise InputError(f'`curve`: "{end}" is not a number. Write it like "B2O3 max=10:14".') from None
