"""De and α from a cell's curve, with their joint uncertainty.

The posterior is integrated, not sampled by a chain: on a grid along log α, where a short run makes it skewed; in
closed form across log De and the size of the noise; and as a sum over the kinds of noise.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.special import softmax

from nearfield.errors import InputError
from nearfield.transport.cell import Cell
from nearfield.transport.curve import Curve
from nearfield.transport.noise import DRIFTING, Noise, informative_points, steps
from nearfield.transport.optima import HIGHEST, LOWEST, STEP, UNLIKELY, CurveProblem, Optimum, apart, plain_fits, settle

DRAWS = 20000
# No solute diffuses faster in free water.
FASTEST_DE = 1e-8
_SOLVER_ERROR = 1e-5


@dataclass(frozen=True)
class Posterior:
    """Joint draws of De and α, and the probability of each kind of noise.

    `fitted` is the cumulative curve at the best fit. `closest` is that of plain least squares, which ignores the noise.
    """

    De: np.ndarray
    alpha: np.ndarray
    fitted: np.ndarray
    closest: np.ndarray
    noise: dict[str, float]


def fit_curve(cell: Cell, curve: Curve, rng: np.random.Generator) -> Posterior:
    """Return the posterior of De and α, including the stated uncertainties of the cell."""
    scale = float(curve.cumulative.max())
    if scale <= 0:
        raise _no_breakthrough(curve)
    problem = CurveProblem(cell, curve, np.arange(len(curve.cumulative)), scale)
    starts = plain_fits(problem)
    closest = problem.cumulative(starts[0])
    if closest.max() < 0.5 * scale and starts[0][0] > math.log(FASTEST_DE):
        raise _too_much(curve)
    if closest.max() < 1e-3 * scale:
        raise _no_breakthrough(curve)
    problem = replace(problem, points=informative_points(closest, curve.cumulative, curve.schedule))
    optima = sorted((settle(problem, start) for start in starts), key=lambda optimum: -optimum.evidence)
    plausible = [optimum for optimum in optima if optimum.evidence > optima[0].evidence - UNLIKELY]
    best, *others = [optimum for optimum in plausible if optimum.logs[0] < math.log(FASTEST_DE)] or optima
    _check_signal(problem, best.logs, next(noise for noise in best.noises if noise.kind != DRIFTING))
    rivals = [other for other in others if apart(other.logs, best.logs)]
    draws, kinds = _draw(problem, [best, *rivals], rng)
    whiten = best.noises[0].whiten
    slopes = whiten(problem.linearised(best.logs)[:, 1:])
    for nudged, sd in cell.uncertain_values(STEP):
        change = whiten(replace(problem, cell=nudged).residuals(best.logs) - problem.residuals(best.logs)) / STEP
        draws += sd * np.outer(rng.standard_normal(DRAWS), np.linalg.lstsq(slopes, change)[0])
    De, alpha = np.exp(np.clip(draws + _SOLVER_ERROR * rng.standard_normal(draws.shape), LOWEST, HIGHEST)).T
    return Posterior(De, alpha, problem.cumulative(best.logs), closest, kinds)


def _check_signal(problem: CurveProblem, logs: np.ndarray, noise: Noise) -> None:
    """Refuse a curve that the fit explains no better than chance, or only with an impossible De."""
    raw = np.square(noise.whiten(steps(problem.curve.cumulative, problem.points) / problem.scale)).sum()
    left = np.square(noise.whiten(problem.residuals(logs))).sum()
    if (raw - left) / 2 < 8 * left / (len(problem.points) - 2):
        raise _no_breakthrough(problem.curve)
    if logs[0] > math.log(FASTEST_DE):
        raise _too_much(problem.curve)


def _draw(
    problem: CurveProblem, optima: list[Optimum], rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, float]]:
    """Return draws of the logs, and the probability of each kind of noise."""
    slices = pd.concat([each for optimum in optima for each in _slices(problem, optimum)], ignore_index=True)
    slices["mass"] = softmax(slices["log_mass"].to_numpy())
    drawn = slices.iloc[rng.choice(len(slices), DRAWS, p=slices["mass"])]
    log_De = drawn["centre"] + drawn["spread"] * rng.standard_t(len(problem.points) - 1, DRAWS)
    return np.column_stack([log_De, drawn["log_alpha"]]), slices.groupby("kind")["mass"].sum().to_dict()


def _slices(problem: CurveProblem, optimum: Optimum) -> Iterator[pd.DataFrame]:
    """For each likely noise, yield the posterior's mass in thin slices of log α, and Student's t for log De in each."""
    ridge = sorted(_ridge(problem, optimum.logs, optimum.noises[0]), key=lambda node: node[0][1])
    nodes = np.array([node for node, _ in ridge])
    freedom = len(problem.points) - 1
    grid = np.interp(np.linspace(0, len(nodes) - 1, 40 * len(nodes)), np.arange(len(nodes)), nodes[:, 1])
    middles = (grid[1:] + grid[:-1]) / 2
    # Flat in α below 1, where it is a porosity that a time lag measures; flat in log α above, where it is sorption.
    log_prior = np.log(np.diff(grid)) - np.log1p(np.exp(-middles))
    columns = np.hstack([columns for _, columns in ridge])
    for noise in optimum.noises[: optimum.likely]:
        white = noise.whiten(columns)
        residuals, slopes = white[:, ::2], white[:, 1::2]
        information = np.square(slopes).sum(axis=0) + 1e-30
        shift = np.clip((slopes * residuals).sum(axis=0) / information, -1, 1)
        least = np.square(residuals - slopes * shift).sum(axis=0) + 1e-30
        # A spline finds the minimum between two nodes, but must not dig a false one between distant nodes.
        monotone = PchipInterpolator(nodes[:, 1], least)(middles)
        squares = np.maximum(CubicSpline(nodes[:, 1], least)(middles), monotone * math.exp(-1 / freedom))
        information = np.exp(np.interp(middles, nodes[:, 1], np.log(information)))
        yield pd.DataFrame(
            {
                "kind": noise.kind,
                "log_alpha": middles,
                "log_mass": noise.log_weight + log_prior - np.log(information) / 2 - freedom / 2 * np.log(squares),
                "centre": PchipInterpolator(nodes[:, 1], nodes[:, 0] + shift)(middles),
                "spread": np.sqrt(squares / freedom / information),
            }
        )


def _ridge(problem: CurveProblem, logs: np.ndarray, noise: Noise) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Walk both ways in log α, at the best De for each, and yield the logs and their linearisation in log De."""
    columns = problem.linearised(logs)
    yield logs, columns[:, :2]
    white = noise.whiten(columns)
    least, freedom = white[:, 0] @ white[:, 0] + 1e-30, len(white) - 1
    tilt = -(white[:, 1] @ white[:, 2]) / (white[:, 1] @ white[:, 1])
    sd = math.sqrt(least / freedom / (np.square(white[:, 2] + tilt * white[:, 1]).sum() + 1e-30))
    for direction in (-1, 1):
        node, slope, stride = logs, tilt, min(max(sd, 1e-7), 0.3)
        while LOWEST[1] < node[1] + direction * stride < HIGHEST[1] and node[0] < math.log(FASTEST_DE):
            last, node = node, node + direction * stride * np.array([np.clip(slope, -2, 2), 1.0])
            for _ in range(4):
                columns = problem.linearised(node, parameters=1)
                residuals, slopes = noise.whiten(columns).T
                shift = float(np.clip(slopes @ residuals / (slopes @ slopes + 1e-30), -0.5, 0.5))
                linearised_at, node = node, np.clip(node + np.array([shift, 0.0]), LOWEST, HIGHEST)
                if abs(shift) < 0.02:
                    break
            yield linearised_at, columns
            if freedom / 2 * math.log(np.square(residuals - shift * slopes).sum() / least + 1e-30) > 14:
                break
            slope, stride = (node[0] - last[0]) / (node[1] - last[1]), min(1.35 * stride, 0.6)


def _no_breakthrough(curve: Curve) -> InputError:
    return InputError(
        f"{curve.name}: the curve does not rise above its noise, so it fixes neither De nor α. "
        "Run the cell for longer, or check that the column holds what its header says."
    )


def _too_much(curve: Curve) -> InputError:
    return InputError(
        f"{curve.name}: more tracer came through than diffusion could carry in this cell. "
        "Check the units of the curve, the source's concentration and volume, the sizes, and the filters' De."
    )
