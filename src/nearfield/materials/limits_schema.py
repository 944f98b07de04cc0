"""What the file of a campaign's bounds and limits may hold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictFloat, model_validator

from nearfield.decide.limits import check_claim
from nearfield.model.model import Model
from nearfield.notices import note
from nearfield.options import TomlSource
from nearfield.tables import quantity
from nearfield.validation.intervals import Claim

MOST_LIMITS = 30
USUAL_CONFIDENCE = 0.9
STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
FORM_KEYS = ("basis", "bounds", "limits", "confidence", "claim", "count_as_others")
JUDGING_KEYS = (*FORM_KEYS, "retention")


def _model_or_path(value: Any) -> Any:
    if not isinstance(value, str | Path | Model):
        raise ValueError("give the path of a saved model, in quotes.")
    return value


def _from_percent(given: Any) -> Any:
    return quantity(given, "") if isinstance(given, str) and "%" in given else given


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("give the share that stays in the glass, from 0 to 1. For 85%, that is 0.85.")
    return value


def _confidence(value: float) -> float:
    check_claim(value, "measurement")
    return value


def _basis(text: Any) -> str:
    word = str(text).lower().rstrip(" .%")
    return {"weight": "wt", "mass": "wt", "mole": "mol", "molar": "mol"}.get(word, word)


Retained = Annotated[float, BeforeValidator(_from_percent), AfterValidator(_share)]
StatedConfidence = Annotated[float, BeforeValidator(_from_percent), AfterValidator(_confidence)]


class MinMax(BaseModel):
    model_config = STRICT
    min: float | None = None
    max: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        if isinstance(given, Mapping | MinMax):
            if isinstance(given, Mapping) and any("%" in str(end) for end in given.values()):
                raise ValueError("give bare numbers. They are in percent, on the file's basis.")
            return given
        ends = [given, given] if isinstance(given, int | float) else given
        if not (isinstance(ends, list | tuple) and len(ends) == 2):
            raise ValueError("write it like { min = 6, max = 12 }, or [6, 12].")
        return {"min": ends[0], "max": ends[1]}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give a min, a max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min must be below max.")
        return self


class PropertyLimit(BaseModel):
    model_config = STRICT
    model: Annotated[Any, AfterValidator(_model_or_path)]
    target: str | None = None
    name: str | None = None
    min: StrictFloat | str | None = None
    max: StrictFloat | str | None = None
    conditions: dict[str, float | str] = Field(default_factory=dict)
    confidence: StatedConfidence | None = None

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give a min, a max or both.")
        return self


class LimitsFile(BaseModel):
    """One file may serve a whole campaign, so each command takes every key, and lists those that it does not use."""

    model_config = STRICT
    basis: Annotated[Literal["wt", "mol"], BeforeValidator(_basis)] = "wt"
    bounds: dict[str, MinMax] = Field(default_factory=dict)
    limits: list[PropertyLimit] = Field(default_factory=list, max_length=MOST_LIMITS)
    confidence: StatedConfidence = USUAL_CONFIDENCE
    claim: Claim = "measurement"
    count_as_others: list[str] = Field(default_factory=list)
    retention: dict[str, Retained] = Field(default_factory=dict)
    waste: Any = None
    additives: Any = None
    glass_mass: Any = None
    weigh_to: Any = None

    def note_unused(self, source: TomlSource, used: Sequence[str]) -> None:
        if unused := sorted(self.model_fields_set - set(used)):
            note(f"{file_name(source)}: not used by this command: {', '.join(unused)}.")

    def for_screening(self) -> Self:
        """New experiments need only be predicted within the limits, unless the file asks for a confidence."""
        return self if "confidence" in self.model_fields_set else self.model_copy(update={"confidence": 0.5})


def file_name(source: TomlSource) -> str:
    return "settings" if isinstance(source, Mapping) else str(source)
