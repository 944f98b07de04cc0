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
_A_RUNNING_TOTAL = (
    "the readings fit a running total far better than single samples. If each includes those before it, head the "
    'column "cumulative", with its unit. If the tracer was left to build up in the receiver, give its volume under '
    "[receiver], without replaced = true."
)
_SINGLE_SAMPLES = (
    "the readings fit single samples far better than a running total. If the receiver was replaced at each sampling, "
    "add replaced = true under [receiver]. If it was not, check its volume."
)


def check_running_totals(experiment: Experiment, logs: np.ndarray) -> None:
    """Raise if the breakthrough curve fits far better when summed once less, or once more. `logs` is its plain fit."""
    if (curve := experiment.breakthrough) is None or not curve.summed:
        return
    own, schedule = replace(experiment, measurements=(curve,)), curve.schedule
    # The readings are the steps of the curve if the receiver was replaced, and the curve itself if it accumulated.
    replaced = schedule.removed.mean() > 0.5
    as_stated, the_other_way = (_steps, _as_it_is) if replaced else (_as_it_is, _steps)
    readings, misses = as_stated(curve.values), as_stated(Problem(own).misses(logs)[0] * curve.height)
    totals = readings if replaced else np.cumsum(readings)
    sizes = np.ones(len(readings)) if replaced else schedule.intervals
    if totals.max() <= 0 or not _smoother(schedule.times, readings, sizes, misses):
        return
    other = _with_totals(own, curve, totals)
    least = _scatter(other, plain_fits(Problem(other))[0], the_other_way)
    if _scatter(own, logs, as_stated) > _CLEARLY_BETTER * least:
        raise InputError(f"{curve.name}: {_A_RUNNING_TOTAL if replaced else _SINGLE_SAMPLES}", file=curve.name)


def _smoother(times: np.ndarray, readings: np.ndarray, sizes: np.ndarray, misses: np.ndarray) -> bool:
    """Return whether the later readings, over their `sizes`, follow a parabola more closely than the model."""
    late = slice(len(times) // 3, None)
    trend = Polynomial.fit(times[late], (readings / sizes)[late], 2, w=sizes[late])(times[late]) * sizes[late]
    return bool(_WORTH_TRYING * np.std(readings[late] - trend) < np.sqrt(np.mean(misses[late] ** 2)))


def _with_totals(experiment: Experiment, curve: Breakthrough, totals: np.ndarray) -> Experiment:
    """Return the experiment with these `totals` in place of the curve's, in a receiver that is kept clean."""
    schedule = replace(curve.schedule, removed=np.ones(len(totals)))
    cell = experiment.cell.but(receiver=experiment.cell.receiver.but(volume=None))
    return Experiment(cell, (replace(curve, values=totals, schedule=schedule),), experiment.history)


def _scatter(experiment: Experiment, start: np.ndarray, readings: Callable[[np.ndarray], np.ndarray]) -> float:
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
