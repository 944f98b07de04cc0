"""The buffer as quadratic finite elements, with each node's volume lumped by Simpson's rule.

The error falls with the fourth power of an element's width, and a node's concentration still depends on that node's
amount alone, as a solubility limit needs. Arrays have a row for each node and a column for each sample.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dptsv

from nearfield.transport.barrier.case import Case

_SIMPSON = np.array([1, 4, 1]) / 6
# The slope of each shape function (columns) at each node (rows) of an element of unit width.
_SLOPES = np.array([[-3, 4, -1], [-1, 0, 1], [1, -4, 3]])
# The first and last elements are split, for the thin layers in which short-lived nuclides live.
_INNER_SPLITS, _OUTER_SPLITS = (1 / 16, 1 / 4), (1 / 80, 1 / 20, 1 / 6, 1 / 2)
# A daughter may precipitate almost up to a face at zero concentration, and then leaves from a layer of any thinness.
_SINK_SPLITS = (1.45, *0.62 ** np.arange(1, 10))


@dataclass(frozen=True)
class Mesh:
    """Even nodes are the elements' ends, and odd nodes their middles. The other arrays hold K, for a De of 1."""

    volumes: np.ndarray
    diagonal: np.ndarray
    left_middle: np.ndarray
    middle_right: np.ndarray
    left_right: np.ndarray

    @classmethod
    def of(cls, case: Case, elements: int) -> "Mesh":
        depths = _edges(case, elements)
        widths = np.diff(depths, axis=0)
        areas = case.face * (1 + (depths[:-1] + np.array([0, 0.5, 1])[:, None, None] * widths) / case.radius)
        weights = _SIMPSON[:, None, None] * areas
        stiffness = np.einsum("qi,qj,qes->ijes", _SLOPES, _SLOPES, weights / widths)
        volumes, diagonal = np.zeros((2, 2 * len(widths) + 1, len(case.path)))
        for node, rows in enumerate((slice(0, -1, 2), slice(1, None, 2), slice(2, None, 2))):
            volumes[rows] += weights[node] * widths
            diagonal[rows] += stiffness[node, node]
        return cls(volumes, diagonal, *(np.ascontiguousarray(stiffness[pair]) for pair in ((0, 1), (1, 2), (0, 2))))

    def samples(self, which: np.ndarray) -> "Mesh":
        return Mesh(*(values.take(which, axis=1) for values in vars(self).values()))

    def solve(self, storage: np.ndarray, load: np.ndarray) -> np.ndarray:
        """Return c such that (K + storage)·c = load, with `storage` on the diagonal."""
        diagonal = storage + self.diagonal
        # Without the middles each sample's system is tridiagonal, and end to end they make one for LAPACK.
        inverse = 1 / diagonal[1::2]
        to_left, to_right, middle_load = self.left_middle * inverse, self.middle_right * inverse, load[1::2]
        ends, end_load = diagonal[::2], load[::2].copy()
        ends[:-1] -= to_left * self.left_middle
        ends[1:] -= to_right * self.middle_right
        end_load[:-1] -= to_left * middle_load
        end_load[1:] -= to_right * middle_load
        links = np.zeros(ends.shape[::-1])
        links[:, :-1] = (self.left_right - to_left * self.middle_right).T
        *_, solution, failed = dptsv(ends.T.ravel(), links.ravel()[:-1], end_load.T.ravel(), True, True, True)
        if failed:
            raise FloatingPointError("The buffer's equations are singular.")
        c = np.empty_like(load)
        c[::2] = solution.reshape(links.shape).T
        c[1::2] = inverse * middle_load - to_left * c[:-1:2] - to_right * c[2::2]
        return c


def _edges(case: Case, elements: int) -> np.ndarray:
    """Return the depths of the elements' ends. In a ring they are even in √r, as profiles are steepest inside."""
    outer = _SINK_SPLITS if case.precipitates_in_buffer and np.isinf(case.flow).all() else _OUTER_SPLITS
    splits = [*_INNER_SPLITS, *(elements - np.array(outer))]
    even = np.sort([*range(elements + 1), *splits])[:, None] / elements
    growth = np.sqrt(1 + case.path / case.radius) - 1
    return case.path * even * (2 + growth * even) / (2 + growth)
