"""A property whose logarithm follows the VFT or the Arrhenius law in temperature, for every composition."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from nearfield.models.bent import on_bent_scale
from nearfield.models.fitting import fit_copy

ABSOLUTE_ZERO = -273.15
# In °C. Borosilicate melts mostly have a T0 within this spread of the usual one; the table's own curvature moves it.
USUAL_T0, T0_SPREAD = 220.0, 100.0
LEAST_ABOVE_T0 = 100.0
FEWEST_SERIES = 8
# In kelvin. A series that spans less than about this says little of its own slope, and takes the common one.
TELLING_SPAN = 15.0


class TemperatureLaw(RegressorMixin, BaseEstimator):
    """y = level + slope·u, with u = (reference − T0) / (T − T0) − 1. It is Arrhenius's law if T0 is absolute zero.

    T, in °C, is `scale`·X[:, column] + `offset`. Each series of one sample is reduced to its level and its slope.
    `level` learns the first from the other columns. Melts have much the same A, their value at infinite temperature,
    which is level − slope. So the slope is the level (a `coupling_` of 1) plus what `slope` learns, and the level is
    learnt as the logarithm of its distance from A, on which the effects of oxides come closer to adding up.
    """

    def __init__(
        self, level: Any, slope: Any, column: int, curved: bool = True, scale: float = 1.0, offset: float = 0.0
    ) -> None:
        self.level = level
        self.slope = slope
        self.column = column
        self.curved = curved
        self.scale = scale
        self.offset = offset

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        censoring: np.ndarray | None = None,
    ) -> Self:
        censoring = np.zeros(len(y), int) if censoring is None else censoring
        self.reference_ = float(np.median(X[:, self.column]))
        first, series = _series(self._at_reference(X), sources)
        # A bound says nothing of a slope, and counts only where its series has no measured value.
        weights = ((censoring == 0) | (np.bincount(series, censoring == 0) == 0)[series]).astype(float)
        self.T0_ = self._likeliest_T0(X, y, series, weights) if self.curved else ABSOLUTE_ZERO
        samples, lines = self._at_reference(X[first]), _Lines(self._u(X, self.T0_), y, series, weights)
        facts = {"sources": _of(sources, first), "groups": _of(groups, first)}
        least = (TELLING_SPAN / (self._celsius(self.reference_) - self.T0_)) ** 2
        told = (lines.uu > least) & (np.bincount(series, censoring == 0) > 0)
        common = lines.uy[told].sum() / lines.uu[told].sum() if told.any() else _slope_across(samples, lines)
        slopes = (lines.uy + least * common) / (lines.uu + least)
        levels = lines.y - slopes * lines.u

        self.coupling_, self.slope_, self.common_slope_, bend = 0.0, None, float(common), 0.0
        if told.sum() >= FEWEST_SERIES:
            # A property that varies more with composition than the law's own term is no flow, and has no common A.
            if abs(common) > 2 * levels[told].std():
                self.coupling_, bend = 1.0, float(1 / common)
            self.common_slope_ = 0.0
            rest = (slopes - self.coupling_ * levels)[told]
            self.slope_ = fit_copy(self.slope, samples[told], rest, **{x: _of(facts[x], told) for x in facts})
        levels = np.where(told, levels, (lines.y - self._slope(samples) * lines.u) / (1 + self.coupling_ * lines.u))
        bounds = np.sign(np.bincount(series, weights * censoring)).astype(int)
        self.level_ = fit_copy(on_bent_scale(self.level, bend), samples, levels, censoring=bounds, **facts)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        samples = self._at_reference(X)
        level = self.level_.predict(samples)
        return level + (self.coupling_ * level + self._slope(samples)) * self._u(X, self.T0_)

    def _slope(self, samples: np.ndarray) -> np.ndarray | float:
        return self.common_slope_ if self.slope_ is None else self.slope_.predict(samples)

    def _at_reference(self, X: np.ndarray) -> np.ndarray:
        samples = X.copy()
        samples[:, self.column] = self.reference_
        return samples

    def _celsius(self, values: Any) -> Any:
        return self.scale * values + self.offset

    def _u(self, X: np.ndarray, T0: float) -> np.ndarray:
        # The law has no meaning at T0 or below, which is far outside any model's domain.
        return (self._celsius(self.reference_) - T0) / np.maximum(self._celsius(X[:, self.column]) - T0, 1.0) - 1

    def _likeliest_T0(self, X: np.ndarray, y: np.ndarray, series: np.ndarray, weights: np.ndarray) -> float:
        """Only series of three or more temperatures show curvature. Each counts once, however long it is."""
        highest = self._celsius(X[:, self.column].min()) - LEAST_ABOVE_T0
        trials = np.linspace(ABSOLUTE_ZERO, max(highest, ABSOLUTE_ZERO), 80)
        distinct = np.unique(np.column_stack([series, X[:, self.column]])[weights > 0], axis=0)[:, 0].astype(int)
        curving = np.bincount(distinct, minlength=series.max() + 1) > 2
        misfits = np.array([_Lines(self._u(X, T0), y, series, weights).misfit[curving] for T0 in trials])
        # The median series sets a floor, so that one which happens to be straight cannot decide.
        floor = np.median(misfits.min(axis=0)) + 1e-12 if curving.any() else 1.0
        return float(trials[np.argmin(np.log(misfits + floor).sum(axis=1) + ((trials - USUAL_T0) / T0_SPREAD) ** 2)])


class _Lines:
    """Each series' means of u and y, and its sums of their squares and products about those means."""

    def __init__(self, u: np.ndarray, y: np.ndarray, series: np.ndarray, weights: np.ndarray) -> None:
        self.u, self.y = (np.bincount(series, weights * x) / np.bincount(series, weights) for x in (u, y))
        du, dy = u - self.u[series], y - self.y[series]
        self.uu, self.uy, yy = (np.bincount(series, weights * x) for x in (du * du, du * dy, dy * dy))
        self.misfit = np.maximum(yy - self.uy**2 / np.maximum(self.uu, 1e-30), 0)


def _series(samples: np.ndarray, sources: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row of each series, and each row's series: one sample, as one source measured it."""
    keys = np.column_stack([np.nan_to_num(samples, nan=np.inf), np.zeros(len(samples)) if sources is None else sources])
    _, first, series = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return first, series.ravel()


def _slope_across(samples: np.ndarray, lines: _Lines) -> float:
    """Where no sample has two temperatures, the slope comes from a plane through all of them."""
    design = np.column_stack([lines.u, np.ones(len(samples)), np.nan_to_num(samples)])
    return float(np.linalg.lstsq(design, lines.y, rcond=None)[0][0])


def _of(fact: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if fact is None else fact[rows]
