"""How a model of clay reads new rows."""

from dataclasses import dataclass, replace

import numpy as np

from nearfield.errors import InputError
from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY
from nearfield.materials.clay.columns import find_columns, only_column
from nearfield.materials.clay.inputs import EXCHANGEABLE_CHARGE, FILLED_BY, INPUTS, SAND, SORPTION, read_header
from nearfield.materials.clay.names import Properties
from nearfield.materials.clay.row_inputs import EDITION, Inputs
from nearfield.materials.clay.space import ClaySpace
from nearfield.model.reader import ColumnReader, Rows
from nearfield.models.features import FeatureSpace
from nearfield.notices import warn
from nearfield.tables import Table
from nearfield.tables.table import quoted

_SAMPLED_ROWS = 100
_CONDITIONS = ["ionic strength", "temperature", "pH", "montmorillonite"]
_DENSITIES = ["dry density", "grain density", "porosity"]
# The inputs that each column feeds, where that is more than its own.
_FEEDS = FILLED_BY | dict.fromkeys(_DENSITIES, _DENSITIES) | {SAND.name: ["montmorillonite"]}


@dataclass(frozen=True)
class ClayReader:
    """Features outside the vocabulary are columns of the same name. A table may lack the `optional` inputs.

    `properties` are those of the names in the model's table, and `reference` those of any other.
    """

    space: ClaySpace
    properties: Properties
    optional: list[str]
    reference: Properties
    edition: int = EDITION
    grain_density: float = TYPICAL_GRAIN_DENSITY

    def knows(self, header: str) -> bool:
        return read_header(header).name is not None or self._other_columns.knows(header)

    def inputs(self, table: Table) -> Inputs:
        sorption = bool(set(SORPTION) & set(self.space.names))
        return Inputs(table, self.properties, self.reference, sorption, self.edition, self.grain_density)

    def read(self, table: Table, basis: str | None = None) -> Rows:
        if basis is not None:
            raise InputError("`basis` says how a composition is given, and a model of clay has none. Leave it out.")
        inputs, given = self.inputs(table), find_columns(table)
        obtainable = {fed for name in given if name not in (SAND.name, "grain density") for fed in _FEEDS.get(name, [])}
        for name in self.space.names:
            if name in INPUTS and name not in {*obtainable, *given, *self.optional}:
                named = [f", or a {kind} column" for kind, filled in FILLED_BY.items() if name in filled]
                raise table.error(f'has no column for {name}. Add "{name}", empty where unknown{"".join(named[:1])}.')
        for name in _CONDITIONS:
            if name not in self.space.names and name in given:
                inputs.note(~np.isnan(inputs.values[name]), f"{name} is not an input of this model")
        rows = self.rows(inputs)
        # A filler, or a misspelt input, would otherwise leave the named clay's own values in force unseen.
        first_rows = table.take(np.arange(min(len(table), _SAMPLED_ROWS)))
        doubtful = [x for x in table.columns if x not in rows.columns and read_header(x).name in (None, SAND.name)]
        if unknown := [column for column in doubtful if first_rows.is_numeric(column)]:
            warn(f"{table.name}: not recognised, and not used: {quoted(unknown)}.", file=table.name)
        return replace(rows, outside=self._unseen_cations(inputs))

    def rows(self, inputs: Inputs) -> Rows:
        """Return the features among a table's inputs and its other columns."""
        others = self._other_columns.read(inputs.table)
        values = inputs.values | dict(zip(self._other_columns.space.names, others.X.T, strict=True))
        changed = np.where(inputs.changed != "", inputs.changed, "" if others.changed is None else others.changed)
        columns = [*self.feeding(inputs.table), *others.columns]
        return Rows(np.column_stack([values[name] for name in self.space.names]), changed=changed, columns=columns)

    def feeding(self, table: Table) -> dict[str, list[str]]:
        """Return the columns of the vocabulary that the model uses, each with the features that it feeds."""
        names = [name for name in find_columns(table) if name != SAND.name or self.edition > 1]
        fed = {name: [x for x in _FEEDS.get(name, [name]) if x in self.space.names and x in INPUTS] for name in names}
        return {str(only_column(table, name)): features for name, features in fed.items() if features}

    def _unseen_cations(self, inputs: Inputs) -> np.ndarray | None:
        """A table of sodium clays alone gives the model no feature for the cation."""
        name = EXCHANGEABLE_CHARGE.name
        seen = [known.get(name, 1) for names in self.properties.values() for known in names.values()]
        if name in self.space.names or max(seen, default=1) > 1:
            return None
        reasons = np.full(len(inputs.table), "", dtype=object)
        reasons[inputs.values[name] > 1] = "has a divalent exchangeable cation, which the model never saw"
        return reasons

    @property
    def _other_columns(self) -> ColumnReader:
        return ColumnReader(FeatureSpace([feature for feature in self.space.features if feature.name not in INPUTS]))
