"""How far a Gaussian process should trust each row and each source.

Bounds, misprints and wayward laboratories are not Gaussian. Each row gets a Gaussian stand-in, a value and variances,
that pulls on the fit as the row itself should. The stand-ins and the covariance are refined in turn.
"""

from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr

from nearfield.models.covariance import Covariance, KernelRows, invert
from nearfield.models.fitting import errors
from nearfield.models.likelihood import Search, learning_blocks

# Student's t, for the noise of a row.
DEGREES_OF_FREEDOM = 3.0
# How many rows' worth of belief there is that a source is as noisy, and deviates as much, as the others.
USUAL_NOISE_ROWS = 4.0
USUAL_DEVIATION_ROWS = 2.0
# No source is trusted beyond this share of the usual variance, however well its rows agree.
LEAST_FACTOR = 0.02
# The gain in log likelihood at which each round's search stops, and the passes over the stand-ins that follow it.
# The first rounds are short: run to the end, they would bend the covariance to misprints that are still trusted.
ROUNDS = (np.inf, 30.0, 10.0, 3.0)
PASSES = 2


def learn_robustly(
    improve: Search, rows: KernelRows, censoring: np.ndarray, blocks: list[np.ndarray]
) -> tuple[Covariance, KernelRows]:
    """Return the covariance, and the Gaussian stand-ins of the rows, whose noise is all in `noise_factors`."""
    learning = [StandIns(rows.take(block), censoring[block]) for block in learning_blocks(blocks)]
    for least_gain in ROUNDS:
        covariance = improve([each.rows for each in learning], least_gain)
        for each in learning:
            each.refine(covariance, PASSES)
    others = [StandIns(rows.take(block), censoring[block]) for block in blocks[len(learning) :]]
    for each in others:
        each.refine(covariance, PASSES + 1)
    y, noise, source_factors = np.empty((3, len(rows.y)))
    for block, each in zip(blocks, learning + others, strict=True):
        y[block], source_factors[block] = each.rows.y, each.rows.source_factors
        noise[block] = covariance.row_noise(each.rows)
    return covariance, KernelRows(rows.X, y, rows.sources, noise / covariance.noise, source_factors, np.zeros(len(y)))


class StandIns:
    """The Gaussian `rows` that stand in for `measured` ones, of which those with `censoring` are bounds."""

    def __init__(self, measured: KernelRows, censoring: np.ndarray) -> None:
        self.rows, self.measured_y, self.censoring = measured, measured.y, censoring
        self.codes = np.unique(measured.sources, return_inverse=True)[1]
        self.source_noise = np.ones(len(censoring))

    def refine(self, covariance: Covariance, passes: int) -> None:
        near = covariance.near(self.rows.X, self.rows.X)
        shared = covariance.shared(self.rows.X, self.rows.X, near)
        for _ in range(passes):
            precision = invert(covariance.with_errors(shared.copy(), self.rows, near))
            alpha, diagonal = precision @ self.rows.y, np.diag(precision)
            source_factors = self.rows.source_factors
            if covariance.source_offset:
                source_factors = self._source_factors(covariance.deviation(self.rows, near), precision, alpha)
                self.source_noise = self._source_noise(covariance, diagonal, alpha)
            y, noise = self._values_and_noise(covariance, diagonal, alpha)
            # A bound's noise says how little it tells. It is no evidence of how noisy the measurements are.
            fixed = np.where(self.censoring != 0, noise, 0.0)
            factors = (noise - fixed) / covariance.noise
            self.rows = replace(self.rows, y=y, noise_factors=factors, source_factors=source_factors, fixed_noise=fixed)

    def _source_factors(self, deviation: np.ndarray, precision: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        first, second = self.rows.pairs
        squares = np.bincount(first, alpha[first] * alpha[second] * deviation) * self.rows.source_factors
        return self._pooled(squares, np.bincount(first, precision[first, second] * deviation), USUAL_DEVIATION_ROWS)

    def _source_noise(self, covariance: Covariance, diagonal: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        noise = covariance.noise * self.rows.noise_factors
        return self._pooled(noise * alpha**2 * self.source_noise, noise * diagonal, USUAL_NOISE_ROWS)

    def _pooled(self, squares: np.ndarray, freedom: np.ndarray, usual: float) -> np.ndarray:
        """Return each row's source's sum of squares over its degrees of freedom, drawn towards 1."""
        factors = (usual + np.bincount(self.codes, squares)) / (usual + np.bincount(self.codes, freedom))
        return np.maximum(factors, LEAST_FACTOR)[self.codes]

    def _values_and_noise(
        self, covariance: Covariance, diagonal: np.ndarray, alpha: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        y, noise = self.measured_y.copy(), covariance.row_noise(self.rows)
        # What the other rows say of each row's value before noise.
        mean, variance = self.rows.y - alpha / diagonal, np.maximum(1 / diagonal - noise, 0)
        square = errors(y, self.rows.y - noise * alpha, self.censoring) ** 2 + variance * noise / (variance + noise)
        usual = covariance.noise * self.source_noise
        noise = (DEGREES_OF_FREEDOM * usual + square) / (DEGREES_OF_FREEDOM + 1)
        at = self.censoring != 0
        y[at], noise[at] = _for_bounds(y[at], self.censoring[at], mean[at], variance[at], np.maximum(noise, usual)[at])
        return y, noise


def _for_bounds(
    bound: np.ndarray, side: np.ndarray, mean: np.ndarray, variance: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the value and noise that move a prediction's mean and variance as knowing the bound does.

    This is a step of expectation propagation. A bound that the prediction clears by far gets so much noise that it
    has no effect.
    """
    spread = np.sqrt(variance + noise)
    margin = np.clip(side * (mean - bound) / spread, -100, 5)
    hazard = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
    shrink = hazard * (hazard + margin)
    return mean + side * spread * hazard / shrink, spread**2 / shrink - variance
