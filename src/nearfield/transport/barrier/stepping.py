"""A family of nuclides through time, by backward differences. Each sample keeps its own clock and step size."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearfield.transport.barrier.case import MOST_DECAY_LENGTHS, Case
from nearfield.transport.barrier.equations import NODES, OUTFLOW, WHOLE_GLASS, Equations
from nearfield.transport.barrier.mesh import Mesh

ORDER = 4
# The formula of this order is stable while steps grow by less than 1.28.
_MOST_GROWTH = 1.25
# A step's error over its distance from the extrapolation, for even steps. After a cut in the step the formula would
# give less, but only for a smooth solution, and a cut often means a kink.
_ERROR_CONSTANT = 0.1
# Interpolation needs a few steps even in a sample whose canister outlasts the period.
_FEWEST_RECORDED = 20


@dataclass(frozen=True)
class Resolution:
    """`refinement` multiplies the number of elements, and `tolerance` bounds a step's relative error.

    A precipitate in the buffer comes and goes node by node, and to resolve each of those kinks would gain nothing.
    There, no step is under `least_step` times the time to the nearest change in the source.
    """

    refinement: int
    tolerance: float
    fewest_steps: int
    least_step: float


# benchmarks/barrier.py measures what these give.
FOR_SAMPLES, FOR_STATED_VALUES = Resolution(1, 8e-4, 40, 0.025), Resolution(3, 4e-6, 150, 0.006)


@dataclass(frozen=True)
class StepRecord:
    """Values after each step (first axis) of each sample (last axis). `times` count from the failure."""

    times: np.ndarray
    values: np.ndarray

    def at(self, times: np.ndarray) -> np.ndarray:
        """Return the values at other times, by cubic interpolation. `times` has a column for each sample."""
        samples = np.arange(times.shape[1])
        after = np.array([np.searchsorted(self.times[:, each], times[:, each]) for each in samples]).T
        steps = np.maximum(after, 3) - np.arange(4)[:, None, None]
        weights = _lagrange(self.times[steps, samples], times)
        return np.einsum("kts,kts...->t...s", weights, self.values[steps, ..., samples])


def elements_needed(case: Case) -> int:
    """Return enough elements for the steepest profile that matters in any sample of a family."""
    # A front that has only begun to arrive by the end is as steep as a profile under decay.
    early = case.crossing_time / (2 * np.maximum(case.open_time, 1e-3 * case.duration))
    lengths = min(float(np.maximum(case.decay_lengths, early).max()), MOST_DECAY_LENGTHS)
    # Over n lengths, E elements misjudge what gets through by n⁵/2880E⁴.
    for_decay = (lengths**5 / 2880 / 0.01) ** 0.25
    narrowness = float((case.path / case.radius).max())
    return int(np.ceil(max(for_decay, 16 if case.precipitates_in_buffer else 6, min(2 * narrowness, 24))))


def integrate(
    case: Case, elements: int, resolution: Resolution, with_places: bool = False
) -> tuple[StepRecord, StepRecord | None]:
    """Return the rates through the outer face and, if asked for, the amounts in each of `Equations.places`."""
    stepper, count = _Stepper(case, elements, resolution), len(case.failure)
    running, clock, rates, places = np.arange(count), [], [], []
    state, times = stepper.past[0], stepper.now
    while True:
        clock.append(_widened(times, running, count, np.inf))
        rates.append(_widened(state[:, OUTFLOW], running, count))
        if with_places:
            glass_left = 1 - stepper.equations.case.glass_dissolved(stepper.now)
            places.append(_widened(stepper.equations.places(state, glass_left), running, count))
        unfinished = np.flatnonzero((stepper.now <= case.open_time[running]) | (len(clock) < _FEWEST_RECORDED))
        if not len(unfinished):
            return _accepted(clock, rates), _accepted(clock, places) if with_places else None
        # Setting samples aside copies every array, so those that have finished go on until there are many.
        if len(unfinished) < 0.75 * len(running):
            stepper, running = _only(stepper, unfinished), running[unfinished]
        state, times = stepper.advance()


class _Stepper:
    """The latest states are kept in no order: a new one replaces the oldest."""

    def __init__(self, case: Case, elements: int, resolution: Resolution) -> None:
        self.equations = Equations(case, elements * resolution.refinement)
        start = self.equations.start()
        self._errors = _Errors(self.equations, start, resolution.tolerance)
        self._longest = np.maximum(case.open_time, 1e-6 * case.duration) / resolution.fewest_steps
        fastest = np.maximum(case.decay, 1 / case.crossing_time).max(axis=0)
        self._step = self._shortest = self._first = resolution.tolerance * np.minimum(1 / fastest, self._longest)
        self._least_step = resolution.least_step if case.precipitates_in_buffer else 0.0
        self._source_changes = case.source_changes
        # Before the failure, nothing moved.
        self.past, self._times = np.array([start] * (ORDER + 1)), -np.arange(ORDER + 1)[:, None] * self._first
        self.now = np.zeros_like(self._first)

    def advance(self) -> tuple[np.ndarray, np.ndarray]:
        """Try a step in every sample. Return the new states and their times, which are infinite where it failed."""
        past, times, then = self.past, self._times, self.now + self._step
        oldest = times.min(axis=0)
        extrapolation, reach, weights = _formula(times, then, oldest)
        guess, known = (np.einsum("ks,knrs->nrs", each, past) for each in (extrapolation, weights))
        # With the glass's own formula subtracted, what it gives up is exact, even if it runs out within the step.
        dissolved = self.equations.case.glass_dissolved(np.vstack([then, times]))
        known[:, 0] += np.einsum("ks,kns->ns", weights * (dissolved[0] - dissolved[1:]), past[:, :, WHOLE_GLASS])
        state = self.equations.solve(known, reach, guess, 1 - dissolved[0])
        error = _ERROR_CONSTANT * self._errors.of(self.equations, state, guess, 1 - dissolved[0])
        good = (error <= 1) | (self._step <= self._shortest)
        self._errors.accept(good)
        past[times.argmin(axis=0)[good], :, :, np.flatnonzero(good)] = state.transpose(2, 0, 1)[good]
        self._times, self.now = np.where(good & (times == oldest), then, times), np.where(good, then, self.now)
        self._choose_step(error, good)
        return state, np.where(good, then, np.inf)

    def _choose_step(self, error: np.ndarray, good: np.ndarray) -> None:
        change = np.clip(0.8 * (error + 1e-30) ** (-1 / (ORDER + 1)), 0.2, np.where(good, _MOST_GROWTH, 0.5))
        floor = self._first + 1e-8 * self.now + self._least_step * np.abs(self.now - self._source_changes).min(axis=0)
        self._shortest = np.minimum(floor, np.minimum(_MOST_GROWTH * self._step, self._longest))
        self._step = np.clip(self._step * change, self._shortest, self._longest)


class _Errors:
    """Weighs a step's error in each nuclide's outflow and amounts, against the sizes at which they matter."""

    def __init__(self, equations: Equations, start: np.ndarray, tolerance: float) -> None:
        case = equations.case
        self._tolerance = tolerance
        period = np.maximum(case.open_time, 1e-6 * case.duration)
        most = start[:, 0] + start[:, WHOLE_GLASS] + 1e-100
        for daughter, parent in np.argwhere(case.chain.branching):
            converted = np.minimum(case.decay[parent] / (case.decay[daughter] + 1 / period), 1.0)
            most[daughter] += case.chain.branching[daughter, parent] * converted * most[parent]
        self._most, self._least_outflow = most, 1e-7 * most / period
        self._amount_so_far = self._outflow_so_far = self._amount = self._outflow = np.zeros_like(most)
        # A pulse that crosses n decay lengths peaks after n/2 mean lives, so its decay must be followed that far.
        lengths = case.decay_lengths
        self._tail = np.where(lengths < MOST_DECAY_LENGTHS, np.exp(-3 - lengths / 2), np.exp(-3))

    def of(self, equations: Equations, state: np.ndarray, guess: np.ndarray, glass_left: np.ndarray) -> np.ndarray:
        """Return each sample's largest difference between the two states, as a multiple of the tolerance."""
        miss = np.abs(state - guess)
        self._amount, self._outflow = np.abs(state[:, NODES].sum(axis=1)), np.abs(state[:, OUTFLOW])
        amount = self._amount + self._tail * (self._amount_so_far + 0.01 * self._most)
        glass = np.abs(state[:, WHOLE_GLASS]) + self._tail * self._most
        # The first traces to arrive count for little beside the flow that the source is about to drive.
        inner = np.minimum(np.abs(state[:, 0]) / equations.capacity[:, 0], equations.case.solubility)
        outflow = np.maximum(self._outflow, 0.05 * self._outflow_so_far) + self._least_outflow
        outflow += 0.01 * inner * equations.conductance
        errors = [miss[:, NODES].sum(axis=1) / amount, glass_left * miss[:, WHOLE_GLASS] / glass]
        return np.max([*errors, miss[:, OUTFLOW] / outflow], axis=(0, 1)) / self._tolerance

    def accept(self, good: np.ndarray) -> None:
        self._amount_so_far = np.maximum(self._amount_so_far, self._amount * good)
        self._outflow_so_far = np.maximum(self._outflow_so_far, self._outflow * good)


def _formula(times: np.ndarray, then: np.ndarray, oldest: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the weights that extrapolate past states to `then`; and the h and w of y − h·dy/dt = Σ w·past."""
    extrapolation = _lagrange(times, then)
    reach = 1 / ((times > oldest) / (then - times)).sum(axis=0)
    return extrapolation, reach, reach * extrapolation * (times - oldest) / ((then - oldest) * (then - times))


def _lagrange(points: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return the weights of the polynomial through `points`, which run along the first axis."""
    own = np.arange(len(points))
    gaps = points[:, None] - points
    gaps[own, own] = 1.0
    factors = (at - points) / gaps
    factors[own, own] = 1.0
    return factors.prod(axis=1)


def _only(held: Any, samples: np.ndarray) -> Any:
    """Return a copy of a part of the solver with only some of its samples, which are the last axis of every array."""
    if isinstance(held, np.ndarray):
        return held.take(samples, axis=-1)
    if isinstance(held, Case | Mesh):
        return held.samples(samples)
    if isinstance(held, dict):
        return {key: _only(value, samples) for key, value in held.items()}
    if isinstance(held, _Stepper | _Errors | Equations):
        held = copy(held)
        vars(held).update(_only(vars(held), samples))
    return held


def _widened(values: np.ndarray, running: np.ndarray, count: int, others: float = 0.0) -> np.ndarray:
    wide = np.full((*values.shape[:-1], count), others)
    wide[..., running] = values
    return wide


def _accepted(clock: list[np.ndarray], values: list[np.ndarray]) -> StepRecord:
    """Move each sample's rejected steps, whose time is infinite, to the end."""
    times, stacked = np.array(clock), np.array(values)
    order = np.argsort(times, axis=0, kind="stable")
    spread = order.reshape(len(order), *[1] * (stacked.ndim - 2), -1)
    return StepRecord(np.take_along_axis(times, order, axis=0), np.take_along_axis(stacked, spread, axis=0))
