"""A glass table's features: the fraction of each oxide, then the test conditions."""

from dataclasses import dataclass, field

import numpy as np

from nearfield.materials.glass.composition import Composition, convert_basis, read_composition
from nearfield.materials.glass.oxides import Basis, mentions_component, molar_masses
from nearfield.materials.glass.totals import ROUNDING_TOLERANCE
from nearfield.model.reader import ColumnReader, Rows
from nearfield.models.features import FeatureSpace
from nearfield.tables import Table

_SUMS = {
    "total alkali": ["Li2O", "Na2O", "K2O", "Rb2O", "Cs2O"],
    "total alkaline earth": ["MgO", "CaO", "SrO", "BaO"],
    "ZrO2 + TiO2 + SnO2": ["ZrO2", "TiO2", "SnO2"],
}


@dataclass(frozen=True)
class GlassSpace(FeatureSpace):
    """The oxides come first, as fractions on `basis`. They are shown in percent on the user's `shown_basis`."""

    basis: Basis
    shown_basis: Basis
    molar_masses: dict[str, float] = field(default_factory=molar_masses, repr=False)
    """Of every component, since one that the model never saw may count as Others."""

    def convert(self, fractions: np.ndarray, oxides: list[str], from_basis: Basis, to_basis: Basis) -> np.ndarray:
        """Return fractions on another basis, by this model's own molar masses."""
        return convert_basis(fractions, oxides, from_basis, to_basis, self.molar_masses)

    @property
    def oxides(self) -> list[str]:
        return [self.names[column] for column in self.columns("fraction")]

    @property
    def shown_units(self) -> list[str]:
        return [f"{self.shown_basis}%" if feature.kind == "fraction" else feature.unit for feature in self.features]

    def shown(self, X: np.ndarray) -> np.ndarray:
        count = len(self.oxides)
        return np.hstack([100 * self.convert(X[:, :count], self.oxides, self.basis, self.shown_basis), X[:, count:]])

    def from_shown(self, shown: np.ndarray) -> np.ndarray:
        count = len(self.oxides)
        return np.hstack([self.convert(shown[:, :count], self.oxides, self.shown_basis, self.basis), shown[:, count:]])

    def sums(self) -> dict[str, list[int]]:
        present = {name: [self.names.index(x) for x in oxides if x in self.oxides] for name, oxides in _SUMS.items()}
        return {name: columns for name, columns in present.items() if len(columns) > 1}


@dataclass(frozen=True)
class GlassReader:
    """`ignored` names columns that are no part of the composition even if they look it, such as a target `SO3`."""

    space: GlassSpace
    ignored: list[str]
    column_set: str | None = field(default=None, kw_only=True)
    """Of the sets of oxide columns in the fitted table, the one that was read."""
    trace: float = field(default=0.0, kw_only=True)
    """The fraction that oxides which the model never saw may make up together, without putting a glass outside."""

    def knows(self, header: str) -> bool:
        return mentions_component(header) or self._conditions.knows(header)

    def read(self, table: Table, basis: str | None = None) -> Rows:
        composition = read_composition(table, basis, self.ignored, self.column_set)  # type: ignore[arg-type]
        return self.rows_of(table, composition)

    def rows_of(self, table: Table, composition: Composition) -> Rows:
        """Return the features of a table whose `composition` has been read."""
        self._check_complete(table, composition)
        fractions, outside = self.align(composition.fractions, composition.oxides, composition.basis)
        for row, reason in composition.no_glass.items():
            outside[row] = reason
        conditions = self._conditions.read(table)
        changed = np.full(len(table), "", dtype=object) if conditions.changed is None else conditions.changed
        for row, note in composition.notes:
            changed[row] = "; ".join(filter(None, [note, changed[row]]))
        for oxide, amounts in zip(composition.oxides, composition.fractions.T, strict=True):
            if self.trace and oxide not in self.space.oxides:
                for row in np.flatnonzero((amounts > 0) & (outside == "")).tolist():
                    changed[row] = "; ".join(filter(None, [changed[row], f"the effect of its {oxide} is not known"]))
        X = np.hstack([fractions, conditions.X]) if conditions.X.size else fractions
        return Rows(X, outside, changed, composition.used + conditions.columns)

    def align(self, fractions: np.ndarray, oxides: list[str], basis: Basis) -> tuple[np.ndarray, np.ndarray]:
        """Return compositions as the model's own oxides on its own basis, and why each is outside, if it is."""
        own = self.space.oxides
        converted = self.space.convert(fractions, oxides, basis, self.space.basis)
        counts_as, outside = np.zeros((len(oxides), len(own))), np.full(len(fractions), "", dtype=object)
        beyond_trace = converted[:, ~np.isin(oxides, own)].sum(axis=1) > self.trace
        for column, oxide in sorted(enumerate(oxides), key=lambda pair: pair[1], reverse=True):
            if oxide not in own:
                outside[beyond_trace & (converted[:, column] > 0)] = f"contains {oxide}, which the model never saw"
            if oxide in own or "Others" in own:
                counts_as[column, own.index(oxide if oxide in own else "Others")] = 1
        aligned = converted @ counts_as
        aligned[~aligned.any(axis=1)] = 1
        aligned /= aligned.sum(axis=1, keepdims=True)
        return aligned, outside

    @property
    def _conditions(self) -> ColumnReader:
        return ColumnReader(FeatureSpace([feature for feature in self.space.features if feature.kind != "fraction"]))

    def _check_complete(self, table: Table, composition: Composition) -> None:
        """An oxide without a column is absent only if the others add up."""
        missing = [oxide for oxide in self.space.oxides if oxide not in composition.oxides]
        short = (composition.totals < 100 - ROUNDING_TOLERANCE) & ~np.isin(table.rows, list(table.statistics))
        if missing and short.any():
            row = int(short.argmax())
            raise table.error(
                f"the oxides sum to {composition.totals[row]:.4g}%, and there is no column for {', '.join(missing)}. "
                "Add the missing columns, with 0 where there is none, or scale the row to 100%.",
                row=row,
            )
