"""A through-diffusion cell: its file, and the curve that it gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from nearfield.tables import Quantity
from nearfield.transport.amounts import Concentration
from nearfield.transport.clay_body import (
    Body,
    Diffusivity,
    Duration,
    FileSection,
    Length,
    Porosity,
    Surroundings,
    Volume,
    look_up_half_life,
)
from nearfield.transport.solver import Diffusion, Layer, Reservoir, Stack


class Sample(Body):
    """`companion` is the output folder of a fit to a non-sorbing anion, whose α is the accessible porosity."""

    thickness_sd: Annotated[float, Quantity("m"), Field(ge=0)] = 0.0
    dry_density_sd: Annotated[float, Quantity("kg/m^3"), Field(ge=0)] = 0.0
    accessible_porosity_sd: Annotated[float, Field(ge=0)] = 0.0
    companion: str | None = None

    @model_validator(mode="after")
    def _one_porosity(self) -> Self:
        if self.companion and self.accessible_porosity:
            raise ValueError("give accessible_porosity or companion, not both.")
        _check_sd("thickness", self.thickness_sd, self.path)
        _check_sd("dry_density", self.dry_density_sd, self.dry_density)
        _check_sd("accessible_porosity", self.accessible_porosity_sd, self.accessible_porosity)
        return self


class Filter(FileSection):
    thickness: Length
    porosity: Porosity
    De: Diffusivity
    De_sd: Annotated[float, Quantity("m^2/s"), Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _small_sd(self) -> Self:
        _check_sd("De", self.De_sd, self.De)
        return self


class CellSource(FileSection):
    concentration: Concentration
    concentration_sd: Concentration | None = None
    volume: Volume | None = None
    filter: Filter | None = None

    @model_validator(mode="after")
    def _small_sd(self) -> Self:
        if self.concentration_sd:
            if self.concentration_sd.counted_in != self.concentration.counted_in:
                raise ValueError("give concentration_sd in the same kind of unit as concentration.")
            _check_sd("concentration", self.concentration_sd.value, self.concentration.value)
        return self


class Receiver(FileSection):
    """With no volume it stays at zero. With one it accumulates, but for what each sampling swaps for clean water."""

    volume: Volume | None = None
    replaced: bool = False
    aliquot: Volume | None = None
    filter: Filter | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.replaced or self.aliquot) and not self.volume:
            raise ValueError("replaced and aliquot need the receiver's volume. Add it, or remove them.")
        if self.aliquot and (self.replaced or self.aliquot > (self.volume or 0)):
            raise ValueError("aliquot is the part of an accumulating receiver that is sampled. Lower or remove it.")
        return self

    @property
    def removed(self) -> float:
        """The fraction of the receiver that each sampling takes."""
        return 1.0 if self.replaced or not self.volume else (self.aliquot or 0.0) / self.volume


class Decay(FileSection):
    """`corrected` says that the curve was already corrected for decay, back to the start of the run."""

    corrected: bool
    nuclide: str | None = None
    half_life: Duration | None = None

    @model_validator(mode="after")
    def _has_half_life(self) -> Self:
        _ = self.constant
        return self

    @cached_property
    def constant(self) -> float:
        """The decay constant that the curve still shows."""
        if self.corrected:
            return 0.0
        if not (self.half_life or self.nuclide):
            raise ValueError('data that are not corrected need a half_life, or a nuclide such as "Na-22".')
        return math.log(2) / (self.half_life or look_up_half_life(self.nuclide or ""))


class Cell(Surroundings):
    """The cell file."""

    sample: Sample
    source: CellSource
    receiver: Receiver = Receiver()
    decay: Decay = Decay(corrected=True)
    curve: str | None = None
    simulated: bool = False

    @model_validator(mode="after")
    def _filter_fits(self) -> Self:
        if self.source.filter and self.source.filter.thickness >= self.sample.radius:
            raise ValueError("the source's filter lies inside the ring, so it must be thinner than inner_radius.")
        return self

    def stack(self, De: float, alpha: float) -> Stack:
        """Return the filters and the sample as layers."""
        inner, outer = (
            [Layer(side.thickness, side.De, side.porosity)] if side else []
            for side in (self.source.filter, self.receiver.filter)
        )
        inset = inner[0].thickness if inner else 0.0
        layers = (*inner, *self.sample.stack(De, alpha).layers, *outer)
        return Stack(layers, self.sample.face * (1 - inset / self.sample.radius), self.sample.radius - inset)

    def uncertain_values(self, step: float) -> Iterator[tuple["Cell", float]]:
        """Yield the cell with one uncertain value raised by the fraction `step`, and its relative deviation."""
        sample, source = self.sample, self.source
        if sample.thickness_sd:
            size = "thickness" if sample.thickness else "outer_radius"
            thicker = sample.but(**{size: getattr(sample, size) + step * sample.path})
            yield self.but(sample=thicker), sample.thickness_sd / sample.path
        if source.concentration_sd:
            stated = source.concentration.value
            stronger = source.but(concentration=replace(source.concentration, value=stated * (1 + step)))
            yield self.but(source=stronger), source.concentration_sd.value / stated
        # The two filters are of one material, so they err together.
        sides = {name: getattr(self, name) for name in ("source", "receiver") if getattr(self, name).filter}
        if largest := max((side.filter.De_sd / side.filter.De for side in sides.values()), default=0):
            for name, side in sides.items():
                sides[name] = side.but(filter=side.filter.but(De=side.filter.De + step * side.filter.De_sd / largest))
            yield self.but(**sides), largest


@dataclass(frozen=True)
class Schedule:
    """When the receiver is sampled, the fraction then `removed`, and whether the source is then `renewed`.

    If `instantaneous`, each sample is the rate at its time, multiplied by the time since the one before.
    """

    times: np.ndarray
    removed: np.ndarray
    renewed: np.ndarray
    instantaneous: bool = False

    @classmethod
    def regular(cls, cell: Cell, times: np.ndarray) -> "Schedule":
        """Return samplings as the cell file describes them."""
        return cls(times, np.full(len(times), cell.receiver.removed), np.zeros(len(times), bool))

    @property
    def intervals(self) -> np.ndarray:
        return np.diff(self.times, prepend=0.0)

    def cumulative(self, found: np.ndarray) -> np.ndarray:
        """Return the cumulative curve, from the amount `found` in the receiver at each sampling."""
        taken = found * self.removed
        return found + np.cumsum(taken) - taken


def amounts_found(cell: Cell, De: float, alpha: float, schedule: Schedule) -> np.ndarray:
    """Return the amount in the receiver at each sampling. One kept at zero has what arrived since the last."""
    source = Reservoir(cell.source.concentration.value, cell.source.volume or math.inf)
    receiver = Reservoir(0.0, cell.receiver.volume or math.inf)
    diffusion = Diffusion(cell.stack(De, alpha), source, receiver, cell.decay.constant)
    intervals = schedule.intervals
    # What a mole taken from a reservoir does to each mode is that mode's value at the reservoir.
    at_source, at_receiver = diffusion.modes[0], diffusion.modes[-1]
    handled = schedule.renewed | (schedule.removed > 0) & bool(cell.receiver.volume)
    # Each interval's state is that left by the last handling before it, and it fades from then on.
    since = np.append(0.0, schedule.times[handled])
    states = [diffusion.start()]
    for index, fading in zip(np.flatnonzero(handled), np.exp(-np.outer(np.diff(since), diffusion.rates)), strict=True):
        state = states[-1] * fading
        if cell.receiver.volume:
            held = receiver.volume * (diffusion.steady[-1] + at_receiver @ state)
            state = state - schedule.removed[index] * held * at_receiver
        if cell.source.volume and schedule.renewed[index]:
            # The stock solution that renews the source has been decaying too.
            fresh = source.concentration * math.exp(-cell.decay.constant * schedule.times[index])
            state = state + source.volume * (fresh - at_source @ state) * at_source
        states.append(state)
    last = np.cumsum(handled) - handled
    starts = np.array(states)[last] * np.exp(
        -np.outer(schedule.times - intervals - since[last], diffusion.rates).clip(0)
    )
    if cell.receiver.volume:
        return receiver.volume * diffusion.value(diffusion.outer_concentration, starts, intervals)
    if schedule.instantaneous:
        return intervals * diffusion.value(diffusion.outflow, starts, intervals)
    return diffusion.integral(diffusion.outflow, starts, intervals)


def _check_sd(name: str, sd: float, value: float | None) -> None:
    if sd > (value or 0) / 2:
        raise ValueError(f"{name}_sd must go with {name}, and be at most half of it. Check the units.")
