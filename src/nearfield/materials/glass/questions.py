"""The targets of a glass study, as they are measured: plain columns, series in temperature, raw VHT and raw PCT."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.materials.glass.composition import read_composition
from nearfield.materials.glass.pct import METHOD_A_SURFACE_TO_VOLUME, Release, normalised_release
from nearfield.materials.glass.settings import HANFORD_VHT_LIMIT, NO_PCT, NO_VHT, GlassSettings
from nearfield.materials.glass.temperature import wide_columns
from nearfield.materials.glass.temperature_series import from_one_column, from_wide_columns
from nearfield.notices import note
from nearfield.study.questions import Question, stacked, without
from nearfield.study.response import refuse_missing_code
from nearfield.study.settings import Settings
from nearfield.tables import Numbers, Table
from nearfield.tables.headers import spaced
from nearfield.tables.table import bound_words

VHT_RATE = "VHT rate"
# Columns that would change a release if they were passed over.
_CORRECTIONS = {
    "blank": r"blank|blk|blindwert",
    "dilution": r"dil|dilution|verdünnung\w*|d\.?f",
    "surface_to_volume": r"sa?\s?[/:_]?\s?v|surface.*volume",
}


def glass_questions(table: Table, settings: GlassSettings) -> list[Question]:
    """Return a question for each target. Each sees the table without the others' columns."""
    if not (settings.target or settings.depth or settings.leachate):
        raise table.error(
            "give `target`; or `depth` and `days` for raw VHT results, or `leachate` for raw PCT results."
        )
    table = replace(table, column_set=settings.composition)
    wide = {name: wide_columns(table, name) for name in settings.targets}
    columns = {name: set(wide[name]) or {table.column(name)} for name in settings.targets}
    every = {column for own in columns.values() for column in own}
    if len(every) < sum(map(len, columns.values())):
        raise table.error("`target` names one column twice. Give it once.")
    raw = {table.column(name) for name in settings.raw_columns}
    questions = []
    for name in settings.targets:
        own = without(table, (every | raw) - columns[name])
        alone = settings.model_copy(update={"target": name, **NO_VHT, **NO_PCT})
        questions.append(
            from_wide_columns(name, own, alone, wide[name]) if wide[name] else from_one_column(name, own, alone)
        )
    if settings.depth:
        limit = HANFORD_VHT_LIMIT if settings.limit is None else settings.limit
        changes = {"target": None, "limit": limit, "law": None, **NO_PCT}
        questions.append(Question(VHT_RATE, without(table, every), settings.model_copy(update=changes)))
    return questions + (_releases(without(table, every), settings, raw) if settings.leachate else [])


def one_at_a_time(settings: GlassSettings) -> list[Settings]:
    """Return the settings of each target, of the VHT, and of the PCT."""
    changes: list[dict[str, object]] = [{"target": name, **NO_VHT, **NO_PCT} for name in settings.targets]
    changes += [{"target": None, **NO_PCT}] if settings.depth else []
    changes += [{"target": None, **NO_VHT}] if settings.leachate else []
    return [settings.model_copy(update=each) for each in changes]


def _releases(table: Table, settings: GlassSettings, raw: set[str]) -> list[Question]:
    for setting, pattern in _CORRECTIONS.items():
        for column in table.unused(raw) if getattr(settings, setting) is None else []:
            headed_so = re.search(rf"(?<![a-z])({pattern})s?(?![a-z])", spaced(column))
            if headed_so and any(re.search(r"\d", text) for text in table.text(column)):
                cause = f"would change the releases, and is not used. Name it with `{setting}`, or give that a number."
                raise table.error(cause, column=column)
    leachates = [table.column(name) for name in settings.leachate or []]
    for column in leachates:
        refuse_missing_code(table, column, settings)
    table = table.take(np.any([~np.isnan(table.numbers(column).values) for column in leachates], axis=0))
    composition = read_composition(table, settings.basis, raw)
    ratio = METHOD_A_SURFACE_TO_VOLUME if settings.surface_to_volume is None else settings.surface_to_volume
    dilution = 1.0 if settings.dilution is None else settings.dilution
    by_area = settings.release_unit == "g/m2"
    unit = "g/m²" if by_area else "g/L"
    # Several columns of one element are replicates, as the three vessels of a PCT are.
    replicates: dict[str, list[Release]] = {}
    for column, blank in zip(leachates, settings.blanks, strict=True):
        release = normalised_release(table, composition, column, blank, dilution, ratio)
        replicates.setdefault(name := f"PCT {release.element}", []).append(release)
        corrections = f"blank: {blank or 0}; dilution: {_typed(dilution)}; S/V: {_typed(ratio, ' /m')}"
        note(f'{name} ({unit}) is computed from "{column}" ({corrections}).')
    questions = []
    for name, releases in replicates.items():
        header = f"{name} ({unit})"
        parts = [Numbers(x.per_square_metre if by_area else x.per_litre, x.censoring) for x in releases]
        changes = {"target": header, "log": settings.log is not False, "law": None, **NO_VHT, **NO_PCT}
        # The saved model keeps S/V, if all tests shared one, to take a limit in the other unit.
        ratios = np.unique(releases[0].surface_to_volume[~np.isnan(releases[0].per_litre)])
        changes["surface_to_volume"] = float(ratios[0]) if len(ratios) == 1 else None
        derived = pd.concat([_both_units(table, name, release) for release in releases], ignore_index=True)
        own = stacked(without(table, raw), header, parts)
        questions.append(Question(name, own, settings.model_copy(update=changes), derived))
    return questions


def _typed(setting: float | str, unit: str = "") -> str:
    return setting if isinstance(setting, str) else f"{setting:g}{unit}"


def _both_units(table: Table, name: str, release: Release) -> pd.DataFrame:
    columns = {"row": table.rows, f"{name} (g/L)": release.per_litre, f"{name} (g/m²)": release.per_square_metre}
    return pd.DataFrame(columns).assign(bound=bound_words(release.censoring))
