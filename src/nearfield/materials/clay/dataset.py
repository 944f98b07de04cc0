"""From a diffusion table to rows to model."""

import re

import numpy as np

from nearfield.materials.clay.columns import column_unit, find_columns, only_column, read_column
from nearfield.materials.clay.inputs import DE, EXCHANGEABLE_CHARGE, FILLED_BY, INPUTS, SORPTION, read_header
from nearfield.materials.clay.reader import POROSITY_NOTE, UNKNOWN_CLAY_NOTE, ClayReader, Inputs
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.space import PHYSICS_NEEDS, ClaySpace
from nearfield.model.dataset import Dataset
from nearfield.model.reader import describe_column
from nearfield.model.target import Target
from nearfield.models.features import Feature
from nearfield.study.response import Response, label_column, source_column
from nearfield.tables import Numbers, Table, convert, split_header

_OTHER_DIFFUSIVITY = re.compile(r"\bD_?(a|app|p)(\b|_)|apparent|pore.?diffus", re.IGNORECASE)


def load_experiments(table: Table, settings: ClaySettings) -> Dataset:
    """Return the rows that have De, with its logarithm as the target."""
    column = target_column(table, settings.target)
    unit, measured = column_unit(column, DE), read_De(table, column)
    values = convert(measured.values, DE.unit, unit)
    response = Response.of(table, settings, Target(DE.name, unit, "log10"), values, measured.censoring)
    table = response.table
    inputs = Inputs(table)
    features = _features(inputs, settings, column)
    gappy = [name for name, values in inputs.values.items() if np.isnan(values).any()]
    reader = ClayReader(
        _space(table, features), inputs.properties, sorted({*gappy, *SORPTION, EXCHANGEABLE_CHARGE.name})
    )
    data = response.dataset(settings, reader, reader.rows(inputs))
    for warning in _warnings(inputs, reader.space, settings, column):
        data = data.warning(warning)
    return data


def target_column(table: Table, target: str | None) -> str:
    """Return the column called `target`, or else the one named like De."""
    column = table.column(target) if target else only_column(table, DE.name)
    if column is None:
        raise table.error(
            'has no column named like "De (m2/s)". Name the effective diffusion coefficient with `target`.'
        )
    if read_header(column).name not in (None, DE.name) or _OTHER_DIFFUSIVITY.search(column):
        raise table.error(
            "is not De, which `fit clay` models. Use `fit table` with `log` for other targets.", column=column
        )
    return column


def read_De(table: Table, column: str) -> Numbers:
    """Return De in m²/s."""
    return read_column(table, column, DE)


def _features(inputs: Inputs, settings: ClaySettings, target: str) -> list[Feature]:
    table = inputs.table
    present = [name for name, values in inputs.values.items() if not np.isnan(values).all()]
    if "dry density" not in present and not settings.features:
        raise table.error('has no dry density. Add a column such as "dry density (kg/m3)", or the porosity.')
    if settings.sorption and not set(SORPTION) & set(present):
        raise table.error("has neither Kd nor alpha. Add one of them, or leave out `sorption`.")
    wanted, others = _asked_for(table, settings.features, present, target) if settings.features else (None, [])
    if wanted is None:
        cations = inputs.values[EXCHANGEABLE_CHARGE.name]
        left_out = [] if settings.paper else SORPTION
        # The paper has no such input, and the physics model assumes sodium unless it is told otherwise.
        left_out = left_out + [EXCHANGEABLE_CHARGE.name] * (settings.paper or not (cations > 1).any())
        wanted = set(present) - set(left_out)
    names = [name for name in present if name in wanted or (settings.sorption and name in SORPTION)]
    known = [Feature(name, unit=INPUTS[name].unit, log=INPUTS[name].log) for name in names]
    return known + [describe_column(table, column) for column in others]


def _asked_for(table: Table, features: list[str], present: list[str], target: str) -> tuple[set[str], list[str]]:
    """Return the inputs that `features` names, and its columns outside the vocabulary."""
    wanted, others = set(), []
    for text in features:
        name = read_header(text).name
        if name == DE.name or (name is None and table.column(text) == target):
            raise table.error("is the target, so it cannot be a feature too. Take it out of `features`.", column=target)
        if name is None:
            others.append(table.column(text))
        elif found := set(FILLED_BY.get(name, [name])) & set(present):
            wanted |= found
        else:
            raise table.error(f"gives no {name}. Add it, or take it out of `features`.")
    return wanted, list(dict.fromkeys(others))


def _space(table: Table, features: list[Feature]) -> ClaySpace:
    units, lines = [], []
    for feature in features:
        column = only_column(table, feature.name) if feature.name in INPUTS else None
        units.append(feature.unit if column is None else column_unit(column, INPUTS[feature.name]))
        lines.append(convert([0, 1], feature.unit, units[-1]))
    zero, one = np.array(lines).T
    return ClaySpace(features, units, one - zero, zero)


def _warnings(inputs: Inputs, space: ClaySpace, settings: ClaySettings, target: str) -> list[str]:
    table, found = inputs.table, []
    used = [target, source_column(table, settings), label_column(table, settings), *space.names]
    recognised = [column for columns in find_columns(table).values() for column in columns]
    unused = [split_header(column)[0] for column in table.columns if column not in used + recognised]
    if unused and not settings.features:
        found.append(f"Columns not recognised, and not used: {', '.join(unused)}. Rename them, or use `features`.")
    if count := sum(POROSITY_NOTE in note for note in inputs.changed):
        found.append(f"In {count:,} of {len(table):,} rows, {POROSITY_NOTE}. Check them in the curation log.")
    if count := sum(UNKNOWN_CLAY_NOTE in note for note in inputs.changed):
        found.append(f"In {count:,} of {len(table):,} rows the clay is not known. Give its montmorillonite fraction.")
    if (species := only_column(table, "species")) and (
        count := int(((table.text(species) == "") & np.isnan(inputs.values["charge"])).sum())
    ):
        found.append(
            f"{count:,} of {len(table):,} rows name no species, so their charge and Dw are imputed. "
            "If an empty cell stands for the one above it, fill it in."
        )
    if not space.has_physics:
        lacking = " and ".join(sorted(PHYSICS_NEEDS - set(space.names)))
        found.append(
            f"The physics model and the hybrid are left out, for want of {lacking}. A species gives Dw and charge."
        )
    return found
