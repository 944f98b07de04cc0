"""The terms of a mixture polynomial. A term lists the columns that it multiplies; [] is the intercept."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, product

import numpy as np

from nearfield.models.scaling import column_scales

Terms = list[list[int]]
# Parts rounded for printing miss their total by up to this share.
TOTAL_TOLERANCE = 0.005
# Products are formed from at most this many columns, which bounds the candidates at 820.
MOST_FACTORS = 40


class Basis:
    """Terms on scaled columns, in which fits are well conditioned, and the way back to the user's columns.

    The parts of a mixture have a fixed total, so they stand in for the intercept, and are not centred.
    """

    def __init__(self, X: np.ndarray, kinds: np.ndarray | None) -> None:
        self.parts = _closed_parts(X, kinds)
        self.kinds = np.where(self.parts, "fraction", "number") if kinds is None else np.asarray(kinds)
        self.centres = np.where(self.parts, 0.0, X.mean(axis=0))
        self.scales = column_scales(X, self.kinds)
        self.first_order: Terms = ([] if self.parts.any() else [[]]) + [[column] for column in range(X.shape[1])]
        # The first-order coefficients of the constant 1.
        self.one = self.parts / (X @ self.parts).mean() if self.parts.any() else np.eye(X.shape[1] + 1)[0]

    def design(self, X: np.ndarray, terms: Terms) -> np.ndarray:
        return term_values(X, terms) @ self.to_plain(terms)

    def to_plain(self, terms: Terms) -> np.ndarray:
        """Return the matrix that turns scaled coefficients into plain ones. `terms` begin with the first order."""
        position = {tuple(term): row for row, term in enumerate(terms)}
        matrix = np.zeros((len(terms), len(terms)))
        for column, term in enumerate(terms):
            for kept in product([True, False], repeat=len(term)):
                factors = tuple(factor for factor, keep in zip(term, kept, strict=True) if keep)
                weight = 1.0
                for factor, keep in zip(term, kept, strict=True):
                    weight *= (1.0 if keep else -self.centres[factor]) / self.scales[factor]
                if factors:
                    matrix[position[factors], column] += weight
                else:
                    matrix[: len(self.one), column] += weight * self.one
        return matrix

    def second_order(self, X: np.ndarray, y: np.ndarray) -> Terms:
        """Return the squares and cross products worth trying: of no category, and of the columns most tied to y."""
        columns = np.flatnonzero(self.kinds != "category")
        strength = np.abs((y - y.mean()) @ X[:, columns]) / self.scales[columns]
        strongest = np.sort(columns[np.argsort(-strength)[:MOST_FACTORS]])
        return [list(pair) for pair in combinations_with_replacement(strongest.tolist(), 2)]


def term_values(X: np.ndarray, terms: Terms) -> np.ndarray:
    """Return a column for each term.

    >>> term_values(np.array([[2.0, 3.0]]), [[], [1], [0, 1], [0, 0]]).tolist()
    [[1.0, 3.0, 6.0, 4.0]]
    """
    values = np.ones((len(terms), len(X)))
    for row, term in zip(values, terms, strict=True):
        for column in term:
            row *= X[:, column]
    return values.T


def evaluate(X: np.ndarray, terms: Terms, coefficients: np.ndarray) -> np.ndarray:
    chunks = np.array_split(X, len(X) // 10_000 + 1)
    return np.concatenate([term_values(chunk, terms) @ coefficients for chunk in chunks])


def term_name(term: list[int], names: Sequence[str]) -> str:
    if len(term) == 2 and term[0] == term[1]:
        return f"{names[term[0]]}²"
    return "·".join(names[column] for column in term) or "intercept"


def equation(terms: Terms, coefficients: np.ndarray, names: Sequence[str]) -> str:
    """Return the polynomial as text.

    >>> equation([[], [0], [0, 1], [1, 1]], np.array([-1.5, 2, -3, 4]), ["a", "b"])
    '−1.5 + 2·a − 3·a·b + 4·b²'
    """
    text = " ".join(
        f"{'−' if value < 0 else '+'} {abs(value):.6g}" + (f"·{term_name(term, names)}" if term else "")
        for term, value in zip(terms, coefficients, strict=True)
    )
    sign, rest = text.split(" ", 1)
    return rest if sign == "+" else sign + rest


def _closed_parts(X: np.ndarray, kinds: np.ndarray | None) -> np.ndarray:
    """Mark the parts of a mixture, if they have the same total in every row. Without `kinds` it must be 1."""
    parts = np.ones(X.shape[1], bool) if kinds is None else np.asarray(kinds) == "fraction"
    totals = X @ parts
    total = 1.0 if kinds is None else totals.mean()
    closed = parts.sum() > 1 and np.abs(totals - total).max() < TOTAL_TOLERANCE * total
    return parts if closed else np.zeros_like(parts)
