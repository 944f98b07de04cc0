"""What a barrier file says of each nuclide: its amount, in a section or a table, its half-life and its dose factor."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scipy.constants import Avogadro

from nearfield.errors import InputError
from nearfield.notices import note, warn
from nearfield.tables import Table, quantity, read_table, split_header
from nearfield.tables.summaries import names_statistic
from nearfield.transport.barrier.ranges import RANGE, check_range, pair
from nearfield.transport.intervals import Interval
from nearfield.transport.nuclides import Nuclide, find_nuclide

# A table that gives both the amount and the activity has rounded them, and may have used another half-life.
AGREEMENT = 0.15
_NUCLIDE_HEADERS = re.compile(r"(radio)?(nuclide|isotope)s?( name)?", re.IGNORECASE)
_ENDS = {"lower": r"\b(lower|low|min|minimum|p0?5)\b", "upper": r"\b(upper|high|max|maximum|p95)\b"}
_NO_AMOUNT = re.compile(r"\b(sd|error|uncertainty|sigma|molar|atomic|specific|per|log|log10|lg|ln)\b", re.IGNORECASE)
# Columns that would change the release, and where the barrier file takes each.
_IN_THE_FILE = {
    r"half.?li[fv]e|t ?(1/2|½)": "Half-lives are those of ICRP Publication 107, unless [half_lives] replaces them.",
    r"\birf\b|instant": "Give that as instant_release under [elements.X].",
}
_PER_PACKAGE = re.compile(r"\s*(/|per )\s*(waste )?(canister|package|container|cask|drum)\b", re.IGNORECASE)


def read_by_nuclide(section: str, given: dict[str, Any], read: Callable[[Any, Nuclide], float]) -> dict[str, Interval]:
    """Return a section's values with their ranges, by each nuclide's proper name."""
    found = {}
    for key in given:
        try:
            if key.endswith(RANGE):
                if key.removesuffix(RANGE) not in given:
                    raise ValueError(f"needs {key.removesuffix(RANGE)} beside it.")
                continue
            nuclide = find_nuclide(key)
            if nuclide.name in found:
                raise ValueError(f"gives {nuclide.name} a second time. Keep one.")
            ends = pair(given, key) if key + RANGE in given else [given[key], given[key]]
            found[nuclide.name] = interval = Interval(*(read(text, nuclide) for text in (given[key], *ends)))
            check_range(key, interval)
            if interval.lower < 0:
                raise ValueError("cannot be negative.")
        except ValueError as error:
            raise InputError(f'The barrier file, key "{section}.{key}": {error}') from None
    return found


def read_half_lives(given: dict[str, Any]) -> dict[str, Interval]:
    def seconds(text: Any, nuclide: Nuclide) -> float:
        if nuclide.short_lived or quantity(text, "s") <= 0:
            raise ValueError("must be above zero, and of a nuclide that is followed: one that lives a year or more.")
        return quantity(text, "s")

    return read_by_nuclide("half_lives", given, seconds)


def read_dose_factors(given: dict[str, Any]) -> dict[str, Interval]:
    return read_by_nuclide("dose_factors", given, lambda text, _: quantity(text, "Sv/Bq"))


def read_inventory(given: dict[str, Any] | Path, half_lives: dict[str, Interval]) -> dict[str, Interval]:
    """Return each nuclide's moles at time zero."""

    def moles(text: Any, nuclide: Nuclide) -> float:
        half_life = half_lives[nuclide.name].value if nuclide.name in half_lives else nuclide.half_life
        return _moles(str(text), nuclide, half_life)

    if isinstance(given, dict):
        return read_by_nuclide("inventory", given, moles)
    return _read_rows(read_table(given, known=lambda header: bool(_NUCLIDE_HEADERS.fullmatch(header))), moles)


def _moles(text: str, nuclide: Nuclide, half_life: float) -> float:
    for unit, in_a_mole in (("mol", 1.0), ("kg", nuclide.molar_mass), ("Bq", Avogadro * math.log(2) / half_life)):
        try:
            value = quantity(_PER_PACKAGE.sub("", text), unit)
        except InputError:
            continue
        if value and not in_a_mole:
            raise InputError(f"{nuclide.name} is stable, so it has no activity. Give it in mol or g.")
        return value and value / in_a_mole
    raise InputError(f'"{text}" is not an amount. Write it like "2 mol", "5 GBq" or "20 g", with no comma.')


def _read_rows(table: Table, moles: Callable[[str, Nuclide], float]) -> dict[str, Interval]:
    names = next((column for column in table.columns if _NUCLIDE_HEADERS.fullmatch(column)), table.columns[0])
    amounts, found = _amount_columns(table, names), {}
    for row, name in enumerate(table.text(names)):
        column = names
        if names_statistic(name):
            note(f'{table.name}: the row "{name}" is not used.', file=table.name)
            continue
        try:
            nuclide, values = find_nuclide(str(name)), dict[str, float]()
            if nuclide.name in found:
                raise InputError(f"{nuclide.name} has an earlier row. Add them up in one.")
            for column in amounts:
                role, texts = amounts[column]
                value = moles(texts[row], nuclide) if texts[row] else 0.0
                if value < 0:
                    raise InputError("an amount cannot be negative.")
                if value and values.get(role) and abs(value / values[role] - 1) > AGREEMENT:
                    raise InputError(f"this is {value:.3g} mol, and another column says {values[role]:.3g}. Keep one.")
                if texts[row]:
                    values[role] = values.get(role) or value
            if "value" not in values:
                raise InputError(f"{nuclide.name} has no amount. Give one, or 0.")
            found[nuclide.name] = Interval(*(values.get(role, values["value"]) for role in ("value", *_ENDS)))
            check_range(nuclide.name, found[nuclide.name])
        except ValueError as error:
            raise table.error(str(error), row=row, column=column) from None
    return found


def _amount_columns(table: Table, names: str) -> dict[str, tuple[str, list[str]]]:
    """Return each column of amounts, with its role and its cells as texts with their units."""
    units = table.find("unit") or table.find("units")
    amounts, unused, by_unit = {}, [], dict[tuple[str, str], str]()
    for column in (column for column in table.columns if column not in (names, units)):
        role = next((end for end, words in _ENDS.items() if re.search(words, column.replace("_", " "), re.I)), "value")
        bare, unit = split_header(column)
        unit = unit or next((word for word in re.split(r"[\s_]+", bare)[-1:] if _is_amount(f"1 {word}")), None)
        texts = [str(text) for text in table.text(column)]
        if unit and _is_amount(f"1 {unit}"):
            numbers, bounds = table.numbers(column)
            texts = ["" if math.isnan(x) else f"{x!r} {unit}" for x in numbers.tolist()]
            if bounds.any():
                warn(f'{table.name}: each bound in "{column}" is taken as its value.', file=table.name, column=column)
        elif units and not unit:  # A table keeps its column of units only where they are of several kinds.
            texts = [text and f"{text} {each}" for text, each in zip(texts, table.text(units), strict=True)]
        if any(map(_is_amount, texts)) and not _NO_AMOUNT.search(_PER_PACKAGE.sub("", bare.replace("_", " "))):
            amounts[column] = (role, texts)
            # Two in one unit are other times or other wastes, however well they agree.
            if unit and (first := by_unit.setdefault((role, unit), column)) != column:
                raise table.error(f'and "{first}" both give the inventory. Keep the one at time zero.', column=column)
        elif role != "value":
            raise table.error("states no unit of amount. Put one in its header, as in (mol).", column=column)
        else:
            unused.append(column)
    if not amounts:
        raise table.error(
            'has no column of amounts. Head one with its unit, as in "amount (mol)" or "activity (Bq)". '
            "Amounts are for the whole canister, and neither logarithms nor per tonne or per litre."
        )
    _list_unused(table, unused)
    return amounts


def _list_unused(table: Table, columns: list[str]) -> None:
    others = []
    for column in columns:
        if remedy := next((text for words, text in _IN_THE_FILE.items() if re.search(words, column, re.I)), None):
            warn(f'{table.name}: "{column}" is not used. {remedy}', file=table.name, column=column)
        else:
            others.append(column)
    if others:
        note(f"{table.name}: not used: {', '.join(others)}.", file=table.name)


def _is_amount(text: str) -> bool:
    try:
        return bool(_moles(text, Nuclide("", "", 1.0), 1.0))
    except InputError:
        return False
