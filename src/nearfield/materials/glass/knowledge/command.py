"""Every built-in property of a table of glasses, with the closest published glasses."""

import re
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.glass.knowledge.built_in import BuiltInModel, built_in_model
from nearfield.materials.glass.knowledge.index import measured_glasses, shipped_index
from nearfield.materials.glass.knowledge.networks import shipped_networks
from nearfield.materials.glass.knowledge.properties import BUILT_IN_NAMES, PROPERTIES
from nearfield.materials.glass.knowledge.reader import BuiltInReader
from nearfield.model.model import Estimate
from nearfield.model.reader import Rows
from nearfield.notices import command, note, report_progress, warn
from nearfield.options import About, GivenBasis, Level, OutFile, Sheet, TableArgument
from nearfield.tables import Table, convert, read_table, split_header
from nearfield.tables.answers import with_results

MELTER_CELSIUS = 1150.0
MOST_CLOSEST = 10
# Fewer glasses than this take no time worth showing.
MANY_GLASSES = 2000
_TEMPERATURE = re.compile(r"t|temp\.?|temperature", re.IGNORECASE)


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
    out: OutFile = None,
) -> pd.DataFrame:
    """Return the table with each built-in property's `predicted`, `lower`, `upper`, `in_domain` and `closest`.

    The interval holds a new laboratory's measurement with probability `level`.
    """
    if not 0 <= closest <= MOST_CLOSEST:
        raise InputError(f"`closest` is a number of glasses from 0 to {MOST_CLOSEST}, not {closest}.")
    reader = BuiltInReader.of(with_temperature=False)
    source = read_table(table, sheet=sheet, known=reader.knows)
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
    named = [column for column in table.columns if _TEMPERATURE.fullmatch(split_header(column)[0])]
    if given is not None or not named:
        if named:
            note(f'Not used: the column "{named[0]}", since `temperature` is given.')
        return np.full(len(table), MELTER_CELSIUS if given is None else given)
    if len(named) > 1:
        raise table.error(f'is a temperature, and so is "{named[0]}". Remove or rename one.', column=named[1])
    values, unit = table.numbers(named[0]).values, split_header(named[0])[1]
    try:
        return convert(values, unit or "°C", "°C")
    except InputError as error:
        raise table.error(f"{error} For another use of this column, give `temperature`.", column=named[0]) from None


def _property(
    model: BuiltInModel, glasses: Rows, outputs: np.ndarray, celsius: np.ndarray, level: float, closest: int
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return one property's columns, and why each glass is outside its domain."""
    positions, search = measured_glasses(model.quantity)
    nearest = search.nearest(glasses.X, max(closest, 1))
    distance = np.linalg.norm(glasses.X - search.glasses(nearest[:, 0]), axis=1)
    estimate = Estimate(shipped_networks().value(outputs, model.quantity, celsius), distance, nearest[:, 0])
    rows = replace(glasses, X=np.column_stack([glasses.X, celsius])) if PROPERTIES[model.quantity].celsius else glasses
    lower, upper = model.target.natural(model.interval(rows.X, estimate, level))
    objections = model.objections(rows, estimate)
    found = {"predicted": model.target.natural(estimate.centre), "lower": lower, "upper": upper}
    found["in_domain"] = objections == ""
    if closest:
        texts = [
            _published(model, positions[column], np.abs(glasses.X - search.glasses(column)).sum(axis=1), celsius)
            for column in nearest.T
        ]
        found["closest"] = np.array(["; ".join(row) for row in zip(*texts, strict=True)], dtype=object)
    return found, objections


def _published(model: BuiltInModel, glasses: np.ndarray, differences: np.ndarray, celsius: np.ndarray) -> list[str]:
    """Return texts such as "Hrma P. 2009: 4.1 Pa s at 1100 °C (differs by 6.2 wt%)"."""
    index, texts = shipped_index(), []
    measured, sources = index.measured[model.quantity], index.source[glasses]
    picked = measured.nearest_in_temperature(glasses, np.nan_to_num(celsius, nan=MELTER_CELSIUS))
    facts = [index.authors[sources], index.years[sources], model.target.natural(measured.value[picked])]
    facts += [measured.celsius[picked], 100 * differences]
    for author, year, value, at, difference in zip(*(fact.tolist() for fact in facts), strict=True):
        amount = f"{value:.4g} {model.target.unit}".strip() + (f" at {at} °C" if at else "")
        texts.append(f"{author} {year}: {amount} (differs by {difference:.1f} wt%)")
    return texts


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
