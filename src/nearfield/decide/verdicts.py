"""Whether each row meets its limits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.decide.limits import CLAIMS, Forecast, Limit, doubt
from nearfield.model.model import ROWS_PER_BATCH, Model
from nearfield.validation.intervals import Claim

VERSIONS = 512
# A conformal probability is a ratio of counts, which may equal the confidence but for rounding.
_ROUNDING = 1e-12

Scatter = Callable[[slice], np.ndarray]
"""Returns, for some rows, the features of `VERSIONS` equally likely versions of each, one row after another."""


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


def obstacles(model: Model, requirement: Requirement) -> list[str]:
    """Return why this model can decide nothing about these limits, if there is a reason."""
    found = [text for limit in requirement.limits if (text := doubt(model, limit))]
    if model.evidence and not model.evidence.beats_constant:
        found.append(
            f"The model of {model.target.title} predicts no better than a constant. It needs more or better rows."
        )
    return found


def judge(
    model: Model, X: np.ndarray, in_domain: np.ndarray, requirement: Requirement, scatter: Scatter | None = None
) -> pd.DataFrame:
    """Return each row's `margin`, `probability` and `verdict`. With two limits, each gets its own three as well."""
    step = ROWS_PER_BATCH // (VERSIONS if scatter else 1)
    decidable, batches = not obstacles(model, requirement), []
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        nominal = scattered = Forecast.of(model, X[rows], model.estimate(X[rows]), requirement.claim)
        if scatter and not nominal.is_point:
            versions = scatter(rows)
            scattered = Forecast.of(model, versions, model.estimate(versions), requirement.claim, VERSIONS)
        groups = {f"_{limit.key}": [limit] for limit in requirement.limits if len(requirement.limits) > 1}
        columns: dict[str, np.ndarray] = {}
        for suffix, limits in (groups | {"": requirement.limits}).items():
            margin, probability, verdict = _decide(nominal, scattered, limits, requirement)
            verdict = np.where(in_domain[rows], verdict if decidable else "uncertain", "outside")
            columns |= {f"margin{suffix}": margin, f"probability{suffix}": probability, f"verdict{suffix}": verdict}
        batches.append(pd.DataFrame(columns))
    return pd.concat(batches, ignore_index=True)


def _decide(
    nominal: Forecast, scattered: Forecast, limits: list[Limit], requirement: Requirement
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """On a curved model, a row's versions can do better than the row. That must never help it to pass."""
    margins = [
        limit.side * (limit.value - limit.target.natural(forecast.bound(limit.side, requirement.confidence)))
        for limit in limits
        for forecast in (nominal, scattered)
    ]
    margin, exact = np.min(margins, axis=0), nominal.joint_probability(limits)
    probability = np.minimum(scattered.joint_probability(limits), np.maximum(exact, 0.5))
    passes = requirement.is_met(np.minimum(probability, exact)) & (margin >= 0)
    return margin, probability, np.select([passes, requirement.is_met(1 - probability)], ["pass", "fail"], "uncertain")
