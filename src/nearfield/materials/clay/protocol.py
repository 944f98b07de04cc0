"""The bentonite paper's protocol: screen, impute, screen again, then tune and score each model on both datasets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from nearfield.curation.imputation import Imputer, imputation_models
from nearfield.curation.mahalanobis import Screening, model_scale, screen
from nearfield.errors import InputError
from nearfield.model.dataset import Dataset
from nearfield.model.predictor import Predictor
from nearfield.models.encoded import Encoded
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import Folds, fit_copy, grouped_folds, take_facts
from nearfield.notices import report_progress
from nearfield.parallel import run_tasks
from nearfield.study.diagnostics import Parity
from nearfield.validation.scores import scores
from nearfield.validation.swarm import tune

COMPLETE, IMPUTED = "Dataset II", "Dataset III"
DEFAULT_BUDGET = 60
FEWEST_COMPLETE_ROWS = 30
TEST_PARTS = 5  # one part in five is held out


@dataclass(frozen=True)
class Curated:
    """`kept` has the rows of the last of the `datasets`, with their gaps still open."""

    kept: Dataset
    datasets: dict[str, Dataset]
    screenings: dict[str, Screening]
    imputer: Imputer


@dataclass(frozen=True)
class Version:
    """One dataset, with models fitted on it."""

    data: Dataset
    predictors: dict[str, Predictor]


@dataclass(frozen=True)
class Trial:
    """One model, tuned on one dataset. `scores` has a row per fold and part, and `parity` is the first fold's."""

    dataset: str
    model: str
    estimator: Any
    params: dict[str, Any]
    history: np.ndarray
    seconds: float
    scores: pd.DataFrame
    parity: Parity


def complete_rows(data: Dataset) -> np.ndarray:
    return ~np.isnan(data.X[:, data.space.columns("number")]).any(axis=1)


def imputed_column(data: Dataset) -> int:
    """Return the column whose imputation is studied: pH, as in the paper, or else the one with the most gaps."""
    gaps = {column: int(np.isnan(data.X[:, column]).sum()) for column in data.space.columns("number")}
    return int(max(gaps, key=lambda column: (gaps[column] > 0 and data.space.names[column] == "pH", gaps[column])))


def curate(data: Dataset, cutoff: float, folds: int, budget: int, seed: int) -> Curated:
    """Screen the complete rows (Dataset II), fill the others from them, and screen all together (Dataset III)."""
    complete = complete_rows(data)
    if complete.sum() < FEWEST_COMPLETE_ROWS:
        gappiest = data.space.names[int(np.isnan(data.X).sum(axis=0).argmax())]
        raise InputError(
            f"`paper` needs {FEWEST_COMPLETE_ROWS} rows without gaps, and {complete.sum()} have none. "
            f"Leave out `paper`, or name fewer `features`: {gappiest} has the most gaps."
        )
    screenings = {COMPLETE: screen(data.space, data.X[complete], cutoff)}
    reasons = np.full(len(data), "", dtype=object)
    reasons[complete] = screenings[COMPLETE].reasons
    data = _dropping(data, reasons, "before imputing")
    datasets = {COMPLETE: data.take(complete_rows(data))}
    if complete.all():
        return Curated(data, datasets, screenings, Imputer(data.space).fit(data.X))
    models = _tuned_imputers(data, datasets[COMPLETE], folds, budget, seed)
    imputer = Imputer(data.space, models, folds, seed).fit(data.X)
    filled = imputer.transform(data.X)
    screenings[IMPUTED] = screen(data.space, filled, cutoff)
    kept = _dropping(data, screenings[IMPUTED].reasons, "after imputing")
    datasets[IMPUTED] = replace(kept, X=filled[~screenings[IMPUTED].outlying])
    return Curated(kept, datasets, screenings, imputer)


def run_trials(datasets: dict[str, Dataset], models: dict[str, Any], folds: int, budget: int, seed: int) -> list[Trial]:
    """Tune each model on random folds of 80% of each dataset, and score it there and on the other 20%."""
    trials: list[Trial] = []
    for dataset, data in datasets.items():
        rest, test = grouped_folds(np.arange(len(data)), TEST_PARTS, seed)[0]
        inner = [(rest[train], rest[held]) for train, held in grouped_folds(rest, folds, seed)]
        for name, model in models.items():
            report_progress(f"Tuning {name} on {dataset} ({len(trials) + 1} of {len(datasets) * len(models)})")
            tuning = tune(model, data.X, data.y, inner, budget, seed, censoring=data.censoring)
            fitted, scored, parity = _assess(tuning.estimator, data, inner, rest, test)
            trials.append(Trial(dataset, name, fitted, tuning.params, tuning.history, tuning.seconds, scored, parity))
    return trials


def _assess(
    estimator: Any, data: Dataset, folds: Folds, rest: np.ndarray, test: np.ndarray
) -> tuple[Any, pd.DataFrame, Parity]:
    """Return the model fitted on `rest`, each fold's scores, and the first fold's predictions with its test scores."""
    fitted, *fold_models = run_tasks(_fit, [(estimator, data, rows) for rows in [rest, *(train for train, _ in folds)]])
    splits = [{"training": train, "validation": held, "test": test} for train, held in folds]
    predictions, rows = [model.predict(data.X) for model in fold_models], []
    for fold, (split, predicted) in enumerate(zip(splits, predictions, strict=True), 1):
        for part, chosen in split.items():
            score = scores(data.y[chosen], predicted[chosen], data.censoring[chosen])
            rows.append({"fold": fold, "part": part, "R2": score["r2"], "MSE": score["rmse"] ** 2})
    parts = {part: Parity.of(data.take(chosen), predictions[0][chosen]) for part, chosen in splits[0].items()}
    points = pd.concat([parity.points.assign(part=part) for part, parity in parts.items()], ignore_index=True)
    return fitted, pd.DataFrame(rows), parts["test"]._replace(points=points)


def _fit(estimator: Any, data: Dataset, rows: np.ndarray) -> Any:
    return fit_copy(estimator, data.X[rows], data.y[rows], **take_facts(rows, {"censoring": data.censoring}))


def _dropping(data: Dataset, reasons: np.ndarray, stage: str) -> Dataset:
    if np.mean(reasons != "") > 0.5:
        raise InputError(f"`cutoff` would drop most rows {stage}. It is a distance, not its square; the paper's is 8.")
    return data.noting("dropped", np.array([reason and f"{reason}, {stage}" for reason in reasons]))


def _tuned_imputers(data: Dataset, complete: Dataset, folds: int, budget: int, seed: int) -> dict[str, Any]:
    """Tune the four regressors on Dataset I: the complete rows, with the imputed column as the target."""
    column = imputed_column(data)
    features = data.space.features
    others = FeatureSpace(features[:column] + features[column + 1 :])
    values = model_scale(FeatureSpace([features[column]]), complete.X[:, [column]]).to_numpy().ravel()
    inputs, splits = np.delete(complete.X, column, axis=1), grouped_folds(np.arange(len(complete)), folds, seed)
    tuned = {}
    for name, model in imputation_models(seed).items():
        report_progress(f"Tuning {name} to impute {features[column].name}")
        tuned[name] = tune(Encoded(model, others), inputs, values, splits, budget, seed).estimator.estimator
    return tuned


def score_table(trials: list[Trial]) -> pd.DataFrame:
    """Return each fold's scores, for every dataset, model and part."""
    return pd.concat([x.scores.assign(dataset=x.dataset, model=x.model) for x in trials], ignore_index=True)


def score_summary(trials: list[Trial]) -> pd.DataFrame:
    """Return the means and standard deviations over the folds."""
    grouped = score_table(trials).groupby(["part", "dataset", "model"], sort=False)
    return grouped.agg(R2=("R2", "mean"), R2_sd=("R2", "std"), MSE=("MSE", "mean"), MSE_sd=("MSE", "std")).reset_index()


def ranking(trials: list[Trial]) -> list[Trial]:
    """Return the last dataset's trials, best first on the validation rows. The test rows choose nothing."""
    last = [trial for trial in trials if trial.dataset == trials[-1].dataset]
    return sorted(last, key=lambda trial: trial.scores.query("part == 'validation'")["MSE"].mean())


def statistics(datasets: dict[str, Dataset]) -> pd.DataFrame:
    """Return the statistics of each dataset's inputs and target, on the scales that models see."""
    tables = []
    for name, data in datasets.items():
        values = model_scale(data.space, data.X).assign(**{data.target.modelled_title: data.y})
        table = values.agg(["count", "min", "max", "mean", "std", "skew"]).T.rename_axis("quantity").reset_index()
        tables.append(table.astype({"count": int}).assign(dataset=name)[["dataset", *table.columns]])
    return pd.concat(tables, ignore_index=True)
