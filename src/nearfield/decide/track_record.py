"""What a requirement costs with this model, and how often its verdicts were wrong on rows that it had not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nearfield.decide.forecast import Forecast
from nearfield.decide.limits import CLAIMS, Limit, is_probability
from nearfield.decide.verdicts import Requirement
from nearfield.model.model import Evidence, Model
from nearfield.models.fitting import grouped_folds
from nearfield.study.cross_validation import HeldOut
from nearfield.study.pass_fail import meets_limit
from nearfield.validation.applicability import Applicability
from nearfield.validation.intervals import Claim, Intervals, reach

FOLDS = 5
ROWS_FOR_A_MEDIAN = 500


@dataclass(frozen=True)
class TrackRecord:
    """Counts of measured rows, each judged by a model, intervals and domain made without its group."""

    failing: int
    failing_passed: int
    good: int
    good_refused: int

    @property
    def passed(self) -> int:
        return self.failing_passed + self.good - self.good_refused

    def falls_short(self, confidence: float) -> bool:
        """Return whether more of the rows that passed had failed than the confidence allows."""
        return self.failing_passed > (1 - confidence) * self.passed


def effective_limits(model: Model, X: np.ndarray, requirement: Requirement) -> pd.DataFrame:
    """Return, for each limit, the prediction that just passes under each claim: the median over the rows X.

    `perfect_model` is what one measurement would need if the only error were the scatter of replicates.
    """
    X = X[:: len(X) // ROWS_FOR_A_MEDIAN + 1]
    distance, evidence = model.estimate(X).distance, model.evidence
    noise = evidence.noise if evidence and evidence.noise_freedom else np.nan
    return pd.DataFrame(
        {"limit": str(limit)}
        | {claim: _just_passing(model, X, distance, limit, requirement.confidence, claim) for claim in CLAIMS}
        | {"perfect_model": limit.target.natural(limit.modelled - limit.side * ndtri(requirement.confidence) * noise)}
        for limit in requirement.limits
        if not limit.formula
    )


def _just_passing(
    model: Model, X: np.ndarray, distance: np.ndarray, limit: Limit, confidence: float, claim: Claim
) -> float:
    if model.uncertainty is None:
        return np.nan
    centre, quantile = np.full(len(X), limit.modelled), reach(model.uncertainty, limit.side, confidence)
    # The error's scale depends on the prediction, so the answer is a fixed point. Half steps keep it from swinging.
    for _ in range(60):
        wanted = limit.modelled - limit.side * quantile * model.uncertainty.scale(X, centre, distance, claim)
        centre = (centre + wanted) / 2
    return float(limit.target.natural(np.median(centre)))


def _held_out_passes(evidence: Evidence, noise: float, requirement: Requirement) -> np.ndarray:
    """Return whether each measured row would have passed, had its group not been measured."""
    data, centre, distance = evidence.data, evidence.held_out, evidence.held_out_distance
    tested, passed = HeldOut(data, evidence.groups, centre, distance), np.zeros(len(data), bool)
    for train, test in grouped_folds(evidence.groups, FOLDS, seed=0):
        intervals = tested.intervals(train, noise)
        scale = intervals.scale(data.X[test], centre[test], distance[test], requirement.claim)
        probability = Forecast(centre[test, None], scale[:, None], intervals).joint_probability(requirement.limits)
        objections = Applicability.of(data.space, data.X[train], distance[train]).objections(
            data.X[test], distance[test]
        )
        passed[test] = requirement.is_met(probability) & (objections == "")
    return passed


def track_record(model: Model, requirement: Requirement) -> TrackRecord | None:
    """Compare held-out verdicts with the measurements. A bound that leaves the outcome open is not counted."""
    if model.evidence is None or not isinstance(model.uncertainty, Intervals):
        return None
    if is_probability(model.target) or any(limit.formula for limit in requirement.limits):
        return None
    data, passed = model.evidence.data, _held_out_passes(model.evidence, model.uncertainty.noise, requirement)
    outcomes = [meets_limit(x.side * data.y, x.side * data.censoring, x.side * x.modelled) for x in requirement.limits]
    good = np.all([meets & known for meets, known in outcomes], axis=0)
    failing = np.any([~meets & known for meets, known in outcomes], axis=0)
    return TrackRecord(*(int(rows.sum()) for rows in (failing, failing & passed, good, good & ~passed)))
