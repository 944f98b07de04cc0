"""A limit that depends on the glass itself, such as the SO3 that a melt must be able to hold."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.composition import convert_basis, read_composition
from nearfield.materials.glass.expressions import Expression, oxide_named, read_expression
from nearfield.materials.glass.lumping import reading_without
from nearfield.materials.glass.oxides import Basis, stated_basis
from nearfield.model.model import Model
from nearfield.tables import Table, convert

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_CONSTANT = re.compile(rf"(?:^\s*[+-]?|[+-])\s*{_NUMBER}\s*(?=[+-]|$)")


@dataclass(frozen=True)
class OxideFormula:
    """`constant` plus `scale` times an expression in percent on `basis`, of the oxides as they were fed."""

    text: str
    expression: Expression
    constant: float
    scale: float
    basis: Basis
    retention: dict[str, float]

    def of_glasses(self, fractions: np.ndarray, oxides: list[str], basis: Basis = "wt") -> np.ndarray:
        glasses = convert_basis(fractions, oxides, basis, self.basis)
        fed = glasses / [self.retention.get(oxide) or 1.0 for oxide in oxides]
        above, below = self.expression.weights(oxides)
        whole = (fed if self.expression.denominator else glasses) @ below
        return self.constant + self.scale * (fed @ above) / np.maximum(whole, 1e-300)

    def of_table(self, table: Table, basis: Any, *, every_part: bool = False) -> np.ndarray:
        glasses = read_composition(table, basis)
        if every_part and (missing := [oxide for oxide in self.expression.oxides if oxide not in glasses.oxides]):
            raise table.error(
                f'has no {missing[0]}, which the limit "{self.text}" needs. Add it, as 0 if there is none.'
            )
        return self.of_glasses(glasses.fractions, glasses.oxides, glasses.basis)

    def adapt(self, model: Model) -> Model:
        return reading_without(model, self.expression.oxides)


def read_oxide_formula(text: str, unit: str, retention: Mapping[str, float]) -> OxideFormula:
    """Return a formula such as "SO3 + 0.33". A share of the glass is in wt%, unless `unit` is another kind of share."""
    plain = text.replace("−", "-")
    constant = sum(float(term.replace(" ", "")) for term in _CONSTANT.findall(plain))
    expression, scale = read_expression(_CONSTANT.sub("", plain).strip() or text), 1.0
    retained = read_retention(retention)
    if lost := [oxide for oxide in expression.oxides if retained.get(oxide) == 0]:
        raise InputError(f'"{text}" needs some {lost[0]} to stay in the glass. Give it a [retention] above 0.')
    if unit and "%" not in unit and not expression.denominator:
        with suppress(InputError):
            scale = float(convert(1.0, "%", "fraction" if "fraction" in unit.lower() else unit))
    return OxideFormula(text, expression, constant, scale, stated_basis(unit) or "wt", retained)


def read_retention(retention: Mapping[str, float]) -> dict[str, float]:
    """Return the share that stays in the glass, by the oxide's usual formula."""
    shares = {oxide_named(name): share for name, share in retention.items()}
    if len(shares) < len(retention):
        raise InputError("[retention] names one oxide twice. Remove one of the two.")
    return shares
