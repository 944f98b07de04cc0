"""From a glass table to rows to model, with the screens that need no model."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.curation.outliers import extreme_values
from nearfield.materials.glass.composition import ROUNDING_TOLERANCE, Composition, read_composition
from nearfield.materials.glass.oxides import component
from nearfield.materials.glass.reader import GlassReader, GlassSpace
from nearfield.materials.glass.settings import GlassSettings
from nearfield.materials.glass.temperature import temperature_column
from nearfield.materials.glass.vht import (
    DEFAULT_DENSITY,
    RATE_UNIT,
    VhtTests,
    depth_slopes,
    read_vht,
    shorter_test_deeper,
)
from nearfield.model.dataset import Action, Dataset
from nearfield.model.reader import describe_column, text_codes
from nearfield.model.target import Target
from nearfield.models.features import Feature
from nearfield.notices import note
from nearfield.study.identity import is_headed_as_source, label_column, simulation_mark
from nearfield.study.response import Response, refuse_missing_code
from nearfield.tables import Table
from nearfield.tables.headers import TEMPERATURE_WORD
from nearfield.validation.applicability import LEAST_MARGIN
from nearfield.validation.neighbours import matching_rows

# As a fraction. A trace that only one glass has does not make that glass extreme.
LEAST_EXTREME_EXCESS = 0.01
# Where more of the rows stand out, the table is a compilation of many families, and the flags would point at no error.
MOST_FLAGGED = 0.05
_THERMAL_HISTORY = re.compile(r"cool|quench|heat.?treat|thermal.?history|^treatment$|^ccc$", re.IGNORECASE)
_DENSITY = re.compile(r"(glass[ _])?(densit|dichte|rho|ρ)", re.IGNORECASE)
_TEST_CONDITION = re.compile(
    rf"(?<![a-z])(time|duration|days?|hours?|age|{TEMPERATURE_WORD}|sa?/v)(?![a-z])", re.IGNORECASE
)


def load_glasses(table: Table, settings: GlassSettings) -> Dataset:
    """Return the rows that have the target. The screens drop rows under `paper`, and otherwise flag them."""
    if settings.depth is None:
        response = Response.from_column(table, settings)
    else:
        tests = _tests(table, settings)
        response = Response.of(table, settings, Target("VHT rate", RATE_UNIT, "ln"), tests.rate, tests.censoring)
    data = _read_glasses(response, settings)
    action: Action = "dropped" if settings.paper else "flagged"
    if settings.depth is not None:
        data = _screen_tests(data, table, tests, settings, action)
    return data.noting(action, _extreme_compositions(data, settings.paper), "Check its oxides against your records.")


def survey_glasses(table: Table, settings: GlassSettings) -> Dataset:
    """Return every row's composition, with no target."""
    return _read_glasses(Response.blank(table), settings)


def _read_glasses(response: Response, settings: GlassSettings) -> Dataset:
    table = replace(response.table, column_set=settings.composition)
    reader, composition = _reader(table, settings)
    if label_column(table, settings) is None and (names := _names_of_glasses(table, composition, settings)):
        settings = settings.model_copy(update={"label": names})
    data = response.dataset(settings, reader, reader.rows_of(table, composition))
    data = _true_replicates(data, table, settings)
    if (total := np.median(composition.totals)) < 100 - ROUNDING_TOLERANCE:
        data = data.warning(
            f"The components typically sum to {total:.4g}%, and were renormalised. Check that no column is missing "
            f"from those read: {', '.join(composition.oxides)}."
        )
    return data


def _names_of_glasses(table: Table, composition: Composition, settings: GlassSettings) -> str | None:
    """Where each glass has several rows, its name repeats as a source's does. But it has one composition."""
    glasses, taken = (
        matching_rows(composition.fractions),
        {*map(table.find, [settings.group or "", *settings.own_columns])},
    )
    for column in table.columns[:2]:
        if column not in taken and not table.is_numeric(column) and not is_headed_as_source(column):
            names = text_codes(table.text(column))
            pairs = matching_rows(np.column_stack([glasses, names])).max() + 1
            if names.min() >= 0 and 0.9 * pairs <= min(names.max(), glasses.max()) + 1:
                return column
    return None


def _tests(table: Table, settings: GlassSettings) -> VhtTests:
    refuse_missing_code(table, depth := table.column(settings.depth or ""), settings)
    if settings.density is not None:
        return read_vht(table, depth, settings.days or 0.0, settings.density)
    note(f"The VHT rates assume a glass density of {DEFAULT_DENSITY} g/cm³. `density` gives another.")
    tests = read_vht(table, depth, settings.days or 0.0)
    passed_over = [
        f'"{column}" is not used for the rates. To use it, name it with `density`.'
        for column in table.columns
        if _DENSITY.match(column) and table.is_numeric(column)
    ]
    return replace(tests, warnings=tests.warnings + passed_over)


def _reader(table: Table, settings: GlassSettings) -> tuple[GlassReader, Composition]:
    conditions = list(dict.fromkeys(map(table.column, settings.conditions or [])))
    targets = [table.column(name) for name in [settings.single_target or settings.depth] if name]
    for column in set(conditions) & {*targets, simulation_mark(table)}:
        role = "is the target" if column in targets else "marks simulated rows"
        raise table.error(f"{role}, so it cannot be a condition too. Take it out of `conditions`.", column=column)
    composition = read_composition(table, settings.basis, [*targets, *conditions])
    # Naming Others among the `features` lumps the oxides that are not named, so it needs a place.
    lump = {"Others"} & set(map(component, settings.features or []))
    # In a fixed order, so that the order of the columns changes no result.
    oxides = [Feature(oxide, "fraction") for oxide in sorted({*composition.oxides, *lump})]
    features = oxides + [describe_column(table, column) for column in conditions]
    space = GlassSpace(features, settings.fractions, composition.basis)
    return GlassReader(
        space, [*targets, *conditions], column_set=composition.column_set, trace=LEAST_MARGIN
    ), composition


def _true_replicates(data: Dataset, table: Table, settings: GlassSettings) -> Dataset:
    """A quenched and a canister-cooled sample are no replicates, nor are tests of 7 and of 28 days."""
    unused = [use.column for use in data.columns if use.role == "unused" and use.column not in table.ambiguous]
    conditions = [x for x in unused if (_TEST_CONDITION.search(x) or temperature_column([x])) and table.is_numeric(x)]
    # The vapour hydration tests of one glass form a series, whatever their durations.
    for column in [*filter(_THERMAL_HISTORY.search, table.columns), *([] if settings.depth else conditions)]:
        replicates = matching_rows(np.column_stack([data.replicates, text_codes(table.text(column))]))
        if replicates.max() > data.replicates.max():
            data = replace(data, replicates=replicates).warning(
                f'Some glasses appear with more than one "{column}". They do not count as replicates, and the model '
                "cannot tell them apart unless that column is given in `conditions`."
            )
    return data


def _screen_tests(data: Dataset, table: Table, tests: VhtTests, settings: GlassSettings, action: Action) -> Dataset:
    changed = np.full(len(table), "", dtype=object)
    for row, change in tests.notes:
        changed[row] = change
    kept = np.isin(table.rows, data.rows)
    days, depth = tests.days[kept], tests.depth[kept]
    data = replace(data, warnings=data.warnings + tests.warnings).noting("changed", changed[kept])
    inverted = shorter_test_deeper(data.replicates, days, depth, data.censoring)
    reasons = np.where(inverted, "a shorter test of this glass corroded deeper than a longer one", "")
    series = _series(data, days, depth)
    if len(series):
        data = replace(data, details=series)
    if settings.slope_after is None:
        if len(series):
            data = data.warning(
                f"For {series['series'].nunique()} of the glasses there are tests of several durations, and each test "
                "counts by itself. `slope_after` uses such a glass's slope past the initial days instead."
            )
        return data.noting(action, reasons)
    slopes = depth_slopes(data.replicates, days, depth, data.censoring, settings.slope_after)
    return _as_slopes(data.noting("flagged", reasons), slopes * tests.density[kept], settings.slope_after)


def _series(data: Dataset, days: np.ndarray, depth: np.ndarray) -> pd.DataFrame:
    tests = pd.DataFrame({"series": data.replicates, "glass": data.labels, "days": days, "depth": depth})
    tests["bound"] = data.censoring != 0
    return tests[tests.groupby("series")["days"].transform("nunique") > 1]


def _as_slopes(data: Dataset, rates: np.ndarray, initial_days: float) -> Dataset:
    """Give each glass that has a slope one row, with that slope as its rate."""
    sloped, first = ~np.isnan(rates), np.zeros(len(data), bool)
    first[np.unique(data.replicates, return_index=True)[1]] = True
    data = replace(data, y=np.where(sloped, np.log(rates), data.y), censoring=np.where(sloped, 0, data.censoring))
    data = data.noting("changed", np.where(sloped & first, f"rate is the glass's slope past day {initial_days:g}", ""))
    if not sloped.all():
        data = data.warning(
            f"There is no rising series past day {initial_days:g} for {(~sloped).sum():,} of {len(sloped):,} tests, "
            "so those keep their own rate."
        )
    return data.noting("dropped", np.where(sloped & ~first, "merged into the glass's slope", ""))


def _extreme_compositions(data: Dataset, paper: bool) -> np.ndarray:
    oxides = data.space.columns("fraction")
    extreme, shown = extreme_values(data.X[:, oxides], LEAST_EXTREME_EXCESS), data.space.shown(data.X)
    if not paper and extreme.any(axis=1).mean() > MOST_FLAGGED:
        extreme[:] = False
    reasons, unit = np.full(len(data), "", dtype=object), data.space.shown_units[0]
    for row in np.flatnonzero(extreme.any(axis=1)):
        amounts = [f"{data.space.names[x]} {shown[row, x]:.3g} {unit}" for x in np.flatnonzero(extreme[row])]
        reasons[row] = f"extreme composition: {', '.join(amounts)}"
    return reasons
