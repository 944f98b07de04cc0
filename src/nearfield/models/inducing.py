"""A Gaussian process on a large table, in time and memory linear in its rows."""

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from nearfield.models.covariance import Covariance, KernelRows, cholesky, invert

# Added to the centres' variance, in proportion, so that replicates among them can be factorised.
JITTER = 1e-9
# On 6,400 SciGlass rows, these err no more than 1,250 rows at random do, in two thirds of the time.
INDUCING_ROWS, CANDIDATES = 800, 2000


def source_blocks(sources: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split rows at random into blocks of at most `size`, keeping small sources together.

    A large source is dealt out in runs, so that any few blocks show how sources differ.
    """
    if len(sources) <= size:
        return [np.arange(len(sources))]
    order = np.lexsort([rng.random(len(sources)), sources])
    place_in_source = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    runs = np.cumsum(place_in_source % (size // 3) == 0) - 1
    order = order[np.argsort(rng.permutation(runs[-1] + 1)[runs], kind="stable")]
    return np.array_split(order, -(-len(order) // size))


def inducing_rows(covariance: Covariance, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the positions of rows of which each is the least determined by those before it (pivoted Cholesky)."""
    candidates = rng.permutation(len(X))[:CANDIDATES]
    pivots = lapack.dpstrf(covariance.shared(X[candidates], X[candidates]).T, lower=True, overwrite_a=True)[1]
    return candidates[pivots[:INDUCING_ROWS] - 1]


def inducing_weights(
    covariance: Covariance, centres: np.ndarray, rows: KernelRows, blocks: list[np.ndarray]
) -> tuple[np.ndarray, float]:
    """Return the w for which covariance.shared(x, centres) @ w is the posterior mean, and its degrees of freedom.

    The covariance is exact within a block. Between blocks it passes through the function's values at the centres,
    and through the offsets of the sources that they share (the partially independent training conditional).
    """
    prior = covariance.shared(centres, centres)
    prior[np.diag_indices_from(prior)] *= 1 + JITTER
    root = cholesky(prior)
    blocks_of_source = np.bincount(np.concatenate([np.unique(rows.sources[block]) for block in blocks]))
    spanning = np.flatnonzero(blocks_of_source > 1)
    count = len(centres) + len(spanning)
    precision, pull = np.eye(count, order="F"), np.zeros(count)
    for block in map(rows.take, blocks):
        values = solve_triangular(root, covariance.shared(block.X, centres).T, lower=True, check_finite=False)
        offsets = (spanning[:, None] == block.sources) * np.sqrt(covariance.source_offset * block.source_factors)
        basis = np.vstack([values, offsets])
        unexplained = cholesky(covariance.measured(block) - basis.T @ basis)
        basis = solve_triangular(unexplained, basis.T, lower=True, check_finite=False)
        precision = blas.dsyrk(1.0, basis, beta=1.0, c=precision, trans=True, lower=True, overwrite_c=True)
        pull += solve_triangular(unexplained, block.y, lower=True) @ basis
    # dsyrk fills one triangle, which is the one that `invert` reads of the transpose.
    posterior = invert(precision.T)[: len(centres)]
    return solve_triangular(root, posterior @ pull, lower=True, trans="T"), len(centres) - np.trace(posterior)
