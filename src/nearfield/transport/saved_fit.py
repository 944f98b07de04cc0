"""The results.json of a cell fit, which a companion cell or a barrier reads back."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError
from scipy.constants import zero_Celsius

from nearfield.errors import InputError
from nearfield.transport.cell.result import CellFit
from nearfield.transport.clay_body import Body, Surroundings

DRAWS_SAVED = 2000
# Each of these moves De by 15% or more: kg/m³, K, and a factor in ionic strength.
SAME_DENSITY, SAME_TEMPERATURE, SAME_SALINITY = 50, 5, 1.3
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Draw(BaseModel):
    De: _Positive
    alpha: _Positive
    accessible_porosity: float | None = None


class SavedFit(BaseModel):
    species: str | None
    dry_density: float | None
    clay: str | None = None
    temperature: float | None = None
    ionic_strength: float | None = None
    misfit: bool
    simulated: bool
    warnings: list[str]
    draws: list[Draw]

    def differences(self, conditions: Surroundings, body: Body) -> str:
        """Return how this cell differed from another use of it, as far as both say; empty if they are alike."""
        found = []
        if self.dry_density and body.dry_density and abs(self.dry_density - body.dry_density) > SAME_DENSITY:
            found.append(f"{self.dry_density:g} kg/m³, not {body.dry_density:g}")
        own, other = self.temperature, conditions.temperature
        if own and other and abs(own - other) > SAME_TEMPERATURE:
            found.append(f"{own - zero_Celsius:.0f} °C, not {other - zero_Celsius:.0f}")
        own, other = self.ionic_strength, conditions.ionic_strength
        if own is not None and other is not None and max(own, other) > SAME_SALINITY * min(own, other):
            found.append(f"an ionic strength of {own:g} mol/L, not {other:g}")
        return "; ".join(found)


def save_fit(fit: CellFit, folder: Path) -> None:
    names = [name for name in Draw.model_fields if name in fit.draws]
    draws = [{name: float(fit.draws[name][row]) for name in names} for row in range(DRAWS_SAVED if names else 0)]
    conditions = fit.cell.model_dump(include={"species", "clay", "temperature", "ionic_strength"})
    content = fit.values | conditions | {"dry_density": fit.cell.sample.dry_density, "draws": draws}
    (folder / "results.json").write_text(json.dumps(content, indent=1, allow_nan=False), encoding="utf-8")


def saved_fit_path(place: Path) -> Path:
    return place / "results.json" if place.is_dir() else place


def load_fit(place: Path) -> SavedFit:
    """Return the fit saved in a folder or a results.json. One that its residuals rejected is refused."""
    try:
        saved = SavedFit.model_validate_json(saved_fit_path(place).read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"{place}: holds no cell fit. Name a folder written by `nearfield cell fit`.") from None
    if not saved.draws:
        raise InputError(f"{place}: this cell's profile gave Da alone, so it has no De or α to build on.")
    if saved.misfit:
        raise InputError(f"{place}: this cell's residuals reject the model, so its De and α cannot be built on.")
    return saved
