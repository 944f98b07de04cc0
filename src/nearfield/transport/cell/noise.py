"""The kinds of error that a cell's measurements may carry.

Nobody knows beforehand which kind their curve has, and the wrong one gives intervals several times too narrow. So the
fit weighs a family of candidates by their evidence. Each is a covariance of the curve's steps, up to a common scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from nearfield.transport.cell.run import Schedule

MOST_POINTS = 150
# Samples this far below the largest are pooled with the first real one. They say little, and errors in proportion to
# them would let a detection limit or a few minutes on the clock decide the fit.
NEGLIGIBLE = 0.02
# The constant part of a reading's error, as a fraction of the largest reading; the rest is in proportion to it.
FLOORS = (0.0005, 0.01, 0.07, 0.4, 3.0, 100.0)
# A profile spans decades, and much depends on where its constant error takes over, so its floors lie closer.
READING_FLOORS = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
# Readings this far below the largest, once all later ones are too, are left out for the same reason as NEGLIGIBLE.
FAINT = 0.001
ADDING, INDEPENDENT, BOTH = "adding up", "independent", "partly adding up"
CORRELATED, DRIFTING = "correlated", "drifting"
_PRIORS = {"declared": 0.51, "opposite": 0.35, BOTH: 0.01, CORRELATED: 0.12, DRIFTING: 0.01}
# Few slices are high, and they can hardly rule out an error that grows with the reading. Unless a constant error has
# a prior of its own, runs that have one get intervals which hold the truth 98 times in 100.
_READING_PRIORS = {"constant": 0.35, "proportional": 0.36, "counted": 0.25, CORRELATED: 0.03, DRIFTING: 0.01}


@dataclass(frozen=True)
class Noise:
    """`root` is the Cholesky factor of the steps' covariance."""

    kind: str
    prior: float
    root: np.ndarray

    def whiten(self, steps: np.ndarray) -> np.ndarray:
        return solve_triangular(self.root, steps, lower=True, check_finite=False)

    @property
    def log_weight(self) -> float:
        """The part of the log evidence that does not depend on the residuals."""
        return float(np.log(self.prior) - np.log(np.diag(self.root)).sum())


def informative_points(expected: np.ndarray, measured: np.ndarray, schedule: Schedule) -> np.ndarray:
    """Return the positions on the cumulative curve that the fit uses. Those between are summed into the next."""
    rates = np.diff(expected, prepend=0.0) / schedule.intervals
    # Scatter before the breakthrough is kept, since it shows the constant part of the error.
    scatter = np.abs(measured - expected) / schedule.intervals
    first = min(int(np.argmax(np.maximum(rates, 4 * scatter) > NEGLIGIBLE * rates.max())), len(rates) - 5)
    return spaced_points(first, len(rates) - 1)


def spaced_points(first: int, last: int) -> np.ndarray:
    return np.unique(np.linspace(first, last, MOST_POINTS).round().astype(int))


def last_clear(readings: np.ndarray) -> int:
    """Return the position of the last reading that is not faint."""
    return int(np.flatnonzero(np.abs(readings) >= FAINT * np.abs(readings).max())[-1])


def steps(cumulative: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the rise of a cumulative curve from each point to the next."""
    return np.diff(cumulative[points], axis=0, prepend=0.0)


def curve_noises(found: np.ndarray, schedule: Schedule, points: np.ndarray) -> list[Noise]:
    """Return the candidates for a run in which the amounts `found` are expected in the receiver."""
    cumulative = schedule.cumulative(found)
    gains = np.diff(cumulative, prepend=0.0)
    order = np.arange(len(found))
    before, at = order < points[:, None], order == points[:, None]
    lags = np.abs(order[:, None] - order)

    def readings(
        removed: np.ndarray | float, sizes: np.ndarray, spans: np.ndarray | float, correlation: float = 0.0
    ) -> list[np.ndarray]:
        # A reading's error enters its own point in full, and later ones as far as that sample was taken out.
        effect = np.diff(at + before * removed, axis=0, prepend=0.0) * spans
        effects = [effect * np.sqrt(_variances(sizes / spans, floor)) for floor in FLOORS]
        neighbours = (correlation**order)[lags] if correlation else None
        return [_unit((part if neighbours is None else part @ neighbours) @ part.T) for part in effects]

    adds_up = schedule.removed.mean() > 0.5
    own = partial(readings, schedule.removed, found, schedule.intervals if schedule.instantaneous else 1.0)
    other = partial(readings, 0.0, cumulative, 1.0) if adds_up else partial(readings, 1.0, gains, 1.0)
    declared, opposite = own(), other()
    families = {
        "declared": declared,
        "opposite": opposite,
        BOTH: [one + share * two for one in declared[1::2] for two in opposite[1::2] for share in (0.2, 2.0)],
        CORRELATED: [each for strength in (0.6, 0.85) for each in own(strength) + other(strength)],
        DRIFTING: list(_drifts([*declared[1::2], *opposite[1::2]], gains, schedule, points)),
    }
    names = {"declared": ADDING if adds_up else INDEPENDENT, "opposite": INDEPENDENT if adds_up else ADDING}
    return [
        Noise(names.get(name, name), _PRIORS[name] / len(family), cholesky(covariance, lower=True))
        for name, family in families.items()
        for covariance in family
    ]


def reading_noises(expected: np.ndarray, points: np.ndarray) -> list[Noise]:
    """Return the candidates for readings that each stand alone: slices of a profile, or samples of the source."""
    relative = np.abs(expected) / (np.abs(expected).max() or 1.0)
    proportional = [_variances(relative, floor) for floor in READING_FLOORS]
    counted = [relative + floor for floor in (0.001, 0.01, 0.1)]
    spreads = [np.sqrt(steps(np.cumsum(variances), points)) for variances in proportional + counted]
    even = np.sqrt(np.diff(points, prepend=-1))
    some = [*spreads[1::2], even]
    lags = np.abs(np.subtract.outer(*2 * [np.arange(len(points))]))

    def covariance(spread: np.ndarray, correlation: float) -> np.ndarray:
        return _unit(np.outer(spread, spread) * correlation**lags)

    families = {
        "constant": [covariance(even, 0.0)],
        "proportional": [covariance(spread, 0.0) for spread in spreads[: len(proportional)]],
        "counted": [covariance(spread, 0.0) for spread in spreads[len(proportional) :]],
        CORRELATED: [covariance(spread, strength) for spread in some for strength in (0.6, 0.85)],
        DRIFTING: [
            covariance(spread, 0.0) + share * _unit(np.outer(spread, spread) * np.exp(-((4 * lags / len(lags)) ** 2)))
            for spread in some
            for share in (10.0, 300.0)
        ],
    }
    return [
        Noise(name if name in _PRIORS else INDEPENDENT, _READING_PRIORS[name] / len(family), cholesky(each, lower=True))
        for name, family in families.items()
        for each in family
    ]


def _drifts(bases: list[np.ndarray], gains: np.ndarray, schedule: Schedule, points: np.ndarray) -> Iterator[np.ndarray]:
    """Yield covariances in which the flux also wanders, as it does with the room's temperature or a wrong model."""
    times, rises = schedule.times[points], steps(np.cumsum(gains), points)
    spans = np.diff(times, prepend=0.0)
    sizes = np.sqrt(_variances(rises / spans, 0.3)) * np.minimum(spans, 2 * spans[1:].max())
    for memory in (0.05, 0.3):
        wander = _unit(np.outer(sizes, sizes) * np.exp(-np.abs(times[:, None] - times) / (memory * np.ptp(times))))
        yield from (base + share * wander for base in bases for share in (0.5, 20.0))


def _variances(sizes: np.ndarray, floor: float) -> np.ndarray:
    return (sizes / (np.abs(sizes).max() or 1.0)) ** 2 + floor**2


def _unit(covariance: np.ndarray) -> np.ndarray:
    return covariance / np.median(np.diag(covariance))
