"""The classical reading of a breakthrough curve: a straight line through its steady part."""

from dataclasses import dataclass

import numpy as np

from nearfield.transport.cell.file import Cell
from nearfield.transport.cell.measurements import Breakthrough
from nearfield.transport.clay_body import DAY
from nearfield.transport.solver import time_lag

# In a slab the flux is within 2% of steady after this many time lags.
STEADY_LAGS = 2.8


@dataclass(frozen=True)
class TimeLagLine:
    """The straight line through the curve from `start` on, and the De and α that it gives for a bare sample."""

    start: float
    slope: float
    lag: float
    De: float
    alpha: float

    def ends(self, duration: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the days and the amounts at the line's foot and at the end of the run."""
        times = np.array([self.lag, duration])
        return times / DAY, self.slope * (times - self.lag)


def time_lag_line(cell: Cell, curve: Breakthrough, fitted_lag: float) -> TimeLagLine | None:
    """Return the line through the steady part, or through the last third of a run that ended before that.

    There is none if the line has no lag, as when the source has run down or the receiver has filled.
    """
    times = curve.schedule.times
    start = min(STEADY_LAGS * fitted_lag, 2 * times[-1] / 3, times[-3])
    slope, intercept = np.polyfit(times[times >= start], curve.values[times >= start], 1)
    if slope <= 0 or intercept >= 0:
        return None
    unit, lag = cell.sample.stack(1.0, 1.0), -intercept / slope
    De = slope * unit.resistances.sum() / cell.source.strength
    return TimeLagLine(*map(float, (start, slope, lag, De, De * lag / time_lag(unit))))
