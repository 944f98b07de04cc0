"""Glass compositions: read from a table, checked, and converted between mass and mole fractions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nearfield.errors import InputError
from nearfield.materials.glass.oxides import (
    Basis,
    basis_in_title,
    component,
    is_loss,
    is_total,
    misspelling,
    molar_mass,
    names_composition,
    stated_basis,
)
from nearfield.tables import Table, split_header
from nearfield.tables.headers import is_unit

# In percent. Chemical analyses close within a few percent; further off, a component is missing or mistyped.
TOTAL_TOLERANCE = 5.0
ROUNDING_TOLERANCE = 0.5
_SEARCHED_CELLS = 1000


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


def read_composition(table: Table, basis: Basis | None, ignore: Collection[str] = ()) -> Composition:
    """Return the compositions in the table's oxide columns, leaving out the columns in `ignore`.

    The basis comes from the argument or from the headers, and is never guessed.
    """
    if basis not in (None, "wt", "mol"):
        raise InputError(f'"{basis}" is not a basis. Give wt or mol.')
    ignored = set(filter(None, map(table.find, ignore)))
    headers = _on_one_basis([column for column in table.columns if column not in ignored], basis)
    columns = _component_columns(table, headers)
    basis = _settle_basis(table, headers, basis)
    amounts, changes = _read_amounts(table, columns)
    totals = amounts.sum(axis=1)
    in_fractions = len(table) > 0 and np.median(totals[totals > 0] if totals.any() else totals) < 10
    to_percent = 100 if in_fractions else 1
    percent = totals * to_percent
    unread = [header for header in headers if header not in columns.values() and not is_loss(header)]
    _check_nothing_left_out(table, unread, list(columns), percent, to_percent)
    _check_totals(table, percent, list(columns), in_fractions)
    for column in filter(is_total, headers):
        _check_stated_total(table, column, percent, _ignored_share(table, ignored) * to_percent)
    for row in np.flatnonzero(_off(percent, 100, ROUNDING_TOLERANCE)).tolist():
        changes[row].append(f"renormalised from a total of {percent[row]:.4g}%")
    amounts /= totals[:, None]
    notes = [(row, "; ".join(texts)) for row, texts in sorted(changes.items())]
    return Composition(list(columns), amounts, basis, percent, list(columns.values()), notes)


def _on_one_basis(headers: list[str], basis: Basis | None) -> list[str]:
    """Where a table gives every oxide on both bases, leave out the basis that was not asked for."""
    other = [header for header in headers if basis and stated_basis(header) not in (None, basis)]
    repeated = {component(header) for header in other} - {None}
    kept = [header for header in headers if header not in other]
    return kept if repeated and repeated <= set(map(component, kept)) else headers


def _component_columns(table: Table, headers: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for header in headers:
        if (fault := misspelling(header)) and table.is_numeric(header):
            raise table.error(fault, column=header)
        oxide = component(header)
        if oxide is None or (oxide == "Others" and not table.is_numeric(header)):
            continue
        if oxide in columns:
            both_bases = {stated_basis(header), stated_basis(columns[oxide])} == {"wt", "mol"}
            remedy = "Choose one with `basis=wt` or `basis=mol`." if both_bases else "Remove one of them."
            raise table.error(f'gives {oxide}, and so does "{columns[oxide]}". {remedy}', column=header)
        columns[oxide] = header
    if len(columns) < 2:
        raise table.error(
            "has fewer than two oxide columns. Head each with its formula, such as SiO2 or Na2O (wt%). "
            "A file may have the oxides in rows instead, each in one row only."
        )
    return columns


def _settle_basis(table: Table, headers: list[str], given: Basis | None) -> Basis:
    claims: dict[Basis, str] = {given: f"`basis` says {given}"} if given else {}
    for header in headers:
        texts = [header] if component(header) or is_total(header) else []
        # A column of numbers headed "mass" or "wt%" is a measurement. In a table's corner, such a header is the basis.
        if names_composition(header) and (not table.is_numeric(header) or (table.transposed and header == headers[0])):
            texts = [header]
        for basis in filter(None, map(stated_basis, texts + _bases_in_cells(table, header))):
            claims.setdefault(basis, f'{"row" if table.transposed else "column"} "{header}" says {basis}')
    titled = set(filter(None, map(basis_in_title, table.titles)))
    if len(titled) == 1 and not any(component(header) and stated_basis(header) for header in headers):
        claims.setdefault(min(titled), f"a title or note says {min(titled)}")
    if len(claims) > 1:
        raise table.error(f"{', but '.join(claims.values())}. Put every component on one basis, and state that one.")
    if not claims:
        raise table.error(
            "does not say whether its compositions are by mass or by mole. "
            'Give `basis=wt` or `basis=mol`, or write headers like "SiO2 (wt%)".'
        )
    return next(iter(claims))


def _bases_in_cells(table: Table, header: str) -> list[str]:
    """Return cells such as "mol%" and, where glasses head the columns, the units of names such as "LAW1 (mol%)"."""
    column = table.cells[header]
    if column.dtype.kind != "O":
        return []
    cells = [cell for cell in column.unique()[:_SEARCHED_CELLS] if isinstance(cell, str) and stated_basis(cell)]
    units = [split_header(cell)[1] or "" for cell in cells if table.transposed]
    # The bare word "mass" is a basis only under a header such as "basis".
    return [text for text in cells + units if names_composition(text) and ("%" in text or names_composition(header))]


def _read_amounts(table: Table, columns: dict[str, str]) -> tuple[np.ndarray, dict[int, list[str]]]:
    amounts = np.empty((len(table), len(columns)))
    changes: dict[int, list[str]] = defaultdict(list)
    for position, (oxide, column) in enumerate(columns.items()):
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
        amounts[:, position] = np.where(censoring < 0, values / 2, values)
    return amounts, changes


def _off(percent: np.ndarray, expected: np.ndarray | float, tolerance: float) -> np.ndarray:
    # Rounded, so that the order of the columns cannot move a total across a limit.
    return np.abs(percent - expected).round(8) > tolerance


def _check_nothing_left_out(
    table: Table, unread: list[str], oxides: list[str], percent: np.ndarray, scale: float
) -> None:
    """Renormalising would hide a component: a column that makes up just what the rows lack, or "PbO (XRF)"."""
    if not _off(percent.min(initial=100), 100, ROUNDING_TOLERANCE):
        return
    shortest = np.argsort(percent)[:_SEARCHED_CELLS]
    table, percent = table.take(shortest), percent[shortest]
    for column in unread:
        try:
            amounts = table.numbers(column, absent_is_zero=True).values
        except InputError:
            continue
        closed = percent + amounts * scale * (100 if table.has_percent_signs(column) else 1)
        name, unit = split_header(column)
        like_oxide = component(name) not in (None, *oxides) and not is_unit(unit or "") and amounts[0] > 0
        if like_oxide or not (is_total(column) or _off(closed, 100, ROUNDING_TOLERANCE / 2).any()):
            raise table.error(
                "holds what the other components lack of 100%, but is not headed as one. "
                "Head it with an oxide's formula alone, add it to a column Others, or remove it.",
                column=column,
            )


def _check_totals(table: Table, percent: np.ndarray, oxides: list[str], in_fractions: bool) -> None:
    faulty = _off(percent, 100, TOTAL_TOLERANCE)
    if faulty.any():
        row, whole = int(faulty.argmax()), 1 if in_fractions else 100
        others = f" (and {faulty.sum() - 1} more rows)" if faulty.sum() > 1 else ""
        raise table.error(
            f"the components sum to {percent[row] * whole / 100:.4g}, more than {TOTAL_TOLERANCE:g}% from {whole}"
            f"{others}. Correct the row, or put the remainder in a column Others. Read: {', '.join(oxides)}.",
            row=row,
        )


def _ignored_share(table: Table, ignored: set[str]) -> np.ndarray:
    """An oxide that is the target, such as SO3, may or may not count in the table's own total."""
    amounts = [np.nan_to_num(table.numbers(column).values) for column in ignored if component(column)]
    return sum(amounts, np.zeros(len(table)))


def _check_stated_total(table: Table, column: str, percent: np.ndarray, ignored: np.ndarray) -> None:
    stated = table.numbers(column).values
    stated = np.where(stated < 10, 100 * stated, stated)
    faulty = _off(percent, stated, ROUNDING_TOLERANCE) & _off(percent + ignored, stated, ROUNDING_TOLERANCE)
    if faulty.any():
        row = int(faulty.argmax())
        raise table.error(
            f"says {stated[row]:.4g}%, but the components sum to {percent[row]:.4g}%. "
            "Look for a mistyped amount, or for a component whose header is not a formula.",
            row=row,
            column=column,
        )
