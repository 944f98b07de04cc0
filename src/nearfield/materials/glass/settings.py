"""What a glass study is asked to do."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from nearfield.materials.glass.vht import DEFAULT_DENSITY
from nearfield.options import About, GivenBasis
from nearfield.study.settings import Names, Settings

HANFORD_VHT_LIMIT = 50.0
NumberOrColumn = Annotated[float | str, Field(union_mode="left_to_right")]


class GlassSettings(Settings):
    """Model the column `target`, or the rate from `depth` and `days`, from the oxide columns and any `conditions`."""

    basis: GivenBasis = None
    conditions: Annotated[Names | None, About("Features besides the oxides.", "COL,...")] = None
    fractions: Annotated[Literal["wt", "mol"], About("The fractions that the models work on.")] = "mol"
    eliminate: Annotated[bool, About("Drop oxides without effect, stepwise.")] = False
    depth: Annotated[str | None, About("VHT alteration depth (µm), in place of `target`.", "COL")] = None
    days: Annotated[NumberOrColumn | None, About("VHT duration: a column, or one number.", "COL|N")] = None
    density: Annotated[NumberOrColumn, About("Glass density (g/cm³): a column, or one number.", "COL|X")] = (
        DEFAULT_DENSITY
    )
    slope_after: Annotated[float | None, Field(ge=0), About("Use each glass's slope past these days.", "DAYS")] = None

    @model_validator(mode="before")
    @classmethod
    def _vht_has_a_limit(cls, given: Any) -> Any:
        return {**given, "limit": HANFORD_VHT_LIMIT} if given.get("depth") and given.get("limit") is None else given

    @model_validator(mode="after")
    def _one_response(self) -> Self:
        if (self.depth is None) == (self.target is None):
            raise ValueError("give either `target`, or `depth` and `days` for raw vapour hydration tests.")
        if (self.depth is None) != (self.days is None):
            raise ValueError("`depth` and `days` go together. `days` is a column, or one duration for all rows.")
        if self.slope_after is not None and self.depth is None:
            raise ValueError("`slope_after` needs `depth` and `days`.")
        return self
