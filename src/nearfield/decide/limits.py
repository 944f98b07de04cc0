"""Limits on a model's target, read as the user states them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from nearfield.errors import InputError
from nearfield.model.model import Model
from nearfield.model.target import Target
from nearfield.tables import Table, quantity
from nearfield.validation.intervals import Claim

CLAIMS: dict[Claim, str] = {"measurement": "one new measurement", "mean": "the true mean"}
# As a share of the measured range. A limit further beyond it is more likely a wrong unit than a lenient rule.
FARTHEST_LIMIT = 0.5
# A limit that moves may reach 0 or 1, where logarithms end.
_ABOVE_ZERO, _BELOW_ONE = 1e-100, 1e-12

Stated = float | str | None
"""A limit as the user gives it: a number, a number with its unit, a formula, or none."""


class Formula(Protocol):
    """A quantity that follows from a row's own composition. The material supplies it."""

    @property
    def text(self) -> str: ...

    def of_table(self, table: Table, basis: Any, *, every_part: bool = False) -> np.ndarray:
        """Return the value for each row. With `every_part`, a part that has no column is an error, and not 0."""
        ...

    def adapt(self, model: Model) -> Model:
        """Return the model that this formula limits, able to read rows that hold the formula's parts."""
        ...


@dataclass(frozen=True, eq=False)
class Limit:
    """A `value` in the target's own unit. `side` is +1 for a maximum and -1 for a minimum.

    A limit with a `formula` has no value until `at` gives it one for each row.
    """

    target: Target
    value: Any
    side: int
    with_unit: bool = False
    formula: Formula | None = None

    def __str__(self) -> str:
        amount = self.formula.text if self.formula else f"{self.value:g} {self.unit}".strip()
        return f"{'at most' if self.side > 0 else 'at least'} {amount}"

    @property
    def unit(self) -> str:
        return "" if is_probability(self.target) else self.target.unit

    @property
    def key(self) -> str:
        return "max" if self.side > 0 else "min"

    @property
    def modelled(self) -> np.ndarray:
        low, high = _possible(self.target)
        return self.target.modelled(np.clip(self.value, low + _ABOVE_ZERO, high - _BELOW_ONE))

    def at(self, value: Any) -> Self:
        return replace(self, value=value)


def read_limits(
    target: Target, low: Stated, high: Stated, read_formula: Callable[[str], Formula] | None = None
) -> list[Limit]:
    """Return the limits that are given, the minimum first."""
    limits = [_limit(target, x, side, read_formula) for x, side in ((low, -1), (high, 1)) if x is not None]
    if len(limits) == 2 and limits[0].value >= limits[1].value:
        raise InputError(
            f"The min of {target.title}, {limits[0].value:g}, is not below its max, {limits[1].value:g}. "
            "Correct one of them."
        )
    return limits


def _limit(target: Target, stated: float | str, side: int, read_formula: Callable[[str], Formula] | None) -> Limit:
    try:
        limit = Limit(target, float(stated), side)
    except TypeError:
        raise InputError(f"A limit on {target.title} is {stated!r}. Give one number, with or without a unit.") from None
    except ValueError:
        try:
            limit = Limit(target, on_own_scale(target, str(stated)), side, with_unit=True)
        except InputError as error:
            if read_formula is None:
                raise
            try:
                return Limit(target, np.nan, side, formula=read_formula(str(stated)))
            except InputError as other:
                is_quantity = re.match(r"\s*[-+.\d]", str(stated)) and not re.search(
                    r"[A-Za-z]\d?[O0]\d?\b", str(stated)
                )
                raise (error if is_quantity else other) from None
    low, high = _possible(target)
    if not np.isfinite(limit.value):
        raise InputError(f"The {limit.key} of {target.title} is {limit.value}. Give a number, or leave it out.")
    if high == 1 and not low < limit.value < high:
        raise InputError(f"The {limit.key} is {limit.value:g}, but {target.name} is a probability. For 10%, give 0.1.")
    if limit.value <= low:
        raise InputError(
            f"The {limit.key} is {limit.value:g}, but {target.title} is always above zero. "
            "Give the limit in the target's own unit, not as a logarithm."
        )
    return limit


def is_probability(target: Target) -> bool:
    return target.transform == "logit"


def _possible(target: Target) -> tuple[float, float]:
    if is_probability(target):
        return 0.0, 1.0
    return -np.inf if target.transform == "none" else 0.0, np.inf


def on_own_scale(target: Target, text: str) -> float:
    """Return a value with a unit as the target's own column would hold it, which may be as a logarithm."""
    if is_probability(target):
        return quantity(text, "")
    logarithm = target.logarithm_in_name
    if not target.unit or logarithm == "log":
        cause = "is a logarithm of unstated base" if target.unit else "states no unit"
        raise InputError(
            f'"{text}" cannot be converted, since the column {target.title} {cause}. '
            "Give a bare number on that column's own scale, or fit again with a header that says more."
        )
    value = quantity(text, target.unit)
    if logarithm and value <= 0:
        raise InputError(f'"{text}" has no logarithm. Give the logarithm itself as a bare number.')
    return float((np.log if logarithm == "ln" else np.log10)(value)) if logarithm else value


def check_claim(confidence: float, claim: str) -> None:
    # Below one half, the margin would widen the limit, and a worse model would pass more.
    if not 0.5 <= confidence < 1:
        raise InputError(f"A confidence of {confidence:g} is not from 0.5 to below 1. For 90%, give 0.9.")
    if claim not in CLAIMS:
        raise InputError(f'"{claim}" is not a claim. Give measurement or mean.')


def check_against_data(model: Model, limit: Limit) -> None:
    """Raise if a bare limit lies so far from the measurements that its unit is likely wrong."""
    target = model.target
    if model.evidence is None or limit.with_unit or limit.formula or is_probability(target):
        return
    low, high = model.evidence.data.y.min(), model.evidence.data.y.max()
    logged, reach = target.logarithm_in_name, FARTHEST_LIMIT * (high - low)
    # A limit in the plain unit lies above its own logarithm, often by less than the usual reach.
    if low - reach <= limit.modelled <= high + (0 if logged else reach):
        return
    lowest, highest = target.natural(np.array([low, high]))
    cause = "This column is a logarithm, so a bare limit must be one too." if logged else "Check its unit."
    remedy = f'write it with its unit, as in "{limit.value:g} {target.unit}"'
    if logged or not target.unit:
        remedy = "give a stricter one within that range" + (
            "" if logged else ", or fit again with a unit in the header"
        )
    raise InputError(
        f'The limit "{limit}" is far from every measured {target.title}, {lowest:.3g} to {highest:.3g}. '
        f"{cause} If the limit is right, {remedy}."
    )
