"""A running total that was taken for single samples, or the reverse.

Either puts De out severalfold, and the misfit that it leaves can pass for noise. So a curve that fits badly is tried
the other way too.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial
from scipy.optimize import least_squares

from nearfield.errors import InputError
from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.measurements import Breakthrough
from nearfield.transport.cell.optima import Problem, plain_fits

# The other reading must leave residuals this many times smaller.
_CLEARLY_BETTER = 3.0
# It is fitted only if a parabola through the later readings leaves residuals this many times smaller.
_WORTH_TRYING = 1.5
_Readings = Callable[[np.ndarray], np.ndarray]


def check_running_totals(experiment: Experiment, logs: np.ndarray) -> None:
    """Raise if the breakthrough curve fits far better when summed once less, or once more. `logs` is its plain fit."""
    if (curve := experiment.breakthrough) is None or not curve.summed:
        return
    own, schedule = replace(experiment, measurements=(curve,)), curve.schedule
    misses, samples = Problem(own).misses(logs)[0] * curve.height, _steps(curve.values)

    def fits_better(readings: _Readings, totals: np.ndarray, their_readings: _Readings, sizes: np.ndarray) -> bool:
        """`readings` gets the table's readings back from the curve, and `their_readings` from the other `totals`."""
        if not _smoother(schedule.times, readings(curve.values), sizes, readings(misses)):
            return False
        return _scatter(own, logs, readings) > _CLEARLY_BETTER * _scatter_of(own, curve, totals, their_readings)

    replaced = schedule.removed.mean() > 0.5
    if replaced and fits_better(_steps, samples, _as_it_is, np.ones(len(samples))):
        raise InputError(
            f"{curve.name}: the readings fit a running total far better than single samples. If each includes those "
            'before it, head the column "cumulative", with its unit. If the tracer was left to build up in the '
            "receiver, give its volume under [receiver], without replaced = true.",
            file=curve.name,
        )
    if not replaced and fits_better(_as_it_is, np.cumsum(curve.values), _steps, schedule.intervals):
        raise InputError(
            f"{curve.name}: the readings fit single samples far better than a running total. If the receiver was "
            'replaced at each sampling, add replaced = true under [receiver], and head the column "concentration" or '
            '"activity". If it was not, check its volume.',
            file=curve.name,
        )


def _smoother(times: np.ndarray, readings: np.ndarray, sizes: np.ndarray, misses: np.ndarray) -> bool:
    """Return whether the later readings, over their `sizes`, follow a parabola more closely than the model."""
    late = slice(len(times) // 3, None)
    trend = Polynomial.fit(times[late], (readings / sizes)[late], 2, w=sizes[late])(times[late]) * sizes[late]
    return bool(_WORTH_TRYING * np.std(readings[late] - trend) < np.sqrt(np.mean(misses[late] ** 2)))


def _scatter_of(experiment: Experiment, curve: Breakthrough, totals: np.ndarray, readings: _Readings) -> float:
    """Return the scatter with these `totals` in place of the curve's, in a receiver that is kept clean."""
    if totals.max() <= 0:
        return np.inf
    schedule = replace(curve.schedule, removed=np.ones(len(totals)))
    cell = experiment.cell.but(receiver=experiment.cell.receiver.but(volume=None))
    other = Experiment(cell, (replace(curve, values=totals, schedule=schedule),), experiment.history)
    return _scatter(other, plain_fits(Problem(other))[0], readings)


def _scatter(experiment: Experiment, start: np.ndarray, readings: _Readings) -> float:
    """Return the least residual of the readings, which is what the two ways have in common."""
    problem, (curve,) = Problem(experiment), experiment.measurements
    size = np.abs(readings(curve.values)).max() / curve.height
    fit = least_squares(
        lambda logs: readings(problem.misses(logs)[0]) / size, start, bounds=problem.bounds, diff_step=1e-6, max_nfev=10
    )
    return float(np.sqrt(fit.cost))


def _steps(totals: np.ndarray) -> np.ndarray:
    return np.diff(totals, prepend=0.0)


def _as_it_is(totals: np.ndarray) -> np.ndarray:
    return totals
