"""Published values and trends of De, in the form that calibration needs."""

from dataclasses import dataclass, replace

import numpy as np

from nearfield.materials.clay.clays import find_clay
from nearfield.materials.clay.physics import Conditions, Parameters, accessible_porosity, effective_diffusivity
from nearfield.materials.clay.reference import reference_rows
from nearfield.materials.clay.species import GAS_CONSTANT, ZERO_CELSIUS, find_species

# How far one source's statement may be from the truth, beyond the range that it gives; on the scale of `Trend`.
_TREND_SPREADS = {
    "De": np.log(2),
    "Da": np.log(2),
    "De_ratio_to_HTO": np.log(1.5),
    "formation_factor_ratio_to_HTO": np.log(1.25),
    "De_below_HTO": np.log(1.25),
    "De_ratio_Ca_to_Na_form": np.log(2),
    "salinity_exponent_De": 0.15,
    "activation_energy_De": 2.0,
}
# The ratios come from a sand-bentonite mixture whose conditions are not stated. These are usual for one, and the
# ratios count for less on that account.
_SAND_MIXTURE = {"dry_density_kg_m3": "1600", "ionic_strength_mol_L": "0.1", "montmorillonite": "0.35"}
_RATIO_SPREAD = np.log(3)


@dataclass(frozen=True)
class Point:
    """One measured De. Conditions that its source does not state keep their defaults."""

    source: str
    clay: str
    species: str
    conditions: Conditions
    De: float


@dataclass(frozen=True)
class Trend:
    """A published range of `quantity`. `value` and `spread` are logarithms for a De or a ratio."""

    source: str
    species: str
    quantity: str
    conditions: Conditions
    to_ionic_strength: float
    value: float
    spread: float

    def modelled(self, parameters: Parameters) -> float:
        """Return the model's counterpart of `value`."""

        def ln_De(**changes: float) -> float:
            return float(np.log(effective_diffusivity(replace(self.conditions, **changes), parameters)))

        match self.quantity:
            case "Da":
                return ln_De() - float(np.log(accessible_porosity(self.conditions, parameters)))
            case "De_ratio_to_HTO":
                return ln_De() - ln_De(Dw=find_species("HTO").Dw, charge=0)
            case "De_below_HTO":
                return max(ln_De() - ln_De(Dw=find_species("HTO").Dw, charge=0) + 2 * self.spread, 0.0)
            case "formation_factor_ratio_to_HTO":
                return ln_De() - ln_De(charge=0)
            case "De_ratio_Ca_to_Na_form":
                return ln_De(exchangeable_charge=2, ionic_strength=self.to_ionic_strength) - ln_De()
            case "salinity_exponent_De":
                step = np.log(self.to_ionic_strength / self.conditions.ionic_strength)
                return float((ln_De(ionic_strength=self.to_ionic_strength) - ln_De()) / step)
            case "activation_energy_De":
                return (ln_De(temperature=330) - ln_De(temperature=300)) * GAS_CONSTANT / (1 / 300 - 1 / 330) / 1000
        return ln_De()


def published_points() -> list[Point]:
    return [_point(row) for row in reference_rows("bentonite_De_points") if row["dry_density_kg_m3"]]


def published_trends() -> list[Trend]:
    return [_trend(row) for row in reference_rows("trends")] + _ratios()


def _ratios() -> list[Trend]:
    """Values without a density say only how each species compares with HTO in the same clay."""
    rows = [row for row in reference_rows("bentonite_De_points") if not row["dry_density_kg_m3"]]
    water = {row["source_key"]: float(row["De_m2_s"]) for row in rows if row["species"] == "HTO"}
    return [
        Trend(
            source=row["source_key"],
            species=row["species"],
            quantity="De_ratio_to_HTO",
            conditions=replace(
                _conditions(row | _SAND_MIXTURE), montmorillonite=float(_SAND_MIXTURE["montmorillonite"])
            ),
            to_ionic_strength=np.nan,
            value=float(np.log(float(row["De_m2_s"]) / water[row["source_key"]])),
            spread=_RATIO_SPREAD,
        )
        for row in rows
        if row["species"] != "HTO"
    ]


def _point(row: dict[str, str]) -> Point:
    conditions = _conditions(row)
    if row["temperature_C"]:
        conditions = replace(conditions, temperature=float(row["temperature_C"]) + ZERO_CELSIUS)
    if row["clay"].startswith("Ca-exchanged"):
        conditions = replace(conditions, exchangeable_charge=2)
    elif "not named" not in row["clay"]:
        conditions = replace(conditions, montmorillonite=find_clay(row["clay"]).montmorillonite)
    return Point(row["source_key"], row["clay"], row["species"], conditions, float(row["De_m2_s"]))


def _trend(row: dict[str, str]) -> Trend:
    ends = np.array([float(row["low"]), float(row["high"])])
    if not row["quantity"].startswith(("salinity", "activation")):
        ends = np.log(ends)
    return Trend(
        source=row["source_key"],
        species=row["species"],
        quantity=row["quantity"],
        conditions=replace(_conditions(row), montmorillonite=float(row["montmorillonite"])),
        to_ionic_strength=float(row["to_ionic_strength_mol_L"] or "nan"),
        value=float(ends.mean()),
        spread=float(np.hypot(np.ptp(ends) / np.sqrt(12), _TREND_SPREADS[row["quantity"]])),
    )


def _conditions(row: dict[str, str]) -> Conditions:
    species = find_species(row["species"])
    ionic_strength = float(row["ionic_strength_mol_L"] or Conditions.ionic_strength)
    density = float(row["dry_density_kg_m3"])
    return Conditions(species.Dw, species.charge, density, ionic_strength=ionic_strength, hydrolysis=species.hydrolysis)
