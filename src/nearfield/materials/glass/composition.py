"""Glass compositions: read from a table, checked, and converted between mass and mole fractions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from nearfield.errors import InputError
from nearfield.materials.glass.basis import settle_basis
from nearfield.materials.glass.column_sets import choose_set
from nearfield.materials.glass.iron import split_iron, total_iron_columns
from nearfield.materials.glass.oxides import (
    Basis,
    is_loss,
    is_total,
    misspelling,
    molar_mass,
    stated_basis,
)
from nearfield.materials.glass.totals import (
    ROUNDING_TOLERANCE,
    TOTAL_TOLERANCE,
    check_nothing_added,
    check_nothing_left_out,
    check_stated_total,
    check_totals,
    ignored_share,
    is_off,
)
from nearfield.tables import Table

# In percent.
_IRON_ROUNDING = 0.1


@dataclass(frozen=True, eq=False)
class Composition:
    """A row of `fractions` per glass and a column per oxide, each row summing to 1 on the `basis`."""

    oxides: list[str]
    fractions: np.ndarray
    basis: Basis
    totals: np.ndarray
    """What each row summed to as typed, in percent."""
    columns: list[str]
    """The header that each oxide was read from."""
    notes: list[tuple[int, str]]
    """The position of each row that was changed, and how."""
    used: list[str] = field(default_factory=list)
    """Every header that was read, with those of totals."""
    column_set: str | None = None
    """The word that marks the columns that were read, such as "analysed"."""
    no_glass: dict[int, str] = field(default_factory=dict)
    """By position, why a row that looks like a statistic of the others cannot be a glass."""


def convert_basis(
    fractions: ArrayLike,
    oxides: Sequence[str],
    from_basis: Basis,
    to_basis: Basis,
    known: Mapping[str, float] | None = None,
) -> np.ndarray:
    """Return the fractions on another basis, summing to 1 along the last axis. `known` molar masses come first.

    >>> convert_basis([0.5, 0.5], ["SiO2", "Li2O"], "mol", "wt").round(3)
    array([0.668, 0.332])
    """
    power = {"wt": 1, "mol": 0}
    masses = np.array([(known or {}).get(oxide) or molar_mass(oxide) for oxide in oxides])
    amounts = np.asarray(fractions, dtype=float) * masses ** (power[to_basis] - power[from_basis])
    amounts /= amounts.sum(axis=-1, keepdims=True)
    return amounts


def read_composition(
    table: Table, basis: Basis | None, ignore: Collection[str] = (), usual_set: str | None = None
) -> Composition:
    """Return the compositions in the table's oxide columns, leaving out the columns in `ignore`.

    The basis comes from the argument or from the table, and is never guessed.
    """
    if basis not in (None, "wt", "mol"):
        raise InputError(f'"{basis}" is not a basis. Give wt or mol.')
    ignored = set(filter(None, map(table.find, ignore)))
    formulas, column_set = choose_set(table, [column for column in table.columns if column not in ignored], usual_set)
    formulas = _on_one_basis(formulas, basis)
    iron_totals = total_iron_columns(table, formulas)
    columns = _component_columns(table, {x: formula for x, formula in formulas.items() if x not in iron_totals})
    used = [*columns.values(), *iron_totals]
    if len({formulas[header] for header in used}) < 2:
        raise table.error(
            "has fewer than two oxide columns. Head each with its formula, such as SiO2 or Na2O (wt%). "
            "A file may have the oxides in rows instead, each in one row only."
        )
    basis = settle_basis(table, list(formulas), used, basis)
    changes: dict[int, list[str]] = defaultdict(list)
    amounts = {oxide: _read_amounts(table, oxide, column, changes) for oxide, column in columns.items()}
    totals = np.sum(list(amounts.values()), axis=0)
    to_percent = 100 if len(table) and np.median(totals[totals > 0] if totals.any() else totals) < 10 else 1
    if iron_totals:
        given = {x: (formulas[x], _read_amounts(table, formulas[x], x, changes)) for x in iron_totals}
        iron, notes = split_iron(table, amounts, given, basis, _IRON_ROUNDING / to_percent)
        amounts, columns = amounts | iron, columns | {x: columns.get(x, iron_totals[0]) for x in iron}
        for row, text in notes.items():
            changes[row].append(text)
        totals = np.sum(list(amounts.values()), axis=0)
    percent = totals * to_percent
    # The minimum of each oxide is no glass. It gets an answer that says so, and does not stop the others.
    no_glass = np.isin(table.rows, list(table.statistics)) & is_off(percent, 100, TOTAL_TOLERANCE)
    glasses = ~np.isin(table.rows, list(table.statistics))
    unread = [header for header in formulas if header not in used and not is_loss(header)]
    checked = table if glasses.all() else table.take(glasses)
    check_nothing_left_out(checked, unread, list(columns), percent[glasses], to_percent)
    check_totals(checked, percent[glasses], list(columns), to_percent == 100)
    check_nothing_added(table, columns, amounts, percent, to_percent)
    # A table's own total may count its iron as either oxide, which differ by a ninth.
    slack = amounts.get("FeO", 0 * percent)[glasses] * to_percent / 9 if iron_totals else 0.0
    for column in filter(is_total, formulas):
        check_stated_total(checked, column, percent[glasses], ignored_share(checked, ignored) * to_percent, slack)
    for row in np.flatnonzero(is_off(percent, 100, ROUNDING_TOLERANCE)).tolist():
        changes[row].append(f"renormalised from a total of {percent[row]:.4g}%")
    fractions = np.column_stack(list(amounts.values()))
    fractions[totals == 0] = 1
    fractions /= fractions.sum(axis=1, keepdims=True)
    return Composition(
        list(columns),
        fractions,
        basis,
        percent,
        list(columns.values()),
        [(row, "; ".join(texts)) for row, texts in sorted(changes.items())],
        used + list(filter(is_total, formulas)),
        column_set,
        {row: f"is no glass, as its oxides sum to {percent[row]:.4g}%" for row in np.flatnonzero(no_glass).tolist()},
    )


def _on_one_basis(formulas: dict[str, str], basis: Basis | None) -> dict[str, str]:
    """Where a table gives every oxide on both bases, leave out the basis that was not asked for."""
    other = [header for header in formulas if basis and stated_basis(header) not in (None, basis)]
    repeated = {formulas[header] for header in other} - {""}
    kept = {header: formula for header, formula in formulas.items() if header not in other}
    return kept if repeated and repeated <= set(kept.values()) else formulas


def _component_columns(table: Table, formulas: dict[str, str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for header, oxide in formulas.items():
        if (fault := misspelling(header)) and table.is_numeric(header):
            raise table.error(fault, column=header)
        if not oxide or (oxide == "Others" and not table.is_numeric(header)):
            continue
        if oxide in columns:
            both_bases = {stated_basis(header), stated_basis(columns[oxide])} == {"wt", "mol"}
            remedy = "Choose one with `basis=wt` or `basis=mol`." if both_bases else "Remove one of them."
            raise table.error(f'gives {oxide}, and so does "{columns[oxide]}". {remedy}', column=header)
        columns[oxide] = header
    return columns


def _read_amounts(table: Table, oxide: str, column: str, changes: dict[int, list[str]]) -> np.ndarray:
    values, censoring = table.numbers(column, absent_is_zero=True)
    for faulty, cause in (
        (values < 0, "is negative. Give an amount, or 0 if there is none."),
        (censoring > 0, "is only a lower bound, so the composition is unknown. Give an amount."),
    ):
        if faulty.any():
            raise table.error(f"{oxide} {cause}", row=int(faulty.argmax()), column=column)
    # "5%" beside a plain 45 is on the same scale; beside a plain 0.45, the total shows that it is not.
    values *= 100 if table.has_percent_signs(column) else 1
    for row in np.flatnonzero(censoring).tolist():
        changes[row].append(f"{oxide} <{values[row]:g} taken as {values[row] / 2:g}")
    return np.where(censoring < 0, values / 2, values)
