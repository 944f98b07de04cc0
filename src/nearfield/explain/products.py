"""Exact Shapley values of sums of products, in which each factor belongs to one player: polynomials and kernels.

Factors are arrays of (player, term, row): `own` for the rows to explain, and `other` for the background.
"""

from collections.abc import Callable
from math import comb

import numpy as np

from nearfield.models.kernels import KernelSum

# Arrays of about this many values stay in the processor's cache.
CHUNK_VALUES = 2**17
_SMOOTHNESS = {"matern32": 1.5, "matern52": 2.5}
Method = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def polynomial_values(
    terms: list[list[int]], coefficients: np.ndarray, X: np.ndarray, background: np.ndarray, players: np.ndarray
) -> np.ndarray:
    """Return a column for each player. `players` gives the player of each column of X, counting from 0."""
    values = np.zeros((len(X), players.max() + 1))
    for term, coefficient in zip(terms, coefficients, strict=True):
        if not len(term):
            continue
        involved = np.unique(players[term])
        columns = [[column for column in term if players[column] == player] for player in involved]
        own, other = (np.array([[rows[:, x].prod(axis=1)] for x in columns]) for rows in (X, background))
        values[:, involved] += by_coalitions(own, other, np.array([coefficient]))
    return values


def kernel_values(part: KernelSum, X: np.ndarray, background: np.ndarray, players: np.ndarray) -> np.ndarray:
    """Return a column for each player. An RBF is a product over players, and a Matérn kernel is a sum of RBFs."""
    count = players.max() + 1
    method, _, width = _cheaper_method(count, len(background))
    membership = (players == np.arange(count)[:, None]).astype(float)
    values = np.zeros((len(X), count))
    step = max(CHUNK_VALUES // (width * len(X)), 1)
    X, background, centres = ((x / part.length_scales).T.copy() for x in (X, background, part.centres))
    for start in range(0, len(part.weights), step):
        some, weights = centres[:, start : start + step, None], part.weights[start : start + step]
        own, other = (np.tensordot(membership, np.square(rows[:, None] - some), 1) for rows in (X, background))
        for rate, share in zip(*rbf_mixture(part.kernel), strict=True):
            values += method(_decay(rate * own), _decay(rate * other), share * weights)
    return values


def kernel_cost(part: KernelSum, players: int, background_rows: int) -> float:
    """Return about how many operations `kernel_values` takes for each row."""
    return len(part.centres) * len(rbf_mixture(part.kernel)[0]) * _cheaper_method(players, background_rows)[1]


def rbf_mixture(kernel: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the rates and shares for which the kernel is Σ share·exp(−rate·r²), to within 1e-7.

    A Matérn kernel of smoothness ν is the mean of exp(−r²/2u) over u ~ Gamma(ν, 1/ν). This is the trapezoid rule in
    ln u, stretched where the long lower tail adds little.
    """
    if kernel == "rbf":
        return np.array([0.5]), np.ones(1)
    nodes = np.arange(-6.3, 2.8, 0.42)
    stretch = np.exp(-4.5 - nodes)
    u = np.exp(nodes - stretch)
    shares = (u * np.exp(-u)) ** _SMOOTHNESS[kernel] * (1 + stretch)
    return 0.5 / u, shares / shares.sum()


def by_coalitions(own: np.ndarray, other: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Visit every coalition. Each is one subset from either half of the players, so the sums are matrix products."""
    count, half = len(own), len(own) // 2
    (first, in_first), (second, in_second) = _subsets(own[:half]), _subsets(own[half:])
    # Reversing the subsets gives their complements, which take the background's factors.
    absent = (_subsets(other[:half])[0] @ _subsets(other[half:])[0].mT)[:, ::-1, ::-1] / other.shape[2]
    gain = weights @ (first[:, -1] * second[:, -1] - absent[:, :1, 0])
    # A player's value is Σ (w(|S|−1) + w(|S|))·v(S) over its coalitions, less a sum that is the same for all players.
    shapley = np.array([0, *(1 / (count * comb(count - 1, size)) for size in range(count)), 0])
    sizes = in_first.sum(axis=1)[:, None] + in_second.sum(axis=1)
    table = absent * (shapley[:-1] + shapley[1:])[sizes] * weights[:, None, None]
    sums = np.einsum("tsr,tsr->sr", first, table @ second), np.einsum("tsr,tsr->sr", second, table.mT @ first)
    values = np.hstack([sums[0].T @ in_first, sums[1].T @ in_second])
    return values + ((gain - values.sum(axis=1)) / count)[:, None]


def by_quadrature(own: np.ndarray, other: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Integrate (aⱼ − bⱼ)·Πₖ≠ⱼ(t·aₖ + (1 − t)·bₖ) over t: a polynomial, so Gauss-Legendre is exact. Factors are > 0."""
    nodes, shares = np.polynomial.legendre.leggauss((len(own) + 1) // 2)
    other = other[:, :, :, None]
    difference = own[:, :, None] - other
    total, mixed = np.zeros_like(difference), np.empty_like(difference)
    for t, share in zip((nodes + 1) / 2, shares / 2, strict=True):
        np.multiply(difference, t, out=mixed)
        mixed += other
        total += np.divide(share * mixed.prod(axis=0), mixed, out=mixed)
    return np.einsum("ptbr,ptbr,t->rp", total, difference, weights) / other.shape[2]


def _cheaper_method(players: int, background_rows: int) -> tuple[Method, float, int]:
    """Return a method, with its operations and its array width for each term and row."""
    subsets = 2 ** ((players + 1) // 2)
    methods = [
        (by_coalitions, 2.0**players / 2 + 12 * subsets, subsets),
        (by_quadrature, 2.5 * background_rows * players**2, background_rows * players),
    ]
    return min(methods, key=lambda method: method[1])


def _subsets(factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the product over each subset of the players, as (term, subset, row), and who is in each subset."""
    count, terms, rows = factors.shape
    products = np.empty((2**count, terms, rows))
    products[0] = 1
    for player, factor in enumerate(factors):
        np.multiply(products[: 2**player], factor, out=products[2**player : 2 ** (player + 1)])
    return products.swapaxes(0, 1), np.arange(2**count)[:, None] >> np.arange(count) & 1


def _decay(exponent: np.ndarray) -> np.ndarray:
    """A factor below e⁻³⁰ adds nothing, and the floor keeps products clear of zero and of slow subnormal numbers."""
    return np.exp(-np.minimum(exponent, 30.0))
