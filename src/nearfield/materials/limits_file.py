"""From a file of limits, or from one model with its limits, to the loaded models and what they must meet."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from nearfield.decide.conditions import in_own_words, in_words
from nearfield.decide.criteria import Criterion, Rule, Specification
from nearfield.decide.limits import Stated, check_against_data, check_claim, read_limits
from nearfield.decide.verdicts import Requirement
from nearfield.errors import InputError
from nearfield.materials.limits_schema import JUDGING_KEYS, USUAL_CONFIDENCE, LimitsFile, file_name
from nearfield.materials.registry import find_material
from nearfield.materials.saved import ModelSource, load_model, load_models, model_path
from nearfield.model.model import Model
from nearfield.options import TomlSource
from nearfield.tables import read_toml
from nearfield.validation.intervals import Claim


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
