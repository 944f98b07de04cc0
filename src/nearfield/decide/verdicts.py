"""Whether each row meets its limits."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from nearfield.decide.forecast import Forecast
from nearfield.decide.limits import CLAIMS, Formula, Limit
from nearfield.model.model import ROWS_PER_BATCH, Estimate, Model
from nearfield.validation.intervals import Claim

VERSIONS = 512
VERDICTS = ("pass", "fail", "uncertain", "outside")
# A conformal probability is a ratio of counts, which may equal the confidence but for rounding.
_ROUNDING = 1e-12


class Scatter(Protocol):
    """`VERSIONS` equally likely versions of each of some rows, one row after another."""

    def __call__(self, rows: slice) -> np.ndarray:
        """Return their features."""
        ...

    def values(self, formula: Formula, rows: slice) -> np.ndarray: ...


@dataclass(frozen=True)
class Requirement:
    limits: list[Limit]
    confidence: float
    claim: Claim

    def __str__(self) -> str:
        return " and ".join(map(str, self.limits))

    @property
    def assurance(self) -> str:
        return f"{CLAIMS[self.claim]} at {100 * self.confidence:g}% confidence"

    def is_met(self, probability: np.ndarray) -> np.ndarray:
        return probability >= self.confidence - _ROUNDING


def lacks_skill(model: Model) -> str:
    """Return why this model can decide nothing, or an empty string."""
    if model.evidence and not model.evidence.beats_constant:
        return f"The model of {model.target.title} predicts no better than a constant. It needs more or better rows."
    return ""


def judge(
    model: Model,
    X: np.ndarray,
    in_domain: np.ndarray,
    requirement: Requirement,
    scatter: Scatter | None = None,
    estimate: Estimate | None = None,
) -> pd.DataFrame:
    """Return each row's `margin`, `probability` and `verdict`. With two limits, each gets its own three as well."""
    step, batches = ROWS_PER_BATCH // (VERSIONS if scatter else 1), []
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        known = Estimate(*(values[rows] for values in vars(estimate).values())) if estimate else model.estimate(X[rows])
        nominal = scattered = Forecast.of(model, X[rows], known, requirement.claim)
        if scatter and not nominal.is_point:
            versions = scatter(rows)
            scattered = Forecast.of(model, versions, model.estimate(versions), requirement.claim, VERSIONS)
        tests = []
        for limit in requirement.limits:
            limit, forecast = limit.at(limit.value[rows]) if limit.formula else limit, scattered
            if scatter and limit.formula and scattered is not nominal:
                # A version's own limit is higher by so much, which is as if its value were lower by as much.
                own = limit.at(scatter.values(limit.formula, rows)).modelled.reshape(-1, VERSIONS)
                forecast = replace(scattered, centre=scattered.centre - own + limit.modelled[:, None])
            tests.append((limit, forecast))
        groups = {f"_{limit.key}": [(limit, forecast)] for limit, forecast in tests if len(tests) > 1}
        columns: dict[str, np.ndarray] = {}
        for suffix, group in (groups | {"": tests}).items():
            margin, probability, verdict = _decide(nominal, group, requirement)
            verdict = np.where(in_domain[rows], "uncertain" if lacks_skill(model) else verdict, "outside")
            columns |= {f"margin{suffix}": margin, f"probability{suffix}": probability, f"verdict{suffix}": verdict}
        batches.append(pd.DataFrame(columns))
    return pd.concat(batches, ignore_index=True)


def worst(verdicts: list[np.ndarray]) -> np.ndarray:
    """Return the verdict on meeting several limits: one sure failure settles it, and a pass needs them all.

    >>> worst([np.array(["pass", "pass", "outside"]), np.array(["pass", "uncertain", "fail"])]).tolist()
    ['pass', 'uncertain', 'fail']
    """
    order = ["fail", "outside", "uncertain"]
    return np.select([np.any([each == word for each in verdicts], axis=0) for word in order], order, "pass")


def tally(verdicts: np.ndarray | pd.Series) -> str:
    return ", ".join(f"{(verdicts == word).sum()} {word}" for word in VERDICTS)


def _decide(
    nominal: Forecast, tests: list[tuple[Limit, Forecast]], requirement: Requirement
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """On a curved model, a row's versions can do better than the row. That must never help it to pass."""
    margins = [
        limit.side * (limit.value - limit.target.natural(forecast.bound(limit.side, requirement.confidence)))
        for limit, scattered in tests
        for forecast in (nominal, scattered)
    ]
    margin, exact = np.min(margins, axis=0), nominal.joint_probability([limit for limit, _ in tests])
    missed = np.sum([1 - scattered.probability(limit) for limit, scattered in tests], axis=0)
    probability = np.minimum(np.maximum(1 - missed, 0), np.maximum(exact, 0.5))
    passes = requirement.is_met(np.minimum(probability, exact)) & (margin >= 0)
    return margin, probability, np.select([passes, requirement.is_met(1 - probability)], ["pass", "fail"], "uncertain")
