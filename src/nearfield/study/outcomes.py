"""The study of a result that is yes or no: a calibrated probability, scored on groups that it had not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.model import Evidence, Model
from nearfield.models import Encoded, GaussianProcess
from nearfield.models.calibrated import Calibrated, LogOdds
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import Folds
from nearfield.parallel import run_tasks
from nearfield.study.cross_validation import fit_fold, fold_distances, gather
from nearfield.study.result import TargetStudy
from nearfield.study.sentences import extent, newcomer, row_warnings, source_warnings
from nearfield.study.settings import Settings
from nearfield.study.split import split
from nearfield.validation.applicability import Applicability
from nearfield.validation.log_odds import LogOddsErrors
from nearfield.validation.neighbours import Neighbours

BANDS = [0, 0.05, 0.2, 0.5, 0.8, 0.95, 1]
# A one-sided test at 5%.
SKILL_IN_STANDARD_ERRORS = 1.645


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeStudy(TargetStudy):
    """`model` gives the probability of a yes."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        data, chance = self.data, expit(self.evidence.held_out)
        rows = pd.DataFrame({"row": data.rows, "label": data.labels, "yes": data.y > 0, "probability": chance})
        return super().tables | {"calibration": _calibration(rows), "held_out": rows}


def outcome_candidates(space: FeatureSpace, names: list[str] | None, seed: int) -> dict[str, Calibrated]:
    """`pqm` is the glass paper's logistic model, and `gpr` its Gaussian process on the outcomes as ±1."""
    scorers = {
        "linear": Encoded(LogOdds(quadratic=False), space),
        "pqm": Encoded(LogOdds(quadratic=True), space),
        "gpr": Encoded(GaussianProcess(kernel="linear+rbf"), space),
    }
    known = {"auto": Calibrated(scorers, seed)} | {name: Calibrated({name: x}, seed) for name, x in scorers.items()}
    for name in names or []:
        if name.lower() not in known:
            raise InputError(f'`models`: there is no model "{name}" of a yes or no. Choose from: {", ".join(known)}.')
    return {name.lower(): known[name.lower()] for name in names or ["auto", "pqm"]}


def validate_outcomes(material: str, data: Dataset, steps: list[Any], settings: Settings) -> OutcomeStudy:
    """`data.y` is above 0 for a yes. The least log loss chooses among the models that were asked for."""
    rows, everything = data.without_report(), np.arange(len(data))
    candidates = outcome_candidates(data.space, settings.models, settings.seed)
    groups, kind, folds = split(rows, settings.folds, settings.seed)
    splits = [(everything, everything[:0]), *folds]
    final, *fits = run_tasks(fit_fold, [(steps, candidates, rows, groups, *x) for x in splits], "Fitting")
    distance = np.empty(len(data))
    for train, test in folds:
        distance[test] = fold_distances(rows, train, test)
    yes, held_out = data.y > 0, gather(fits, folds) | {"constant": _overall_log_odds(data.y > 0, folds)}
    scores = pd.DataFrame({"model": name} | _scores(yes, log_odds) for name, log_odds in held_out.items())
    best = str(scores.set_index("model")["log_loss"].drop("constant").idxmin()) if settings.models else "auto"
    skill = _has_skill(_losses(yes, held_out["constant"]) - _losses(yes, held_out[best]), groups)
    evidence = Evidence(
        rows, Neighbours.of(data.space, data.X), groups, kind == "sources", held_out[best], distance, np.nan, 0, skill
    )
    refitted = np.array([fit.predictors[best].predict(data.X) for fit in fits])
    model = Model(
        name=best,
        domain=material,
        reader=data.reader,
        target=data.target,
        predictor=final.predictors[best],
        applicability=Applicability.of(data.space, data.X, distance),
        uncertainty=LogOddsErrors.of(final.predictors[best].predict(data.X), refitted, distance),
        evidence=evidence,
        simulated=bool(settings.simulated),
        settings=settings.shared(),
    )
    study = OutcomeStudy(settings, data, model, evidence, scores, kind, [fit.predictors[best] for fit in fits])
    warnings = [*data.warnings, *source_warnings(groups, kind, settings), *row_warnings(data)]
    return replace(study, sentences=_summary(study), warnings=warnings)


def _summary(study: OutcomeStudy) -> list[str]:
    data, scores, noun = study.data, study.scores.set_index("model"), study.settings.SAMPLES
    best, constant, name = scores.loc[study.model.name], scores.loc["constant"], data.target.name
    sentences = [
        f"From {extent(data, study.evidence.groups, study.kind, noun)}, {name} is called rightly {best['right']:.0%} "
        f"of the time, for {newcomer(study.kind, noun)}, against {constant['right']:.0%} for guessing the commoner "
        "outcome.",
        f"It is yes in {int((data.y > 0).sum()):,} rows, and the model gives its {data.target.unit}. The Brier score "
        f"is {best['brier']:.3f}, against {constant['brier']:.3f} for the overall rate; 0 would be perfect.",
    ]
    useless = f"No model predicts {name} clearly better than its overall rate, so do not decide by this one."
    return sentences if study.evidence.beats_constant else [useless, *sentences]


def _overall_log_odds(yes: np.ndarray, folds: Folds) -> np.ndarray:
    log_odds = np.empty(len(yes))
    for train, test in folds:
        log_odds[test] = logit((yes[train].sum() + 1) / (len(train) + 2))
    return log_odds


def _losses(yes: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(yes, -log_odds, log_odds))


def _scores(yes: np.ndarray, log_odds: np.ndarray) -> dict[str, float]:
    return {
        "right": float(np.mean((log_odds > 0) == yes)),
        "brier": float(np.mean((expit(log_odds) - yes) ** 2)),
        "log_loss": float(_losses(yes, log_odds).mean()),
    }


def _has_skill(gains: np.ndarray, groups: np.ndarray) -> bool:
    """Rows of one group err together, so the standard error is that of the groups' sums."""
    spread = np.bincount(np.unique(groups, return_inverse=True)[1], gains - gains.mean())
    return bool(gains.sum() > SKILL_IN_STANDARD_ERRORS * np.sqrt(np.sum(spread**2)))


def _calibration(rows: pd.DataFrame) -> pd.DataFrame:
    """Return how often it was yes in each band of the predicted probability, with Jeffreys's 90% interval."""
    from scipy.stats import beta

    bands = rows.groupby(pd.cut(rows["probability"], BANDS, include_lowest=True), observed=True)
    table = bands.agg(
        predicted=("probability", "mean"), rows=("yes", "size"), yes=("yes", "sum"), observed=("yes", "mean")
    )
    lower, upper = beta.interval(0.9, table["yes"] + 0.5, table["rows"] - table["yes"] + 0.5)
    return table.assign(
        lower=np.minimum(lower, table["observed"]), upper=np.maximum(upper, table["observed"])
    ).reset_index(drop=True)
