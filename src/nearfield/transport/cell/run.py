"""What a cell does for a given De and α: what comes through, what the source loses, and what stays in the clay."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearfield.transport.cell.file import Cell, Receiver, Side
from nearfield.transport.solver import Diffusion, Layer, Reservoir, Stack, integral_to

GRADED_ELEMENTS = 5
# Water that holds this many times as much as the clay is as good as kept at zero.
_BOUNDLESS = 1e5
_ENDS: dict[Side, list[int]] = {"source": [0], "receiver": [-1], "both": [0, -1]}


@dataclass(frozen=True)
class Schedule:
    """When the receiver is sampled, the fraction then `removed`, and whether the source is then `renewed`.

    If `instantaneous`, each sample is the rate at its time, multiplied by the time since the one before.
    """

    times: np.ndarray
    removed: np.ndarray
    renewed: np.ndarray
    instantaneous: bool = False

    @classmethod
    def regular(cls, receiver: Receiver, times: np.ndarray) -> "Schedule":
        """Return samplings as the cell file describes them."""
        return cls(times, np.full(len(times), receiver.removed), np.zeros(len(times), bool))

    @classmethod
    def merged(cls, schedules: list["Schedule"]) -> "Schedule":
        """Return everything that was done to the cell, in order."""
        times = np.unique(np.concatenate([[], *(each.times for each in schedules)]))
        removed, renewed = np.zeros(len(times)), np.zeros(len(times), bool)
        for each in schedules:
            places = np.searchsorted(times, each.times)
            removed[places] = np.maximum(removed[places], each.removed)
            renewed[places] |= each.renewed
        return cls(times, removed, renewed)

    @property
    def intervals(self) -> np.ndarray:
        return np.diff(self.times, prepend=0.0)

    def cumulative(self, found: np.ndarray) -> np.ndarray:
        """Return the cumulative curve, from the amount `found` in the receiver at each sampling."""
        taken = found * self.removed
        return found + np.cumsum(taken) - taken


@dataclass(frozen=True)
class History:
    """What was done to a cell: the `handling` while its source was on, for `duration`, and any `washing` after it.

    `earliest` is the shortest time over which a front near the source must be resolved; None if only the receiver
    was watched.
    """

    handling: Schedule
    duration: float
    washing: Schedule | None = None
    earliest: float | None = None


@dataclass(frozen=True)
class _Swap:
    """At each time, `volumes` of the water at one `end` give way to water of the concentration `fresh`."""

    end: int
    volumes: np.ndarray
    fresh: np.ndarray


class _Stage:
    """The states between handlings. Each is the one left by the last handling, and fades from then on."""

    def __init__(self, diffusion: Diffusion, start: np.ndarray, times: np.ndarray, swaps: list[_Swap]) -> None:
        swaps = [swap for swap in swaps if swap.volumes.any()]
        handled = np.flatnonzero(sum((swap.volumes for swap in swaps), np.zeros(len(times))))
        self.diffusion, self.since = diffusion, np.append(0.0, times[handled])
        states = [start]
        for index, fading in zip(handled, np.exp(-np.outer(np.diff(self.since), diffusion.rates)), strict=True):
            state = states[-1] * fading
            for swap in swaps:
                # What a mole added to a reservoir does to each mode is that mode's value at the reservoir.
                mode = diffusion.modes[swap.end]
                held = diffusion.steady[swap.end] + mode @ state
                state = state + swap.volumes[index] * (swap.fresh[index] - held) * mode
            states.append(state)
        self.states = np.array(states)

    def value(self, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return the weighted sum of the nodes' concentrations, just before any handling at each time."""
        last = self._last(times)
        return self.diffusion.value(weights, self.states[last], times - self.since[last])

    def concentration(self, end: int, times: np.ndarray) -> np.ndarray:
        return self.value(np.eye(len(self.diffusion.steady))[end], times)

    def integral(self, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
        last, integral = self._last(times), self.diffusion.integral
        completed = np.append(0.0, np.cumsum(integral(weights, self.states[:-1], np.diff(self.since))))
        return completed[last] + integral(weights, self.states[last], times - self.since[last])

    def profile(self, time: float) -> np.ndarray:
        (last,) = self._last(np.array([time]))
        return self.diffusion.profile(self.states[last], time - self.since[last])

    def _last(self, times: np.ndarray) -> np.ndarray:
        return np.clip(np.searchsorted(self.since, times) - 1, 0, None)


@dataclass(frozen=True)
class CellRun:
    cell: Cell
    history: History
    De: float
    alpha: float

    def received(self, schedule: Schedule) -> np.ndarray:
        """Return the amount in the receiver at each sampling. One kept at zero has what arrived since the last."""
        stage, times = self._loading, schedule.times
        if volume := self.cell.receiver.volume:
            return volume * stage.concentration(-1, times)
        if schedule.instantaneous:
            return schedule.intervals * stage.value(stage.diffusion.outflow, times)
        return np.diff(stage.integral(stage.diffusion.outflow, times), prepend=0.0)

    def source_concentration(self, times: np.ndarray) -> np.ndarray:
        return self._loading.concentration(0, times)

    def washed_out(self, schedule: Schedule, side: Side) -> np.ndarray:
        """Return the amount in the water on one side, or both, at each sampling of the out-diffusion."""
        stage, ends = self._washing(schedule), _ENDS[side]
        if schedule.instantaneous:
            return schedule.intervals * stage.value(-stage.diffusion.stiffness[ends].sum(axis=0), schedule.times)
        return self._wash_volume * np.sum([stage.concentration(end, schedule.times) for end in ends], axis=0)

    def content(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the mean amount per m³ of clay between each pair of depths, when the cell was taken apart.

        Negative depths are in a second plug, which mirrors the first about a thin source.
        """
        washing, path = self.history.washing, self.cell.sample.path
        profile = self._washing(washing).profile(washing.times[-1]) if washing else self._loaded
        inset = self.cell.source.filter.thickness if self.cell.source.filter else 0.0
        # Clay swells as it is cut, so the last slice may seem to lie beyond the far face.
        edges = np.array([np.clip(starts, -path, 0.999 * path), np.clip(ends, -0.999 * path, path)])
        depths = inset + np.append(0.0, np.abs(edges))
        amounts, volumes = (integral_to(self._stack, values, depths) for values in (profile, np.ones_like(profile)))
        amounts, volumes = (np.sign(edges) * (x[1:] - x[0]).reshape(edges.shape) for x in (amounts, volumes))
        return self.alpha * (amounts[1] - amounts[0]) / (volumes[1] - volumes[0])

    @cached_property
    def _stack(self) -> Stack:
        """A sorbing tracer may enter a hundredth of the sample, so the elements grow from the depth that it reaches."""
        if self.history.earliest is None:
            return self.cell.stack(self.De, self.alpha)
        path = self.cell.sample.path
        reach = max(math.sqrt(self.De / self.alpha * self.history.earliest), 1e-5 * path)
        edges = reach * (1 + path / reach) ** (np.arange(GRADED_ELEMENTS + 1) / GRADED_ELEMENTS)
        return self.cell.stack(self.De, self.alpha, tuple(Layer(size, self.De, self.alpha) for size in np.diff(edges)))

    @cached_property
    def _loading(self) -> _Stage:
        source, receiver, handling = self.cell.source, self.cell.receiver, self.history.handling
        # A receiver that was replaced at times that no table gives is taken as kept at zero.
        held = None if receiver.replaced and not handling.removed.any() else receiver.volume
        first = Reservoir(0.0, 0.0) if source.is_thin else Reservoir(source.strength, source.volume or math.inf)
        second = Reservoir(0.0, 0.0 if receiver.closed else held or math.inf)
        diffusion = Diffusion(self._stack, first, second, self.cell.decay.constant)
        # A thin source leaves α free to stand for its unknown amount, per m².
        start = self.alpha * self.cell.sample.face * diffusion.modes[0] if source.is_thin else diffusion.start()
        # The stock solution that renews the source has been decaying too.
        stock = source.strength * np.exp(-self.cell.decay.constant * handling.times)
        swaps = [
            _Swap(0, (source.volume or 0.0) * handling.renewed, stock),
            _Swap(-1, (held or 0.0) * handling.removed, np.zeros_like(stock)),
        ]
        return _Stage(diffusion, start, handling.times, swaps)

    @property
    def _loaded(self) -> np.ndarray:
        return self._loading.profile(self.history.duration)

    @property
    def _wash_volume(self) -> float:
        sample = self.cell.sample
        return self.cell.wash.volume or _BOUNDLESS * max(self.alpha, 1.0) * sample.outer_face * sample.path

    def _washing(self, schedule: Schedule) -> _Stage:
        volumes = {0: self._wash_volume, -1: 0.0 if self.cell.receiver.closed else self._wash_volume}
        waters = [Reservoir(0.0, volume) for volume in volumes.values()]
        diffusion, profile = Diffusion(self._stack, waters[0], waters[1], self.cell.decay.constant), self._loaded
        for end, volume in volumes.items():
            profile[end] *= 1 - volume / diffusion.capacity[end]
        swaps = [_Swap(end, volume * schedule.removed, 0 * schedule.times) for end, volume in volumes.items()]
        return _Stage(diffusion, diffusion.state(profile), schedule.times, swaps)


def amounts_found(cell: Cell, De: float, alpha: float, schedule: Schedule) -> np.ndarray:
    """Return the amount in the receiver at each sampling of a plain through-diffusion run."""
    return CellRun(cell, History(schedule, schedule.times[-1]), De, alpha).received(schedule)
