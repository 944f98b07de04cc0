"""The cell file: the sample, the water on either side of it, and how the run was made."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from nearfield.tables import Quantity
from nearfield.transport.amounts import Amount, Concentration
from nearfield.transport.clay_body import (
    Body,
    Diffusivity,
    Duration,
    FileSection,
    Length,
    Porosity,
    Surroundings,
    Volume,
)
from nearfield.transport.nuclides import find_nuclide
from nearfield.transport.solver import Layer, Stack

Side = Literal["source", "receiver", "both"]


class Sample(Body):
    """`companion` is the output folder of a fit to a non-sorbing anion, whose α is the accessible porosity."""

    thickness_sd: Annotated[float, Quantity("m"), Field(ge=0)] = 0.0
    dry_density_sd: Annotated[float, Quantity("kg/m^3"), Field(ge=0)] = 0.0
    accessible_porosity_sd: Annotated[float, Quantity(""), Field(ge=0)] = 0.0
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
    """A reservoir against the first face, or a `thin` layer of tracer spread on it."""

    concentration: Concentration | None = None
    concentration_sd: Concentration | None = None
    volume: Volume | None = None
    filter: Filter | None = None
    thin: bool = False
    amount: Amount | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        of_reservoir = self.concentration_sd or self.volume or self.filter
        if (self.thin or self.amount) and (self.concentration or of_reservoir):
            raise ValueError("a thin source has no concentration, volume or filter. Remove them, or thin and amount.")
        if of_reservoir and not self.concentration:
            raise ValueError("concentration is missing. Add it.")
        if self.concentration_sd and self.concentration:
            if self.concentration_sd.counted_in != self.concentration.counted_in:
                raise ValueError("give concentration_sd in the same kind of unit as concentration.")
            _check_sd("concentration", self.concentration_sd.value, self.concentration.value)
        return self

    @property
    def is_thin(self) -> bool:
        return self.thin or self.amount is not None

    @property
    def strength(self) -> float:
        """The concentration at the start. Where it is unknown, only the shape of a profile counts, and 1 will do."""
        return self.concentration.value if self.concentration else 1.0

    @property
    def unit(self) -> str:
        """What the tracer is counted in."""
        return self.concentration.counted_in if self.concentration else ""


class Receiver(FileSection):
    """With no volume it stays at zero. With one it accumulates, but for what each sampling swaps for clean water.

    `replaced_every` stands in for the times of sampling where no table gives them.
    """

    volume: Volume | None = None
    replaced: bool = False
    replaced_every: Duration | None = None
    aliquot: Volume | None = None
    closed: bool = False
    filter: Filter | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.replaced_every and not self.replaced:
            raise ValueError("replaced_every goes with replaced = true. Add that, or remove it.")
        if self.closed and self.volume:
            raise ValueError("a closed face has no water beyond it. Remove closed, or the volume.")
        if (self.replaced or self.aliquot) and not self.volume:
            raise ValueError("replaced and aliquot need the receiver's volume. Add it, or remove them.")
        if self.aliquot and (self.replaced or self.aliquot > (self.volume or 0)):
            raise ValueError("aliquot is the part of an accumulating receiver that is sampled. Lower or remove it.")
        return self

    @property
    def removed(self) -> float:
        """The fraction of the receiver that each sampling takes."""
        return 1.0 if self.replaced or not self.volume else (self.aliquot or 0.0) / self.volume


class OutDiffusion(FileSection):
    """After `duration`, clean water takes the place of the source and the receiver. `side` is the one sampled.

    With a `volume`, each side holds that much and is replaced at each sampling. Otherwise each is like the receiver.
    """

    side: Side | None = None
    volume: Volume | None = None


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
        return math.log(2) / (self.half_life or find_nuclide(self.nuclide or "").half_life)


class Cell(Surroundings):
    """The cell file."""

    sample: Sample
    source: CellSource = CellSource()
    receiver: Receiver = Receiver()
    decay: Decay = Decay(corrected=True)
    out_diffusion: OutDiffusion | None = None
    duration: Duration | None = None
    start: datetime | date | None = None
    efficiency: Annotated[float, Quantity(""), Field(gt=0, le=1)] | None = None
    water_density: Annotated[float, Quantity("kg/m^3"), Field(gt=900, lt=1500)] = 1000.0
    filters: bool = True
    unused: list[str] = Field(default_factory=list)
    curve: str | list[str] | None = None
    simulated: bool = False

    @field_validator("start", mode="before")
    @classmethod
    def _is_a_date(cls, start: object) -> object:
        if isinstance(start, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", start):
            return date.fromisoformat(start)
        if not (start is None or re.match(r"\d{4}-\d\d-\d\d", str(start))):
            raise ValueError("is the date and time at which the run began. Write it like 2026-03-02 09:00:00.")
        return start

    @model_validator(mode="after")
    def _filter_fits(self) -> Self:
        if self.source.filter and self.source.filter.thickness >= self.sample.radius:
            raise ValueError("the source's filter lies inside the ring, so it must be thinner than inner_radius.")
        if not self.filters and (self.source.filter or self.receiver.filter):
            raise ValueError("filters = false, but a filter is described. Remove one or the other.")
        if not self.source.concentration and (self.receiver.filter or self.receiver.volume):
            raise ValueError("a receiver with a filter or a volume needs the concentration under [source]. Add it.")
        return self

    @model_validator(mode="after")
    def _weighed_source(self) -> Self:
        """A brine's kilogram is less than a litre."""
        stated = {key: getattr(self.source, key) for key in ("concentration", "concentration_sd")}
        by_volume = {
            key: Concentration(each.value * self.water_density / 1000, each.counted_in)
            for key, each in stated.items()
            if each and each.by_mass
        }
        return self.but(source=self.source.but(**by_volume))

    @property
    def wash(self) -> Receiver:
        """The water on each side during out-diffusion."""
        volume = self.out_diffusion.volume if self.out_diffusion else None
        return self.receiver.but(volume=volume, replaced=True, aliquot=None) if volume else self.receiver

    def stack(self, De: float, alpha: float, clay: tuple[Layer, ...] = ()) -> Stack:
        """Return the filters and the sample as layers. `clay` is the sample cut more finely, if it has to be."""
        inner, outer = (
            [Layer(side.thickness, side.De, side.porosity)] if side else []
            for side in (self.source.filter, self.receiver.filter)
        )
        inset = inner[0].thickness if inner else 0.0
        layers = (*inner, *(clay or self.sample.stack(De, alpha).layers), *outer)
        return Stack(layers, self.sample.face * (1 - inset / self.sample.radius), self.sample.radius - inset)

    def uncertain_values(self, step: float) -> Iterator[tuple["Cell", float]]:
        """Yield the cell with one uncertain value raised by the fraction `step`, and its relative deviation."""
        sample, source = self.sample, self.source
        if sample.thickness_sd:
            size = "thickness" if sample.thickness else "outer_radius"
            thicker = sample.but(**{size: getattr(sample, size) + step * sample.path})
            yield self.but(sample=thicker), sample.thickness_sd / sample.path
        if sample.dry_density_sd and sample.dry_density:
            denser = sample.but(dry_density=sample.dry_density * (1 + step))
            yield self.but(sample=denser), sample.dry_density_sd / sample.dry_density
        if source.concentration_sd and source.concentration:
            stated = source.concentration.value
            stronger = source.but(concentration=replace(source.concentration, value=stated * (1 + step)))
            yield self.but(source=stronger), source.concentration_sd.value / stated
        # The two filters are of one material, so they err together.
        sides = {name: getattr(self, name) for name in ("source", "receiver") if getattr(self, name).filter}
        if largest := max((side.filter.De_sd / side.filter.De for side in sides.values()), default=0):
            for name, side in sides.items():
                sides[name] = side.but(filter=side.filter.but(De=side.filter.De + step * side.filter.De_sd / largest))
            yield self.but(**sides), largest


def _check_sd(name: str, sd: float, value: float | None) -> None:
    if sd > (value or 0) / 2:
        raise ValueError(f"{name}_sd must go with {name}, and be at most half of it. Check the units.")
