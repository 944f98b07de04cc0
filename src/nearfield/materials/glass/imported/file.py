"""Reading a published mixture model: its description in TOML, its coefficients and its covariance."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from nearfield.errors import InputError
from nearfield.materials.glass.expressions import oxide_named, read_expression
from nearfield.materials.glass.imported.parts import (
    RANGE_ROUNDING,
    PublishedEquation,
    PublishedErrors,
    PublishedRanges,
    PublishedReader,
    SumRange,
)
from nearfield.materials.glass.oxides import Basis
from nearfield.materials.glass.reader import GlassSpace
from nearfield.model.model import Model
from nearfield.model.predictor import Predictor
from nearfield.model.target import Target
from nearfield.models.features import Feature
from nearfield.tables import Quantity, Table, read_table

ZERO_CELSIUS = 273.15
_AMOUNTS: dict[str, tuple[Basis, float]] = {
    "mass fraction": ("wt", 1.0),
    "mole fraction": ("mol", 1.0),
    "wt%": ("wt", 100.0),
    "mol%": ("mol", 100.0),
}
_CONSTANTS = ("a", "intercept", "constant")
_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

Celsius = Annotated[float, Quantity("°C")]


class Temperature(BaseModel):
    """`unit` is that of T and T0 in the equation. The model holds `at` one temperature, or over a `range`."""

    model_config = _STRICT
    form: Literal["vft", "arrhenius"]
    unit: Literal["K", "C"]
    at: Celsius | None = None
    range: tuple[Celsius, Celsius] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.at is None) == (self.range is None) or (self.range and self.range[0] >= self.range[1]):
            raise ValueError('give either at = "1150 C", or range = ["950 C", "1250 C"] with the lower first.')
        return self


class Publication(BaseModel):
    """The description of a published model. docs/decisions.md says what each key means."""

    model_config = _STRICT
    target: str
    unit: str
    transform: Literal["none", "ln", "log10"]
    amounts: Literal["mass fraction", "mole fraction", "wt%", "mol%"]
    coefficients: Path
    ranges: dict[str, tuple[float, float]] = Field(min_length=1)
    reference: str = "published model"
    select: str | None = None
    skip: list[str] = Field(default_factory=list)
    without: list[str] = Field(default_factory=list)
    offset: float = 0.0
    temperature: Temperature | None = None
    rmse: float | None = Field(None, gt=0)
    covariance: Path | None = None
    degrees_of_freedom: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class _Term:
    factors: tuple[str, ...]
    over_temperature: bool


def published_model(description: Publication, folder: Path) -> Model:
    """Return the model. The files that the description names are relative to `folder`."""
    coefficients, T0 = _read_coefficients(description, folder)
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
        covariance = _read_covariance(folder / path, list(coefficients)) if path else None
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


def _read_coefficients(description: Publication, folder: Path) -> tuple[dict[_Term, float], float]:
    table = read_table(folder / description.coefficients)
    models = sorted(set(table.text("model").tolist())) if description.select or table.find("model") else []
    if (description.select or len(models) > 1) and description.select not in models:
        raise table.error(f'holds the models {", ".join(models)}. Choose one, as in select = "{models[0]}".')
    table = table.take(table.text("model") == description.select) if description.select else table
    values, form = table.numbers("coefficient"), description.temperature and description.temperature.form
    coefficients: dict[_Term, float] = {}
    T0 = []
    for row, (text, value) in enumerate(zip(table.text("term").tolist(), values.values.tolist(), strict=True)):
        if text in description.skip:
            continue
        if np.isnan(value) or values.censoring[row]:
            raise table.error(f'"{text}" has no coefficient. Give a number, or 0.', row=row)
        if text == "T0":
            T0.append(value)
        elif (term := _read_term(text, table, row)) in coefficients:
            raise table.error(f'"{text}" appears twice. Remove one of them.', row=row)
        elif term.over_temperature and not form:
            raise table.error(f'"{text}" needs a [temperature] section in the description.', row=row)
        else:
            coefficients[term] = value
    if len(T0) != (form == "vft"):
        raise table.error('a term T0 and form = "vft" under [temperature] go together. Give both once, or neither.')
    if not any(term.factors for term in coefficients):
        raise table.error("has no term with an oxide. Give a row for each, such as SiO2 or Al2O3*CaO.")
    return coefficients, sum(T0)


def _read_term(text: str, table: Table, row: int | None = None) -> _Term:
    product, divided = re.subn(r"\s*/\s*T$", "", text.strip())
    if product.lower() in _CONSTANTS:
        return _Term((), bool(divided))
    squared = re.sub(r"(\w+?)\s*(?:\^2|\*\*2|²)", r"\1*\1", product)
    try:
        return _Term(tuple(sorted(oxide_named(name.strip()) for name in re.split("[*·×]", squared))), bool(divided))
    except InputError as error:
        raise table.error(f'{error} If "{text}" is no term of the equation, list it under skip.', row=row) from None


def _read_covariance(path: Path, terms: list[_Term]) -> np.ndarray:
    table = read_table(path)
    label, *headers = table.columns
    rows = [_read_term(text, table, row) for row, text in enumerate(table.text(label))]
    columns = [_read_term(header, table) for header in headers]
    if not (len(rows) == len(columns) == len(terms) and set(rows) == set(columns) == set(terms)):
        raise table.error("needs a row and a column for each coefficient but T0, headed by its term, and no others.")
    matrix = np.column_stack([table.numbers(header).values for header in headers])
    matrix = matrix[np.ix_([rows.index(term) for term in terms], [columns.index(term) for term in terms])]
    # Reports often print one triangle.
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    spreads = np.sqrt(np.abs(np.diag(matrix)))
    correlation = matrix / np.maximum(np.outer(spreads, spreads), 1e-300)
    if not np.allclose(correlation, correlation.T, atol=1e-3) or np.linalg.eigvalsh(correlation)[0] < -1e-3:
        raise table.error("is not a covariance, which is symmetric and gives no negative variance. Look for a typo.")
    return matrix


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
