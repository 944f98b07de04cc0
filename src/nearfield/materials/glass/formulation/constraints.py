"""A model's limits and domain, on glasses that are given as an array of mass fractions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nearfield.decide.criteria import Criterion, made_table
from nearfield.decide.forecast import Forecast
from nearfield.decide.limits import Limit
from nearfield.decide.track_record import track_record
from nearfield.decide.verdicts import lacks_skill
from nearfield.errors import InputError
from nearfield.materials.glass.imported.parts import RANGE_ROUNDING, PublishedRanges
from nearfield.materials.glass.lumping import left_out
from nearfield.materials.glass.oxide_formula import OxideFormula
from nearfield.materials.glass.reader import GlassReader
from nearfield.materials.glass.region import Bound, both_ends
from nearfield.model.model import Estimate, Model


@dataclass(frozen=True, eq=False)
class Property:
    """A criterion on mass fractions of `oxides`. With `own_confidence`, it does not follow the file's."""

    criterion: Criterion
    own_confidence: bool
    conditions: np.ndarray
    oxides: list[str]

    @classmethod
    def of(cls, criterion: Criterion, own_confidence: bool, oxides: list[str]) -> Self:
        if not isinstance(criterion.model.reader, GlassReader):
            raise InputError(f"The model of {criterion.model.target.title} is not a model of glass.")
        if reason := lacks_skill(criterion.model):
            raise InputError(reason)
        return cls(criterion, own_confidence, _conditions(criterion), oxides)

    @property
    def model(self) -> Model:
        return self.criterion.model

    @property
    def name(self) -> str:
        return f"{self.criterion.name} [simulated]" if self.model.simulated else self.criterion.name

    @property
    def limits(self) -> dict[str, Limit]:
        return {f"{self.name} {limit}": limit for limit in self.criterion.requirement.limits}

    @property
    def nearness(self) -> str:
        """The name of the constraint that keeps the glass near measured ones."""
        return f"measured glasses nearby (domain of {self.name})"

    @property
    def reader(self) -> GlassReader:
        assert isinstance(self.model.reader, GlassReader)
        return self.model.reader

    @cached_property
    def fold(self) -> np.ndarray:
        """Which of the model's own oxides each oxide counts as. The row of one that it never saw is empty."""
        fold, objections = self.reader.align(np.eye(len(self.oxides)), self.oxides, "wt")
        return fold * ((objections == "") & ~self._ignored)[:, None]

    @property
    def _ignored(self) -> np.ndarray:
        """A model of sulfur solubility reads a glass without its SO3."""
        return np.isin(self.oxides, left_out(self.reader))

    def limits_at(self, glasses: np.ndarray) -> dict[str, Limit]:
        """Return the limits, each formula with its value for each glass."""
        return {
            name: x.at(x.formula.of_glasses(glasses, self.oxides)) if isinstance(x.formula, OxideFormula) else x
            for name, x in self.limits.items()
        }

    def poor_records(self) -> Iterator[str]:
        """Name each limit near which the model's passes have failed more often than its confidence allows."""
        requirement = self.criterion.requirement
        for name, limit in self.limits.items() if requirement.claim == "measurement" else []:
            record = track_record(self.model, replace(requirement, limits=[limit]))
            if record and record.falls_short(requirement.confidence):
                yield (
                    f"{name}: of {record.passed} left-out glasses that the model passed, {record.failing_passed} "
                    f"had failed, so its {100 * requirement.confidence:g}% confidence may not hold here."
                )

    def features(self, glasses: np.ndarray) -> np.ndarray:
        own = self.reader.space.convert(glasses, self.oxides, "wt", self.reader.space.basis) @ self.fold
        own[~own.any(axis=1)] = 1
        return np.hstack([own / own.sum(axis=1, keepdims=True), np.tile(self.conditions, (len(own), 1))])

    def forecast(self, glasses: np.ndarray) -> tuple[Forecast, Estimate]:
        X = self.features(glasses)
        estimate = self.model.estimate(X)
        return Forecast.of(self.model, X, estimate, self.criterion.requirement.claim), estimate

    def domain_bounds(self) -> Iterator[Bound]:
        """The model's ranges. On either basis, each is a ratio of two sums of the mass fractions."""
        space, ranges = self.reader.space, self.model.applicability
        own = self.fold * space.convert(np.ones(len(self.oxides)), self.oxides, "wt", space.basis)[:, None]
        shown = own * space.convert(np.ones(len(space.oxides)), space.oxides, space.basis, space.shown_basis)
        for row in np.flatnonzero(~self.fold.any(axis=1) & ~self._ignored):
            yield Bound(f"no {self.oxides[row]}", np.eye(len(own))[row], np.ones(len(own)), 0.0, 1)
        for oxide, above, low, high in zip(space.oxides, shown.T, ranges.low, ranges.high, strict=False):
            # A hair inside, so that a glass on the bound is in the domain however its sums were rounded.
            ends = low + RANGE_ROUNDING if low else None, max(high - RANGE_ROUNDING, 0)
            yield from both_ends(oxide, above, shown.sum(axis=1) / 100, *ends, f" {space.shown_basis}%")
        for bound in ranges.sums if isinstance(ranges, PublishedRanges) else []:
            yield from both_ends(bound.name, own @ bound.above, own @ bound.below, bound.low, bound.high, "")


def _conditions(criterion: Criterion) -> np.ndarray:
    """Read the conditions as `predict` would, from beside a glass."""
    model = criterion.model
    count = len(model.space.columns("fraction"))
    wanted = model.space.features[count:]
    if len(criterion.conditions) < len(wanted):
        names = ", ".join(f'"{feature.name}" = ...' for feature in wanted)
        raise InputError(f"The model of {model.target.name} takes conditions = {{ {names} }}.")
    any_glass = made_table(pd.DataFrame({"SiO2 (wt%)": [70.0], "B2O3 (wt%)": [15.0], "Na2O (wt%)": [15.0]}))
    conditions, ranges = criterion.read(any_glass).X[0, count:], model.applicability
    for feature, value, low, high in zip(wanted, conditions, ranges.low[count:], ranges.high[count:], strict=True):
        if not low <= value <= high:
            known = ", ".join(feature.levels) or f"{low:.4g} to {high:.4g}"
            raise InputError(f"The model of {model.target.name} covers {feature.name} only for {known}.")
    return conditions
