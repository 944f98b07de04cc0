"""What a formulation is asked to do: the content of its TOML file. docs/decisions.md says what each key means."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from nearfield.materials.glass.expressions import oxide_named, read_expression
from nearfield.materials.glass.formulation.ingredients import read_additive, read_waste
from nearfield.model.model import Model
from nearfield.tables import Quantity

MOST_ADDITIVES = 30
MOST_LIMITS = 30
_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _checked(read: Any) -> AfterValidator:
    """Read the value once here, so that a fault is reported with its file and key."""

    def check(value: Any) -> Any:
        read(value)
        return value

    return AfterValidator(check)


def _model_or_path(value: Any) -> None:
    if not isinstance(value, str | Path | Model):
        raise ValueError("give the path of a saved model, in quotes.")


class MinMax(BaseModel):
    model_config = _STRICT
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give a min, a max or both.")
        if self.min is not None and self.max is not None and self.min >= self.max and (self.min or self.max):
            raise ValueError("min must be below max, with some room for weighing.")
        return self


class PropertyLimit(MinMax):
    model: Annotated[Any, _checked(_model_or_path)]
    conditions: dict[str, float | str] = Field(default_factory=dict)
    confidence: float | None = Field(None, ge=0.5, lt=1)


class FormulationFile(BaseModel):
    model_config = _STRICT
    waste: Annotated[dict[str, float], _checked(read_waste)] | None = None
    additives: dict[str, Annotated[str | dict[str, float], _checked(lambda assay: read_additive("", assay))]] = Field(
        min_length=1, max_length=MOST_ADDITIVES
    )
    bounds: dict[Annotated[str, _checked(read_expression)], MinMax] = Field(default_factory=dict)
    limits: list[PropertyLimit] = Field(default_factory=list, max_length=MOST_LIMITS)
    confidence: float = Field(0.9, ge=0.5, lt=1)
    claim: Literal["measurement", "mean"] = "measurement"
    count_as_others: list[Annotated[str, AfterValidator(oxide_named)]] = Field(default_factory=list)
    glass_mass: Annotated[float, Quantity("g")] = 1000.0
    weigh_to: Annotated[float, Quantity("g")] = 0.01

    @model_validator(mode="after")
    def _can_be_solved(self) -> Self:
        if not (self.limits or self.bounds):
            raise ValueError("has neither [[limits]] nor [bounds], so the best glass is the waste alone. Add some.")
        if not 0 < 100 * self.weigh_to <= self.glass_mass:
            raise ValueError("weigh_to must be above zero, and at most a hundredth of glass_mass.")
        return self
