"""The feature matrix of a diffusion table, and the physics model on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from nearfield.materials.clay.physics import (
    Conditions,
    Parameters,
    archie_diffusivity,
    effective_diffusivity,
    total_porosity,
)
from nearfield.materials.clay.species import NO_HYDROLYSIS, ZERO_CELSIUS
from nearfield.models.features import FeatureSpace

PHYSICS_NEEDS = {"Dw", "charge", "dry density"}
# Explanations mix the densities of different rows, which must still leave some pores.
LEAST_POROSITY = 0.02
DEFAULTS = {
    "grain density": float(Conditions.grain_density),
    "montmorillonite": float(Conditions.montmorillonite),
    "ionic strength": float(Conditions.ionic_strength),
    "temperature": 25.0,
}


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


@dataclass(frozen=True)
class PhysicsBaseline:
    """log10 De by the physics model, in a unit of `unit_size` m²/s. A saved hybrid keeps all of its own numbers.

    An input that is absent or a gap has its value in `defaults`. `further` gives inputs that are not features.
    """

    space: ClaySpace
    parameters: Parameters
    unit_size: float
    defaults: dict[str, float] = field(default_factory=lambda: dict(DEFAULTS))
    least_porosity: float = LEAST_POROSITY

    def __call__(self, X: np.ndarray, further: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
        return np.log10(effective_diffusivity(self._conditions(X, further or {}), self.parameters) / self.unit_size)

    def archie(self, X: np.ndarray) -> np.ndarray:
        """Return the same by Archie's law."""
        conditions = self._conditions(X, {})
        return np.log10(archie_diffusivity(conditions.Dw, conditions.porosity) / self.unit_size)

    def _conditions(self, X: np.ndarray, further: Mapping[str, np.ndarray]) -> Conditions:
        columns = {**further, **dict(zip(self.space.names, X.T, strict=True))}
        return conditions_of(columns, self.defaults, self.least_porosity)


def conditions_of(
    inputs: Mapping[str, np.ndarray], defaults: Mapping[str, float] = DEFAULTS, least_porosity: float = LEAST_POROSITY
) -> Conditions:
    """Return rows of inputs as the physics model takes them."""

    def values(name: str, neutral: float = np.nan) -> np.ndarray:
        column = inputs.get(name, np.full(len(inputs["dry density"]), np.nan))
        return np.where(np.isnan(column), defaults.get(name, neutral), column)

    return Conditions(
        Dw=values("Dw"),
        charge=values("charge"),
        dry_density=np.minimum(values("dry density"), (1 - least_porosity) * values("grain density")),
        grain_density=values("grain density"),
        montmorillonite=values("montmorillonite"),
        ionic_strength=values("ionic strength"),
        temperature=values("temperature") + ZERO_CELSIUS,
        exchangeable_charge=values("exchangeable charge", 1),
        exposure=values("anion exposure", 1),
        hydrolysis=values("hydrolysis pK", NO_HYDROLYSIS),
    )
