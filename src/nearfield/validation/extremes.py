"""Holding out the extremes of a table, and tuning models to predict them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

from nearfield.models.blend import Blend, blend_weights
from nearfield.models.features import FeatureSpace
from nearfield.models.fitting import errors, fit_copy, take_facts
from nearfield.models.gaussian_process import GaussianProcess
from nearfield.validation.neighbours import Neighbours, matching_rows
from nearfield.validation.swarm import SwarmTuned, tune

EXTREME_SHARE = 0.15
NOISE_FACTORS = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]
SWARM_BUDGET = 12
RESPONSE, FEATURES = "highest and lowest responses", "rows farthest from the centre"
Facts = np.ndarray | None


def extreme_splits(space: FeatureSpace, X: np.ndarray, y: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return two splits into training and test rows, each holding out 15%. Replicates stay together."""
    codes = matching_rows(X)
    counts = np.bincount(codes)
    points = Neighbours.of(space, X).coordinates(X)
    by_response, by_distance = (
        np.argsort(np.bincount(codes, values) / counts, kind="stable")
        for values in (y, np.sum((points - points.mean(axis=0)) ** 2, axis=1))
    )
    half = max(round(EXTREME_SHARE * len(counts) / 2), 1)
    held_out = {RESPONSE: np.append(by_response[:half], by_response[-half:]), FEATURES: by_distance[-2 * half :]}
    tests = {name: np.isin(codes, chosen) for name, chosen in held_out.items()}
    return {name: (np.flatnonzero(~test), np.flatnonzero(test)) for name, test in tests.items() if not test.all()}


def with_noise(fitted: Any, factor: float) -> Any:
    """Return an unfitted copy of an encoded Gaussian process, with its noise's SD scaled and all else as learnt."""
    learnt = fitted.estimator_.hyperparameters_
    return clone(fitted).set_params(estimator__hyperparameters=learnt | {"noise": learnt["noise"] * factor**2})


def for_extrapolation(candidate: Any, space: FeatureSpace, seed: int) -> Any:
    """Return the candidate with its weights, noise level or settings chosen on held-out extremes."""
    if isinstance(candidate, Blend):
        members = {
            name: ExtremesTuned(member, space) if _learns_noise(member) else member
            for name, member in candidate.members.items()
        }
        return ExtremesBlend(members, space)
    if isinstance(candidate, SwarmTuned):
        return ExtremesTuned(candidate.estimator, space, candidate.budget, seed)
    return ExtremesTuned(candidate, space, random_state=seed)


class ExtremesTuned(RegressorMixin, BaseEstimator):
    """Choose a Gaussian process's noise level, or by a swarm any other estimator's settings, on held-out extremes."""

    def __init__(self, estimator: Any, space: FeatureSpace, budget: int = SWARM_BUDGET, random_state: int = 0) -> None:
        self.estimator = estimator
        self.space = space
        self.budget = budget
        self.random_state = random_state

    def fit(
        self, X: np.ndarray, y: np.ndarray, sources: Facts = None, groups: Facts = None, censoring: Facts = None
    ) -> Self:
        facts = {"sources": sources, "groups": groups, "censoring": censoring}
        if _learns_noise(self.estimator):
            learnt = fit_copy(self.estimator, X, y, **facts)
            trials = [with_noise(learnt, factor) for factor in NOISE_FACTORS]
            rows, predicted = _predict_extremes(trials, self.space, X, y, facts)
            squares = [np.sum(errors(y[rows], x, take_facts(rows, facts)["censoring"]) ** 2) for x in predicted.T]
            best = int(np.argmin(squares))
            chosen, self.params_ = trials[best], {"noise, against the most likely": NOISE_FACTORS[best]}
        else:
            splits = list(extreme_splits(self.space, X, y).values())
            tuning = tune(self.estimator, X, y, splits, self.budget, self.random_state, **facts)
            chosen, self.params_ = tuning.estimator, tuning.params
        self.estimator_ = fit_copy(chosen, X, y, **facts)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator_.predict(X)

    def parts(self) -> list[tuple[float, Any]]:
        return [(1.0, self.estimator_)]


class ExtremesBlend(Blend):
    """A blend whose weights give the least error on held-out extremes."""

    def __init__(self, members: dict[str, Any], space: FeatureSpace) -> None:
        self.members = members
        self.space = space

    def fit(
        self, X: np.ndarray, y: np.ndarray, sources: Facts = None, groups: Facts = None, censoring: Facts = None
    ) -> Self:
        facts = {"sources": sources, "groups": groups, "censoring": censoring}
        self.members_ = {name: fit_copy(member, X, y, **facts) for name, member in self.members.items()}
        tuned = [x.estimator_ if isinstance(x, ExtremesTuned) else x for x in self.members_.values()]
        rows, predicted = _predict_extremes(tuned, self.space, X, y, facts)
        weights = blend_weights(predicted, y[rows], take_facts(rows, facts)["censoring"])
        self.weights_ = dict(zip(self.members, weights.tolist(), strict=True))
        return self


def _learns_noise(candidate: Any) -> bool:
    process = getattr(candidate, "estimator", None)
    return isinstance(process, GaussianProcess) and process.noise is None


def _predict_extremes(
    estimators: list[Any], space: FeatureSpace, X: np.ndarray, y: np.ndarray, facts: dict[str, Facts]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows held out, and a column of predictions for each estimator, made without them."""
    # Two distinct rows or fewer leave nothing to hold out, and are then scored as fitted.
    splits = list(extreme_splits(space, X, y).values()) or [(np.arange(len(y)), np.arange(len(y)))]
    predicted = [
        np.column_stack(
            [fit_copy(x, X[train], y[train], **take_facts(train, facts)).predict(X[test]) for x in estimators]
        )
        for train, test in splits
    ]
    return np.concatenate([test for _, test in splits]), np.vstack(predicted)
