"""The explanations that need further fits: refits on folds, and how the model extrapolates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nearfield.explain.overfitting import Sweep, illustration, sweep_noise
from nearfield.explain.samples import random_rows
from nearfield.model.model import Evidence, Model
from nearfield.model.predictor import Predictor
from nearfield.models.fitting import errors
from nearfield.parallel import run_tasks
from nearfield.study.cross_validation import fit_fold
from nearfield.study.response import FEWEST_ROWS
from nearfield.study.split import split
from nearfield.validation.extremes import extreme_splits

MOST_REFITTED_ROWS = 2000
MOST_SWEPT_ROWS = 700


@dataclass(frozen=True)
class Extrapolation:
    """`extremes` has the errors of the model and its members on held-out extremes, from `rows` rows.

    The `sweep` is of `swept_rows` measured rows, and comes with its simulated `illustration`. Both are None if there
    are too few rows, or if no sweep was asked for.
    """

    extremes: pd.DataFrame
    rows: int
    sweep: Sweep | None = None
    swept_rows: int = 0
    illustration: tuple[pd.DataFrame, pd.DataFrame] | None = None


def refit_on_folds(model: Model, evidence: Evidence) -> list[Predictor]:
    """Fit a saved model again without each fold, as its study did."""
    data = evidence.data.take(random_rows(len(evidence.data), MOST_REFITTED_ROWS))
    groups, _, folds = split(data, model.settings.get("folds", 5), model.settings.get("seed", 0))
    recipe = (model.predictor.steps, {model.name: model.predictor.estimator}, data, groups)
    fits = run_tasks(fit_fold, [(*recipe, train, train[:0]) for train, _ in folds], "Refitting on folds")
    return [fit.predictors[model.name] for fit in fits]


def extrapolation(model: Model, evidence: Evidence, seed: int, with_sweep: bool) -> Extrapolation:
    """Fit the model again without the extremes, and sweep the noise level of a Gaussian process on its table."""
    rows = random_rows(len(evidence.data), MOST_REFITTED_ROWS)
    data = evidence.data.take(rows)
    prepared = model.predictor.prepare(data.X)
    splits = extreme_splits(data.space, prepared, data.y)
    recipe = (model.predictor.steps, {model.name: model.predictor.estimator}, data, evidence.groups[rows])
    fits = run_tasks(fit_fold, [(*recipe, *x) for x in splits.values()], "Holding out the extremes")
    table = []
    for (name, (train, test)), fit in zip(splits.items(), fits, strict=True):
        predictions = fit.predicted | {
            f"{model.name}, on the study's folds": evidence.held_out[rows][test],
            "constant": np.full(len(test), np.median(data.y[train])),
        }
        for label, predicted in predictions.items():
            error = errors(data.y[test], predicted, data.censoring[test])
            table.append((name, len(test), label, np.sqrt(np.mean(error**2)), np.abs(error).mean()))
    measured = np.flatnonzero(data.censoring == 0)
    swept = measured[random_rows(len(measured), MOST_SWEPT_ROWS)]
    extremes = pd.DataFrame(table, columns=["held out", "rows", "model", "RMSE", "MAE"])
    if not with_sweep or len(np.unique(data.replicates[swept])) < FEWEST_ROWS:
        return Extrapolation(extremes, len(data))
    sweep = sweep_noise(data.space, prepared[swept], data.y[swept], seed)
    return Extrapolation(extremes, len(data), sweep, len(swept), illustration())
