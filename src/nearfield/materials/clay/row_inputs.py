"""From a diffusion table to its inputs: what the cells give, then what names fill in, then what follows from those."""

import numpy as np
import pandas as pd

from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY
from nearfield.materials.clay.columns import only_column, read_column
from nearfield.materials.clay.inputs import BEYOND_PAPER, EXPOSURE, FILLED_BY, HYDROLYSIS, INPUTS, SAND, SORPTION
from nearfield.materials.clay.names import Properties, look_up, reference_properties
from nearfield.materials.clay.physics import total_porosity
from nearfield.materials.clay.species import NON_SORBING, usual_hydrolysis
from nearfield.materials.clay.targets import read_quantity
from nearfield.tables import Table

EDITION = 2
"""Models of the first edition read no sand and no formulas, take a bare Kd as m³/kg, and impute any empty one."""
POROSITY_TOLERANCE = 0.02
POROSITY_NOTE = "porosity disagrees with the densities, and is replaced by 1 - ρd/ρs"
UNKNOWN_CLAY_NOTE = "is not a known clay, so its montmorillonite fraction is a gap"
# kg/m³. A porosity that implies a grain density outside this is wrong, or is an accessible porosity.
USUAL_GRAIN_DENSITIES = (2500, 3000)
# What a row must get from each name, or else give itself. In this order, a stated cation beats the clay's usual one.
_ESSENTIALS = {"species": ["Dw", "charge"], "exchangeable cation": ["exchangeable charge"], "clay": ["montmorillonite"]}


class Inputs:
    """Every input of a table, with NaN for gaps, and a note per row on what was `changed`.

    A name takes its properties from `learnt`, then from the other rows of that name, then from `reference`.
    `properties` holds the outcome, so that a model can fill in a new row as it did its own. Kd and α are read only
    with `sorption`.
    """

    def __init__(
        self,
        table: Table,
        learnt: Properties | None = None,
        reference: Properties | None = None,
        sorption: bool = False,
        edition: int = EDITION,
        grain_density: float = TYPICAL_GRAIN_DENSITY,
    ) -> None:
        self.table, self._edition, self._learnt = table, edition, learnt or {}
        self._reference = reference_properties() if reference is None else reference
        self.values = {name: np.full(len(table), np.nan) for name in INPUTS}
        self.changed = np.full(len(table), "", dtype=object)
        self.properties: Properties = {}
        self.labels = {kind: np.full(len(table), "") for kind in _ESSENTIALS}
        for name, entry in INPUTS.items():
            if (sorption or name not in SORPTION) and (column := only_column(table, name)):
                read = read_quantity(table, entry, column) if edition > 1 else read_column(table, column, entry)
                self.values[name] = read.values
                self.note(read.censoring != 0, f"the bound in {column} is taken as its value")
        grain_given, sand = ~np.isnan(self.values["grain density"]), self._sand()
        for kind in _ESSENTIALS:
            if column := only_column(table, kind):
                self._fill_from_names(kind, column, sand)
        self.values["montmorillonite"] *= 1 - sand
        self._tie_porosity(grain_given, grain_density)
        self._fill_for_physics()
        if sorption and edition > 1:
            self._fill_no_sorption(predicting=learnt is not None)

    @property
    def for_physics(self) -> pd.DataFrame:
        """The inputs that the physics model has beyond the paper's, by the number of the row."""
        return pd.DataFrame({name: self.values[name] for name in BEYOND_PAPER}, index=self.table.rows)

    def note(self, rows: np.ndarray, text: str) -> None:
        self.changed[rows] = np.where(self.changed[rows] == "", text, self.changed[rows] + f"; {text}")

    def _sand(self) -> np.ndarray:
        column = only_column(self.table, SAND.name) if self._edition > 1 else None
        return np.nan_to_num(read_column(self.table, column, SAND).values) if column else np.zeros(len(self.table))

    def _fill_from_names(self, kind: str, column: str, sand: np.ndarray) -> None:
        codes, texts = pd.factorize(self.table.text(column))
        found = [look_up(kind, text, formulas=self._edition > 1) for text in texts]
        labels = self.labels[kind] = np.array([label for label, _, _ in found])[codes]
        self.properties[kind], rows_of = {}, pd.Series(labels).groupby(labels).indices
        for label, (listed, error) in {x[0]: x[1:] for x in found if x[0]}.items():
            rows, reference = rows_of[label], listed | self._reference.get(kind, {}).get(label, {})
            learnt = self._learnt.get(kind, {}).get(label, {})
            if kind == "clay":
                self._take_out_sand(rows, sand[rows], (reference | learnt).get("montmorillonite"))
            own = _agreed({name: self.values[name][rows] for name in FILLED_BY[kind]})
            if kind == "clay":
                # One clay is often tested in several forms, so a row's cation says nothing of the other rows'.
                own.pop("exchangeable charge", None)
            properties = self.properties[kind][label] = reference | own | learnt
            for name, value in properties.items():
                self.values[name][rows[np.isnan(self.values[name][rows])]] = value
            lacking = rows[np.isnan([self.values[name][rows] for name in _ESSENTIALS[kind]]).any(axis=0)]
            if kind == "clay":
                self.note(lacking, f'"{label}" {UNKNOWN_CLAY_NOTE}')
            elif len(lacking):
                remedy = " Or give its Dw and charge in columns of those names." if kind == "species" else ""
                raise self.table.error(error + remedy, row=int(lacking[0]), column=column)

    def _take_out_sand(self, rows: np.ndarray, sand: np.ndarray, usual: float | None) -> None:
        """A fraction that is nearer the mixture's than the clay's own has had its sand allowed for already."""
        given = self.values["montmorillonite"][rows]
        unmixed = given[(sand == 0) & ~np.isnan(given)]
        if pure := (float(np.median(unmixed)) if len(unmixed) else usual):
            mixed = (sand > 0) & (given < pure * (1 - sand / 2))
            self.values["montmorillonite"][rows[mixed]] /= 1 - sand[mixed]
            self.note(rows[mixed], "the montmorillonite fraction is taken as that of the mixture with sand")

    def _tie_porosity(self, grain_given: np.ndarray, usual_grain: float) -> None:
        dry, grain, porosity = (self.values[name] for name in ("dry density", "grain density", "porosity"))
        grain[np.isnan(grain)] = usual_grain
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

    def _fill_for_physics(self) -> None:
        """Neither is ever imputed, and a clay's exposure matters to anions alone."""
        charge, hydrolysis, exposure = (self.values[name] for name in ("charge", HYDROLYSIS.name, EXPOSURE.name))
        hydrolysis[np.isnan(hydrolysis)] = [usual_hydrolysis(z) for z in charge[np.isnan(hydrolysis)]]
        exposure[np.isnan(exposure) | ~(charge < 0)] = 1.0

    def _fill_no_sorption(self, predicting: bool) -> None:
        """An empty Kd of water or an anion means that it does not sorb, unless another row of the species does."""
        Kd, alpha, species = self.values["Kd"], self.values["alpha"], self.labels["species"]
        sorbing = np.isin(species, species[(Kd > 0) | (alpha > 1)]) & (species != "")
        inert = np.isin(species, NON_SORBING) | ((self.values["charge"] < 0) & ~sorbing)
        unmeasured = inert & np.isnan(Kd) & ~(alpha > 1)
        if predicting or not np.isnan(Kd).all():
            Kd[unmeasured] = 0.0
            self.note(unmeasured, "an empty Kd is taken as 0, since the species is not known to sorb")
        if predicting or not np.isnan(alpha).all():
            open_pores = inert & np.isnan(alpha) & ~(Kd > 0)
            alpha[open_pores] = self.values["porosity"][open_pores]
            self.note(open_pores, "an empty α is taken as the porosity")


def _agreed(columns: dict[str, np.ndarray]) -> dict[str, float]:
    """Return the median of each column whose values agree within 10%."""
    known = {name: values[~np.isnan(values)] for name, values in columns.items()}
    return {name: float(np.median(x)) for name, x in known.items() if len(x) and np.ptp(x) <= 0.1 * np.abs(x).max()}
