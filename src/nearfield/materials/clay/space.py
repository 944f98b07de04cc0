"""The feature matrix of a diffusion table, and the physics model on it."""

from dataclasses import dataclass

import numpy as np

from nearfield.materials.clay.physics import (
    Conditions,
    Parameters,
    archie_diffusivity,
    effective_diffusivity,
    total_porosity,
)
from nearfield.materials.clay.species import ZERO_CELSIUS
from nearfield.models.features import FeatureSpace

PHYSICS_NEEDS = {"Dw", "charge", "dry density"}
# Explanations mix the densities of different rows, which must still leave some pores.
LEAST_POROSITY = 0.02


@dataclass(frozen=True)
class ClaySpace(FeatureSpace):
    """The matrix holds each input in the unit of `INPUTS`. A value in the user's unit is `offsets + scales * X`."""

    units: list[str]
    scales: np.ndarray
    offsets: np.ndarray

    def shown(self, X: np.ndarray) -> np.ndarray:
        return self.offsets + self.scales * X

    def from_shown(self, shown: np.ndarray) -> np.ndarray:
        return (shown - self.offsets) / self.scales

    @property
    def shown_units(self) -> list[str]:
        return self.units

    @property
    def has_physics(self) -> bool:
        return set(self.names) >= PHYSICS_NEEDS

    def move(self, X: np.ndarray, column: int, values: np.ndarray | float) -> np.ndarray:
        """Keep ε = 1 - ρd/ρs: porosity follows either density, and the dry density follows porosity."""
        moved, names = super().move(X, column, values), self.names
        if {"porosity", "dry density"} <= set(names):
            porosity, dry = names.index("porosity"), names.index("dry density")
            grain = (
                moved[:, names.index("grain density")] if "grain density" in names else X[:, dry] / (1 - X[:, porosity])
            )
            if column == porosity:
                moved[:, dry] = grain * (1 - moved[:, porosity])
            elif names[column] in ("dry density", "grain density"):
                moved[:, porosity] = total_porosity(moved[:, dry], grain)
        return moved

    def conditions(self, X: np.ndarray) -> Conditions:
        """Return the rows as the physics model takes them. An input that is absent or a gap has the model's default."""

        def values(name: str, default: float | np.ndarray = np.nan) -> np.ndarray:
            column = X[:, self.names.index(name)] if name in self.names else np.full(len(X), np.nan)
            return np.where(np.isnan(column), default, column)

        grain_density = values("grain density", Conditions.grain_density)
        return Conditions(
            Dw=values("Dw"),
            charge=values("charge"),
            dry_density=np.minimum(values("dry density"), (1 - LEAST_POROSITY) * grain_density),
            grain_density=grain_density,
            montmorillonite=values("montmorillonite", Conditions.montmorillonite),
            ionic_strength=values("ionic strength", Conditions.ionic_strength),
            temperature=values("temperature", Conditions.temperature - ZERO_CELSIUS) + ZERO_CELSIUS,
            exchangeable_charge=values("exchangeable charge", Conditions.exchangeable_charge),
        )


@dataclass(frozen=True)
class PhysicsBaseline:
    """log10 De by the physics model, in a unit of `unit_size` m²/s. A saved hybrid keeps its own `parameters`."""

    space: ClaySpace
    parameters: Parameters
    unit_size: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.log10(effective_diffusivity(self.space.conditions(X), self.parameters) / self.unit_size)

    def archie(self, X: np.ndarray) -> np.ndarray:
        """Return the same by Archie's law."""
        conditions = self.space.conditions(X)
        return np.log10(archie_diffusivity(conditions.Dw, conditions.porosity) / self.unit_size)
