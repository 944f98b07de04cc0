"""Shapley values of a fitted estimator: exact for each part whose structure allows, and sampled for the rest.

The value of a set of features is the mean output when they come from the row, and all others from a background row.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nearfield.explain.effort import THOROUGH, Effort
from nearfield.explain.products import kernel_cost, kernel_values, polynomial_values
from nearfield.explain.sampling import Function, Sampling, sampled_values
from nearfield.explain.trees import tree_values
from nearfield.models.encoded import Encoded
from nearfield.models.features import FeatureSpace
from nearfield.notices import warn
from nearfield.parallel import run_tasks

# The standard error at which the sampling of a part of a model ends, as a share of the spread of its predictions.
TOLERANCE = 0.0048
ROWS_PER_TASK = 100
# For one row. Past this, an exact kernel would take many times as long as sampling.
MOST_KERNEL_COST = 1e8
# About how far the total of a mixture strays from 1 when its parts come from two rows.
TOTAL_STEP = 0.05
# The share of the outputs' range by which values may miss their sum. Rounding stays far below it: XGBoost sums in
# single precision, and a Matérn kernel is matched to 1e-7.
LARGEST_RESIDUAL = 1e-4

Exact = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Shapley:
    """`base` plus a row of `values` is its `output`, to rounding. Standard `errors` are 0 where values are `exact`."""

    values: np.ndarray
    errors: np.ndarray
    base: float
    output: np.ndarray
    exact: bool


def shapley_values(
    estimator: Any, space: FeatureSpace, X: np.ndarray, background: np.ndarray, seed: int = 0, effort: Effort = THOROUGH
) -> Shapley:
    """Return a value for each row of X and each feature of `space`."""
    # Two tasks at least, unless there are so few rows that the work on the background would outweigh them.
    chunks = np.array_split(X, max(-(-len(X) // ROWS_PER_TASK), 1 + (len(X) > len(background))))
    reference, output = estimator.predict(background), estimator.predict(X)
    rounds, most_rounds = (orders // len(background) for orders in (effort.orders, effort.most_orders))
    # One background row shows no spread to judge the errors by.
    sampling = Sampling(max(rounds, 2), seed, most_rounds, TOLERANCE * float(reference.std()) or np.inf)
    found = run_tasks(_values, [(estimator, rows, background, sampling) for rows in chunks], "Explaining")
    values, errors = (np.vstack([chunk[part] for chunk in found]) for part in (0, 1))
    exact = found[0][2]
    base, outputs = float(reference.mean()), np.append(reference, output)
    residual = np.abs(output - base - values.sum(axis=1)).max()
    if residual > LARGEST_RESIDUAL * np.ptp(outputs) + 1e-9 * np.abs(outputs).max():
        warn(f"This model's exact Shapley values miss its predictions by up to {residual:.2g}, so they are sampled.")
        values, errors = sampled_values(estimator.predict, X, background, sampling)
        exact = False
    return Shapley(values + _displacement(estimator.predict, space, X, background), errors, base, output, exact)


def rough_importance(estimator: Any, space: FeatureSpace, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return each feature's mean absolute value from one round of sampling: enough to compare rankings."""
    values = sampled_values(estimator.predict, X, background, Sampling(max(4 // len(background), 1)))[0]
    return np.abs(values + _displacement(estimator.predict, space, X, background)).mean(axis=0)


def _values(
    estimator: Any, X: np.ndarray, background: np.ndarray, sampling: Sampling
) -> tuple[np.ndarray, np.ndarray, bool]:
    values, variances = np.zeros(X.shape), np.zeros(X.shape)
    sampled: list[tuple[float, Function]] = []
    for weight, member in _parts(estimator):
        encoded = isinstance(member, Encoded)
        origins = member.origins_ if encoded else np.arange(X.shape[1])
        if (origins < 0).any():
            sampled.append((weight, member.predict))
            continue
        if encoded and member.baseline is not None:
            sampled.append((weight, member.baseline_values))
        encode = member.encode if encoded else np.asarray
        features, players = np.unique(origins, return_inverse=True)
        for share, part in _parts(member.estimator_ if encoded else member, weight):
            if (methods := _exact_methods(part, len(features), len(background))) is None:
                sampled.append((share, partial(_predict_encoded, part, encode)))
            for method in methods or []:
                values[:, features] += share * method(encode(X), encode(background), players)
    # Each part is sampled only as far as it needs, and in orders of its own, so that the errors are independent.
    for number, (weight, function) in enumerate(sampled):
        own = replace(sampling, seed=sampling.seed * len(sampled) + number)
        part_values, errors = sampled_values(partial(_weighted, weight, function), X, background, own)
        values, variances = values + part_values, variances + errors**2
    return values, np.sqrt(variances), not sampled


def _parts(estimator: Any, weight: float = 1.0) -> Iterator[tuple[float, Any]]:
    """Yield the estimators whose weighted sum this one is."""
    if hasattr(estimator, "parts"):
        parts = estimator.parts()
    elif isinstance(getattr(estimator, "weights_", None), dict):
        parts = [(share, estimator.members_[name]) for name, share in estimator.weights_.items() if share]
    else:
        yield weight, estimator
        return
    for share, part in parts:
        yield from _parts(part, weight * share)


def _exact_methods(estimator: Any, players: int, background_rows: int) -> list[Exact] | None:
    if hasattr(estimator, "terms_"):
        return [partial(polynomial_values, estimator.terms_, estimator.coef_)]
    if hasattr(estimator, "tree_arrays"):
        return [partial(tree_values, estimator.tree_arrays()[1])]
    if hasattr(estimator, "kernel_expansion"):
        expansion = estimator.kernel_expansion()
        if sum(kernel_cost(part, players, background_rows) for part in expansion.parts) <= MOST_KERNEL_COST:
            line = partial(polynomial_values, [[column] for column in range(len(expansion.slopes))], expansion.slopes)
            return [line, *(partial(kernel_values, part) for part in expansion.parts)]
    return None


def _predict_encoded(estimator: Any, encode: Function, X: np.ndarray) -> np.ndarray:
    return estimator.predict(encode(X))


def _weighted(weight: float, function: Function, X: np.ndarray) -> np.ndarray:
    return weight * function(X)


def _displacement(function: Function, space: FeatureSpace, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return the correction, zero in sum, that makes each part of a mixture count against the parts it displaces.

    Adding c·(total − 1) to a model changes no prediction, but adds c to every part's slope: a Scheffé polynomial
    carries its whole intercept that way. This removes the model's own slope along the total.
    """
    correction, parts = np.zeros(X.shape), space.columns("fraction")
    if len(parts) > 1:
        step = TOTAL_STEP * np.isin(np.arange(X.shape[1]), parts)
        slope = np.mean(function(background * (1 + step)) - function(background * (1 - step))) / (2 * TOTAL_STEP)
        own, other = (rows[:, parts] / rows[:, parts].sum(axis=1, keepdims=True) for rows in (X, background))
        correction[:, parts] = -slope * (own - other.mean(axis=0))
    return correction
