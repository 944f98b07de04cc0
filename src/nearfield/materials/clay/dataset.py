"""From a diffusion table to rows to model."""

from dataclasses import replace

import numpy as np

from nearfield.materials.clay.columns import column_unit, find_columns, only_column
from nearfield.materials.clay.derivation import derived_values
from nearfield.materials.clay.inputs import (
    BEYOND_PAPER,
    DE,
    EXCHANGEABLE_CHARGE,
    EXPOSURE,
    FILLED_BY,
    HYDROLYSIS,
    INPUTS,
    KD,
    QUANTITIES,
    SAND,
    SORPTION,
    TARGETS,
    read_header,
)
from nearfield.materials.clay.names import reference_properties
from nearfield.materials.clay.reader import ClayReader
from nearfield.materials.clay.row_inputs import POROSITY_NOTE, UNKNOWN_CLAY_NOTE, Inputs
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.clay.space import PHYSICS_NEEDS, ClaySpace
from nearfield.materials.clay.species import listed_species
from nearfield.materials.clay.targets import find_target, read_quantity
from nearfield.model.dataset import ColumnUse, Dataset
from nearfield.model.reader import describe_column
from nearfield.model.target import Target
from nearfield.models.features import Feature
from nearfield.study.response import FEWEST_ROWS, Response
from nearfield.tables import Table, convert


def load_experiments(table: Table, settings: ClaySettings) -> Dataset:
    """Return the rows that have the target, on a log scale. `details` holds the physics model's further inputs."""
    entry, column = find_target(table, settings.single_target, settings.derive)
    values, censoring = read_quantity(table, entry, column)
    derived = np.zeros(len(table), bool)
    if settings.derive:
        if (count := int((~np.isnan(values)).sum())) < FEWEST_ROWS:
            raise table.error(
                f"{count} rows have a measured {entry.name}. Derived values are never scored, so a study still needs "
                f"{FEWEST_ROWS} measured ones. Choose another `target`."
            )
        worked_out = derived_values(table, entry)
        derived = np.isnan(values) & ~np.isnan(worked_out)
        values = np.where(derived, worked_out, values)
    # No sorption has no logarithm. It says that Kd is below any that was measured.
    none = (values == 0) & (values > 0).any()
    values, censoring = (
        np.where(none, np.min(values[values > 0], initial=np.inf), values),
        np.where(none, -1, censoring),
    )
    unit = column_unit(column or "", entry)
    target = Target(entry.name, unit, "log10")
    response = Response.of(table, settings, target, convert(values, entry.unit, unit), censoring.astype(np.int8))
    data = _read_experiments(replace(response, column=column), settings)
    reasons = np.where(
        np.isin(data.rows, table.rows[none]), "a Kd of 0 is taken as below the least that was measured", ""
    )
    data = data.noting("changed", reasons)
    return _set_apart(data, np.isin(data.rows, table.rows[derived])) if settings.derive else data


def survey_experiments(table: Table, settings: ClaySettings) -> Dataset:
    """Return the rows that have De or, in a table without it, every row."""
    if only_column(table, DE.name):
        return load_experiments(table, settings)
    return _read_experiments(Response.blank(table), settings)


def _read_experiments(response: Response, settings: ClaySettings) -> Dataset:
    table, target = response.table, response.target.name
    if settings.sorption and target == KD.name:
        raise table.error("Kd is the target, so it and α cannot be features too. Leave out `sorption`.")
    asked = {read_header(text).name for text in settings.features or []}
    sorption = settings.sorption or bool(asked & set(SORPTION)) or (settings.paper and not asked and target != KD.name)
    inputs = Inputs(table, sorption=sorption)
    features = _features(inputs, settings, response)
    gappy = [name for name, values in inputs.values.items() if np.isnan(values).any()]
    optional = sorted({*gappy, *SORPTION, *BEYOND_PAPER})
    reader = ClayReader(_space(table, features), inputs.properties, optional, reference_properties())
    data = response.dataset(settings, reader, reader.rows(inputs), _uses(table, reader, settings))
    for warning in _warnings(inputs, reader.space, target):
        data = data.warning(warning)
    return replace(data, details=inputs.for_physics)


def _set_apart(data: Dataset, derived: np.ndarray) -> Dataset:
    name = data.target.name
    others = " and ".join(other for other in TARGETS if other != name)
    if not derived.any():
        return data.warning(f"No row lacks {name} and has both {others}, so `derive` added none.")
    reasons = np.where(derived, f"{name} is derived from {others}: fitted, and never scored", "")
    data = data.noting("flagged", reasons, "Leave out `derive` to fit measured values alone.").warning(
        f"In {derived.sum():,} rows {name} is derived from {others}. The models learn from them, and are scored on the "
        "others alone: a batch Kd overstates sorption in compacted clay, so such values may be biased."
    )
    return replace(data.take(~derived), unscored=data.take(derived).without_report())


def _features(inputs: Inputs, settings: ClaySettings, response: Response) -> list[Feature]:
    table, values = inputs.table, inputs.values
    present = [name for name in values if not np.isnan(values[name]).all()]
    if "dry density" not in present and not settings.features:
        raise table.error('has no dry density. Add a column such as "dry density (kg/m3)", or the porosity.')
    if settings.sorption and not set(SORPTION) & set(present):
        raise table.error("has neither Kd nor alpha. Add one of them, or leave out `sorption`.")
    # The physics model's own inputs are features only where they can matter, and never in the paper's protocol.
    matters = {
        EXCHANGEABLE_CHARGE.name: (values[EXCHANGEABLE_CHARGE.name] > 1).any(),
        HYDROLYSIS.name: (values["charge"] > 0).any(),
        EXPOSURE.name: (values["charge"] < 0).any() and response.target.name == DE.name,
    }
    if settings.features:
        wanted, others = _asked_for(table, settings.features, present, response)
        wanted -= {name for name in (HYDROLYSIS.name, EXPOSURE.name) if not matters[name]}
    else:
        wanted = {name for name in present if name not in matters or (matters[name] and not settings.paper)}
        sand = only_column(table, SAND.name)
        others = [sand] if sand and "montmorillonite" not in present else []
    names = [name for name in present if name in wanted or (settings.sorption and name in SORPTION)]
    known = [Feature(name, unit=INPUTS[name].unit, log=INPUTS[name].log) for name in names]
    return known + [describe_column(table, column) for column in others]


def _asked_for(table: Table, features: list[str], present: list[str], response: Response) -> tuple[set[str], list[str]]:
    """Return the inputs that `features` names, and its other columns."""
    wanted, others = set(), []
    for text in features:
        name = read_header(text).name
        own_column = name not in INPUTS and name not in FILLED_BY
        if name == response.target.name or (own_column and table.column(text) == response.column):
            raise table.error(
                "is the target, so it cannot be a feature too. Take it out of `features`.", column=response.column
            )
        if own_column:
            others.append(table.column(text))
        elif found := set(FILLED_BY.get(str(name), [str(name)])) & set(present):
            wanted |= found
        else:
            raise table.error(f"gives no {name}. Add it, or take it out of `features`.")
    return wanted, list(dict.fromkeys(others))


def _uses(table: Table, reader: ClayReader, settings: ClaySettings) -> list[ColumnUse]:
    """Return what each column of the vocabulary gives the model."""
    feeding, uses = reader.feeding(table), []
    for name, columns in find_columns(table).items():
        for column in (column for column in columns if column not in reader.space.names or name in INPUTS):
            unit = column_unit(column, QUANTITIES[name]) if name in QUANTITIES else ""
            if column in feeding:
                uses.append(ColumnUse(column, "feature", unit, f"gives {', '.join(feeding[column])}"))
            elif name in TARGETS and settings.derive:
                uses.append(ColumnUse(column, "to derive from", unit))
            elif name in TARGETS or name in SORPTION:
                remedy = "`sorption` uses Kd and α, and `derive` fills the target's gaps."
                uses.append(ColumnUse(column, "unused", "", "measured with the target", remedy))
            else:
                uses.append(ColumnUse(column, "unused", remedy="To use a column, name it in `features`."))
    return uses


def _space(table: Table, features: list[Feature]) -> ClaySpace:
    units, lines = [], []
    for feature in features:
        column = only_column(table, feature.name) if feature.name in INPUTS else None
        units.append(feature.unit if column is None else column_unit(column, INPUTS[feature.name]))
        lines.append(convert([0, 1], feature.unit, units[-1]))
    zero, one = np.array(lines).T
    return ClaySpace(features, units, one - zero, zero)


def _warnings(inputs: Inputs, space: ClaySpace, target: str) -> list[str]:
    table, found = inputs.table, []
    names = inputs.labels["species"]
    column = only_column(table, "Dw")
    without_Dw = np.isnan(table.numbers(column).values) if column else np.ones(len(table), bool)
    if assumed := sorted(set(names[without_Dw]) - {"", *names[~without_Dw], *listed_species()}):
        read = ", ".join(f"{name} (charge {inputs.properties['species'][name]['charge']:g})" for name in assumed[:12])
        found.append(f"These species are read from their formulas, and their Dw is assumed: {read}.")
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
    if not space.has_physics and target == DE.name:
        lacking = " and ".join(sorted(PHYSICS_NEEDS - set(space.names)))
        found.append(
            f"The physics model and the hybrid are left out, for want of {lacking}. A species gives Dw and charge."
        )
    return found
