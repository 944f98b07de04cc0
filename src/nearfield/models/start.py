"""Starting from what another model knows: which of its quantities a table measured, and in what unit.

No header is read. Every quantity is tried in every usual unit and on every scale, and also as a free straight line.
Each reading costs its misfit plus its unlikeliness, both as natural logarithms of odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from sklearn.base import BaseEstimator

from nearfield.models.encoded import log_floor

# A table that fits no known unit needs an offset, and a free line needs a slope too.
UNRELATED_COST, FREE_LINE_COST = 6.0, 5.5
OTHER_DECADE_COST = 1.0
# More rows than this would not change the choice, and a lighter reading would not change the baseline.
ENOUGH_ROWS, LEAST_WEIGHT = 300, 0.05
# Like rows err alike. Counted in full, 15 rows of one laboratory chose a wrong quantity and erred 3% more.
ROW_WORTH = 0.5
# A free line, or a quantity that others mimic, is recognised only if it leaves less than this share of the table's
# spread. Conductivity left 0.37 or more in five tables of durability.
CLOSELY = 0.3
# The probability with which the readings together must beat none at all.
SURELY = 0.95
# An offset counts once its square passes this many times its variance. Below that, zero predicts new sources better.
OFFSET_DOUBT = 1.5


@dataclass(frozen=True)
class KnownQuantity:
    """With `log`, its values and their `typical_error` are log10. `cost` says how seldom tables measure it.

    With `any_decade`, a table's unit may be any power of ten times its own. A `mimicked` quantity varies much as
    others do that are not known.
    """

    title: str
    log: bool
    typical_error: float
    cost: float = 0.0
    any_decade: bool = True
    mimicked: bool = False


class Knowledge(Protocol):
    @property
    def quantities(self) -> Sequence[KnownQuantity]: ...

    def values(self, X: np.ndarray, which: np.ndarray) -> np.ndarray:
        """Return a column for each of the quantities at the positions `which`."""
        ...


class Start(BaseEstimator):
    """A baseline for `Encoded`: the mean of the likeliest readings of `knowledge`, in the table's own unit.

    `recognised_` says that the table measures a known quantity, and `related_` that it at least varies with one.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    def fit(
        self, X: np.ndarray, y: np.ndarray, sources: np.ndarray | None = None, censoring: np.ndarray | None = None
    ) -> Self:
        rows = _rows_to_judge_by(len(y), censoring)
        weights = _row_weights(np.zeros(len(rows)) if sources is None else sources[rows])
        quantities = self.knowledge.quantities
        values, y = self.knowledge.values(X[rows], np.arange(len(quantities))), y[rows]
        floors = np.array([log_floor(column) for column in values.T])
        readings = _readings(quantities, values, floors, y, weights)
        odds = np.exp(readings.cost.min() - readings.cost)
        kept = np.flatnonzero(odds >= LEAST_WEIGHT)
        kept = kept[np.argsort(-odds[kept], kind="stable")]
        shares = odds[kept] / odds[kept].sum()
        self.bounds_ = [-np.inf, np.inf]
        self.offset_ = float(shares @ readings.offset[kept])
        related = readings.slope[kept] != 0
        kept, shares = kept[related], shares[related]
        self.which_, self.logged_ = readings.which[kept], readings.logged[kept]
        self.floors_ = floors[self.which_]
        self.slopes_ = shares * readings.slope[kept]
        self.offset_ += _clear_offset(y - self._combined(values[:, self.which_]), weights)
        unexplained = _spread(y - self._combined(values[:, self.which_])) / (_spread(y) or 1.0)
        telling = shares * [not quantities[position].mimicked for position in self.which_]
        sure = shares.sum() > SURELY
        self.recognised_ = bool(sure and (telling @ readings.in_known_unit[kept] > 0.5 or unexplained < CLOSELY))
        self.related_ = bool(self.recognised_ or (sure and telling.sum() > 0.5))
        if not self.recognised_:
            # A quantity that only varies with the table's may be decades off for an odd row, where the table's is not.
            fitted = self._combined(values[:, self.which_])
            self.bounds_ = [float(fitted.min()), float(fitted.max())]
        return self

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self._combined(self.knowledge.values(X, self.which_) if len(self.which_) else np.empty((len(X), 0)))

    def _combined(self, values: np.ndarray) -> np.ndarray:
        log = np.array([self.knowledge.quantities[position].log for position in self.which_], dtype=bool)
        lowest, highest = self.bounds_
        return np.clip(
            self.offset_ + _on_scale(values, log, self.logged_, self.floors_) @ self.slopes_, lowest, highest
        )


@dataclass(frozen=True)
class _Readings:
    """Each says: y is `offset` + `slope` × the quantity at `which`, or × its log10 if `logged`."""

    which: np.ndarray
    logged: np.ndarray
    slope: np.ndarray
    offset: np.ndarray
    cost: np.ndarray
    in_known_unit: np.ndarray


def _readings(
    quantities: Sequence[KnownQuantity], values: np.ndarray, floors: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> _Readings:
    log, typical, cost, any_decade = np.array([(x.log, x.typical_error, x.cost, x.any_decade) for x in quantities]).T
    log, which = log > 0, np.arange(len(quantities))
    plain, logs = (_on_scale(values, log, np.full(len(log), logged), floors) for logged in (False, True))
    size = np.median(np.abs(plain), axis=0) + np.finfo(float).tiny
    relative_error = np.where(log, typical * np.log(10), typical / size)
    _, _, unrelated_misfit = _robust_lines(np.zeros((len(y), 1)), y, weights, free=False)
    parts: list[tuple] = [
        ([0], [False], [0.0], [np.median(y)], weights.sum() * np.log(unrelated_misfit) + UNRELATED_COST, [False])
    ]

    def add(
        logged: bool, slope: np.ndarray, offset: np.ndarray, misfit: np.ndarray, extra: np.ndarray, known: bool
    ) -> None:
        total = np.nan_to_num(weights.sum() * np.log(misfit) + cost + extra, nan=np.inf)
        parts.append((which, np.full(len(which), logged), slope, offset, total, np.full(len(which), known)))

    def add_unit(logged: bool, slope: np.ndarray, offset: np.ndarray, decades: np.ndarray, error: np.ndarray) -> None:
        _, shift, misfit = _robust_lines((logs if logged else plain) * slope + offset, y, weights, free=False)
        surprise = 2 * np.log1p((shift / error) ** 2 / 3) + np.log(np.maximum(misfit / error, 1)) ** 2
        add(logged, slope, offset, misfit, surprise + OTHER_DECADE_COST * (decades != 0), known=True)

    # A quantity that is wild or constant on these rows gives readings without a finite cost, which are never chosen.
    with np.errstate(all="ignore"):
        decades = any_decade * np.round(np.log10(np.median(np.abs(y)) / size))
        add_unit(False, 10**decades, np.zeros(len(which)), decades, relative_error * size * 10**decades)
        for base in (1.0, np.log(10)):
            decades = any_decade * np.round(np.median(y[:, None] / base - logs, axis=0))
            add_unit(True, np.full(len(which), base), base * decades, decades, base * relative_error / np.log(10))
        for logged in (False, True):
            lines = _robust_lines(logs if logged else plain, y, weights, free=True)
            # A quantity that spans decades would lay a free line through its one or two largest values.
            wide = log & (not logged) & (np.ptp(logs, axis=0) > 1)
            add(logged, *lines, np.where(wide, np.inf, FREE_LINE_COST + UNRELATED_COST), known=False)
    return _Readings(*map(np.concatenate, zip(*parts, strict=True)))


def _on_scale(values: np.ndarray, log: np.ndarray, logged: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Return the columns, of which `log` are logarithms, with those that are `logged` as logarithms and no others."""
    scaled = values.copy()
    scaled[:, log & ~logged] = 10 ** values[:, log & ~logged].clip(max=100)
    scaled[:, logged & ~log] = np.log10(np.maximum(values, floors)[:, logged & ~log])
    return scaled


def _robust_lines(
    columns: np.ndarray, y: np.ndarray, weights: np.ndarray, free: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the slope (1 unless `free`), the offset and the mean absolute misfit of y against each column."""
    trust, slope = np.tile(weights[:, None], columns.shape[1]), np.ones(columns.shape[1])
    for _ in range(4):
        trust /= trust.sum(axis=0)
        centre, level = (trust * columns).sum(axis=0), y @ trust
        if free:
            pull = trust * (columns - centre)
            slope = y @ pull / (pull * (columns - centre)).sum(axis=0)
        offset = level - slope * centre
        misses = np.abs(y[:, None] - offset - slope * columns)
        misfit = weights @ misses / weights.sum() + 1e-9 * np.ptp(y) + np.finfo(float).tiny
        trust = weights[:, None] / np.maximum(misses / misfit, 0.3)
    return slope, offset, misfit


def _clear_offset(residuals: np.ndarray, weights: np.ndarray) -> float:
    """Return the residuals' median, shrunk to zero as far as chance could explain it."""
    offset = float(np.median(residuals))
    variance = (1.8 * _spread(residuals)) ** 2 / weights.sum()
    return offset * max(1 - OFFSET_DOUBT * variance / offset**2, 0) if offset else 0.0


def _spread(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _rows_to_judge_by(count: int, censoring: np.ndarray | None) -> np.ndarray:
    measured = np.arange(count) if censoring is None or np.all(censoring) else np.flatnonzero(censoring == 0)
    return measured[:: -(-len(measured) // ENOUGH_ROWS)]


def _row_weights(sources: np.ndarray) -> np.ndarray:
    """Rows of one source share errors, so that they count for less beside those of other sources."""
    _, codes, sizes = np.unique(sources, return_inverse=True, return_counts=True)
    return ROW_WORTH * (sizes[codes] ** -0.5 if len(sizes) > 2 else np.ones(len(sources)))
