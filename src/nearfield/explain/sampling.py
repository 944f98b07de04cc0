"""Shapley values of any function, from random orders of the features."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearfield.models.precision import single_precision

CHUNK_VALUES = 2**20
Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Sampling:
    """Each row gets `rounds` rounds, and then up to `most_rounds` until its standard errors are within `tolerance`.

    That is as a root mean square over the features.
    """

    rounds: int
    seed: int = 0
    most_rounds: int = 0
    tolerance: float = 0.0


def sampled_values(
    function: Function, X: np.ndarray, background: np.ndarray, sampling: Sampling
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and their standard errors, which are NaN after a single round.

    In each round, every background row turns into the row one feature at a time, in a random order and in its
    reverse. So the values sum to the row's output less the background's mean, and are exact for pairwise effects.
    All rows share the orders, so that a row's values do not depend on the rows beside it.
    """
    shape = (max(sampling.rounds, sampling.most_rounds), *background.shape)
    orders = np.random.default_rng(sampling.seed).random(shape).argsort(axis=2)
    walks = _Walks(function, np.tile(background, (2, 1)), np.tile(function(background), 2))
    chunks = np.array_split(X, min(-(-X.size * 2 * background.size // CHUNK_VALUES), len(X)))
    values, errors = zip(*(_sample(walks, rows, orders, sampling) for rows in chunks), strict=True)
    return np.vstack(values), np.vstack(errors)


@dataclass(frozen=True)
class _Walks:
    function: Function
    starts: np.ndarray
    start_outputs: np.ndarray

    def gains(self, X: np.ndarray, outputs: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return what each feature adds, as (row, walk, feature). `places` has each one's turn."""
        order = places.argsort(axis=1)
        own, other = X[:, order], np.take_along_axis(self.starts, order, axis=1)
        # A step between equal values changes nothing, and most steps are such where most parts of a mixture are absent.
        row, walk, turn = np.nonzero((own != other) & ~(np.isnan(own) & np.isnan(other)))
        begins = np.diff(row * len(order) + walk, prepend=-1) != 0
        # A walk ends at the row itself. With both ends in full precision, its gains add up exactly.
        reached, between = outputs[row], ~np.roll(begins, -1)
        if between.any():
            taken = places[walk[between]] <= turn[between, None]
            with single_precision():
                reached[between] = self.function(np.where(taken, X[row[between]], self.starts[walk[between]]))
        gains = np.zeros(own.shape)
        before = np.where(begins, self.start_outputs[walk], np.roll(reached, 1))
        gains[row, walk, order[walk, turn]] = reached - before
        return gains


def _sample(walks: _Walks, X: np.ndarray, orders: np.ndarray, sampling: Sampling) -> tuple[np.ndarray, np.ndarray]:
    outputs, rows = walks.function(X).astype(float), np.arange(len(X))
    values, errors, rounds = np.empty(X.shape), np.full(X.shape, np.nan), []
    for count, places in enumerate(orders, 1):
        both = walks.gains(X[rows], outputs[rows], np.vstack([places, places.max() - places]))
        rounds.append(np.mean(np.split(both, 2, axis=1), axis=0))
        values[rows] = np.mean(rounds, axis=(0, 2))
        if count >= max(sampling.rounds, 2):
            errors[rows] = np.sqrt(np.var(rounds, axis=0, ddof=1).mean(axis=1) / (count * len(places)))
            unsure = np.mean(errors[rows] ** 2, axis=1) > sampling.tolerance**2
            rows, rounds = rows[unsure], [gains[unsure] for gains in rounds]
        if not len(rows):
            break
    return values, errors
