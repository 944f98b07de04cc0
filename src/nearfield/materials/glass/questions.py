"""The targets of a glass study, as they are measured: plain columns, series in temperature, raw VHT and raw PCT."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nearfield.materials.glass.composition import read_composition
from nearfield.materials.glass.pct import METHOD_A_SURFACE_TO_VOLUME, Release, normalised_release
from nearfield.materials.glass.settings import HANFORD_VHT_LIMIT, NO_PCT, NO_VHT, GlassSettings
from nearfield.materials.glass.temperature import as_cells, in_long_rows, wide_columns, with_temperature_law
from nearfield.notices import note
from nearfield.study.questions import Question, without
from nearfield.study.settings import Settings
from nearfield.tables import Table

VHT_RATE = "VHT rate"
# Columns that would change a release if they were passed over.
_CORRECTIONS = {"blank": r"\bblank", "dilution": r"\bdil(ution)?\b|^DF$", "surface_to_volume": r"\bSA?\s?[/:_]\s?V\b"}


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
        own, target = without(table, (every | raw) - columns[name]), name
        if wide[name]:
            own, target = in_long_rows(own, name, wide[name])
        changes = {"target": target, **NO_VHT, **NO_PCT}
        if wide[name] and not (settings.law or settings.paper):
            changes["law"] = "arrhenius" if re.search(r"cond|resist|σ|^ec", name, re.IGNORECASE) else "vft"
        questions.append(with_temperature_law(Question(name, own, settings.model_copy(update=changes))))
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
        for column in table.columns if getattr(settings, setting) is None else []:
            if re.search(pattern, column, re.IGNORECASE):
                cause = f"would change the releases, and is not used. Name it with `{setting}`, or give that a number."
                raise table.error(cause, column=column)
    leachates = [table.column(name) for name in settings.leachate or []]
    table = table.take(np.any([~np.isnan(table.numbers(column).values) for column in leachates], axis=0))
    composition, questions = read_composition(table, settings.basis, raw), []
    ratio = METHOD_A_SURFACE_TO_VOLUME if settings.surface_to_volume is None else settings.surface_to_volume
    dilution = 1.0 if settings.dilution is None else settings.dilution
    for column, blank in zip(leachates, settings.blanks, strict=True):
        release = normalised_release(table, composition, column, blank, dilution, ratio)
        name, by_area = f"PCT {release.element}", settings.release_unit == "g/m2"
        header = f"{name} ({'g/m²' if by_area else 'g/L'})"
        cells = as_cells(release.per_square_metre if by_area else release.per_litre, release.censoring)
        own = without(table, raw)
        changes = {"target": header, "log": settings.log is not False, "law": None, **NO_VHT, **NO_PCT}
        corrections = f"blank: {blank or 0}; dilution: {dilution}; S/V in 1/m: {ratio}"
        note(f'{header} is computed from "{column}" ({corrections}).')
        questions.append(
            Question(
                name,
                replace(own, cells=own.cells.assign(**{header: cells})),
                settings.model_copy(update=changes),
                _both_units(table, name, release),
            )
        )
    return questions


def _both_units(table: Table, name: str, release: Release) -> pd.DataFrame:
    columns = {"row": table.rows, f"{name} (g/L)": release.per_litre, f"{name} (g/m²)": release.per_square_metre}
    return pd.DataFrame(columns).assign(bound=np.array(["below", "", "above"])[release.censoring + 1])
