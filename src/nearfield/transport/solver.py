"""Diffusion through planar or cylindrical layers, with linear sorption and decay.

    α ∂c/∂t = (1/A) ∂/∂x (A·De ∂c/∂x) − λ·α·c

Spectral elements turn this into M dc/dt = −(K + λM) c, with M diagonal and K symmetric. One eigendecomposition
then gives every time at once. Everything is SI, and amounts are in whatever the concentration counts.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

DEGREE = 8
# Before this fraction of the crossing time, the true outflow is under 2e-10 of the steady one, and a sum over modes
# returns only its own error.
ARRIVAL = 0.01
_ROUND_OFF = 1e-14


@dataclass(frozen=True)
class Layer:
    """`alpha` is the capacity factor: the amount in a volume of the layer, over the concentration in free water."""

    thickness: float
    De: float
    alpha: float
    elements: int = 1


@dataclass(frozen=True)
class Stack:
    """Layers from the source outwards. `area` is that of the first face, and a finite `radius` curves that face."""

    layers: tuple[Layer, ...]
    area: float
    radius: float = math.inf

    @property
    def faces(self) -> np.ndarray:
        """Distances of the layers' faces from the first."""
        return np.cumsum([0.0, *(layer.thickness for layer in self.layers)])

    @property
    def resistances(self) -> np.ndarray:
        """Each layer's drop in concentration per steady rate of transfer, in s/m³."""
        paths = self.faces if math.isinf(self.radius) else self.radius * np.log1p(self.faces / self.radius)
        return np.diff(paths) / [self.area * layer.De for layer in self.layers]

    @property
    def crossing_time(self) -> float:
        """L²/Da for one layer; square roots add for several."""
        return sum(layer.thickness * math.sqrt(layer.alpha / layer.De) for layer in self.layers) ** 2

    def area_at(self, depth: np.ndarray | float) -> np.ndarray:
        return self.area * (1 + np.asarray(depth) / self.radius)


@dataclass(frozen=True)
class Reservoir:
    """Stirred water against a face, flushed with `flow` m³/s of clean water. An infinite one never changes."""

    concentration: float = 0.0
    volume: float = math.inf
    flow: float = 0.0


class Diffusion:
    """The modes of a stack between two reservoirs.

    A state is an array of the modes' amplitudes. Times count from the moment that the state describes.
    """

    def __init__(self, stack: Stack, source: Reservoir, receiver: Reservoir, decay: float = 0.0) -> None:
        self.decay = decay
        self.capacity, gradient = _discretise(stack)
        self.steady = np.zeros_like(self.capacity)
        self._initial = np.zeros_like(self.capacity)
        self._free = np.ones(len(self.capacity), bool)
        nodes = np.eye(len(self.capacity))
        for end, reservoir in ((0, source), (-1, receiver)):
            if math.isinf(reservoir.volume):
                self._free[end] = False
                self._initial[end] = self.steady[end] = reservoir.concentration
            else:
                self.capacity[end] += reservoir.volume
                self._initial[end] = reservoir.concentration * reservoir.volume / self.capacity[end]
                gradient = np.vstack([gradient, math.sqrt(reservoir.flow) * nodes[end]])
        free, stiffness = self._free, gradient.T @ gradient
        if self.steady.any():
            losses = (stiffness + decay * np.diag(self.capacity))[free]
            self.steady[free] = np.linalg.solve(losses[:, free], -losses @ self.steady)
        # K = GᵀG. Decomposing G instead of K keeps the slow modes exact beside a filter a billion times faster.
        root = np.sqrt(self.capacity[free])
        _, singular, vectors = np.linalg.svd(gradient[:, free] / root, full_matrices=False)
        self.rates = singular**2 + decay
        self.modes = np.zeros((len(free), len(singular)))
        self.modes[free] = vectors.T / root[:, None]
        # Weights on the nodes' concentrations, for `value` and `integral`.
        self.inflow = stiffness[0] + decay * self.capacity[0] * nodes[0]
        self.outflow = receiver.flow * nodes[-1] if free[-1] else -stiffness[-1]
        self.stiffness = stiffness

    def start(self) -> np.ndarray:
        """Return the state of clean layers between the reservoirs."""
        return self.state(self._initial)

    def state(self, profile: np.ndarray) -> np.ndarray:
        """Return the state that has the concentrations `profile` at the nodes."""
        return (self.capacity * (profile - self.steady)) @ self.modes

    def profile(self, state: np.ndarray, time: float) -> np.ndarray:
        """Return the concentration at each node."""
        return self.steady + self.modes @ (state * np.exp(-self.rates * time))

    def value(self, weights: np.ndarray, state: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return `weights @ profile` at each time. `state` may hold one row for each time."""
        terms = (weights @ self.modes) * state * np.exp(-np.outer(times, self.rates))
        return _sum(weights @ self.steady, terms)

    def integral(self, weights: np.ndarray, state: np.ndarray, times: np.ndarray, decayed: bool = False) -> np.ndarray:
        """Return `value` integrated up to each time. If `decayed`, each moment's share goes on decaying."""
        loss = self.decay if decayed else 0.0
        spans = _span(self.rates - loss, times[:, None]) * np.exp(-loss * times)[:, None]
        return _sum(weights @ self.steady * _span(np.array(loss), times), (weights @ self.modes) * state * spans)


def time_lag(stack: Stack) -> float:
    """Return where the steady cumulative line meets the time axis, for a fixed source and a clean receiver.

    >>> round(time_lag(Stack((Layer(thickness=6.0, De=1.0, alpha=2.0),), area=1.0)), 9)  # α·L²/6De
    12.0
    """
    diffusion = Diffusion(stack, Reservoir(1.0), Reservoir())
    lead = (diffusion.outflow @ diffusion.modes) @ (diffusion.start() / diffusion.rates)
    return float(-lead * stack.resistances.sum())


def integral_to(stack: Stack, profile: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Return the integral over volume of the concentrations `profile`, from the first face to each of `depths`."""
    points, weights, _ = _reference_element()
    lefts, halves = np.array([(left, half) for _, left, half in _elements(stack)]).T
    nodes = DEGREE * np.arange(len(lefts))[:, None] + np.arange(DEGREE + 1)
    values = profile[nodes] * halves[:, None] * stack.area_at(lefts[:, None] + halves[:, None] * (points + 1))
    element = np.clip(np.searchsorted(lefts, depths) - 1, 0, None)
    within = np.clip((depths - lefts[element]) / halves[element] - 1, -1, 1)
    partial_weights = legendre.legvander(within, DEGREE + 1) @ _antiderivatives()
    return np.append(0.0, np.cumsum(values @ weights))[element] + (partial_weights * values[element]).sum(axis=1)


def _span(rates: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the integral of exp(−rate·t) from zero."""
    rates = np.maximum(rates, 1e-100)
    return -np.expm1(-rates * times) / rates


def _sum(steady: np.ndarray | float, terms: np.ndarray) -> np.ndarray:
    """Add up the modes, and return zero where they cancel to within round-off."""
    total = steady + terms.sum(axis=1)
    return np.where(np.abs(total) > _ROUND_OFF * np.abs(terms).sum(axis=1), total, 0.0)


def _elements(stack: Stack) -> list[tuple[Layer, float, float]]:
    """Return each element's layer, the depth at which it starts, and half of its thickness."""
    elements = []
    for layer, face in zip(stack.layers, stack.faces, strict=False):
        edges = face + layer.thickness * np.arange(layer.elements + 1) / layer.elements
        if math.isfinite(stack.radius):  # Profiles are steepest near the axis.
            inner, outer = np.sqrt(stack.radius + edges[[0, -1]])
            edges = np.linspace(inner, outer, len(edges)) ** 2 - stack.radius
        elements += [(layer, left, (right - left) / 2) for left, right in pairwise(edges.tolist())]
    return elements


@cache
def _antiderivatives() -> np.ndarray:
    """Return, as Legendre coefficients, the integral from −1 of the polynomial that is 1 at each point alone."""
    return legendre.legint(np.linalg.inv(legendre.legvander(_reference_element()[0], DEGREE)), lbnd=-1)


def _discretise(stack: Stack) -> tuple[np.ndarray, np.ndarray]:
    """Return the diagonal of M, and G such that K = GᵀG."""
    points, weights, derivative = _reference_element()
    elements = _elements(stack)
    capacity = np.zeros(len(elements) * DEGREE + 1)
    gradient = np.zeros((len(elements), DEGREE + 1, len(capacity)))
    for element, (layer, left, half) in enumerate(elements):
        volumes = weights * half * stack.area_at(left + half * (points + 1))
        nodes = slice(element * DEGREE, (element + 1) * DEGREE + 1)
        capacity[nodes] += layer.alpha * volumes
        gradient[element, :, nodes] = np.sqrt(layer.De * volumes)[:, None] * derivative / half
    return capacity, gradient.reshape(-1, len(capacity))


@cache
def _reference_element() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the Gauss-Lobatto points on [−1, 1], their weights, and the matrix that differentiates on them."""
    polynomial = legendre.Legendre.basis(DEGREE)
    # The roots are real, but NumPy 2.5 returns them as complex numbers.
    points = np.concatenate([[-1.0], polynomial.deriv().roots().real, [1.0]])
    values = polynomial(points)
    derivative = values[:, None] / values / (points[:, None] - points + np.eye(DEGREE + 1))
    derivative -= np.diag(derivative.sum(axis=1))
    return points, 2 / (DEGREE * (DEGREE + 1) * values**2), derivative
