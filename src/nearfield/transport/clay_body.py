"""What a cell's sample and a repository's buffer share: a slab or ring of saturated clay."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from nearfield.tables import Quantity
from nearfield.transport.amounts import per_volume
from nearfield.transport.solver import Layer, Stack

DAY = 86400.0
YEAR = 365.25 * DAY
# m²/s. No solute diffuses faster in free water.
FASTEST_DE = 1e-8

Values = TypeVar("Values", float, np.ndarray)
Length = Annotated[float, Quantity("m"), Field(gt=0)]
Volume = Annotated[float, Quantity("m^3"), Field(gt=0)]
Duration = Annotated[float, Quantity("s"), Field(gt=0)]
Density = Annotated[float, Quantity("kg/m^3"), Field(gt=100, lt=6000)]
Diffusivity = Annotated[float, Quantity("m^2/s"), Field(ge=1e-20, le=1e-6)]
Porosity = Annotated[float, Quantity(""), Field(gt=0, le=1)]
IonicStrength = Annotated[float, Quantity("mol/L"), Field(ge=0), BeforeValidator(lambda text: per_volume(str(text)))]


class FileSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Surroundings(FileSection):
    """What diffuses, and in what. The temperature is in kelvin and the ionic strength in mol/L."""

    species: str | None = None
    clay: str | None = None
    temperature: Annotated[float, Quantity("K"), Field(gt=250, lt=600)] | None = None
    pH: Annotated[float, Field(ge=0, le=14)] | None = None
    ionic_strength: IonicStrength | None = None


class Body(FileSection):
    """A ring's source is inside it."""

    geometry: Literal["planar", "radial"] = "planar"
    thickness: Length | None = None
    diameter: Length | None = None
    area: Annotated[float, Quantity("m^2"), Field(gt=0)] | None = None
    inner_radius: Length | None = None
    outer_radius: Length | None = None
    height: Length | None = None
    dry_density: Density | None = None
    grain_density: Density | None = None
    accessible_porosity: Porosity | None = None

    @model_validator(mode="before")
    @classmethod
    def _geometry_of_a_ring(cls, given: Any) -> Any:
        return {"geometry": "radial"} | given if isinstance(given, dict) and "inner_radius" in given else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sizes = ("thickness", "diameter", "area", "inner_radius", "outer_radius", "height")
        given = tuple(name for name in sizes if getattr(self, name))
        if self.geometry == "planar" and given not in (("thickness", "diameter"), ("thickness", "area")):
            raise ValueError('a "planar" geometry takes thickness, and either diameter or area, and no other size.')
        if self.geometry == "radial" and given != sizes[3:]:
            raise ValueError('a "radial" geometry takes inner_radius, outer_radius and height, and no other size.')
        if self.path <= 0:
            raise ValueError("outer_radius must be larger than inner_radius.")
        if self.total_porosity is not None and self.total_porosity <= 0:
            raise ValueError("dry_density must be below grain_density, or there are no pores.")
        if (self.accessible_porosity or 0) > (self.total_porosity or 1) + 0.005:
            raise ValueError(f"accessible_porosity is above the total porosity, {self.total_porosity:.3f}. Lower it.")
        return self

    @property
    def radius(self) -> float:
        """The radius of the face towards the source: infinite for a slab."""
        return self.inner_radius or math.inf

    @property
    def path(self) -> float:
        """The distance from face to face."""
        return self.thickness or (self.outer_radius or 0) - self.radius

    @property
    def face(self) -> float:
        """The area of the face towards the source."""
        if self.height:
            return 2 * math.pi * self.radius * self.height
        return self.area or math.pi * (self.diameter or 0) ** 2 / 4

    @property
    def outer_face(self) -> float:
        """The area that a flux refers to."""
        return self.face * (1 + self.path / self.radius)

    def stack(self, De: float, alpha: float, elements: int = 4) -> Stack:
        return Stack((Layer(self.path, De, alpha, elements),), self.face, self.radius)

    @property
    def total_porosity(self) -> float | None:
        return 1 - self.dry_density / self.grain_density if self.dry_density and self.grain_density else None


def distribution_coefficient(alpha: Values, accessible_porosity: Values, dry_density: Values) -> Values:
    """Return Kd in m³/kg, from α = ε_acc + ρd·Kd with the dry density in kg/m³.

    >>> round(distribution_coefficient(0.9, 0.1, 1600.0), 6)
    0.0005
    """
    return (alpha - accessible_porosity) / dry_density
