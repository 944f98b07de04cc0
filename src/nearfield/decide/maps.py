"""Properties and verdicts over two or three columns of a row, with the others held. Nothing here reads a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import Delaunay

from nearfield.decide.criteria import Criterion, Judgement, Specification, made_table
from nearfield.decide.verdicts import lacks_skill
from nearfield.errors import InputError

# The corners of a ternary diagram: the first column's at the top.
TRIANGLE = np.array([[0.5, np.sqrt(0.75)], [0.0, 0.0], [1.0, 0.0]])
STRIPS = 130
LEVELS = 9


@dataclass(frozen=True, eq=False)
class RegionMap:
    """A mesh of rows, each judged. `places` and `here` are x and y: the two columns' values, or a place in `TRIANGLE`.

    `ranges` has each column's lowest and highest, and `amounts` its value at each place.
    """

    specification: Specification
    ranges: dict[str, tuple[float, float]]
    amounts: pd.DataFrame
    places: np.ndarray
    here: np.ndarray
    judgement: Judgement

    @classmethod
    def of(
        cls,
        specification: Specification,
        row: pd.DataFrame,
        ranges: Mapping[str, tuple[float, float]],
        parts: Sequence[str] = (),
        steps: int = 24,
    ) -> Self:
        """Vary the columns in `ranges` about the one `row`. The other `parts` of a mixture rescale to keep its total.

        Three columns must be parts. They keep their own sum, so that only the low ends of their ranges count.
        """
        columns, (low, high) = list(ranges), np.array(list(ranges.values()), dtype=float).T
        own = row[columns].to_numpy(float)[0]
        grid = np.indices((steps + 1, steps + 1)).reshape(2, -1).T
        if len(columns) == 3:
            if (free := own.sum() - low.sum()) <= 0:
                raise InputError(
                    f"{', '.join(columns)} sum to {own.sum():.4g}, which leaves no room above their low ends."
                )
            shares = np.column_stack([grid, steps - grid.sum(axis=1)])[grid.sum(axis=1) <= steps] / steps
            values, places, here, high = (
                low + free * shares,
                shares @ TRIANGLE,
                (own - low) / free @ TRIANGLE,
                low + free,
            )
        else:
            places = values = low + (high - low) * grid / steps
            here = own
        mesh = (
            row.iloc[np.zeros(len(values), int)]
            .reset_index(drop=True)
            .assign(**dict(zip(columns, values.T, strict=True)))
        )
        if len(columns) == 2 and (moved := [column for column in columns if column in parts]):
            others = [part for part in parts if part not in columns]
            left, rest = (
                row[list(parts)].to_numpy(float).sum() - mesh[moved].sum(axis=1),
                row[others].to_numpy(float).sum(),
            )
            if rest <= 0:
                raise InputError(f"There is nothing but {' and '.join(moved)}, so nothing else can make up the total.")
            mesh[others] = np.outer(left / rest, row[others].to_numpy(float)[0])
            mesh, places = mesh[left >= 0].reset_index(drop=True), places[left >= 0]
            if len(mesh) < 3 * steps:
                raise InputError(f"Over most of these ranges, {' and '.join(moved)} exceed the whole. Lower them.")
        ends = {column: (float(a), float(b)) for column, a, b in zip(columns, low, high, strict=True)}
        return cls(specification, ends, mesh[columns], places, here, specification.judge(made_table(mesh), brief=True))

    @property
    def is_ternary(self) -> bool:
        return len(self.ranges) == 3

    @property
    def points(self) -> pd.DataFrame:
        return self.amounts.join(self.judgement.table())

    def contours(self, criterion: Criterion) -> pd.DataFrame:
        """Return the pieces of the lines on which a property has a round `level`: x, y, x2 and y2."""
        target, predicted = criterion.model.target, self.judgement.assessed[criterion.name]["predicted"].to_numpy()
        values = target.modelled(predicted)
        low, high = np.quantile(predicted, [0.01, 0.99])
        levels = _round_levels(low, high, target.transform != "none")
        lines = [self._zero_line(values - target.modelled(level)).assign(level=level) for level in levels]
        return pd.concat(lines or [self._zero_line(np.ones(len(values))).assign(level=np.nan)], ignore_index=True)

    def edges(self) -> pd.DataFrame:
        """Return the pieces of the lines at which each `limit` begins to be met."""
        lines = [self._zero_line(room).assign(limit=name) for name, room in self._rooms.items()]
        return pd.concat(lines, ignore_index=True) if lines else pd.DataFrame(columns=["x", "y", "x2", "y2", "limit"])

    def bounds(self) -> pd.DataFrame:
        """Return the pieces of the lines on which the composition reaches a bound."""
        return pd.concat(map(self._zero_line, [np.ones(len(self.places)), *self.judgement.room.values()]))

    def areas(self) -> pd.DataFrame:
        """Return thin rectangles, each of one `verdict`, which follow the edges between the points of the mesh."""
        (left, bottom), (right, top) = self.places.min(axis=0), self.places.max(axis=0)
        xs, ys = np.linspace(left, right, 2 * STRIPS + 1), np.linspace(bottom, top, STRIPS + 1)
        centres = np.stack(np.meshgrid((xs[1:] + xs[:-1]) / 2, (ys[1:] + ys[:-1]) / 2), axis=-1).reshape(-1, 2)
        inside, passing, failing = (
            LinearNDInterpolator(self._mesh, np.transpose(x))(self._unit(centres)) for x in self._fields
        )
        inside, passing, failing = inside[:, 0], passing.min(axis=1), failing.max(axis=1)
        words = np.array(["", "fail", "outside", "pass" if self._rooms else "inside", "uncertain"])
        codes = np.select([np.isnan(inside), failing > 0, inside < 0.5, passing >= 0], range(4), 4).reshape(STRIPS, -1)
        strip, start = np.nonzero(np.diff(codes, axis=1, prepend=-1))
        end = np.where(np.roll(strip, -1) == strip, np.roll(start, -1), codes.shape[1])
        areas = {
            "x": xs[start],
            "x2": xs[end],
            "y": ys[strip],
            "y2": ys[strip + 1],
            "verdict": words[codes[strip, start]],
        }
        return pd.DataFrame(areas).query("verdict != ''")

    @cached_property
    def _rooms(self) -> dict[str, np.ndarray]:
        """How far each point is inside each limit."""
        rooms = {}
        for criterion in self.specification.criteria:
            frame = self.judgement.assessed[criterion.name]
            for limit in criterion.requirement.limits:
                rooms[f"{criterion.name} {limit}"] = frame.get(f"margin_{limit.key}", frame["margin"]).to_numpy()
        return rooms

    @property
    def _fields(self) -> list[list[np.ndarray]]:
        """Smooth columns whose signs give the verdicts: being in the domains, room to pass, and sureness of failing."""
        count, assessed = len(self.places), self.judgement.assessed
        passing = [np.ones(count), *self._rooms.values(), *self.judgement.room.values()]
        failing = [np.full(count, -1.0), *(-room for room in self.judgement.room.values())]
        for criterion in (x for x in self.specification.criteria if x.requirement.limits):
            frame = assessed[criterion.name]
            if lacks_skill(criterion.model) or frame["probability"].isna().all():
                passing.append(np.full(count, -1.0))
                continue
            chances = frame.filter(regex="^probability_m" if "probability_min" in frame else "^probability$")
            sureness = 1 - chances.min(axis=1) - criterion.requirement.confidence
            failing.append(np.where(frame["in_domain"], sureness, np.minimum(sureness, -0.1)))
        inside = np.all([frame["in_domain"] for frame in assessed.values()], axis=0)
        return [[inside.astype(float)], passing, failing]

    @cached_property
    def _mesh(self) -> Delaunay:
        return Delaunay(self._unit(self.places))

    def _unit(self, places: np.ndarray) -> np.ndarray:
        return (places - self.places.min(axis=0)) / np.ptp(self.places, axis=0)

    def _zero_line(self, values: np.ndarray) -> pd.DataFrame:
        """A triangle whose corners differ in sign is crossed on exactly two of its sides."""
        start = self._mesh.simplices
        end = np.roll(start, 1, axis=1)
        crossed = (values[start] > 0) != (values[end] > 0)
        start, end = start[crossed], end[crossed]
        share = (values[start] / (values[start] - values[end]))[:, None]
        points = self.places[start] + share * (self.places[end] - self.places[start])
        return pd.DataFrame(points.reshape(-1, 4), columns=["x", "y", "x2", "y2"])


def _round_levels(low: float, high: float, logarithmic: bool) -> np.ndarray:
    """Return up to about `LEVELS` round values between two.

    >>> _round_levels(0.8, 60, True).tolist(), _round_levels(940, 1075, False).tolist()
    ([1.0, 2.0, 5.0, 10.0, 20.0, 50.0], [960.0, 980.0, 1000.0, 1020.0, 1040.0, 1060.0])
    """
    if not high - low > 1e-9 * abs(high):
        return np.empty(0)
    if logarithmic and high > 8 * low > 0:
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high))
        ladders = [np.outer(decades, steps).ravel() for steps in ([1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3])]
        ladders.append(decades[:: len(decades) // LEVELS + 1])
    else:
        steps = 10.0 ** np.floor(np.log10((high - low) / LEVELS)) * np.array([1, 2, 5, 10])
        ladders = [step * np.arange(np.floor(low / step), high / step) for step in steps]
    ladders = [levels[(levels > low) & (levels < high)] for levels in ladders]
    return next((levels for levels in ladders if len(levels) <= LEVELS), ladders[-1])
