"""The glass paper's protocol: repeated stratified hold-out, with a grid search inside each repeat."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid

from nearfield.errors import InputError
from nearfield.models.encoded import Encoded
from nearfield.models.fitting import errors, fit_copy
from nearfield.models.network import NeuralNetwork, fit_together
from nearfield.parallel import run_tasks
from nearfield.validation.lack_of_fit import lack_of_fit
from nearfield.validation.scores import scores

HELD_OUT_SHARE = 0.15
FEWEST_ROWS = 12
JOBS_PER_TASK = 30

# A candidate's name, its settings, and the rows to fit it on.
Job = tuple[str, dict[str, Any], np.ndarray]


@dataclass(frozen=True)
class Holdout:
    """The paper's Table 1 (a row per model), and the first repeat's test rows and predictions (its Fig. 4).

    `params` holds each model's most often chosen settings, and `estimators` the unfitted models with them.
    """

    table: pd.DataFrame
    params: dict[str, dict[str, Any]]
    estimators: dict[str, Any]
    test_rows: np.ndarray
    test_predictions: dict[str, np.ndarray]


def repeated_holdout(
    candidates: dict[str, Any],
    grids: dict[str, dict[str, list[Any]]],
    X: np.ndarray,
    y: np.ndarray,
    replicates: np.ndarray,
    censoring: np.ndarray | None = None,
    seed: int = 0,
    repeats: int = 10,
) -> Holdout:
    """Score each candidate on 15% of the rows, at the settings in its grid that do best on 15% of the rest.

    Each repeat chooses its own settings, since one repeat's test rows are another's training rows. The grid of an
    `Encoded` candidate names the settings of the estimator inside. The lack-of-fit test is of one fit to all rows.
    """
    if len(y) < FEWEST_ROWS:
        raise InputError(f"The paper's hold-out needs at least {FEWEST_ROWS} rows, not {len(y)}. Leave out `paper`.")
    sides = np.zeros(len(y), int) if censoring is None else censoring
    rng = np.random.default_rng(seed)
    splits = [stratified_split(np.arange(len(y)), y, rng) for _ in range(repeats)]
    inner = [stratified_split(train, y, rng) for train, _ in splits]

    options = {name: list(ParameterGrid(grids.get(name, {}))) for name in candidates}
    searched = [name for name in candidates if len(options[name]) > 1]
    jobs = [(name, params, rows) for name in searched for rows, _ in inner for params in options[name]]
    outcomes = iter(_run(candidates, jobs, X, y, sides, "Grid search"))
    choices = {name: np.zeros(repeats, int) for name in candidates}
    for name in searched:
        for repeat, (_, rows) in enumerate(inner):
            misses = [errors(y[rows], next(outcomes)[0][rows], sides[rows]) for _ in options[name]]
            choices[name][repeat] = np.square(misses).sum(axis=1).argmin()
    params = {name: options[name][np.bincount(choices[name]).argmax()] for name in candidates}

    jobs = []
    for name in candidates:
        jobs += [(name, options[name][choice], rows) for choice, (rows, _) in zip(choices[name], splits, strict=True)]
        jobs.append((name, params[name], np.arange(len(y))))
    outcomes = iter(_run(candidates, jobs, X, y, sides, "Hold-out"))
    table, first_predictions, measured = [], {}, sides == 0
    for name in candidates:
        predictions = [next(outcomes)[0] for _ in splits]
        fitted, parameters = next(outcomes)
        f_ratio, p = lack_of_fit(y[measured], fitted[measured], replicates[measured], parameters)
        summary = _summary(y, predictions, sides, splits)
        table.append({"model": name, **summary, "parameters": parameters, "lack_of_fit_f": f_ratio, "lack_of_fit_p": p})
        first_predictions[name] = predictions[0][splits[0][1]]
    estimators = {name: _with_params(candidates[name], params[name]) for name in candidates}
    return Holdout(pd.DataFrame(table), params, estimators, splits[0][1], first_predictions)


def stratified_split(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return 85% and 15% of `rows`. Ranked by y, they are cut into equal runs, and one of each run is held out."""
    shuffled = rng.permutation(rows)
    ranked = shuffled[np.argsort(y[shuffled], kind="stable")]
    edges = np.linspace(0, len(rows), round(HELD_OUT_SHARE * len(rows)) + 1).round().astype(int)
    held_out = np.sort(ranked[rng.integers(edges[:-1], edges[1:])])
    return np.setdiff1d(rows, held_out), held_out


def _summary(
    y: np.ndarray, predictions: list[np.ndarray], sides: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]]
) -> dict[str, float]:
    summary: dict[str, float] = {}
    for part, subsets in zip(["train", "test"], zip(*splits, strict=True), strict=True):
        repeats = pd.DataFrame(
            scores(y[rows], predicted[rows], sides[rows]) for rows, predicted in zip(subsets, predictions, strict=True)
        )
        for score in ["r2", "rmse"]:
            summary |= {f"{part}_{score}": repeats[score].mean(), f"{part}_{score}_sd": repeats[score].std()}
    return summary


def _with_params(candidate: Any, params: dict[str, Any]) -> Any:
    copy = clone(candidate)
    (copy.estimator if isinstance(copy, Encoded) else copy).set_params(**params)
    return copy


def _run(
    candidates: dict[str, Any], jobs: list[Job], X: np.ndarray, y: np.ndarray, sides: np.ndarray, label: str
) -> list[tuple[np.ndarray, float]]:
    """Return each job's predictions of all rows, and its effective number of parameters (NaN if it has none)."""
    # Networks train as a stack whatever their rows; other fits are sent off by the grid, to keep tasks worth sending.
    batches: list[list[tuple[Any, np.ndarray]]] = []
    for index, (name, params, rows) in enumerate(jobs):
        joins_last = index > 0 and name == jobs[index - 1][0] and len(batches[-1]) < JOBS_PER_TASK
        if not (joins_last and (_is_network(candidates[name]) or rows is jobs[index - 1][2])):
            batches.append([])
        batches[-1].append((_with_params(candidates[name], params), rows))
    results = run_tasks(_fit_batch, [(batch, X, y, sides) for batch in batches], label)
    return [outcome for batch in results for outcome in batch]


def _fit_batch(
    batch: list[tuple[Any, np.ndarray]], X: np.ndarray, y: np.ndarray, sides: np.ndarray
) -> list[tuple[np.ndarray, float]]:
    if _is_network(batch[0][0]):
        fitted = _fit_networks(batch, X, y)
    else:
        fitted = [fit_copy(model, X[rows], y[rows], censoring=sides[rows]) for model, rows in batch]
    return [
        (model.predict(X), getattr(getattr(model, "estimator_", model), "effective_parameters_", np.nan))
        for model in fitted
    ]


def _is_network(candidate: Any) -> bool:
    return isinstance(candidate, Encoded) and isinstance(candidate.estimator, NeuralNetwork)


class _Placeholder(BaseEstimator):
    """Keeps the table that an `Encoded` would have fitted its estimator on."""

    def fit(self, X: np.ndarray, y: np.ndarray, kinds: np.ndarray) -> Self:
        self.table_ = X, y, kinds
        return self


def _fit_networks(batch: list[tuple[Encoded, np.ndarray]], X: np.ndarray, y: np.ndarray) -> list[Encoded]:
    """Fit each encoding around a placeholder, then train all the networks at once in its place."""
    fitted, jobs = [], []
    for model, rows in batch:
        encoded = clone(model).set_params(estimator=_Placeholder()).fit(X[rows], y[rows])
        network = clone(model.estimator)
        jobs.append((network, *encoded.estimator_.table_))
        encoded.estimator_ = network
        fitted.append(encoded)
    fit_together(jobs)
    return fitted
