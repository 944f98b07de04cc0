"""Draws of De and α around their best fits.

The posterior is integrated, not sampled by a chain: on a grid that follows the ridge of the less certain of the two,
where a short run makes it skewed; in closed form over the size of each table's noise; and as a sum over its kinds.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import softmax

from nearfield.transport.cell.noise import Noise
from nearfield.transport.cell.optima import Optimum, Problem, best_step
from nearfield.transport.clay_body import FASTEST_DE

DRAWS = 20000
_SLICES_PER_NODE = 8
# The edges of the cells across the ridge, in standard deviations: fine at the crest, and reaching far into the tails.
_ACROSS = np.sinh(np.linspace(-4.2, 4.2, 43))
# The ridge ends where the log posterior has fallen by this much.
_DEPTH = 14


@dataclass(frozen=True)
class _Grid:
    """Cells of the plane: their `centres` in the logs, and the two vectors that span each.

    `kinds` has, for each measurement, each kind of noise's share of each cell's mass.
    """

    centres: np.ndarray
    along: np.ndarray
    across: np.ndarray
    log_mass: np.ndarray
    kinds: list[dict[str, np.ndarray]]


def draw(
    problem: Problem, optima: list[Optimum], rng: np.random.Generator
) -> tuple[np.ndarray, list[dict[str, float]]]:
    """Return draws of the logs, and for each measurement the probability of each kind of noise."""
    grids = [_grid(problem, optimum) for optimum in optima]
    centres, along, across, log_mass = (
        np.concatenate([getattr(grid, name) for grid in grids]) for name in ("centres", "along", "across", "log_mass")
    )
    mass = softmax(log_mass)
    cells, (first, second) = rng.choice(len(mass), DRAWS, p=mass), rng.uniform(-0.5, 0.5, (2, DRAWS, 1))
    kinds: list[dict[str, float]] = [{} for _ in problem.points]
    for grid, own in zip(grids, np.split(mass, np.cumsum([len(grid.log_mass) for grid in grids])), strict=False):
        for total, shares in zip(kinds, grid.kinds, strict=True):
            for kind, share in shares.items():
                total[kind] = total.get(kind, 0.0) + float(own @ share)
    return centres[cells] + first * along[cells] + second * across[cells], kinds


def _grid(problem: Problem, optimum: Optimum) -> _Grid:
    columns = problem.linearised(optimum.logs)
    covariance = np.linalg.inv(best_step(optimum.weights.whiten(columns))[1])
    # α is walked unless De is clearly less certain, as when the sample has filled up.
    walked = 0 if covariance[0, 0] > 2 * covariance[1, 1] else 1
    other = 1 - walked
    ridge = [
        (optimum.logs, [part[:, [0, 1 + other]] for part in columns]),
        *_ridge(problem, optimum, covariance, walked),
    ]
    ridge.sort(key=lambda node: node[0][walked])
    nodes = np.array([node for node, _ in ridge])
    steps = np.linspace(0, len(nodes) - 1, _SLICES_PER_NODE * len(nodes))
    edges = np.interp(steps, np.arange(len(nodes)), nodes[:, walked])
    middles, crest = (edges[1:] + edges[:-1]) / 2, CubicSpline(nodes[:, walked], nodes)
    # For each measurement: points, by residuals or slopes, by slices.
    sliced = [
        CubicSpline(nodes[:, walked], np.stack(parts, axis=-1), axis=-1)(middles)
        for parts in zip(*(parts for _, parts in ridge), strict=True)
    ]
    information = np.square(optimum.weights.whiten([part[:, 1] for part in sliced])).sum(axis=0)
    limits = np.clip(np.outer((information + 1) ** -0.5, _ACROSS), -4, 4)
    offsets, widths = (limits[:, 1:] + limits[:, :-1]) / 2, np.diff(limits, axis=1)
    unit = np.eye(2)[other]
    centres = crest(middles)[:, None] + offsets[..., None] * unit
    # Flat in α below 1, where it is a porosity that a time lag measures; flat in log α above, where it is sorption.
    log_mass = np.log(np.diff(edges)[:, None] * widths + 1e-300) - np.logaddexp(0, -centres[..., 1])
    log_mass[centres[..., 0] > math.log(FASTEST_DE)] -= 1000
    kinds = []
    for part, noises, likely in zip(sliced, optimum.noises, optimum.likely, strict=True):
        log_likelihood, shares = _likelihood(part, noises[:likely], offsets)
        log_mass += log_likelihood
        kinds.append(shares)
    along = np.repeat(np.diff(crest(edges), axis=0), offsets.shape[1], axis=0)
    return _Grid(centres.reshape(-1, 2), along, widths.reshape(-1, 1) * unit, log_mass.ravel(), kinds)


def _likelihood(
    sliced: np.ndarray, noises: list[Noise], offsets: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return one measurement's log likelihood in each cell, and each kind of noise's share of it."""
    each = []
    for noise in noises:
        residuals, slopes = np.split(noise.whiten(sliced.reshape(len(sliced), -1)), 2, axis=1)
        information = np.square(slopes).sum(axis=0) + 1e-30
        best = (slopes * residuals).sum(axis=0) / information
        least = np.square(residuals - slopes * best).sum(axis=0) + 1e-30
        squares = least[:, None] + information[:, None] * (offsets - best[:, None]) ** 2
        each.append(noise.log_weight - len(sliced) / 2 * np.log(squares))
    highest = np.max(each, axis=0)
    by_kind: dict[str, np.ndarray] = {}
    for noise, values in zip(noises, each, strict=True):
        by_kind[noise.kind] = by_kind.get(noise.kind, 0.0) + np.exp(values - highest)
    total = np.sum(list(by_kind.values()), axis=0)
    return highest + np.log(total), {kind: (part / total).ravel() for kind, part in by_kind.items()}


def _ridge(
    problem: Problem, optimum: Optimum, covariance: np.ndarray, walked: int
) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """Walk both ways in one of the logs, at the best value of the other. Yield the logs and their linearisation."""
    other, (lowest, highest), weights = 1 - walked, problem.bounds, optimum.weights
    forward, sideways = np.eye(2)[[walked, other]]
    for direction in (-1, 1):
        node, slope = optimum.logs, covariance[0, 1] / covariance[walked, walked]
        stride = min(max(math.sqrt(covariance[walked, walked]), 1e-7), 0.3)
        while lowest[walked] < node[walked] + direction * stride < highest[walked]:
            last, node = node, node + direction * stride * (forward + np.clip(slope, -2, 2) * sideways)
            for _ in range(4):
                columns = problem.linearised(node, [other])
                residuals, slopes = weights.whiten(columns).T
                shift = float(np.clip(slopes @ residuals / (slopes @ slopes + 1), -0.5, 0.5))
                node = node + shift * sideways
                if abs(shift) < 0.02:
                    break
            columns = [np.column_stack([part[:, 0] - shift * part[:, 1], part[:, 1]]) for part in columns]
            yield node, columns
            fall = sum(len(x) / 2 * math.log(np.mean(x[:, 0] ** 2) + 1e-30) for x in weights.parts(columns))
            if fall > _DEPTH or node[0] > math.log(FASTEST_DE) or not lowest[other] < node[other] < highest[other]:
                break
            slope, stride = (node - last)[other] / (node - last)[walked], min(1.35 * stride, 0.6)
