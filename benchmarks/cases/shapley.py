"""Shapley values: the glass paper's Gaussian process beside KernelSHAP, and a default model against the clock."""

from collections.abc import Iterator
from itertools import product
from math import comb

import numpy as np
import shap
from harness import Comparison, Outcome, timed
from simulated import glass_table

import nearfield
from nearfield.explain.effort import THOROUGH
from nearfield.explain.samples import representative
from nearfield.explain.shapley import shapley_values
from nearfield.materials.glass.borosilicates import sciglass
from nearfield.models import GaussianProcess
from nearfield.models.features import Feature, FeatureSpace

JUDGED_ROWS = 10
LIMIT_SECONDS = 30


def run() -> Iterator[Comparison]:
    yield gaussian_process()
    yield default_model()


def gaussian_process() -> Comparison:
    """Both sides get the same background, and KernelSHAP gets our own fast `predict`."""
    X, y = glass_table()
    model, space = GaussianProcess(kernel="linear+rbf").fit(X, y), FeatureSpace([Feature(str(x)) for x in range(10)])
    background = X[representative(space, X, THOROUGH.background_rows)]
    truth = enumerated(model.predict, X[:JUDGED_ROWS], background)

    def outcome(explain) -> Outcome:
        seconds, values = timed(explain)
        return Outcome(seconds, np.abs(values[:JUDGED_ROWS] - truth).max())

    ours = outcome(lambda: shapley_values(model, space, X, background).values)
    theirs = outcome(lambda: shap.KernelExplainer(model.predict, background).shap_values(X, l1_reg=0, silent=True))
    work = "Shapley values of a Gaussian process, 639 × 10 (simulated)"
    return Comparison(work, "KernelSHAP", "largest error", ours, theirs, 100, tolerance=1e-9)


def default_model() -> Comparison:
    """The whole explanation, on two cores."""
    glasses = sciglass()
    model = nearfield.fit_glass(glasses, "Tg_C", basis="wt", folds=2).model
    seconds, found = timed(lambda: nearfield.explain_model(model, glasses[:200], basis="wt", jobs=2))
    error = np.sqrt(np.mean(found.shapley.errors**2)) / found.shapley.output.std()
    work = "Explaining 200 glasses of 28 oxides (SciGlass Tg)"
    measure = "standard error ÷ SD of output"
    return Comparison(work, "our own limit", measure, Outcome(seconds, error), Outcome(LIMIT_SECONDS, 0.01), 1)


def enumerated(function, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    count, values = X.shape[1], np.zeros(X.shape)
    for members in map(np.array, product([False, True], repeat=count)):
        worth = function(np.where(members, X[:, None], background).reshape(-1, count)).reshape(len(X), -1).mean(axis=1)
        for player, member in enumerate(members):
            values[:, player] += (worth if member else -worth) / (count * comb(count - 1, members.sum() - member))
    return values
