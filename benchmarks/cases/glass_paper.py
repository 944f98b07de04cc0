"""The glass paper's protocol and SHAP, beside a plain script on its libraries with the same grids and splits' sizes.

Ours is the whole `--paper` study, which also screens, validates on grouped folds and calibrates intervals.
As in the paper, SHAP explains the Gaussian process on all rows, against the mean glass.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import gpytorch
import numpy as np
import pandas as pd
import shap
import statsmodels.api as sm
import torch
from cases.gaussian_process import trained_process
from cases.network import pytorch_predictions
from harness import Comparison, Outcome, timed
from simulated import glass_table
from sklearn.model_selection import ParameterGrid

import nearfield
from nearfield.explain.shapley import shapley_values
from nearfield.materials.glass.simulation import INFLUENTIAL
from nearfield.models import LocalLinear, MixtureModel, NeuralNetwork
from nearfield.study.plan import NOISE_FACTORS
from nearfield.validation.holdout import stratified_split

ADAM_STEPS = 100


def run() -> Iterator[Comparison]:
    X, y = glass_table()
    ours, theirs = Outcome(*timed(with_nearfield, X, y)), Outcome(*timed(plain_script, X, y))
    work = "The glass paper's protocol with SHAP (simulated)"
    yield Comparison(work, "its libraries", "best test RMSE", ours, theirs, 10, tolerance=0.01 * theirs.loss)


def with_nearfield(X: np.ndarray, y: np.ndarray) -> float:
    table = pd.DataFrame(X, columns=INFLUENTIAL).assign(y=y)
    study = nearfield.fit_glass(table, "y", basis="mol", paper=True, features=list(INFLUENTIAL), jobs=1)
    process = study.fitted["gpr"]
    rows = process.prepare(study.data.X)
    shapley_values(process.estimator, study.data.space, rows, rows.mean(axis=0, keepdims=True))
    return study.plan.holdout.table["test_rmse"].min()


def plain_script(X: np.ndarray, y: np.ndarray) -> float:
    models = {
        pqm: MixtureModel(quadratic=True).grid,
        ann: NeuralNetwork().grid,
        llr: LocalLinear().grid,
        gpr: {"noise": [0.6 * factor for factor in NOISE_FACTORS]},
    }

    def rmse(model, settings: dict, train: np.ndarray, test: np.ndarray) -> float:
        return np.sqrt(np.mean((model(X[train], y[train], **settings)(X[test]) - y[test]) ** 2))

    rng, errors = np.random.default_rng(0), {model: [] for model in models}
    for train, test in [stratified_split(np.arange(len(y)), y, rng) for _ in range(10)]:
        inner = stratified_split(train, y, rng)
        for model, grid in models.items():
            best = min(ParameterGrid(grid), key=lambda settings: rmse(model, settings, *inner))
            errors[model].append(rmse(model, best, train, test))
    shap.KernelExplainer(gpr(X, y, noise=0.6), X.mean(axis=0, keepdims=True)).shap_values(X, silent=True)
    return min(np.mean(found) for found in errors.values())


def pqm(X: np.ndarray, y: np.ndarray, significance: float):
    def design(rows: np.ndarray, terms: list) -> np.ndarray:
        return np.column_stack([rows, *(rows[:, i] * rows[:, j] for i, j in terms)])

    terms, remaining = [], list(combinations_with_replacement(range(X.shape[1]), 2))
    while remaining:
        p, term = min((sm.OLS(y, design(X, [*terms, term])).fit().pvalues[-1], term) for term in remaining)
        if p > significance:
            break
        terms.append(remaining.pop(remaining.index(term)))
    fitted = sm.OLS(y, design(X, terms)).fit()
    return lambda rows: fitted.predict(design(rows, terms))


def ann(X: np.ndarray, y: np.ndarray, **settings):
    return lambda rows: pytorch_predictions(NeuralNetwork(**settings), X, y, rows)


def llr(X: np.ndarray, y: np.ndarray, bandwidth: float, **_):
    window = bandwidth * np.sqrt(X.var(axis=0).sum())

    def at(row: np.ndarray) -> float:
        root = np.exp(-np.sum((X - row) ** 2, axis=1) / (4 * window**2))
        return row @ np.linalg.lstsq(X * root[:, None], y * root)[0]

    return lambda rows: np.array([at(row) for row in rows])


def gpr(X: np.ndarray, y: np.ndarray, noise: float):
    def scaled(rows: np.ndarray) -> np.ndarray:
        return (rows - X.mean(axis=0)) / X.std(axis=0)

    model = trained_process(scaled(X), (y - y.mean()) / y.std(), ADAM_STEPS, noise).eval()

    def predict(rows: np.ndarray) -> np.ndarray:
        with torch.no_grad(), gpytorch.settings.skip_posterior_variances():
            return y.mean() + y.std() * model(torch.tensor(scaled(rows), dtype=torch.float32)).mean.numpy()

    return predict
