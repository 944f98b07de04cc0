"""The description of a published model: the content of its TOML file. docs/import.md says what each key means."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from nearfield.materials.limits_schema import STRICT
from nearfield.tables import Quantity

Celsius = Annotated[float, Quantity("°C")]
_ANY_CASE = BeforeValidator(lambda text: str(text).lower())


class Temperature(BaseModel):
    """`unit` is that of T and T0 in the equation. The model holds `at` one temperature, or over a `range`."""

    model_config = STRICT
    form: Annotated[Literal["vft", "arrhenius"], _ANY_CASE]
    unit: Annotated[Literal["K", "C"], BeforeValidator(lambda text: str(text).lstrip("°º"))]
    at: Celsius | None = None
    range: tuple[Celsius, Celsius] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.at is None) == (self.range is None) or (self.range and self.range[0] >= self.range[1]):
            raise ValueError('give either at = "1150 C", or range = ["950 C", "1250 C"] with the lower first.')
        return self


class Publication(BaseModel):
    model_config = STRICT
    target: str
    unit: str
    transform: Annotated[Literal["none", "ln", "log10"], _ANY_CASE]
    amounts: Literal["mass fraction", "mole fraction", "wt%", "mol%"]
    coefficients: Path
    ranges: dict[str, tuple[float, float]] = Field(min_length=1)
    reference: str = "published model"
    select: str | None = None
    skip: list[str] = Field(default_factory=list)
    without: list[str] = Field(default_factory=list)
    offset: float = 0.0
    temperature: Temperature | None = None
    rmse: float | None = Field(None, gt=0)
    covariance: Path | None = None
    degrees_of_freedom: int | None = Field(None, ge=1)
