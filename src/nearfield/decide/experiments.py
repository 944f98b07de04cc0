"""Which of many possible experiments would teach a model most.

The saved model may be any blend, so the choice rests on a stand-in: a Gaussian process on the coordinates in which
the model measures distance. Its variance depends only on where the measurements are, not on how they come out.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from nearfield.decide.forecast import Forecast
from nearfield.decide.limits import Limit
from nearfield.model.model import Model
from nearfield.models.kernels import correlation, squared_distances
from nearfield.validation.neighbours import matching_rows

MOST_MEASURED = 3000
MOST_TARGETS = 1000
# Beside a variance of 1 for the stand-in's level, trend and smooth part, and a typical distance of 1 between rows.
NOISE = 0.2
LENGTH_SCALE = 0.4


def open_verdicts(model: Model, X: np.ndarray, limits: list[Limit]) -> np.ndarray:
    """Return a weight per row: 1 where meeting a limit is an even chance, and near 0 where it is settled."""
    forecast = Forecast.of(model, X, model.estimate(X), "mean")
    chances = np.array([forecast.probability(limit) for limit in limits])
    return np.max(4 * chances * (1 - chances), axis=0) ** 2 + 1e-12


def most_informative(
    measured: np.ndarray, candidates: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the best candidates in order, and the share of the expected error that each removes.

    The error is that over all candidates, by `weights`. Each choice counts as measured for the next, so that the
    batch spreads out; and a candidate is worth what it says about the others, so that a lone extreme is worth little.
    """
    measured = measured[rng.permutation(len(measured))[:MOST_MEASURED]]
    targets, importance = _targets(weights, rng)
    length = np.sqrt(candidates.var(axis=0).sum() + measured.var(axis=0).sum()) or 1.0
    centre = measured.mean(axis=0)
    measured, candidates = (measured - centre) / length, (candidates - centre) / length

    factor = cholesky(_covariance(measured, measured) + NOISE * np.eye(len(measured)), lower=True)
    explained = solve_triangular(factor, _covariance(measured, candidates), lower=True)
    variance = 2 + np.sum(candidates**2, axis=1) - np.sum(explained**2, axis=0)
    shared = _covariance(candidates[targets], candidates) - explained[:, targets].T @ explained
    total, codes = importance @ np.sqrt(variance[targets] + NOISE), matching_rows(candidates)
    chosen: list[int] = []
    shares = []
    for _ in range(min(count, codes.max() + 1)):
        # The fall in each target's standard error, to first order. Variances would let a few remote targets decide.
        gain = importance / (2 * np.sqrt(variance[targets] + NOISE)) @ shared**2 / (variance + NOISE)
        gain[np.isin(codes, codes[chosen])] = -1
        best = int(gain.argmax())
        chosen.append(best)
        shares.append(gain[best] / total)
        news = _covariance(candidates[[best]], candidates)[0] - explained[:, best] @ explained
        news /= np.sqrt(variance[best] + NOISE)
        explained = np.vstack([explained, news])
        variance -= news**2
        shared -= np.outer(news[targets], news)
    return np.array(chosen), np.array(shares)


def _targets(weights: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the candidates that stand for all of them, and how much each counts."""
    if len(weights) <= MOST_TARGETS:
        return np.arange(len(weights)), weights
    return np.unique(rng.choice(len(weights), MOST_TARGETS, p=weights / weights.sum()), return_counts=True)


def _covariance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 1 + first @ second.T + correlation("matern32", squared_distances(first, second) / LENGTH_SCALE**2)
