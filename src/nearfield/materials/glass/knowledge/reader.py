"""How a built-in model reads a table of glasses, whatever their components."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.glass.composition import Composition
from nearfield.materials.glass.knowledge.components import COMPONENTS, OTHERS, conversion, counted_as
from nearfield.materials.glass.oxides import Basis, component
from nearfield.materials.glass.reader import GlassReader, GlassSpace
from nearfield.materials.glass.temperature import TEMPERATURE, celsius_from, temperature_column
from nearfield.model.reader import Rows
from nearfield.models.features import Feature
from nearfield.notices import note
from nearfield.tables import Table, split_header


@dataclass(frozen=True)
class BuiltInReader(GlassReader):
    """Its features are the mass fractions of all known components, and for some properties the temperature."""

    @classmethod
    def of(cls, with_temperature: bool) -> Self:
        features = [Feature(name, "fraction") for name in COMPONENTS]
        if with_temperature:
            features.append(Feature(TEMPERATURE))
        return cls(GlassSpace(features, "wt", "wt"), [])

    def read(self, table: Table, basis: str | None = None) -> Rows:
        column = temperature_column(table.columns)
        if column and TEMPERATURE in self.space.names and not table.find(split_header(TEMPERATURE)[0]):
            rows = self.of(with_temperature=False).read(table, basis)
            return replace(
                rows, X=np.column_stack([rows.X, celsius_in(table, column)]), columns=[*rows.columns, column]
            )
        rows = super().read(table, basis)
        for text in conversion_notes(list(filter(None, map(component, rows.columns)))):
            note(text)
        fractions, conditions = np.split(rows.X, [len(COMPONENTS)], axis=1)
        return replace(rows, X=np.hstack([fractions / fractions.sum(axis=1, keepdims=True), conditions]))

    def align(self, fractions: np.ndarray, oxides: list[str], basis: Basis) -> tuple[np.ndarray, np.ndarray]:
        """The sums are left a little off 1 where an oxide changes its oxygen, so that glasses still mix linearly."""
        weights = self.space.convert(fractions, oxides, basis, "wt") @ conversion(oxides)
        return weights, np.full(len(weights), "", dtype=object)

    def _check_complete(self, table: Table, composition: Composition) -> None:
        """No table has a column for every known component, so one that lacks a column lacks the component."""


def celsius_in(table: Table, column: str) -> np.ndarray:
    try:
        scale, offset = celsius_from(column)
    except InputError as error:
        raise table.error(f"{error} If this is no temperature, rename it.", column=column) from None
    return scale * table.numbers(column).values + offset


def conversion_notes(oxides: list[str]) -> list[str]:
    """Return what is done with each of these components that the networks do not know as such.

    >>> for text in conversion_notes(["SiO2", "MnO2", "PuO2", "RuO2", "PdO"]):
    ...     print(text)
    The built-in models count MnO2 as MnO and PuO2 as ThO2, atom for atom.
    The built-in models count RuO2 and PdO as an average minor oxide, by mass.
    """
    known = {oxide: list(counted_as(oxide)) for oxide in oxides}
    lumped = [oxide for oxide, names in known.items() if names == [OTHERS]]
    changed = [f"{oxide} as {' + '.join(names)}" for oxide, names in known.items() if names not in ([oxide], [OTHERS])]
    notes = [f"The built-in models count {_listed(changed)}, atom for atom."] if changed else []
    if lumped:
        notes.append(f"The built-in models count {_listed(lumped)} as an average minor oxide, by mass.")
    return notes


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
