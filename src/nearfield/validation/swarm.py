"""Tuning an estimator's settings by a particle swarm, on the mean squared error of held-out folds."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from nearfield.models.fitting import Folds, errors, fit_copy, grouped_folds, take_facts
from nearfield.parallel import run_tasks

DEFAULT_BUDGET = 40
# The usual inertia of 0.73 is made for thousands of evaluations; a swarm of a few generations must settle sooner.
INERTIA = 0.5
PULL = 1.5
# A particle goes on to its next fold while it trails the best by less than this share, times the folds still to come.
ALLOWANCE = 0.01


@dataclass(frozen=True)
class Tuning:
    """The unfitted `estimator` at its best `params`, and the least mean squared error after each evaluation.

    That error chose the settings, so it flatters them: score the estimator on other rows.
    """

    estimator: Any
    params: dict[str, Any]
    history: np.ndarray
    seconds: float


def tune(
    estimator: Any,
    X: np.ndarray,
    y: np.ndarray,
    folds: Folds,
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    **row_facts: np.ndarray | None,
) -> Tuning:
    """Try `budget` settings from the `search_space` of the estimator, or of those that it wraps.

    The first is the estimator as given, so the result is never worse on these folds. The members of a mean or a
    blend are tuned together, and their names go before their settings' in `params`.
    """
    started = time.perf_counter()
    dimensions = len(settings_of(estimator))
    if not dimensions or len(folds) == 0:
        return Tuning(clone(estimator), settings_of(estimator), np.empty(0), 0.0)
    best = clone(estimator)
    best_squares = np.array(run_tasks(_squared_error, [(best, X, y, fold, row_facts) for fold in folds]))
    history = [best_squares.sum()]
    swarm = _Swarm(int(np.clip(2 * round(budget**0.5 * 0.6), 4, 20)), dimensions, seed)
    while len(history) < budget:
        trials = [at_position(estimator, position) for position in swarm.positions[: budget - len(history)]]
        results = run_tasks(_race, [(trial, X, y, folds, row_facts, best_squares) for trial in trials])
        for trial, squares in zip(trials, results, strict=True):
            if squares.sum() < best_squares.sum():
                best, best_squares = trial, squares
            history.append(best_squares.sum())
        swarm.move(np.sum(results, axis=1))
    held_out = sum(len(test) for _, test in folds)
    return Tuning(best, settings_of(best), np.array(history) / held_out, time.perf_counter() - started)


def settings_of(estimator: Any) -> dict[str, Any]:
    """Return the present value of every setting that can be tuned."""
    return {label + name: getattr(model, name) for label, model in _tunable(estimator) for name in model.search_space}


def at_position(estimator: Any, position: np.ndarray) -> Any:
    """Return a copy with the settings at a point of the unit cube, which has a side for each of `settings_of`."""
    copy, coordinates = clone(estimator), iter(position)
    for _, model in _tunable(copy):
        model.set_params(**{name: values.at(next(coordinates)) for name, values in model.search_space.items()})
    return copy


def _tunable(estimator: Any, label: str = "") -> Iterator[tuple[str, Any]]:
    if hasattr(estimator, "search_space"):
        yield label, estimator
    elif hasattr(estimator, "estimator"):
        yield from _tunable(estimator.estimator, label)
    elif isinstance(members := getattr(estimator, "members", []), dict):
        for name, member in members.items():
            yield from _tunable(member, f"{label}{name} ")
    else:
        for number, member in enumerate(members, 1):
            name = member.get_params().get("library", type(member).__name__)
            yield from _tunable(member, f"{label}{number}. {name} ")


class _Swarm:
    """Particles in the unit cube, each drawn towards its own best point and the swarm's."""

    def __init__(self, particles: int, dimensions: int, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        # A Latin hypercube: along every side, each stretch holds one particle.
        stretches = self.rng.random((particles, dimensions)).argsort(axis=0)
        self.positions = (stretches + self.rng.random(stretches.shape)) / particles
        self.velocities = (self.rng.random(stretches.shape) - self.positions) / 2
        self.best_positions, self.best_losses = self.positions.copy(), np.full(particles, np.inf)

    def move(self, losses: np.ndarray) -> None:
        """Take one step, given the losses of the first particles at their present positions."""
        better = np.flatnonzero(losses < self.best_losses[: len(losses)])
        self.best_positions[better], self.best_losses[better] = self.positions[better], losses[better]
        own, shared = PULL * self.rng.random((2, *self.positions.shape))
        self.velocities *= INERTIA
        self.velocities += own * (self.best_positions - self.positions)
        self.velocities += shared * (self.best_positions[self.best_losses.argmin()] - self.positions)
        moved = np.clip(self.positions + self.velocities, 0, 1)
        self.positions, self.velocities = moved, moved - self.positions


def _race(
    estimator: Any, X: np.ndarray, y: np.ndarray, folds: Folds, facts: dict[str, Any], best: np.ndarray
) -> np.ndarray:
    """Return each fold's sum of squared errors. Once hopelessly behind `best`, assume that it stays as far behind."""
    squares = best.copy()
    for done, fold in enumerate(folds, 1):
        squares[done - 1] = _squared_error(estimator, X, y, fold, facts)
        own, target = squares[:done].sum(), best[:done].sum()
        allowed = target * (1 + ALLOWANCE * (len(folds) - done) / done)
        if target > 0 and own > allowed:
            squares[done:] *= own / target
            break
    return squares


def _squared_error(
    estimator: Any, X: np.ndarray, y: np.ndarray, fold: tuple[np.ndarray, np.ndarray], facts: dict[str, Any]
) -> float:
    train, test = fold
    row_facts = {name: fact for name, fact in facts.items() if name != "kinds"}
    fitted = fit_copy(estimator, X[train], y[train], kinds=facts.get("kinds"), **take_facts(train, row_facts))
    return float(np.sum(errors(y[test], fitted.predict(X[test]), take_facts(test, row_facts).get("censoring")) ** 2))


class SwarmTuned(RegressorMixin, BaseEstimator):
    """Tune `estimator` on `folds` grouped folds of the training rows, then fit it on them all."""

    def __init__(self, estimator: Any, budget: int = DEFAULT_BUDGET, folds: int = 3, random_state: int = 0) -> None:
        self.estimator = estimator
        self.budget = budget
        self.folds = folds
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
        kinds: np.ndarray | None = None,
    ) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_all_finite="allow-nan")
        facts = {"sources": sources, "groups": groups, "censoring": censoring, "kinds": kinds}
        folds = grouped_folds(np.arange(len(y)) if groups is None else groups, self.folds, self.random_state)
        tuning = tune(self.estimator, X, y, folds if len(folds) > 1 else [], self.budget, self.random_state, **facts)
        self.params_, self.history_ = tuning.params, tuning.history
        self.estimator_ = fit_copy(tuning.estimator, X, y, **facts)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.predict(validate_data(self, X, reset=False, ensure_all_finite="allow-nan"))

    def parts(self) -> list[tuple[float, Any]]:
        return [(1.0, self.estimator_)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
