"""The best fits of De and α to a cell's measurements. Throughout, `logs` is (log De, log α)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nearfield.transport.cell.experiment import Experiment
from nearfield.transport.cell.measurements import Breakthrough, CellMeasurement, Profile
from nearfield.transport.cell.noise import Noise
from nearfield.transport.clay_body import FASTEST_DE

LOWEST, HIGHEST = np.log([1e-18, 1e-4]), np.log([1e-7, 1e7])
STEP = 1e-4
# A gap in log evidence beyond which a candidate carries no weight.
UNLIKELY = 9
# A direction that the data leave free gets no more room than this many e-folds.
_ROOM = 2.0


@dataclass(frozen=True)
class Problem:
    """Each measurement at its `points`, as fractions of its height."""

    experiment: Experiment
    points: Sequence[np.ndarray] = ()

    @property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """A curve that needs an impossible De may have it, to be refused. Other data may merely not limit De."""
        alone = all(isinstance(each, Breakthrough) for each in self.experiment.measurements)
        return LOWEST, HIGHEST if alone else np.array([math.log(0.999 * FASTEST_DE), HIGHEST[1]])

    def modelled(self, logs: np.ndarray) -> list[np.ndarray]:
        run = self.experiment.run(*np.exp(logs))
        return [each.modelled(run) for each in self.experiment.measurements]

    def misses(self, logs: np.ndarray) -> list[np.ndarray]:
        """Return measured less modelled, at every position."""
        pairs = zip(self.experiment.measurements, self.modelled(logs), strict=True)
        return [(each.values - modelled) / each.height for each, modelled in pairs]

    def residuals(self, logs: np.ndarray) -> list[np.ndarray]:
        parts = zip(self.experiment.measurements, self.misses(logs), self.points, strict=True)
        return [each.compared(misses, points) for each, misses, points in parts]

    def linearised(self, logs: np.ndarray, axes: Sequence[int] = (0, 1)) -> list[np.ndarray]:
        """Return columns for each measurement: the residuals, then the model's derivatives by those of the logs."""
        nudged = [self.residuals(logs + STEP * np.eye(2)[axis]) for axis in axes]
        return [
            np.column_stack([residuals, *((residuals - other) / STEP for other in others)])
            for residuals, *others in zip(self.residuals(logs), *nudged, strict=True)
        ]

    def reached(self, logs: np.ndarray) -> list[float]:
        """Return how far the model moves each measurement from its baseline, over how far it did move."""
        cell, shares = self.experiment.cell, []
        for each, modelled in zip(self.experiment.measurements, self.modelled(logs), strict=True):
            moved, measured = (np.abs(values - each.baseline(cell)).max() for values in (modelled, each.values))
            shares.append(float(moved / (measured or each.height)))
        return shares


@dataclass(frozen=True)
class Weights:
    """A kind of noise for each measurement, and its size."""

    noises: Sequence[Noise]
    sizes: Sequence[float]

    def parts(self, columns: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [noise.whiten(part) / size for noise, part, size in zip(self.noises, columns, self.sizes, strict=True)]

    def whiten(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(self.parts(columns))


@dataclass(frozen=True)
class Optimum:
    """A local best fit. `noises` has each measurement's kinds of noise in order of their evidence there."""

    logs: np.ndarray
    weights: Weights
    noises: list[list[Noise]]
    likely: list[int]
    """How many of each are worth weighing."""
    evidence: float


def plain_fits(problem: Problem) -> list[np.ndarray]:
    """Return the distinct optima of least squares on the values as drawn, best first, unless they are hopeless."""

    def misses(logs: np.ndarray) -> np.ndarray:
        return np.concatenate(problem.misses(logs))

    fits, (lowest, highest) = [], problem.bounds
    for scan in _scans(problem):
        start = min(np.clip(scan, lowest + 0.5, highest - 0.5), key=lambda logs: np.square(misses(logs)).sum())
        fits.append(least_squares(misses, start, bounds=problem.bounds, diff_step=1e-6, ftol=1e-5, max_nfev=40))
    kept: list[np.ndarray] = []
    for fit in sorted(fits, key=lambda fit: fit.cost):
        hopeful = fit.cost <= 30 * min(other.cost for other in fits) and max(problem.reached(fit.x)) > 0
        if not kept or (hopeful and all(apart(fit.x, logs) for logs in kept)):
            kept.append(fit.x)
    return kept


def _scans(problem: Problem) -> Iterator[np.ndarray]:
    """Yield rows of logs that run over Da. The best of each scan is worth starting from."""
    experiment, cell = problem.experiment, problem.experiment.cell
    for index, each in enumerate(experiment.measurements):
        log_Da = np.log(each.likely_Da(cell, experiment.history.duration))
        log_De, matched = _first_log_De(experiment, each, log_Da[0]), []
        for shift in np.column_stack([np.zeros(len(log_Da)), -log_Da]):
            for _ in range(2):
                reached = problem.reached(np.clip(log_De + shift, *problem.bounds))[index]
                log_De = min(log_De - float(np.clip(math.log(max(reached, 1e-6)), -3, 3)), problem.bounds[1][0])
            matched.append(log_De + shift)
        # Until the tracer meets the far face, a source or a wash shows only De·α. A search that starts on that plateau
        # stays there, so without a curve or a profile it starts from each part of the range.
        guided = any(isinstance(other, Breakthrough | Profile) for other in experiment.measurements)
        yield from np.array_split(np.array(matched), 1 if guided else 4)
        # A sample that can soak up the whole source lets as little through as one that hardly takes any.
        if cell.source.volume and each is experiment.breakthrough and len(experiment.measurements) == 1:
            for soaked in (3, 30):
                log_alpha = math.log(soaked * cell.source.volume / cell.sample.face / cell.sample.path)
                yield np.column_stack([log_Da + log_alpha, np.full(len(log_Da), log_alpha)])


def _first_log_De(experiment: Experiment, measurement: CellMeasurement, log_Da: float) -> float:
    cell = experiment.cell
    if not isinstance(measurement, Breakthrough):
        return math.log(1e-11) if cell.source.concentration else log_Da
    resistance = cell.sample.stack(1.0, 1.0).resistances.sum()
    return math.log(measurement.height / measurement.schedule.times[-1] * resistance / cell.source.strength)


def apart(logs: np.ndarray, others: np.ndarray) -> bool:
    return bool(np.abs(logs - others).max() > 0.5)


def settle(problem: Problem, logs: np.ndarray) -> Optimum:
    """Alternate between the noise, which depends on the fitted values, and the fit, which depends on the noise."""
    for _ in range(4):
        optimum = _weighed(problem, logs)
        previous, logs = logs, _refit(problem, optimum.weights, logs)
        if np.abs(logs - previous).max() < 0.01 or max(problem.reached(logs)) < 1e-3:
            break
    noises = optimum.weights.noises
    sizes = [_size(noise.whiten(part)) for noise, part in zip(noises, problem.residuals(logs), strict=True)]
    return Optimum(logs, Weights(noises, sizes), optimum.noises, optimum.likely, optimum.evidence)


def best_step(white: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the step in the logs that best explains the first column of `white` by the others, and its precision."""
    precision = white[:, 1:].T @ white[:, 1:]
    precision += (_ROOM**-2 + 1e-13 * np.trace(precision)) * np.eye(2)
    return np.linalg.solve(precision, white[:, 1:].T @ white[:, 0]), precision


def _weighed(problem: Problem, logs: np.ndarray) -> Optimum:
    """Rank each measurement's noises in turn, with the others at their best so far."""
    run, columns = problem.experiment.run(*np.exp(logs)), problem.linearised(logs)
    noises = [each.noises(run, at) for each, at in zip(problem.experiment.measurements, problem.points, strict=True)]
    white = [[noise.whiten(part) for noise in own] for own, part in zip(noises, columns, strict=True)]
    chosen = [
        int(np.argmax([noise.log_weight - len(x) * math.log(_size(x[:, 0])) for noise, x in zip(*own, strict=True)]))
        for own in zip(noises, white, strict=True)
    ]
    ranked, likely = [], []
    for index, own in enumerate(noises):
        trials = []
        for candidate in range(len(own)):
            chosen[index] = candidate
            fit, sizes = _evidence([parts[choice] for parts, choice in zip(white, chosen, strict=True)])
            trials.append((fit + sum(x[choice].log_weight for x, choice in zip(noises, chosen, strict=True)), sizes))
        evidence = np.array([value for value, _ in trials])
        chosen[index] = int(evidence.argmax())
        ranked.append([own[place] for place in np.argsort(-evidence)])
        likely.append(int((evidence > evidence.max() - UNLIKELY).sum()))
    weights = Weights([own[0] for own in ranked], trials[chosen[-1]][1])
    return Optimum(logs, weights, ranked, likely, float(evidence.max()))


def _evidence(white: list[np.ndarray]) -> tuple[float, list[float]]:
    """Return the log evidence of whitened columns whose errors each have an unknown size, and those sizes."""
    sizes = [_size(part[:, 0]) for part in white]
    for _ in range(2):
        step, precision = best_step(np.concatenate([part / size for part, size in zip(white, sizes, strict=True)]))
        sizes = [_size(part[:, 0] - part[:, 1:] @ step) for part in white]
    fit = -sum(len(part) * math.log(size) for part, size in zip(white, sizes, strict=True))
    return fit - float(np.linalg.slogdet(precision)[1]) / 2, sizes


def _size(residuals: np.ndarray) -> float:
    return math.sqrt(residuals @ residuals / len(residuals)) + 1e-15


def _refit(problem: Problem, weights: Weights, start: np.ndarray) -> np.ndarray:
    def misses(logs: np.ndarray) -> np.ndarray:
        return weights.whiten(problem.residuals(logs))

    return least_squares(misses, start, bounds=problem.bounds, diff_step=1e-6, ftol=1e-5, gtol=None, max_nfev=25).x
