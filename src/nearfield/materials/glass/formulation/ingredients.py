"""Wastes and additives: what a gram of each leaves in the glass."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.composition import TOTAL_TOLERANCE
from nearfield.materials.glass.formulation.analysis import as_masses, is_per_volume, to_one_unit
from nearfield.materials.glass.formulation.chemistry import OXIDE_OF, count_atoms, oxides_from
from nearfield.materials.glass.oxides import component, is_loss, is_total, stated_basis
from nearfield.notices import note
from nearfield.tables import Table, split_header
from nearfield.tables.units import is_convertible

# Of the mass of the elements that stay in the glass. An empty cell counts as none only in a column below this.
MAIN_SHARE = 0.1
_WITH_CONCENTRATION = re.compile(r"(\S+)[ _](m?M|(?:m?mol|[mµμu]?g)/m?[Ll])")
_BY_MOLE = re.compile(r"(?i:\bm?mol(e|es|ar|arity)?\b)|[(\[]m?M[)\]]")


@dataclass(frozen=True)
class Ingredient:
    """The mass of each oxide that a unit mass leaves in the glass. The rest is lost on melting."""

    name: str
    oxides: dict[str, float]
    given: str
    """The formula or the analysis as it was stated, for the record."""
    grams_per_litre: float | None = None
    """Of a waste that was analysed by volume."""

    @property
    def retained(self) -> float:
        return sum(self.oxides.values())

    def retaining(self, retention: Mapping[str, float]) -> Self:
        """Return what is left if only a share of some oxides stays in the melt."""
        kept = replace(self, oxides={oxide: mass * retention.get(oxide, 1.0) for oxide, mass in self.oxides.items()})
        if not kept.retained:
            raise InputError(f"{self.name} leaves nothing in the glass at this [retention]. Leave it out.")
        return kept


def read_additive(name: str, assay: str | Mapping[str, float]) -> Ingredient:
    """Return an additive given as a pure compound's formula, or as an assay in wt% that includes its loss."""
    if isinstance(assay, str):
        return replace(_material(name, {assay: 1.0}, 1.0), given=assay)
    return _material(name, assay, _closed_total(sum(assay.values())))


def read_waste(analysis: Mapping[str, float | str]) -> Ingredient:
    """Return a waste given like an additive's assay, or as elements: with their units, or in any one unit of mass."""
    return replace(_waste(*as_masses(analysis)), given=_as_stated(analysis))


def _waste(parts: Mapping[str, float], per_litre: bool) -> Ingredient:
    elements = [name for name in parts if name in OXIDE_OF]
    if elements and all(map(_is_element_or_anion, parts)):
        total = _material("", parts, 1.0).retained
        return replace(_material("waste, as oxides", parts, total), grams_per_litre=total if per_litre else None)
    masses = [amount * (sum(oxides_from(name).values()) if name in elements else 1) for name, amount in parts.items()]
    remedy = " Or give every part as an element, which needs no total." if elements else ""
    return _material("waste", parts, _closed_total(sum(masses), remedy))


def _is_element_or_anion(name: str) -> bool:
    """An analysis by element lists these, and total carbon. An oxide, a salt or a loss marks one that must add up."""
    if is_loss(name):
        return name.upper() in ("TOC", "TIC")
    atoms = count_atoms(name)
    return len(atoms) == 1 or atoms in ({"S": 1, "O": 4}, {"P": 1, "O": 4}) or not oxides_from(name)


def read_wastes(table: Table) -> dict[str, Ingredient]:
    """Return each row's waste by its name: in the first column unless that is an amount, and else the first of text."""
    first = table.columns[0]
    texts = [x for x in table.columns if not (table.is_numeric(x) or names_an_amount(x))]
    names = next(iter(texts), None) if names_an_amount(first) and table.is_numeric(first) else first
    headers = [x for x in table.columns if x not in (names, *texts) and not is_total(x)]
    units = dict(map(_substance_and_unit, headers))
    # With wastes in columns, their names may hold the unit.
    around = [] if any(units.values()) else [*table.titles, first, *table.text(first)]
    by_mole = any(
        stated_basis(x) == "mol" and not is_convertible(_substance_and_unit(x)[1] or "", "M") for x in table.columns
    )
    if by_mole or any(map(_BY_MOLE.search, around)):
        raise table.error(
            'has amounts that are not masses. Give each column a unit, as in "Na (mol/L)" or "Na2O (wt%)".'
        )
    try:
        factors = to_one_unit(units)
    except InputError as error:
        raise table.error(str(error)) from None
    if unused := [header for header in table.columns if header not in (names, *headers)]:
        note(f"{table.name}: not used: {', '.join(unused)}.", file=table.name)
    amounts = {}
    for header in headers:
        name = _substance_and_unit(header)[0]
        if name in amounts:
            raise table.error(f"gives {name} a second time. Remove one of the two columns.", column=header)
        # A detection limit counts in full: for a limit on the glass, that is the safe side.
        values, censoring = table.numbers(header, absent_is_zero=True)
        if (censoring > 0).any():
            raise table.error("is only a lower bound. Give an amount.", row=int(censoring.argmax()), column=header)
        amounts[name] = values * factors[name] * (100 if table.has_percent_signs(header) else 1)
    _check_main_parts(table, headers, amounts)
    wastes, per_litre = {}, is_per_volume(units)
    for row, number in enumerate(table.rows):
        label = (str(table.text(names)[row]) if names else "") or f"row {number}"
        try:
            waste = _waste({name: float(values[row]) for name, values in amounts.items()}, per_litre)
        except InputError as error:
            raise table.error(str(error), row=row) from None
        wastes[f"{label} (row {number})" if label in wastes else label] = waste
    return wastes


def _check_main_parts(table: Table, headers: list[str], amounts: dict[str, np.ndarray]) -> None:
    """An analysis by element has no total that would show that a main element is missing."""
    if not all(names_an_amount(name) and _is_element_or_anion(name) for name in amounts):
        return
    kept = {name: values for name, values in amounts.items() if oxides_from(name)}
    total = sum(kept.values())
    for header, name in zip(headers, amounts, strict=True):
        gaps = [row for row, text in enumerate(table.text(header)) if not re.search(r"\d", text)]
        if gaps and name in kept and (kept[name] > MAIN_SHARE * total).any():
            raise table.error("is a main part of other wastes. Give an amount, or 0.", row=gaps[0], column=header)


def names_an_amount(header: str) -> bool:
    try:
        oxides_from(_substance_and_unit(header)[0])
    except InputError:
        return False
    return True


def _substance_and_unit(header: str) -> tuple[str, str | None]:
    name, unit = split_header(header)
    if unit:
        return name, unit
    if bare := _WITH_CONCENTRATION.fullmatch(header):
        return bare[1], bare[2]
    return component(header) or header, None


def _material(name: str, parts: Mapping[str, float], total: float) -> Ingredient:
    oxides: Counter[str] = Counter()
    for part, amount in parts.items():
        if amount < 0:
            raise InputError(f"{part} is negative. Give an amount, or 0.")
        oxides.update({oxide: amount * share / total for oxide, share in oxides_from(part).items() if amount})
    if not oxides:
        raise InputError("leaves nothing in the glass. Give its oxides, or leave it out.")
    return Ingredient(name, dict(oxides), _as_stated(parts))


def _as_stated(parts: Mapping[str, float | str]) -> str:
    return ", ".join(f"{part} {x}" if isinstance(x, str) else f"{part} {x:g}" for part, x in parts.items() if x)


def _closed_total(total: float, remedy: str = "") -> float:
    if abs(total - 100) > TOTAL_TOLERANCE:
        raise InputError(
            f"sums to {total:.4g}, not to 100 wt%. Give what is lost on melting as LOI, and the rest as Others."
            + remedy
        )
    return total
