"""The release of one nuclide through a buffer, exact in time."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from nearfield.transport.barrier.case import MOST_DECAY_LENGTHS
from nearfield.transport.barrier.file import Barrier
from nearfield.transport.solver import ARRIVAL, Diffusion, Reservoir

BUFFER_ELEMENTS = 6


@dataclass(frozen=True)
class _SourcePeriod:
    start: float
    diffusion: Diffusion
    state: np.ndarray


class ExactRelease:
    """What leaves the buffer, for one De and α. The source is saturated until `solid_lasts`, and then runs down."""

    def __init__(self, barrier: Barrier, De: float, alpha: float) -> None:
        self.barrier, self.stack = barrier, barrier.buffer.stack(De, alpha, BUFFER_ELEMENTS)
        self.decay_lengths = math.sqrt(barrier.decay * self.stack.crossing_time)
        outer = Reservoir(volume=0.0, flow=barrier.outer.flow) if barrier.outer.flow else Reservoir()
        self._stages: list[_SourcePeriod] = []
        self.solid_lasts = 0.0
        if math.isfinite(barrier.highest_concentration):
            saturated = Diffusion(self.stack, Reservoir(barrier.highest_concentration), outer, barrier.decay)
            self._stages.append(_SourcePeriod(0.0, saturated, saturated.start()))
            self.solid_lasts = self._when_dissolved(saturated)
        if barrier.source.inventory and math.isfinite(self.solid_lasts):
            draining = Diffusion(self.stack, Reservoir(volume=barrier.source.volume), outer, barrier.decay)
            profile = np.zeros_like(draining.capacity)
            profile[0] = barrier.source.inventory.value / draining.capacity[0]
            if self.solid_lasts:
                profile = saturated.profile(saturated.start(), self.solid_lasts)
            self._stages.append(_SourcePeriod(self.solid_lasts, draining, draining.state(profile)))

    @property
    def resolved(self) -> bool:
        return self.decay_lengths <= MOST_DECAY_LENGTHS

    @property
    def settling_time(self) -> float:
        """A time by which the rate has passed its peak, or is as good as steady."""
        return 10 * max(self.stack.crossing_time, 1 / self._stages[0].diffusion.rates.min())

    def rate(self, times: np.ndarray) -> np.ndarray:
        """Return the amount that leaves the outer face per second."""
        rates = np.zeros(len(times))
        for stage in self._stages:
            during = times >= stage.start
            rates[during] = stage.diffusion.value(stage.diffusion.outflow, stage.state, times[during] - stage.start)
        return self._once_arrived(rates, times)

    def released(self, times: np.ndarray) -> np.ndarray:
        """Return the amount that has left, each part counted as it crossed the outer face."""
        amounts = np.zeros(len(times))
        for stage, end in zip(self._stages, [*(later.start for later in self._stages[1:]), math.inf], strict=True):
            spans = np.clip(times, stage.start, end) - stage.start
            amounts += stage.diffusion.integral(stage.diffusion.outflow, stage.state, spans)
        return self._once_arrived(amounts, times)

    def supplied(self, time: float) -> float:
        """Return the inventory; or, from a fixed concentration, all that has entered the buffer."""
        if self.barrier.source.inventory:
            return self.barrier.source.inventory.value
        stage = self._stages[0]
        entered = stage.diffusion.integral(stage.diffusion.inflow, stage.state, np.array([time]))[0]
        return float(entered + stage.diffusion.capacity[0] * self.barrier.highest_concentration)

    def rise_time(self, share: float) -> float:
        """Return when the rate first reaches a share of its highest value, even if that is after the period."""
        times = np.geomspace(ARRIVAL * self.stack.crossing_time, self.settling_time, 400)
        rates = self.rate(times)
        if not rates.any():
            return math.inf
        after = int(np.argmax(rates >= share * rates.max()))
        around = slice(max(after - 1, 0), after + 1)
        return float(np.interp(math.log(share * rates.max()), np.log(rates[around] + 1e-300), times[around]))

    def _once_arrived(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.where(self.resolved & (times >= ARRIVAL * self.stack.crossing_time), np.maximum(values, 0.0), 0.0)

    def _when_dissolved(self, saturated: Diffusion) -> float:
        source, solubility = self.barrier.source, self.barrier.highest_concentration
        if source.inventory is None:
            return math.inf
        stock, state = source.inventory.value - saturated.capacity[0] * solubility, saturated.start()

        def solid(time: float) -> float:
            lost = saturated.integral(saturated.inflow, state, np.array([time]), decayed=True)[0]
            return stock * math.exp(-self.barrier.decay * time) - lost - source.volume * solubility

        horizon = max(self.barrier.duration, self.settling_time)
        if solid(0.0) <= 0 or solid(horizon) > 0:
            return 0.0 if solid(0.0) <= 0 else math.inf
        return brentq(solid, 0.0, horizon, xtol=1e-12 * self.stack.crossing_time, rtol=1e-12, maxiter=300)
