"""The best fits of De and α to a cell's curve."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nearfield.transport.cell import Cell, amounts_found
from nearfield.transport.curve import Curve
from nearfield.transport.noise import Noise, candidates, steps
from nearfield.transport.solver import time_lag

LOWEST, HIGHEST = np.log([1e-18, 1e-4]), np.log([1e-7, 1e6])
STEP = 1e-4
# A gap in log evidence beyond which a candidate carries no weight.
UNLIKELY = 9


@dataclass(frozen=True)
class CurveProblem:
    """The steps of a curve between `points`, as fractions of `scale`, against `logs` = (log De, log α)."""

    cell: Cell
    curve: Curve
    points: np.ndarray
    scale: float

    def found(self, logs: np.ndarray) -> np.ndarray:
        return amounts_found(self.cell, math.exp(logs[0]), math.exp(logs[1]), self.curve.schedule)

    def cumulative(self, logs: np.ndarray) -> np.ndarray:
        return self.curve.schedule.cumulative(self.found(logs))

    def residuals(self, logs: np.ndarray) -> np.ndarray:
        return steps(self.curve.cumulative - self.cumulative(logs), self.points) / self.scale

    def linearised(self, logs: np.ndarray, parameters: int = 2) -> np.ndarray:
        """Return columns: the residuals, then the model's derivatives by the first `parameters` of the logs."""
        residuals = self.residuals(logs)
        slopes = [(residuals - self.residuals(logs + STEP * unit)) / STEP for unit in np.eye(2)[:parameters]]
        return np.column_stack([residuals, *slopes])


@dataclass(frozen=True)
class Optimum:
    """A local best fit, with the kinds of noise in order of their evidence there, and how many are worth weighing."""

    logs: np.ndarray
    noises: list[Noise]
    likely: int
    evidence: float


def plain_fits(problem: CurveProblem) -> list[np.ndarray]:
    """Return the distinct optima of least squares on the cumulative curve, best first, unless they are hopeless."""

    def misses(logs: np.ndarray) -> np.ndarray:
        return np.cumsum(problem.residuals(logs))

    fits = []
    for scan in _scans(problem):
        start = min(np.clip(scan, LOWEST + 1, HIGHEST - 1), key=lambda logs: np.square(misses(logs)).sum())
        fits.append(least_squares(misses, start, bounds=(LOWEST, HIGHEST), diff_step=1e-6, ftol=1e-5, max_nfev=40))
    kept: list[np.ndarray] = []
    for fit in sorted(fits, key=lambda fit: fit.cost):
        hopeful = fit.cost <= 30 * min(other.cost for other in fits) and problem.cumulative(fit.x).max() > 0
        if not kept or (hopeful and all(apart(fit.x, logs) for logs in kept)):
            kept.append(fit.x)
    return kept


def _scans(problem: CurveProblem) -> Iterator[np.ndarray]:
    """Yield rows of logs that run over time lags. The best of each scan is worth starting from."""
    cell, duration = problem.cell, problem.curve.schedule.times[-1]
    unit = cell.sample.stack(1.0, 1.0)
    log_Da = np.log(time_lag(unit) / duration / np.geomspace(0.003, 3, 8))
    log_De = math.log(problem.scale / duration * unit.resistances.sum() / cell.source.concentration.value)
    matched = []
    for shift in np.column_stack([np.zeros(len(log_Da)), -log_Da]):
        for _ in range(2):
            reached = problem.cumulative(np.clip(log_De + shift, LOWEST, HIGHEST)).max()
            log_De += float(np.clip(math.log(problem.scale / max(reached, 1e-6 * problem.scale)), -3, 3))
        matched.append(log_De + shift)
    yield np.array(matched)
    # A sample that can soak up the whole source lets as little through as one that hardly takes any.
    if cell.source.volume:
        for soaked in (3, 30):
            log_alpha = math.log(soaked * cell.source.volume / cell.sample.face / cell.sample.path)
            yield np.column_stack([log_Da + log_alpha, np.full(len(log_Da), log_alpha)])


def apart(logs: np.ndarray, others: np.ndarray) -> bool:
    return bool(np.abs(logs - others).max() > 0.5)


def settle(problem: CurveProblem, logs: np.ndarray) -> Optimum:
    """Alternate between the noise, which depends on the fitted curve, and the fit, which depends on the noise."""
    for _ in range(3):
        noises = candidates(problem.found(logs), problem.curve.schedule, problem.points)
        columns = problem.linearised(logs)
        evidence = np.array([_evidence(noise, columns) for noise in noises])
        noises = [noises[index] for index in np.argsort(-evidence)]
        previous, logs = logs, _refit(problem, noises[0], logs)
        if np.abs(logs - previous).max() < 0.01 or problem.cumulative(logs).max() < 1e-3 * problem.scale:
            break
    return Optimum(logs, noises, int((evidence > evidence.max() - UNLIKELY).sum()), float(evidence.max()))


def _refit(problem: CurveProblem, noise: Noise, start: np.ndarray) -> np.ndarray:
    def misses(logs: np.ndarray) -> np.ndarray:
        return noise.whiten(problem.residuals(logs))

    return least_squares(misses, start, bounds=(LOWEST, HIGHEST), diff_step=1e-6, ftol=1e-5, gtol=None, max_nfev=25).x


def _evidence(noise: Noise, columns: np.ndarray) -> float:
    white = noise.whiten(columns)
    left = white[:, 0] - white[:, 1:] @ np.linalg.lstsq(white[:, 1:], white[:, 0])[0]
    squares = left @ left + 1e-30
    # A direction that the curve leaves free earns no more room than a few e-folds.
    precisions = np.linalg.svd(white[:, 1:], compute_uv=False) ** 2 + squares / len(left) / 4
    return float(noise.log_weight - np.log(precisions).sum() / 2 - (len(left) - 2) / 2 * np.log(squares))
