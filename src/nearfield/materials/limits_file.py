"""The file that states a campaign's bounds and limits, and loading the models that it names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeGuard

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictFloat, model_validator

from nearfield.decide.conditions import in_own_words, in_words
from nearfield.decide.criteria import Criterion, Rule, Specification
from nearfield.decide.limits import Stated, check_against_data, check_claim, read_limits
from nearfield.decide.verdicts import Requirement
from nearfield.errors import InputError
from nearfield.materials.registry import find_material
from nearfield.materials.saved import ModelSource, load_model, load_models, model_path
from nearfield.model.model import Model
from nearfield.notices import note
from nearfield.options import TomlSource
from nearfield.tables import quantity, read_toml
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


def is_limits_file(source: object) -> TypeGuard[TomlSource]:
    if isinstance(source, Mapping):
        return not any(isinstance(value, Model) for value in source.values())
    return isinstance(source, str | Path) and Path(source).suffix.lower() == ".toml"


def make_criterion(
    model: Model,
    low: Stated = None,
    high: Stated = None,
    *,
    confidence: float = USUAL_CONFIDENCE,
    claim: Claim = "measurement",
    conditions: Mapping[str, float | str] | None = None,
    count_as_others: Sequence[str] = (),
    retention: Mapping[str, float] | None = None,
) -> Criterion:
    """Return a loaded model with its limits, if it has any. Raise if its measurements contradict a bare limit."""
    check_claim(confidence, claim)
    material, target = find_material(model.domain), model.target
    low, high = (material.in_own_unit(model, limit) for limit in (low, high))
    limits = read_limits(target, low, high, lambda text: material.formula(text, target.unit, retention or {}))
    if count_as_others:
        model = material.counting_as_others(model, count_as_others)
    for limit in limits:
        check_against_data(model, limit)
        model = limit.formula.adapt(model) if limit.formula else model
    return Criterion(target.name, model, Requirement(limits, confidence, claim), in_own_words(model, conditions or {}))


def load_limits(settings: LimitsFile, source: TomlSource) -> Specification:
    """Return the [[limits]] with their models, which are named relative to the file, and the [bounds] beside them."""
    folder = Path() if isinstance(source, Mapping) else Path(source).parent
    criteria, loaded = [], {}
    for number, entry in enumerate(settings.limits, 1):
        try:
            model, key = entry.model, (str(entry.model), entry.target)
            if not isinstance(model, Model):
                if key not in loaded:
                    loaded[key] = load_model(folder / model if model_path(model, folder) else model, entry.target)
                model = loaded[key]
            criterion = make_criterion(
                model,
                entry.min,
                entry.max,
                confidence=entry.confidence or settings.confidence,
                claim=settings.claim,
                conditions=entry.conditions,
                count_as_others=settings.count_as_others,
                retention=settings.retention,
            )
        except InputError as error:
            raise InputError(f"{file_name(source)}, [[limits]] {number}: {error}") from None
        criteria.append(replace(criterion, name=entry.name or _name(criterion), origin=_origin(entry.model)))
    try:
        return Specification(_named_apart(criteria), _rules(settings, criteria[0].model) if criteria else [])
    except InputError as error:
        raise InputError(f"{file_name(source)}, [bounds]: {error}") from None


def specify(
    source: ModelSource | TomlSource,
    low: Stated = None,
    high: Stated = None,
    target: str | None = None,
    conditions: Mapping[str, float | str] | None = None,
    shared: Mapping[str, Any] | None = None,
) -> Specification:
    """Return what a file of limits requires, or else one model with its limits, or each of several without any.

    `shared` may hold `confidence` and `claim`, which replace a file's, and `count_as_others`, which adds to it.
    """
    given = {key: value for key, value in (shared or {}).items() if value is not None}
    if not is_limits_file(source):
        every = target is None and low is None and high is None
        models = load_models(source).values() if every else [load_model(source, target)]
        criteria = [make_criterion(model, low, high, conditions=conditions, **given) for model in models]
        return Specification(_named_apart([replace(x, name=_name(x), origin=_origin(source)) for x in criteria]))
    for name, value in {"min": low, "max": high, "target": target, "conditions": conditions}.items():
        if value is not None:
            raise InputError(f"`{name}` does not go with a file of limits. State it there, under [[limits]].")
    settings = read_toml(source, LimitsFile)
    if not settings.limits:
        raise InputError(f"{file_name(source)}: has no [[limits]]. Give each a model, and a min or a max.")
    settings.note_unused(source, JUDGING_KEYS)
    others = given.get("count_as_others", [])
    given["count_as_others"] = [*settings.count_as_others, *([others] if isinstance(others, str) else others)]
    return load_limits(settings.model_copy(update=given), source)


def input_files(source: ModelSource | TomlSource, specification: Specification) -> list[object]:
    """Return the files behind a model or a file of limits, which no output may replace."""
    if not isinstance(source, str | Path):
        return []
    folder = Path(source).parent
    if not is_limits_file(source):
        return [model_path(source)]
    paths = [model_path(criterion.origin, folder) for criterion in specification.criteria]
    return [source, *(path for path in paths if path and path.exists())]


def _origin(model: object) -> str:
    return str(model) if isinstance(model, str | Path) else "given in Python"


def _rules(settings: LimitsFile, model: Model) -> list[Rule]:
    material = find_material(model.domain)
    return [
        Rule(
            material.formula(text, f"{settings.basis}%", {}),
            -np.inf if ends.min is None else ends.min,
            np.inf if ends.max is None else ends.max,
        )
        for text, ends in settings.bounds.items()
    ]


def _name(criterion: Criterion) -> str:
    stated = in_words(criterion.model, criterion.conditions)
    return f"{criterion.name} at {stated}" if stated else criterion.name


def _named_apart(criteria: list[Criterion]) -> list[Criterion]:
    seen, named = Counter(["bounds"]), []
    for criterion in criteria:
        seen[criterion.name] += 1
        count = seen[criterion.name]
        named.append(replace(criterion, name=f"{criterion.name} #{count}") if count > 1 else criterion)
    return named
