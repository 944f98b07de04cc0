"""Every built-in property of a table of glasses, with the closest published glasses."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.glass.knowledge.built_in import BuiltInModel, built_in_model
from nearfield.materials.glass.knowledge.index import closest_values
from nearfield.materials.glass.knowledge.networks import shipped_networks
from nearfield.materials.glass.knowledge.properties import BUILT_IN_NAMES, PROPERTIES
from nearfield.materials.glass.knowledge.reader import BuiltInReader, celsius_in
from nearfield.materials.glass.temperature import temperature_column
from nearfield.model.model import Estimate
from nearfield.model.reader import Rows
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import About, CompositionSet, GivenBasis, Level, OutFile, Sheet, TableArgument
from nearfield.tables import Table, read_table
from nearfield.tables.answers import with_results

MELTER_CELSIUS = 1150.0
MOST_CLOSEST = 10
# Fewer glasses than this take no time worth showing.
MANY_GLASSES = 2000


@command
def properties(
    table: TableArgument,
    *,
    basis: GivenBasis = None,
    temperature: Annotated[
        float | None, About("Of the melt, in °C. By default, a column temperature, or else 1150.", "T")
    ] = None,
    closest: Annotated[int, About("How many of the closest published glasses to name for each property.", "N")] = 1,
    level: Level = 0.9,
    sheet: Sheet = None,
    composition: CompositionSet = None,
    out: OutFile = None,
) -> pd.DataFrame:
    """Return the table with each built-in property's `predicted`, `lower`, `upper`, `in_domain` and `closest`.

    The interval holds a new laboratory's measurement with probability `level`.
    """
    if not 0 <= closest <= MOST_CLOSEST:
        raise InputError(f"`closest` is a number of glasses from 0 to {MOST_CLOSEST}, not {closest}.")
    reader = BuiltInReader.of(with_temperature=False)
    source = read_table(table, sheet=sheet, known=reader.knows, every_row=True, column_set=composition)
    glasses, celsius = reader.read(source, basis), _temperatures(source, temperature)
    outputs = shipped_networks().outputs(glasses.X)
    columns, objections = {"melt temperature (°C)": celsius}, {}
    for done, model in enumerate(map(built_in_model, BUILT_IN_NAMES)):
        if len(source) >= MANY_GLASSES:
            report_progress("Predicting properties", done + 1, len(BUILT_IN_NAMES))
        found, objections[model.target.name] = _property(model, glasses, outputs, celsius, level, closest)
        columns |= {f"{model.target.title} {name}": values for name, values in found.items()}
        for caution in model.cautions:
            note(caution)
    if outside := int((pd.DataFrame(objections) != "").any(axis=1).sum()):
        warn(f"{outside} of {len(source)} glasses are outside the domain of some models. The column note says why.")
    return with_results(source, pd.DataFrame(columns).assign(note=_notes(glasses, objections)), out, inputs=[table])


def _temperatures(table: Table, given: float | None) -> np.ndarray:
    column = temperature_column(table.columns)
    if column is None or given is not None:
        if column is not None:
            note(f'Not used: the column "{column}", since `temperature` is given.')
        return np.full(len(table), MELTER_CELSIUS if given is None else given)
    if second := temperature_column([other for other in table.columns if other != column]):
        raise table.error(f'is a temperature, and so is "{column}". Remove one, or give `temperature`.', column=second)
    return celsius_in(table, column)


def _property(
    model: BuiltInModel, glasses: Rows, outputs: np.ndarray, celsius: np.ndarray, level: float, closest: int
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return one property's columns, and why each glass is outside its domain."""
    values, published = closest_values(model.quantity, glasses.X, celsius, max(closest, 1))
    distance = np.linalg.norm(glasses.X - published[0], axis=1)
    estimate = Estimate(shipped_networks().value(outputs, model.quantity, celsius), distance, values[0])
    rows = replace(glasses, X=np.column_stack([glasses.X, celsius])) if PROPERTIES[model.quantity].celsius else glasses
    lower, upper = model.target.natural(model.interval(rows.X, estimate, level))
    objections = model.objections(rows, estimate)
    found = {"predicted": model.target.natural(estimate.centre), "lower": lower, "upper": upper}
    found["in_domain"] = objections == ""
    if closest:
        differences = 100 * np.abs(glasses.X - published).sum(axis=2)
        texts = [_described(model, *rank) for rank in zip(values, differences, strict=True)]
        found["closest"] = np.array(["; ".join(row) for row in zip(*texts, strict=True)], dtype=object)
    return found, objections


def _described(model: BuiltInModel, positions: np.ndarray, differences: np.ndarray) -> list[str]:
    """Return texts such as "Hrma P. 2009, at 1100 °C: 4.1 Pa s (differs by 6.2 wt%)"."""
    names, values = model.published(positions)
    unit = f" {model.target.unit}".rstrip()
    return [
        f"{name}: {value:.4g}{unit} (differs by {difference:.1f} wt%)"
        for name, value, difference in zip(names, values.tolist(), differences.tolist(), strict=True)
    ]


def _notes(glasses: Rows, objections: dict[str, np.ndarray]) -> list[str]:
    """Return each glass's changes, and then each objection once, after the properties that have it."""
    notes = []
    for row in range(len(glasses.X)):
        names: dict[str, list[str]] = {}
        for name, reasons in objections.items():
            if reasons[row]:
                names.setdefault(reasons[row], []).append(name)
        changed = "" if glasses.changed is None else glasses.changed[row]
        notes.append("; ".join(filter(None, [changed, *(f"{', '.join(x)}: {why}" for why, x in names.items())])))
    return notes
