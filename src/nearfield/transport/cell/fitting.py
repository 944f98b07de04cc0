"""De and α from a cell's measurements, with their joint uncertainty."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nearfield.errors import InputError
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.measurements import CellMeasurement, Depletion, Profile
from nearfield.transport.cell.noise import CORRELATED, DRIFTING
from nearfield.transport.cell.optima import (
    STEP,
    UNLIKELY,
    Optimum,
    Problem,
    apart,
    best_step,
    plain_fits,
    settle,
)
from nearfield.transport.cell.posterior import DRAWS, draw
from nearfield.transport.cell.running_totals import check_running_totals
from nearfield.transport.clay_body import FASTEST_DE

# A systematic miss below the first share of the height widens the intervals, but does not reject the model. Scattered
# readings are allowed as much as their scatter would give, up to the second.
MISFIT, MOST_TOLERATED = 0.01, 0.03
_SOLVER_ERROR = 1e-5


@dataclass(frozen=True)
class Agreement:
    """How one measurement and the model agree. `fitted` is the model at the De and α that are quoted.

    `noise` is the probability of each kind of error. `least_miss` is how far even plain least squares strays from the
    measurement, as a share of its height; up to `tolerated` it is no misfit.
    """

    measurement: CellMeasurement
    fitted: np.ndarray
    noise: dict[str, float]
    least_miss: float
    tolerated: float

    @property
    def systematic(self) -> bool:
        """Whether the residuals run in waves that independent errors of the readings do not explain."""
        return self.noise.get(DRIFTING, 0) + self.noise.get(CORRELATED, 0) > 0.95

    @property
    def misfit(self) -> bool:
        return self.systematic and self.least_miss > self.tolerated


@dataclass(frozen=True)
class Posterior:
    """Joint draws of De and α."""

    De: np.ndarray
    alpha: np.ndarray
    agreements: list[Agreement]


def fit_experiment(experiment: Experiment, rng: np.random.Generator) -> Posterior:
    """Return the posterior of De and α, including the stated uncertainties of the cell."""
    measurements = experiment.measurements
    for each in measurements:
        if each.height <= 0:
            raise _no_signal(each)
    problem, closest = _posed(experiment)
    optima = sorted((settle(problem, start) for start in closest), key=lambda optimum: -optimum.evidence)
    plausible = [optimum for optimum in optima if optimum.evidence > optima[0].evidence - UNLIKELY]
    best, *others = [optimum for optimum in plausible if optimum.logs[0] < math.log(FASTEST_DE)] or optima
    _check_signal(problem, best)
    draws, kinds = draw(problem, [best, *(other for other in others if apart(other.logs, best.logs))], rng)
    draws += _stated_errors(problem, best, rng) + _SOLVER_ERROR * rng.standard_normal(draws.shape)
    fitted, misses, agreements = problem.modelled(np.median(draws, axis=0)), problem.misses(closest[0]), []
    for each, values, noise, miss in zip(measurements, fitted, kinds, misses, strict=True):
        tolerated = min(max(each.chance_miss(miss), MISFIT), MOST_TOLERATED)
        agreements.append(Agreement(each, values, noise, float(np.abs(miss).max()), tolerated))
    if any(each.misfit for each in agreements):
        # Errors that may drift let the best fit stray far from the points. The closest curve is the one to show and
        # to quote, and the distance between the two is part of the doubt.
        draws += np.outer(rng.standard_normal(DRAWS), np.median(draws, axis=0) - closest[0])
        draws += closest[0] - np.median(draws, axis=0)
        agreements = [replace(each, fitted=x) for each, x in zip(agreements, problem.modelled(closest[0]), strict=True)]
    De, alpha = np.exp(draws).T
    return Posterior(De, alpha, agreements)


def _posed(experiment: Experiment) -> tuple[Problem, list[np.ndarray]]:
    """Return the problem on the points that inform it, and the plain fits from which to start."""
    problem, measurements = Problem(experiment), experiment.measurements
    starts = plain_fits(problem)
    reached = problem.reached(starts[0])
    for each, share in zip(measurements, reached, strict=True):
        at_limit = starts[0][0] > math.log(0.9 * FASTEST_DE) or isinstance(each, Profile)
        if share < 0.5 and at_limit and len(measurements) == 1 and each.values.mean() > 0.02 * each.height:
            raise _too_much(each)
    if max(reached) < 1e-3:
        raise _no_signal(measurements[0])
    check_running_totals(experiment, starts[0])
    points = [each.points(x) for each, x in zip(measurements, problem.modelled(starts[0]), strict=True)]
    return replace(problem, points=points), starts


def _stated_errors(problem: Problem, best: Optimum, rng: np.random.Generator) -> np.ndarray:
    """Return draws of what the standard deviations in the cell file do to the logs."""
    white, errors = best.weights.whiten(problem.linearised(best.logs)), np.zeros((DRAWS, 2))
    for cell, sd in problem.experiment.cell.uncertain_values(STEP):
        nudged = best.weights.whiten(replace(problem, experiment=problem.experiment.on(cell)).residuals(best.logs))
        step, _ = best_step(np.column_stack([(nudged - white[:, 0]) / STEP, white[:, 1:]]))
        errors += sd * np.outer(rng.standard_normal(DRAWS), step)
    return errors


def _check_signal(problem: Problem, best: Optimum) -> None:
    """Refuse measurements that the fit explains no better than chance, or only with an impossible De."""
    experiment, explained = problem.experiment, []
    parts = zip(experiment.measurements, problem.points, problem.residuals(best.logs), best.noises, strict=True)
    for each, points, residuals, noises in parts:
        whiten = next(noise for noise in noises if noise.kind != DRIFTING).whiten
        moved = each.compared(each.values - each.baseline(experiment.cell), points) / each.height
        raw, left = (np.square(whiten(values)).sum() for values in (moved, residuals))
        explained.append((raw - left) / 2 >= 8 * left / (len(points) - 2))
    # Tables that contradict each other each have a signal, and are reported as a misfit.
    if not any(explained) and len(explained) == 1:
        raise _no_signal(experiment.measurements[0])
    if best.logs[0] > math.log(FASTEST_DE):
        raise _too_much(experiment.measurements[0])


def _no_signal(measurement: CellMeasurement) -> InputError:
    cause = "the curve does not rise above its noise"
    if isinstance(measurement, Depletion):
        cause = "the source does not fall by more than its noise"
    elif isinstance(measurement, Profile):
        cause = "the slices show no profile above their noise"
    return InputError(
        f"{measurement.name}: {cause}, so it fixes neither De nor α. "
        "Run the cell for longer, or check that the column holds what its header says.",
        file=measurement.name,
    )


def _too_much(measurement: CellMeasurement) -> InputError:
    moved = "came through" if measurement.KIND == "breakthrough" else "entered the clay"
    return InputError(
        f"{measurement.name}: more tracer {moved} than diffusion could carry in this cell. "
        "Check the units of the table, the source's concentration and volume, the sizes, and the filters' De.",
        file=measurement.name,
    )
