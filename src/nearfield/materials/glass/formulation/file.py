"""What a formulation is asked to do: the content of its TOML file. docs/formulate.md says what each key means."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from nearfield.errors import InputError
from nearfield.materials.glass.expressions import oxide_named, read_expression
from nearfield.materials.glass.formulation.ingredients import Ingredient, read_additive, read_waste
from nearfield.materials.glass.oxide_formula import read_retention
from nearfield.materials.limits_schema import LimitsFile, MinMax
from nearfield.notices import note
from nearfield.tables import Quantity

MOST_ADDITIVES = 30


def _checked(read: Any) -> AfterValidator:
    """Read the value once here, so that a fault is reported with its file and key."""

    def check(value: Any) -> Any:
        read(value)
        return value

    return AfterValidator(check)


Assay = Annotated[str | dict[str, float], _checked(lambda assay: read_additive("", assay))]


class MaterialsFile(LimitsFile):
    """What there is to weigh, and how finely."""

    waste: Annotated[dict[str, float | str], _checked(read_waste)] | None = None
    additives: dict[str, Assay] = Field(default_factory=dict, max_length=MOST_ADDITIVES)
    glass_mass: Annotated[float, Quantity("g")] = 1000.0
    weigh_to: Annotated[float, Quantity("g")] = 0.01

    @model_validator(mode="after")
    def _can_be_weighed(self) -> Self:
        if not 0 < 100 * self.weigh_to <= self.glass_mass:
            raise ValueError("weigh_to must be above zero, and at most a hundredth of glass_mass.")
        return self

    def read_additives(self) -> list[Ingredient]:
        """In a fixed order, so that the order in the file changes no result."""
        return [read_additive(name, assay) for name, assay in sorted(self.additives.items())]

    def retained(self, materials: list[Ingredient]) -> list[Ingredient]:
        retention = read_retention(self.retention)
        return [material.retaining(retention) for material in materials]

    def note_unused_retention(self, materials: list[Ingredient]) -> None:
        supplied = {oxide for material in materials for oxide in material.oxides}
        if unused := [oxide for oxide in read_retention(self.retention) if oxide not in supplied]:
            note(f"No material supplies {', '.join(unused)}, so [retention] is not used for that.")


class FormulationFile(MaterialsFile):
    additives: dict[str, Assay] = Field(min_length=1, max_length=MOST_ADDITIVES)
    bounds: dict[Annotated[str, _checked(read_expression)], MinMax] = Field(default_factory=dict)
    count_as_others: list[Annotated[str, AfterValidator(oxide_named)]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_be_solved(self) -> Self:
        if not (self.limits or self.bounds):
            raise InputError("has neither [[limits]] nor [bounds], so the best glass is the waste alone. Add some.")
        for text, ends in self.bounds.items():
            if ends.min and ends.min == ends.max:
                raise InputError(f'[bounds], "{text}": min must be below max, with some room for weighing.')
        return self
