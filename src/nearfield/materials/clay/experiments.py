"""Controlled comparisons on a study's own folds: what imputation adds, and what Kd and α add."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t

from nearfield.materials.clay.inputs import SORPTION
from nearfield.materials.clay.protocol import FEWEST_COMPLETE_ROWS, complete_rows
from nearfield.model.dataset import Dataset
from nearfield.model.predictor import Predictor
from nearfield.models.fitting import errors, fit_copy
from nearfield.parallel import run_tasks
from nearfield.study.cross_validation import fit_fold, gather
from nearfield.study.response import FEWEST_ROWS
from nearfield.study.result import Study
from nearfield.validation.scores import scores

ARMS = ["complete rows only (Dataset II)", "all rows, gaps left to the trees", "all rows, gaps imputed (Dataset III)"]


@dataclass(frozen=True)
class Arms:
    """`scores` has a row per arm. `changes` has what the extra rows did to the MAE, then what imputing them did."""

    scores: pd.DataFrame
    changes: pd.DataFrame
    test_rows: int


def three_arms(study: Study, model: Any) -> Arms | None:
    """Fit `model` three ways in each fold, and score all three on that fold's complete rows.

    Return None if the table has no gaps, or too few complete rows.
    """
    data, complete = study.data, complete_rows(study.data)
    usable = [
        (train, test[complete[test]], predictor)
        for (train, test), predictor in zip(study.folds, study.fold_predictors, strict=True)
        if complete[test].any() and complete[train].sum() >= FEWEST_ROWS
    ]
    if complete.all() or sum(len(test) for _, test, _ in usable) < FEWEST_COMPLETE_ROWS:
        return None
    tasks = [(model, data, train, test, Predictor(fitted.steps, None)) for train, test, fitted in usable]
    predicted = np.hstack(run_tasks(_arm_predictions, tasks, "Testing imputation"))
    rows = np.concatenate([test for _, test, _ in usable])
    tested, groups = data.take(rows), study.evidence.groups[rows]
    table = [{"training rows": arm} | _scores(tested, values) for arm, values in zip(ARMS, predicted, strict=True)]
    misses = np.abs(errors(tested.y, predicted, tested.censoring))
    steps = {"adding the rows with gaps": misses[1] - misses[0], "imputing their gaps": misses[2] - misses[1]}
    changes = [{"step": step} | _mean_change(differences, groups) for step, differences in steps.items()]
    return Arms(pd.DataFrame(table), pd.DataFrame(changes), len(tested))


def without_sorption(study: Study) -> pd.DataFrame | None:
    """Return the chosen model's scores with Kd and α, and refitted without them; None if it has neither."""
    data, name = study.data, study.model.name
    sorption = np.isin(data.space.names, SORPTION)
    if not sorption.any() or sorption.all():
        return None
    blind, candidate = replace(data, X=np.where(sorption, np.nan, data.X)), {name: study.plan.candidates[name]}
    tasks = [(study.plan.steps, candidate, blind, study.evidence.groups, *fold) for fold in study.folds]
    held_out = gather(run_tasks(fit_fold, tasks, "Scoring without Kd and α"), study.folds)[name]
    both = {"with Kd and α": study.held_out[name], "without them": held_out}
    return pd.DataFrame([{"inputs": inputs} | _scores(data, predicted) for inputs, predicted in both.items()])


def _arm_predictions(model: Any, data: Dataset, train: np.ndarray, test: np.ndarray, imputing: Predictor) -> np.ndarray:
    arms = [data.take(train[complete_rows(data)[train]]), data.take(train), data.take(train)]
    arms[-1] = replace(arms[-1], X=imputing.prepare(arms[-1].X))
    return np.array([fit_copy(model, arm.X, arm.y).predict(data.X[test]) for arm in arms])


def _scores(data: Dataset, predicted: np.ndarray) -> dict[str, float]:
    score = scores(data.y, predicted, data.censoring)
    return {"R²": score["r2"], "MSE": score["rmse"] ** 2, "MAE": score["mae"]}


def _mean_change(differences: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """Return the mean and its 90% interval. Rows of one source err together, so sources are the units."""
    codes = np.unique(groups, return_inverse=True)[1]
    freedom, mean = int(codes.max()), float(differences.mean())
    reach = np.nan
    if freedom:
        variance = np.sum(np.bincount(codes, differences - mean) ** 2) * (freedom + 1) / freedom
        reach = t.ppf(0.95, freedom) * np.sqrt(variance) / len(differences)
    verdict = "helped" if mean + reach < 0 else "did harm" if mean - reach > 0 else "made no clear difference"
    return {"change in MAE": mean, "lower": mean - reach, "upper": mean + reach, "verdict": verdict}
