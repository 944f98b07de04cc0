"""Sums and ratios of oxides, as bounds and validity ranges write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import component, misspelling

_FACTOR = r"(\d+\.?\d*|\.\d+)"
_TERM = re.compile(rf"\s*([+-]?)\s*{_FACTOR}?\s*[*·×]?\s*([^\W\d]\w*)\s*(?:[*×]\s*{_FACTOR}\s*)?")


@dataclass(frozen=True)
class Expression:
    """The weight of each oxide above the stroke, and below it. Without a `denominator` it is a share of the glass."""

    numerator: dict[str, float]
    denominator: dict[str, float]

    @property
    def oxides(self) -> list[str]:
        return list(self.numerator | self.denominator)

    def weights(self, oxides: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the two vectors whose products with a composition have the value as their ratio: in %, if a share."""
        above = np.array([self.numerator.get(oxide, 0.0) for oxide in oxides])
        return above, np.array([self.denominator.get(oxide, 0.0) if self.denominator else 0.01 for oxide in oxides])


def read_expression(text: str) -> Expression:
    """Return the sum or the ratio that the text states.

    >>> read_expression("(Na2O + 2.07 Li2O) / B2O3")
    Expression(numerator={'Na2O': 1.0, 'Li2O': 2.07}, denominator={'B2O3': 1.0})
    """
    sides = [side.strip() for side in text.replace("−", "-").split("/", 1)]
    sums = [_sum(side[1:-1] if re.fullmatch(r"\(.*\)", side) else side, text) for side in sides]
    if len(sides) == 1:
        return Expression(sums[0], {})
    if any(len(weights) > 1 and not side.startswith("(") for side, weights in zip(sides, sums, strict=True)):
        raise InputError(f'"{text}" is ambiguous. In a ratio, put each sum in brackets.')
    if min(sums[1].values()) <= 0:
        raise InputError(f'"{text}" could divide by a negative amount. Below the stroke, only add.')
    return Expression(*sums)


def oxide_named(name: str) -> str:
    """Return the formula of a component, or raise with a suggestion."""
    if (oxide := component(name)) is None:
        raise InputError(f'"{name}": {misspelling(name) or "not a component of glass. Give a formula such as SiO2."}')
    return oxide


def _sum(side: str, text: str) -> dict[str, float]:
    terms = list(_TERM.finditer(side))
    if not terms or "".join(term[0] for term in terms) != side or not all(term[1] for term in terms[1:]):
        raise InputError(f'"{text}" is not a sum or a ratio. Write it like "Na2O + 0.66 K2O" or "(Na2O + K2O) / B2O3".')
    weights: dict[str, float] = {}
    for sign, before, name, after in (term.groups() for term in terms):
        oxide = oxide_named(name)
        weights[oxide] = weights.get(oxide, 0.0) + float(sign + (before or "1")) * float(after or "1")
    return weights
