"""Building a model from a publication's description, coefficients and covariance."""

from pathlib import Path

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.expressions import oxide_named, read_expression
from nearfield.materials.glass.imported.description import Publication
from nearfield.materials.glass.imported.parts import (
    RANGE_ROUNDING,
    PublishedEquation,
    PublishedErrors,
    PublishedRanges,
    PublishedReader,
    SumRange,
)
from nearfield.materials.glass.imported.terms import read_coefficients, read_covariance
from nearfield.materials.glass.oxides import Basis
from nearfield.materials.glass.reader import GlassSpace
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.target import Target
from nearfield.models.features import Feature

ZERO_CELSIUS = 273.15
_AMOUNTS: dict[str, tuple[Basis, float]] = {
    "mass fraction": ("wt", 1.0),
    "mole fraction": ("mol", 1.0),
    "wt%": ("wt", 100.0),
    "mol%": ("mol", 100.0),
}


def published_model(description: Publication, folder: Path) -> Model:
    """Return the model. The files that the description names are relative to `folder`."""
    coefficients, T0 = read_coefficients(description, folder)
    components = sorted({factor for term in coefficients for factor in term.factors})
    without = [oxide_named(name) for name in description.without]
    ranged = [oxide for text in description.ranges for oxide in read_expression(text).oxides]
    oxides = sorted({*components, *without, *ranged})
    features = [Feature(oxide, "fraction") for oxide in oxides]
    temperature, (basis, whole) = description.temperature, _AMOUNTS[description.amounts]
    if temperature and temperature.range:
        features.append(Feature("temperature (°C)"))
    space = GlassSpace(features, basis, basis)

    marked = np.array([term.over_temperature for term in coefficients])
    equation = PublishedEquation(
        _fold(oxides, components, without),
        whole,
        [[components.index(factor) for factor in term.factors] for term in coefficients],
        np.array(list(coefficients.values())),
        description.offset,
        marked if marked.any() or not temperature else np.array([bool(term.factors) for term in coefficients]),
        T0 - (ZERO_CELSIUS if temperature and temperature.unit == "K" else 0),
        temperature.at if temperature else None,
    )
    if temperature and min(temperature.range or [temperature.at or 0]) <= equation.T0:
        raise InputError(f"The temperature is not above T0, {equation.T0:g} °C. Check both, and their units.")
    errors = None
    if description.rmse or description.covariance:
        path = description.covariance
        covariance = read_covariance(folder / path, list(coefficients)) if path else None
        errors = PublishedErrors(equation, description.rmse, covariance, description.degrees_of_freedom)
    at = f" at {temperature.at:g} °C" if temperature and temperature.at else ""
    return Model(
        description.reference,
        "glass",
        PublishedReader(space, []),
        Target(description.target + at, description.unit, description.transform),
        Predictor([], equation),
        _ranges(description, space),
        errors,
    )


def _fold(oxides: list[str], components: list[str], without: list[str]) -> np.ndarray:
    fold = np.zeros((len(oxides), len(components)))
    for row, oxide in enumerate(oxides):
        if oxide in without and oxide in components:
            raise InputError(f"{oxide} has a coefficient, and is also listed under without. Remove one of them.")
        if oxide not in [*without, *components] and "Others" not in components:
            raise InputError(
                f"{oxide} has a range, but neither it nor Others has a coefficient. List it under without."
            )
        if oxide not in without:
            fold[row, components.index(oxide if oxide in components else "Others")] = 1
    return fold


def _ranges(description: Publication, space: GlassSpace) -> PublishedRanges:
    """The range of Others covers every oxide that has no range of its own."""
    oxides, whole = space.oxides, _AMOUNTS[description.amounts][1]
    own, sums = {}, []
    for text, (low, high) in description.ranges.items():
        expression = read_expression(text)
        single = not expression.denominator and list(expression.numerator.values()) == [1]
        if low > high or (single and not 0 <= low <= high <= whole):
            raise InputError(f'ranges, "{text}": give the lowest and then the highest, as {description.amounts}.')
        scale = 1 if expression.denominator else 100 / whole
        if single:
            own[expression.oxides[0]] = (low * scale, high * scale)
        else:
            sums.append(SumRange(text, *expression.weights(oxides), low * scale, high * scale))
    unranged = [oxide for oxide in oxides if oxide not in own]
    if unranged and "Others" not in own:
        raise InputError(f"ranges: none is given for {', '.join(unranged)}. Give each its own, or one for Others.")
    if not sum(low for low, _ in own.values()) - 1e-6 <= 100 <= sum(high for _, high in own.values()) + 1e-6:
        raise InputError(f"ranges: no glass fits in them and adds up. Are they given as {description.amounts}?")
    if unranged:
        rest = " + ".join([*unranged, "Others"])
        sums.append(SumRange(rest, *read_expression(rest).weights(oxides), *own.pop("Others")))
    ends = [own.get(oxide, (0, 100)) for oxide in oxides]
    if description.temperature and description.temperature.range:
        ends.append(description.temperature.range)
    lows, highs = np.array(ends, dtype=float).T
    lows = np.where(lows > 0, lows - RANGE_ROUNDING, 0)
    return PublishedRanges(
        space, lows, np.where(highs > 0, highs + RANGE_ROUNDING, 0), np.zeros(len(ends), bool), sums=sums
    )
