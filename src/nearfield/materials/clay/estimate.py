"""One estimate of De from the physics model, with what it assumed and where no published value backs it."""

from dataclasses import dataclass, replace
from typing import Any

from nearfield.errors import InputError
from nearfield.materials.clay.calibration import published_calibration
from nearfield.materials.clay.clays import EXCHANGEABLE_CHARGES, TYPICAL_GRAIN_DENSITY, Clay, find_cation, find_clay
from nearfield.materials.clay.inputs import INPUTS
from nearfield.materials.clay.physics import Conditions, accessible_porosity, archie_diffusivity, exchangeable_share
from nearfield.materials.clay.species import (
    ASSUMED,
    NON_SORBING,
    ZERO_CELSIUS,
    Species,
    find_species,
    usual_hydrolysis,
)
from nearfield.results import Result
from nearfield.transport.intervals import Interval, check_level

DEFAULT_CLAY = "MX-80"
# The published capacity factors of water exceed the total porosity by up to this factor.
WATER_POROSITY_FACTOR = 1.3
# In ln De: an assumed Dw, and a large complex that narrow pores may hinder.
ASSUMED_SPECIES_SPREAD = 0.5


@dataclass(frozen=True, repr=False)
class Diffusivity(Result):
    """`De` and `Da` are in m²/s. Their bands hold a new laboratory's value with probability `level`.

    `alpha`, the capacity factor, and `Da` are None for a species that sorbs, unless its Kd was given.
    """

    species: str
    De: Interval
    alpha: Interval | None
    Da: Interval | None
    accessible_porosity: Interval
    level: float
    porosity: float
    archie_De: float
    charge: int
    molar_mass: float
    Dw: float
    conditions: dict[str, float]
    assumed: list[str]
    cautions: list[str]

    @property
    def summary(self) -> list[str]:
        De, alpha, Da, band = self.De, self.alpha, self.Da, f"{100 * self.level:g}% band"
        lines = [f"De of {self.species}: {De.value:.1e} m²/s ({band}: {De.lower:.1e} to {De.upper:.1e})"]
        if alpha and Da:
            value, lower, upper = (float(f"{end:.2g}") for end in (alpha.value, alpha.lower, alpha.upper))
            lines.append(f"Capacity factor α: {value:g} ({band}: {lower:g} to {upper:g})")
            lines.append(f"Da = De/α: {Da.value:.1e} m²/s ({band}: {Da.lower:.1e} to {Da.upper:.1e})")
        else:
            lines.append("Capacity factor α and Da: not predicted, since this species may sorb. Give its `Kd`.")
        lines.append(f"Total porosity: {self.porosity:.2f}. Archie's law would give De = {self.archie_De:.1e} m²/s.")
        return [*lines, "Assumed:", *(f"  {text}" for text in self.assumed)]

    @property
    def values(self) -> dict[str, Any]:
        return {name: vars(value) if isinstance(value, Interval) else value for name, value in vars(self).items()}


def described_species(text: str, charge: float | None = None, Dw: float | None = None) -> Species:
    """Return the species that `text` names, with its charge or Dw replaced. With both, any name will do."""
    if charge is not None and (charge != round(charge) or abs(charge) > 10):
        raise InputError(f"`charge` is a whole number from -10 to 10, and is {charge:g}.")
    try:
        species = find_species(text)
    except InputError as error:
        if charge is None or Dw is None:
            raise InputError(f"{error} Or give its `charge` and `Dw`.") from None
        species = Species(text, text, round(charge), Dw, float("nan"), float("nan"), "", "", usual_hydrolysis(charge))
    if Dw is not None:
        species = replace(species, Dw=checked("Dw", Dw), Dw_source="as given")
    if charge is not None and charge != species.charge:
        name = f"{species.formula} (charge {charge:+g})"
        species = replace(species, name=name, charge=round(charge), hydrolysis=usual_hydrolysis(charge))
    return species


def estimate_diffusivity(
    species: str | Species,
    dry_density: float,
    clay: str | None = None,
    montmorillonite: float | None = None,
    cation: str | None = None,
    grain_density: float | None = None,
    ionic_strength: float | None = None,
    temperature: float | None = None,
    level: float = 0.9,
    Kd: float | None = None,
) -> Diffusivity:
    """Estimate De in saturated bentonite. Units: kg/m³, mol/L, °C, and m³/kg for Kd.

    `montmorillonite` (a mass fraction), the exchangeable `cation` and `grain_density` replace those of `clay`.
    """
    check_level(level)
    tracer = find_species(species) if isinstance(species, str) else species
    named = find_clay(clay or DEFAULT_CLAY) if clay or montmorillonite is None else None
    assumed = [f"{species} is {tracer.name}"] if isinstance(species, str) and species != tracer.name else []
    if not tracer.listed and tracer.weight > 0:
        assumed.append(f"{tracer.name} has a charge of {tracer.charge} and a mass of {tracer.weight:.0f} g/mol")
    assumed.append(f"Dw of {tracer.name} = {tracer.Dw:.3g} m²/s at 25 °C ({tracer.Dw_source})")
    assumed += [f"clay = {DEFAULT_CLAY}"] if named and not clay else []

    def given(name: str, value: float | None, default: float) -> float:
        if value is None:
            assumed.append(f"{name} = {default:g} {INPUTS[name].unit}".strip())
        return default if value is None else checked(name, value)

    material = named or Clay("", float(Conditions.montmorillonite), None, "Na")
    assumed += [f"exchangeable cation = {material.cation}"] if cation is None else []
    conditions = Conditions(
        Dw=tracer.Dw,
        charge=tracer.charge,
        dry_density=checked("dry density", dry_density),
        grain_density=given("grain density", grain_density, material.grain_density or TYPICAL_GRAIN_DENSITY),
        montmorillonite=given("montmorillonite", montmorillonite, material.montmorillonite),
        ionic_strength=given("ionic strength", ionic_strength, float(Conditions.ionic_strength)),
        temperature=given("temperature", temperature, 25) + ZERO_CELSIUS,
        exchangeable_charge=EXCHANGEABLE_CHARGES[material.cation if cation is None else find_cation(cation)],
        hydrolysis=tracer.hydrolysis,
    )
    if conditions.porosity < INPUTS["porosity"].low:
        raise InputError("`dry_density` leaves no pores: it must lie well below the grain density.")
    if Kd is not None:
        assumed.append(f"Kd of {tracer.name} = {checked('Kd', Kd):g} m³/kg, with no uncertainty")
    return _estimate(tracer, conditions, material.name, level, Kd, assumed)


def checked(name: str, value: float) -> float:
    entry = INPUTS[name]
    if not entry.low <= value <= entry.high:
        likely = entry.likely_unit(value) if value == value else None
        remedy = f" It looks like {likely}: give it in {entry.unit or 'parts of 1'}." if likely else ""
        raise InputError(f"`{name.replace(' ', '_')}`: {entry.fault(value)}{remedy}")
    return value


def _estimate(
    tracer: Species, conditions: Conditions, clay: str, level: float, Kd: float | None, assumed: list[str]
) -> Diffusivity:
    calibration = published_calibration()
    De, factor = calibration.band(conditions, clay, level, ASSUMED_SPECIES_SPREAD if tracer.Dw_source == ASSUMED else 0)
    porosity, alpha, Da = float(conditions.porosity), None, None
    accessible = float(accessible_porosity(calibration.in_clay(conditions, clay), calibration.parameters))
    spread = factor if tracer.charge < 0 else WATER_POROSITY_FACTOR
    pores = Interval(accessible, accessible / spread, min(accessible * spread, porosity * WATER_POROSITY_FACTOR, 1.0))
    cautions = _cautions(tracer, conditions, clay, calibration.clays)
    if Kd is not None or tracer.name in NON_SORBING:
        sorbed = float(conditions.dry_density) * (Kd or 0.0)
        alpha = Interval(pores.value + sorbed, pores.lower + sorbed, pores.upper + sorbed)
        Da = Interval(De, De / factor, De * factor).times(1 / alpha.value)
        if tracer.charge > 0 and Da.value > tracer.Dw:
            cautions.append(f"Da of {tracer.name} is above Dw: this Kd is too low for a cation that moves on surfaces.")
    if tracer.charge > 0 and De > tracer.Dw:
        cautions.append(
            "De is above Dw because the sorbed cations move too. Use it only with a Kd for the same water, "
            "and expect less if that water holds calcium."
        )
    return Diffusivity(
        species=tracer.name,
        De=Interval(De, De / factor, De * factor),
        alpha=alpha,
        Da=Da,
        accessible_porosity=pores,
        level=level,
        porosity=porosity,
        archie_De=float(archie_diffusivity(tracer.Dw, porosity)),
        charge=tracer.charge,
        molar_mass=tracer.weight,
        Dw=tracer.Dw,
        conditions={
            "dry density (kg/m³)": float(conditions.dry_density),
            "ionic strength (mol/L)": float(conditions.ionic_strength),
            "temperature (°C)": round(float(conditions.temperature) - ZERO_CELSIUS, 9),
        },
        assumed=assumed,
        cautions=cautions,
    )


def _cautions(tracer: Species, conditions: Conditions, clay: str, clays_with_anions: list[str]) -> list[str]:
    """Say where the answer rests on theory, or on less than a published value."""
    cautions = []
    if tracer.charge > 0:
        cautions.append("One published De backs the model for cations, with a few ratios, trends and ranges.")
        if exchangeable_share(min(tracer.charge, 3), tracer.hydrolysis, published_calibration().parameters) < 0.5:
            cautions.append(
                f"{tracer.name} is taken as bound mostly to the clay's edges, where it does not move. In acid water "
                "its De may be higher, and as a hydroxide or carbonate complex lower: `nearfield speciate` tells."
            )
    if tracer.charge == 0 and not tracer.listed:
        cautions.append(f"{tracer.name} is taken as neutral, and moves as water does. No published value backs that.")
    if tracer.charge < 0 and clay not in clays_with_anions:
        cautions.append(
            f"The published anion values behind the model are all for {', '.join(clays_with_anions)}, and are ten or "
            "more times what it gives for other clays. For those it rests on Donnan theory, trends and orders of "
            "magnitude."
        )
    if tracer.charge < -1:
        cautions.append(
            "One published ratio backs the model for anions of charge -2, and none beyond. The band is wider."
        )
    backed = {
        "dry densities outside 1200 to 2000 kg/m³": 1200 <= conditions.dry_density <= 2000,
        "ionic strengths outside 0.01 to 1 mol/L": 0.01 <= conditions.ionic_strength <= 1 or not tracer.charge,
        "temperatures outside 10 to 60 °C": 10 <= conditions.temperature - ZERO_CELSIUS <= 60,
        "montmorillonite fractions below 0.5": conditions.montmorillonite >= 0.5,
    }
    return cautions + [
        f"No published value backs the model at {span}." for span, inside in backed.items() if not inside
    ]
