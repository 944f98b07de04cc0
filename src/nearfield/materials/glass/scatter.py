"""The uncertainty of a composition itself, as a sample of the glasses that it may really be."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nearfield.decide.limits import Formula
from nearfield.decide.verdicts import VERSIONS
from nearfield.errors import InputError
from nearfield.materials.glass.composition import Composition, read_composition
from nearfield.materials.glass.oxide_formula import OxideFormula
from nearfield.materials.glass.oxides import Basis, component, is_component, misspelling, stated_basis
from nearfield.materials.glass.reader import GlassReader
from nearfield.options import TableSource
from nearfield.tables import Table, read_table

# In percent. Past this, the glass is not known well enough for its neighbourhood to stand for it.
LARGEST_SD = 10.0


@dataclass(frozen=True, eq=False)
class CompositionScatter:
    """Each oxide errs by itself, by `sd`. No amount falls below 0, and each version is rescaled to sum to 1."""

    reader: GlassReader
    composition: Composition
    X: np.ndarray
    sd: np.ndarray

    def __call__(self, rows: slice) -> np.ndarray:
        fractions, _ = self.reader.align(self._amounts(rows), self.composition.oxides, self.composition.basis)
        return np.hstack([fractions, np.repeat(self.X[rows, fractions.shape[1] :], VERSIONS, axis=0)])

    def values(self, formula: Formula, rows: slice) -> np.ndarray:
        assert isinstance(formula, OxideFormula)
        return formula.of_glasses(self._amounts(rows), self.composition.oxides, self.composition.basis)

    def _amounts(self, rows: slice) -> np.ndarray:
        amounts = self.composition.fractions[rows, None, :] + self.sd[rows, None, :] * self._errors
        return np.maximum(amounts, 0).reshape(-1, len(self.composition.oxides))

    @cached_property
    def _errors(self) -> np.ndarray:
        """The same for every row and any order of columns, with a mean of exactly 0 and a covariance of exactly 1."""
        oxides = self.composition.oxides
        half = np.linalg.qr(np.random.default_rng(0).normal(size=(VERSIONS // 2, len(oxides))))[0]
        return np.sqrt(VERSIONS / 2) * np.vstack([half, -half])[:, np.argsort(np.argsort(oxides))]


def standard_deviations(
    composition: Composition, absolute: Mapping[str, float | np.ndarray], relative: float
) -> np.ndarray:
    """Return a standard deviation per row and oxide, as a fraction of the glass.

    `absolute` is in percentage points on the composition's own basis. The rest get `relative` times their amount.
    """
    if not 0 <= relative <= 0.5:
        raise InputError(f"`relative_sd` {relative:g}: is not between 0 and 0.5. For 2% of each amount, give 0.02.")
    sd = relative * composition.fractions
    for name, points in absolute.items():
        if (oxide := component(name)) is None or oxide not in composition.oxides:
            cause = misspelling(name) or f"not an oxide of the table, which has {', '.join(composition.oxides)}."
            raise InputError(f'`sd`, "{name}": {cause}')
        if stated_basis(name) not in (None, composition.basis):
            raise InputError(f'`sd`, "{name}": the glasses are in {composition.basis}%. Use the same basis.')
        if not np.all((np.asarray(points) >= 0) & (np.asarray(points) <= LARGEST_SD)):
            raise InputError(f'`sd`, "{name}": give percentage points, from 0 to {LARGEST_SD:g}.')
        sd[:, composition.oxides.index(oxide)] = np.asarray(points) / 100
    return sd


def composition_scatter(
    reader: GlassReader, source: Table, X: np.ndarray, basis: Basis | None, sd: Any, relative: float
) -> CompositionScatter:
    """`sd` is a dict of oxides, a table of them, or None."""
    composition = read_composition(source, basis, reader.ignored, reader.column_set)
    absolute = sd if isinstance(sd, Mapping) else {} if sd is None else _tabled(sd, len(source))
    return CompositionScatter(reader, composition, X, standard_deviations(composition, absolute, relative))


def _tabled(sd: TableSource, glasses: int) -> dict[str, np.ndarray]:
    table = read_table(sd, known=is_component)
    if len(table) not in (1, glasses):
        raise table.error(f"has {len(table)} rows. Give one for all glasses, or one for each of the {glasses}.")
    columns = [column for column in table.columns if is_component(column) or table.is_numeric(column)]
    if not columns:
        raise table.error("has no oxide columns. Head each standard deviation with its formula, such as SiO2.")
    return {column: table.numbers(column, absent_is_zero=True).values for column in columns}
