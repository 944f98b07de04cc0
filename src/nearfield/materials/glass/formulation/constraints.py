"""What a glass must meet. Linear constraints are vectors whose product with the mass fractions is not negative."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nearfield.decide.limits import Forecast, Limit, read_limits
from nearfield.decide.track_record import track_record
from nearfield.decide.verdicts import Requirement, obstacles
from nearfield.errors import InputError
from nearfield.materials.glass.composition import convert_basis
from nearfield.materials.glass.expressions import read_expression
from nearfield.materials.glass.formulation.file import FormulationFile, MinMax, PropertyLimit
from nearfield.materials.glass.imported.parts import RANGE_ROUNDING, PublishedRanges
from nearfield.materials.glass.lumping import counting_as_others
from nearfield.materials.glass.oxides import component, molar_mass
from nearfield.materials.glass.reader import GlassReader
from nearfield.model.model import Estimate, Model
from nearfield.tables import read_table, split_header
from nearfield.validation.intervals import Claim


@dataclass(frozen=True, eq=False)
class Bound:
    """`side` is +1 if the ratio of the sums `above` and `below` may be at most `value`, and -1 if at least."""

    name: str
    above: np.ndarray
    below: np.ndarray
    value: float
    side: int

    @property
    def row(self) -> np.ndarray:
        """Scaled so that its product with a glass is about the mass fraction by which that glass clears the bound."""
        row = self.side * (self.value * self.below - self.above)
        return row / (np.abs(row).max() or 1.0)


def user_bounds(bounds: Mapping[str, MinMax], oxides: list[str]) -> Iterator[Bound]:
    for text, allowed in bounds.items():
        expression = read_expression(text)
        unit = "" if expression.denominator else " wt%"
        yield from _both_ends(text, *expression.weights(oxides), allowed.min, allowed.max, unit)


@dataclass(frozen=True, eq=False)
class Property:
    """A model with its limits, at fixed conditions, on glasses given as mass fractions of `oxides`."""

    name: str
    model: Model
    limits: list[Limit]
    confidence: float | None
    claim: Claim
    conditions: np.ndarray
    oxides: list[str]

    @classmethod
    def of(cls, model: Model, entry: PropertyLimit, settings: FormulationFile, oxides: list[str]) -> Self:
        model = counting_as_others(model, settings.count_as_others)
        limits = read_limits(model.target, entry.min, entry.max)
        for reason in obstacles(model, Requirement(limits, entry.confidence or settings.confidence, settings.claim)):
            raise InputError(reason)
        stated = ", ".join(
            f"{key} {value:g}" if isinstance(value, float) else value for key, value in entry.conditions.items()
        )
        name = model.target.name + (f" ({stated})" if stated else "") + " [simulated]" * model.simulated
        return cls(name, model, limits, entry.confidence, settings.claim, _conditions(model, entry.conditions), oxides)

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
        return np.isin(self.oxides, [component(header) or "" for header in self.reader.ignored])

    @property
    def farthest(self) -> float:
        return self.model.applicability.farthest

    def poor_records(self, confidence: float) -> Iterator[str]:
        """Name each limit near which the model's passes have failed more often than its confidence allows."""
        confidence = self.confidence or confidence
        for limit in self.limits if self.claim == "measurement" else []:
            record = track_record(self.model, Requirement([limit], confidence, self.claim))
            if record and record.falls_short(confidence):
                yield (
                    f"{self.name} {limit}: of {record.passed} left-out glasses that the model passed, "
                    f"{record.failing_passed} had failed, so its {100 * confidence:g}% confidence may not hold here."
                )

    def features(self, glasses: np.ndarray) -> np.ndarray:
        own = convert_basis(glasses, self.oxides, "wt", self.reader.space.basis) @ self.fold
        own[~own.any(axis=1)] = 1
        return np.hstack([own / own.sum(axis=1, keepdims=True), np.tile(self.conditions, (len(own), 1))])

    def forecast(self, glasses: np.ndarray) -> tuple[Forecast, Estimate]:
        X = self.features(glasses)
        estimate = self.model.estimate(X)
        return Forecast.of(self.model, X, estimate, self.claim), estimate

    def domain_bounds(self) -> Iterator[Bound]:
        """The model's ranges. On either basis, each is a ratio of two sums of the mass fractions."""
        space, ranges = self.reader.space, self.model.applicability
        masses = {basis: [molar_mass(x) if basis == "mol" else 1 for x in self.oxides] for basis in ("wt", "mol")}
        own = self.fold / np.array(masses[space.basis])[:, None]
        shown = own * convert_basis(np.ones(len(space.oxides)), space.oxides, space.basis, space.shown_basis)
        where = f" (domain of {self.name})"
        for row in np.flatnonzero(~self.fold.any(axis=1) & ~self._ignored):
            yield Bound(f"no {self.oxides[row]}{where}", np.eye(len(own))[row], np.ones(len(own)), 0.0, 1)
        for oxide, above, low, high in zip(space.oxides, shown.T, ranges.low, ranges.high, strict=False):
            # A hair inside, so that a glass on the bound is in the domain however its sums were rounded.
            ends = low + RANGE_ROUNDING if low else None, max(high - RANGE_ROUNDING, 0)
            yield from _both_ends(oxide, above, shown.sum(axis=1) / 100, *ends, f" {space.shown_basis}%{where}")
        for bound in ranges.sums if isinstance(ranges, PublishedRanges) else []:
            yield from _both_ends(bound.name, own @ bound.above, own @ bound.below, bound.low, bound.high, where)


def _both_ends(
    name: str, above: np.ndarray, below: np.ndarray, low: float | None, high: float | None, suffix: str
) -> Iterator[Bound]:
    for value, side, words in ((low, -1, "at least"), (high, 1, "at most")):
        if value is not None:
            yield Bound(f"{name} {words} {value:.4g}{suffix}", above, below, value, side)


def _conditions(model: Model, given: Mapping[str, float | str]) -> np.ndarray:
    """Read the conditions as `predict` would, from beside a glass. "1150 C" is a number under a header with a unit."""
    count = len(model.space.columns("fraction"))
    wanted = model.space.features[count:]
    if len(given) != len(wanted):
        names = ", ".join(f'"{feature.name}" = ...' for feature in wanted)
        raise InputError(
            f"The model of {model.target.name} takes "
            + (f"conditions = {{ {names} }}." if wanted else "no conditions.")
        )
    cells: dict[str, float | str] = {f"{oxide} (wt%)": 100 / count for oxide in model.space.names[:count]}
    numeric = {split_header(feature.name)[0].casefold() for feature in wanted if feature.kind == "number"}
    for key, value in given.items():
        number, _, unit = str(value).partition(" ")
        cells |= {f"{key} ({unit})": number} if unit and key.casefold() in numeric else {key: value}
    conditions = model.reader.read(read_table(pd.DataFrame([cells]))).X[0, count:]
    ranges = model.applicability
    for feature, value, low, high in zip(wanted, conditions, ranges.low[count:], ranges.high[count:], strict=True):
        if not low <= value <= high:
            known = ", ".join(feature.levels) or f"{low:.4g} to {high:.4g}"
            raise InputError(f"The model of {model.target.name} covers {feature.name} only for {known}.")
    return conditions
