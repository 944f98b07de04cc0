"""Learning a Gaussian process's covariance from the marginal likelihood."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize

from nearfield.models.covariance import VARIANCES, Covariance, KernelRows
from nearfield.models.marginal import MarginalLikelihood

# The spread of the log-normal prior of each variance, and of the common length scale, about its guess.
PRIOR_SPREAD = 1.0
# The floor lets replicates, and exact data, be factorised.
LEAST_VARIANCE, MOST_VARIANCE = 1e-6, 1e3
# The furthest that a log length scale may move, alone and with all the others.
MOST_SHIFT = 6.0
MOST_STEPS = 40
# Added to the curvature, which vanishes for a column without effect.
DAMPING = 0.01
# More rows than this would hardly move the hyperparameters.
LEARNING_ROWS = 2400

Search = Callable[[list[KernelRows], float], Covariance]


def learning_blocks(blocks: list[np.ndarray]) -> list[np.ndarray]:
    """Return the first blocks of rows, as many as the hyperparameters need."""
    return blocks[: -(-LEARNING_ROWS // len(blocks[0]))]


class CovarianceSearch:
    """A search, which can be resumed on other rows, for the length scales and the `free` variances of `guess`.

    Its position holds the logarithms of the ratios to the guess: one per length scale, one common to all of them,
    and one per variance. Their prior is normal about zero, with the spreads `ties` for the length scales. Without
    `ties` there is no prior at all.
    """

    def __init__(self, guess: Covariance, free: list[str], ties: np.ndarray | None) -> None:
        self.guess, self.free, self.columns = guess, free, len(guess.length_scales)
        self.variances = np.array([getattr(guess, name) for name in free])
        self.curvature = np.zeros(self.columns + 1 + len(free))
        if ties is not None:
            self.curvature = 1 / np.append(ties, np.full(1 + len(free), PRIOR_SPREAD)) ** 2
        shifts = np.tile([-MOST_SHIFT / 2, MOST_SHIFT], (self.columns + 1, 1))
        self.bounds = np.vstack([shifts, np.log([LEAST_VARIANCE, MOST_VARIANCE] / self.variances[:, None])]).T
        self.position = np.zeros(len(self.curvature))
        # How the logarithms of the length scales and of `VARIANCES` move with the position.
        lengths = np.column_stack([np.eye(self.columns), np.ones(self.columns)])
        self.jacobian = block_diag(lengths, np.equal.outer(VARIANCES, free))

    def improve(self, blocks: list[KernelRows], least_gain: float) -> Covariance:
        """Take Newton's steps on independent `blocks`, until one adds less than `least_gain` to the log likelihood."""
        lowest = np.inf

        @cache
        def loss(*position: float) -> tuple[float, np.ndarray, np.ndarray]:
            nonlocal lowest
            found = self._loss(np.array(position), blocks, lowest - least_gain if np.isfinite(lowest) else np.inf)
            lowest = min(lowest, found[0])
            return found

        self.position = minimize(
            lambda position: loss(*position)[:2],
            self.position,
            jac=True,
            hess=lambda position: loss(*position)[2],
            method="trust-exact",
            options={"maxiter": MOST_STEPS, "initial_trust_radius": 2.0, "max_trust_radius": 4.0},
        ).x
        return self._covariance(self.position)

    def _covariance(self, position: np.ndarray) -> Covariance:
        own, common, variances = np.split(np.exp(position), [self.columns, self.columns + 1])
        values = dict(zip(self.free, (self.variances * variances).tolist(), strict=True))
        return replace(self.guess, length_scales=self.guess.length_scales * own * common, **values)

    def _loss(
        self, position: np.ndarray, blocks: list[KernelRows], goal: float
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Return minus the log posterior, its gradient and its curvature.

        A loss above `goal` is given as level, so that the search either ends there or turns the step down.
        """
        # Newton's method takes no bounds, so past each one is a wall, stiffer than the rows can push.
        beyond = position - np.clip(position, *self.bounds)
        wall = np.where(beyond != 0, sum(len(block.y) for block in blocks), 0)
        gradient, hessian = self.curvature * position + wall * beyond, np.diag(self.curvature + wall + DAMPING)
        try:
            likelihoods = [MarginalLikelihood(self._covariance(position), block) for block in blocks]
        except np.linalg.LinAlgError:  # a step too far, which the search then shortens
            return np.inf, gradient, hessian
        loss = (self.curvature @ position**2 + wall @ beyond**2) / 2 - sum(each.logarithm for each in likelihoods)
        if loss > goal:
            return loss, np.zeros(len(position)), hessian
        for slopes, information in map(MarginalLikelihood.derivatives, likelihoods):
            gradient -= slopes @ self.jacobian
            hessian += self.jacobian.T @ information @ self.jacobian
        return loss, gradient, hessian
