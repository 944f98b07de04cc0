"""From a diffusion table to its inputs: what the cells give, then what names fill in, then porosity."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearfield.errors import InputError
from nearfield.materials.clay.clays import EXCHANGEABLE_CHARGES, TYPICAL_GRAIN_DENSITY, find_cation, find_clay
from nearfield.materials.clay.columns import find_columns, only_column, read_column
from nearfield.materials.clay.inputs import EXCHANGEABLE_CHARGE, FILLED_BY, INPUTS, read_header
from nearfield.materials.clay.physics import total_porosity
from nearfield.materials.clay.space import ClaySpace
from nearfield.materials.clay.species import find_species
from nearfield.model.reader import ColumnReader, Rows
from nearfield.models.features import FeatureSpace
from nearfield.notices import warn
from nearfield.tables import Table
from nearfield.tables.table import quoted

POROSITY_TOLERANCE = 0.02
POROSITY_NOTE = "porosity disagrees with the densities, and is replaced by 1 - ρd/ρs"
UNKNOWN_CLAY_NOTE = "is not a known clay, so its montmorillonite fraction is a gap"
# kg/m³. A porosity that implies a grain density outside this is wrong, or is an accessible porosity.
USUAL_GRAIN_DENSITIES = (2500, 3000)
# What a row must get from each name, or else give itself. In this order, a stated cation beats the clay's usual one.
_ESSENTIALS = {"species": ["Dw", "charge"], "exchangeable cation": ["exchangeable charge"], "clay": ["montmorillonite"]}
_SAMPLED_ROWS = 100
_CONDITIONS = ["ionic strength", "temperature", "pH", "montmorillonite"]

Properties = dict[str, dict[str, dict[str, float]]]
"""For each column of names (species, clay), each name's properties."""


class Inputs:
    """Every input of a table, with NaN for gaps, and a note per row on what was `changed`.

    A name takes its properties from `learnt`, then from the other rows of that name, then from the reference tables.
    `properties` holds the outcome, so that a model can fill in a new row as it did its own.
    """

    def __init__(self, table: Table, learnt: Properties | None = None) -> None:
        self.table = table
        self.values = {name: np.full(len(table), np.nan) for name in INPUTS}
        self.changed = np.full(len(table), "", dtype=object)
        self.properties: Properties = {}
        for name, entry in INPUTS.items():
            if column := only_column(table, name):
                self.values[name], censoring = read_column(table, column, entry)
                self.note(censoring != 0, f"the bound in {column} is taken as its value")
        grain_given = ~np.isnan(self.values["grain density"])
        for kind in _ESSENTIALS:
            if column := only_column(table, kind):
                self._fill_from_names(kind, column, (learnt or {}).get(kind, {}))
        self._tie_porosity(grain_given)

    def _fill_from_names(self, kind: str, column: str, learnt: dict[str, dict[str, float]]) -> None:
        codes, texts = pd.factorize(self.table.text(column))
        found = [_look_up(kind, text) for text in texts]
        labels = np.array([label for label, _, _ in found])[codes]
        self.properties[kind], rows_of = {}, pd.Series(labels).groupby(labels).indices
        for label, (reference, error) in {x[0]: x[1:] for x in found if x[0]}.items():
            rows = rows_of[label]
            own = _agreed({name: self.values[name][rows] for name in FILLED_BY[kind]})
            if kind == "clay":
                # One clay is often tested in several forms, so a row's cation says nothing of the other rows'.
                own.pop("exchangeable charge", None)
            properties = self.properties[kind][label] = reference | own | learnt.get(label, {})
            for name, value in properties.items():
                self.values[name][rows[np.isnan(self.values[name][rows])]] = value
            lacking = rows[np.isnan([self.values[name][rows] for name in _ESSENTIALS[kind]]).any(axis=0)]
            if kind == "clay":
                self.note(lacking, f'"{label}" {UNKNOWN_CLAY_NOTE}')
            elif len(lacking):
                remedy = " Or give its Dw and charge in columns of those names." * (kind == "species")
                raise self.table.error(error + remedy, row=int(lacking[0]), column=column)

    def _tie_porosity(self, grain_given: np.ndarray) -> None:
        dry, grain, porosity = (self.values[name] for name in ("dry density", "grain density", "porosity"))
        grain[np.isnan(grain)] = TYPICAL_GRAIN_DENSITY
        implied, (lightest, heaviest) = dry / (1 - porosity), USUAL_GRAIN_DENSITIES
        at_odds = np.abs(porosity - total_porosity(dry, grain)) > POROSITY_TOLERANCE
        explained = at_odds & ~grain_given & (implied >= lightest) & (implied <= heaviest)
        grain[explained] = implied[explained]
        self.note(at_odds & ~explained, POROSITY_NOTE)
        dry[:] = np.where(np.isnan(dry), grain * (1 - porosity), dry)
        porosity[:] = total_porosity(dry, grain)
        if (solid := porosity < INPUTS["porosity"].low * 0.99).any():
            row = int(solid.argmax())
            cause = f"a dry density of {dry[row]:g} leaves no pores at a grain density of {grain[row]:g} kg/m³."
            raise self.table.error(f"{cause} Correct one of them.", row=row)

    def note(self, rows: np.ndarray, text: str) -> None:
        self.changed[rows] = np.where(self.changed[rows] == "", text, self.changed[rows] + f"; {text}")


@dataclass(frozen=True)
class ClayReader:
    """Features outside the vocabulary are columns of the same name. A table may lack the `optional` inputs."""

    space: ClaySpace
    properties: Properties
    optional: list[str]

    def knows(self, header: str) -> bool:
        return read_header(header).name is not None or self._other_columns.knows(header)

    def read(self, table: Table, basis: str | None = None) -> Rows:
        inputs, obtainable, given = Inputs(table, self.properties), obtainable_inputs(table), find_columns(table)
        for name in self.space.names:
            if name in INPUTS and name not in obtainable and name not in self.optional:
                named = [f", or a {kind} column" for kind, filled in FILLED_BY.items() if name in filled]
                raise table.error(f'has no column for {name}. Add "{name}", empty where unknown{"".join(named[:1])}.')
        for name in _CONDITIONS:
            if name not in self.space.names and name in given:
                inputs.note(~np.isnan(inputs.values[name]), f"{name} is not an input of this model")
        # A share of sand, or a misspelt input, would otherwise leave the named clay's own values in force unseen.
        first_rows = table.take(np.arange(min(len(table), _SAMPLED_ROWS)))
        if unknown := [column for column in table.columns if not self.knows(column) and first_rows.is_numeric(column)]:
            warn(f"{table.name}: not recognised, and not used: {quoted(unknown)}.", file=table.name)
        return replace(self.rows(inputs), outside=self._unseen_cations(inputs))

    def _unseen_cations(self, inputs: Inputs) -> np.ndarray | None:
        """A table of sodium clays alone gives the model no feature for the cation."""
        name = EXCHANGEABLE_CHARGE.name
        seen = [known.get(name, 1) for names in self.properties.values() for known in names.values()]
        if name in self.space.names or max(seen, default=1) > 1:
            return None
        reasons = np.full(len(inputs.table), "", dtype=object)
        reasons[inputs.values[name] > 1] = "has a divalent exchangeable cation, which the model never saw"
        return reasons

    def rows(self, inputs: Inputs) -> Rows:
        """Return the features among a table's inputs and its other columns."""
        others = self._other_columns.read(inputs.table)
        values = inputs.values | dict(zip(self._other_columns.space.names, others.X.T, strict=True))
        changed = np.where(inputs.changed != "", inputs.changed, "" if others.changed is None else others.changed)
        return Rows(np.column_stack([values[name] for name in self.space.names]), changed=changed)

    @property
    def _other_columns(self) -> ColumnReader:
        return ColumnReader(FeatureSpace([feature for feature in self.space.features if feature.name not in INPUTS]))


def obtainable_inputs(table: Table) -> set[str]:
    """Return the inputs that the table has a column for, or that follow from its columns."""
    given = set(find_columns(table))
    given |= {name for kind in given & set(FILLED_BY) for name in FILLED_BY[kind]}
    return given | ({"dry density", "grain density", "porosity"} if given & {"dry density", "porosity"} else set())


def _agreed(columns: dict[str, np.ndarray]) -> dict[str, float]:
    """Return the median of each column whose values agree within 10%. A clay mixed with sand has no one fraction."""
    known = {name: values[~np.isnan(values)] for name, values in columns.items()}
    return {name: float(np.median(x)) for name, x in known.items() if len(x) and np.ptp(x) <= 0.1 * np.abs(x).max()}


def _look_up(kind: str, text: str) -> tuple[str, dict[str, float], str]:
    """Return a name's usual spelling, its reference properties, and why it is not known, if it is not."""
    try:
        if kind == "species":
            species = find_species(text)
            values = [species.Dw, species.weight, species.conductivity, species.radius, species.charge]
            return species.name, dict(zip(FILLED_BY[kind], values, strict=True)), ""
        if kind == "clay":
            clay = find_clay(text)
            known = {"montmorillonite": clay.montmorillonite, "exchangeable charge": EXCHANGEABLE_CHARGES[clay.cation]}
            return clay.name, known | ({"grain density": clay.grain_density} if clay.grain_density else {}), ""
        return find_cation(text), {"exchangeable charge": EXCHANGEABLE_CHARGES[find_cation(text)]}, ""
    except InputError as error:
        return str(text), {}, str(error)


def usual_name(kind: str, text: str) -> str:
    """Return the spelling under which a model knows a species, a clay or an exchangeable cation."""
    return _look_up(kind, text)[0]


def species_names(table: Table) -> np.ndarray | None:
    """Return each row's species in its usual spelling, or None if the table names none."""
    if (column := only_column(table, "species")) is None:
        return None
    codes, texts = pd.factorize(table.text(column))
    return np.array([usual_name("species", text) for text in texts])[codes]
