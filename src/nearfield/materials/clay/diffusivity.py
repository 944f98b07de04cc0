"""De from the physics model, with no table."""

from dataclasses import dataclass
from typing import Annotated, Any

from nearfield.errors import InputError
from nearfield.materials.clay.calibration import published_calibration
from nearfield.materials.clay.clays import EXCHANGEABLE_CHARGES, TYPICAL_GRAIN_DENSITY, Clay, find_cation, find_clay
from nearfield.materials.clay.inputs import INPUTS
from nearfield.materials.clay.physics import Conditions, accessible_porosity, archie_diffusivity
from nearfield.materials.clay.species import ZERO_CELSIUS, Species, find_species
from nearfield.notices import command, warn
from nearfield.options import About, Level
from nearfield.results import Result
from nearfield.transport.intervals import Interval, check_level

DEFAULT_CLAY = "MX-80"
NON_SORBING = ["HTO", "HDO", "H2O", "Cl-", "Br-", "I-", "NO3-", "TcO4-", "ReO4-"]
# The published capacity factors of water exceed the total porosity by up to this factor.
WATER_POROSITY_FACTOR = 1.3


@dataclass(frozen=True, repr=False)
class Diffusivity(Result):
    """`De` is in m²/s. Its band holds a new laboratory's value with probability `level`.

    `alpha`, the capacity factor, is None for a species that sorbs: no Kd is predicted.
    """

    species: str
    De: Interval
    alpha: Interval | None
    accessible_porosity: Interval
    level: float
    porosity: float
    archie_De: float
    assumed: list[str]
    cautions: list[str]

    @property
    def summary(self) -> list[str]:
        De, alpha, band = self.De, self.alpha, f"{100 * self.level:g}% band"
        lines = [f"De of {self.species}: {De.value:.1e} m²/s ({band}: {De.lower:.1e} to {De.upper:.1e})"]
        if alpha:
            lines.append(f"Capacity factor α: {alpha.value:.2g} ({band}: {alpha.lower:.2g} to {alpha.upper:.2g})")
        else:
            lines.append("Capacity factor α: not predicted, since this species sorbs")
        lines.append(f"Total porosity: {self.porosity:.2f}. Archie's law would give De = {self.archie_De:.1e} m²/s.")
        return [*lines, "Assumed:", *(f"  {text}" for text in self.assumed)]

    @property
    def values(self) -> dict[str, Any]:
        return {name: vars(value) if isinstance(value, Interval) else value for name, value in vars(self).items()}


@command
def diffusivity(
    species: Annotated[str, About("Such as HTO, 36Cl, I-, ReO4-, Cs+ or Sr2+.", "SPECIES", argument=True)],
    dry_density: Annotated[float, About("In kg/m³.")],
    *,
    clay: Annotated[str | None, About("Such as GMZ, FEBEX or Kunigel. By default, MX-80.", "NAME")] = None,
    montmorillonite: Annotated[float | None, About("Its mass fraction. By default, the clay's.")] = None,
    cation: Annotated[str | None, About("The exchangeable cation. By default, the clay's.", "Na|Ca|...")] = None,
    grain_density: Annotated[float | None, About("In kg/m³. By default, the clay's.")] = None,
    ionic_strength: Annotated[float | None, About("Of the outer water, in mol/L. By default, 0.1.")] = None,
    temperature: Annotated[float | None, About("In °C. By default, 25.")] = None,
    level: Level = 0.9,
) -> Diffusivity:
    """Estimate De in saturated bentonite, and warn where published values do not back it."""
    estimate = estimate_diffusivity(
        species, dry_density, clay, montmorillonite, cation, grain_density, ionic_strength, temperature, level
    )
    for caution in estimate.cautions:
        warn(caution)
    return estimate


def estimate_diffusivity(
    species: str,
    dry_density: float,
    clay: str | None = None,
    montmorillonite: float | None = None,
    cation: str | None = None,
    grain_density: float | None = None,
    ionic_strength: float | None = None,
    temperature: float | None = None,
    level: float = 0.9,
) -> Diffusivity:
    """Estimate De in saturated bentonite. Densities are in kg/m³, ionic strength in mol/L, temperature in °C.

    `montmorillonite` (a mass fraction), the exchangeable `cation` and `grain_density` replace those of `clay`.
    """
    check_level(level)
    tracer = find_species(species)
    named = find_clay(clay or DEFAULT_CLAY) if clay or montmorillonite is None else None
    assumed = [f"{species} is {tracer.name}"] * (species != tracer.name)
    assumed.append(f"Dw = {tracer.Dw:.3g} m²/s at 25 °C ({tracer.Dw_source})")
    assumed += [f"clay = {DEFAULT_CLAY}"] * (named is not None and not clay)

    def given(name: str, value: float | None, default: float) -> float:
        if value is None:
            assumed.append(f"{name} = {default:g} {INPUTS[name].unit}".strip())
        return default if value is None else _checked(name, value)

    material = named or Clay("", float(Conditions.montmorillonite), None, "Na")
    assumed += [f"exchangeable cation = {material.cation}"] * (cation is None)
    conditions = Conditions(
        Dw=tracer.Dw,
        charge=tracer.charge,
        dry_density=_checked("dry density", dry_density),
        grain_density=given("grain density", grain_density, material.grain_density or TYPICAL_GRAIN_DENSITY),
        montmorillonite=given("montmorillonite", montmorillonite, material.montmorillonite),
        ionic_strength=given("ionic strength", ionic_strength, float(Conditions.ionic_strength)),
        temperature=given("temperature", temperature, 25) + ZERO_CELSIUS,
        exchangeable_charge=EXCHANGEABLE_CHARGES[material.cation if cation is None else find_cation(cation)],
    )
    if conditions.porosity < INPUTS["porosity"].low:
        raise InputError("`dry_density` leaves no pores: it must lie well below the grain density.")
    return _estimate(tracer, conditions, material.name, level, assumed)


def _checked(name: str, value: float) -> float:
    entry = INPUTS[name]
    if not entry.low <= value <= entry.high:
        likely = entry.likely_unit(value) if value == value else None
        remedy = f" It looks like {likely}: give it in {entry.unit or 'parts of 1'}." if likely else ""
        raise InputError(f"`{name.replace(' ', '_')}`: {entry.fault(value)}{remedy}")
    return value


def _estimate(tracer: Species, conditions: Conditions, clay: str, level: float, assumed: list[str]) -> Diffusivity:
    calibration = published_calibration()
    De, factor = calibration.band(conditions, clay, level)
    porosity = float(conditions.porosity)
    accessible = float(accessible_porosity(calibration.in_clay(conditions, clay), calibration.parameters))
    spread = factor if tracer.charge < 0 else WATER_POROSITY_FACTOR
    open_pores = Interval(
        accessible, accessible / spread, min(accessible * spread, porosity * WATER_POROSITY_FACTOR, 1.0)
    )
    alpha = open_pores if tracer.name in NON_SORBING else None
    archie = float(archie_diffusivity(tracer.Dw, porosity))
    cautions = _cautions(tracer, conditions, clay, calibration.clays)
    if tracer.charge > 0 and De > tracer.Dw:
        cautions.append(
            "De is above Dw because the sorbed cations move too. Use it only with a Kd for the same water, "
            "and expect less if that water holds calcium."
        )
    return Diffusivity(
        tracer.name,
        Interval(De, De / factor, De * factor),
        alpha,
        open_pores,
        level,
        porosity,
        archie,
        assumed,
        cautions,
    )


def _cautions(tracer: Species, conditions: Conditions, clay: str, clays_with_anions: list[str]) -> list[str]:
    """Say where the answer rests on theory, or on less than a published value."""
    cautions = []
    if tracer.charge > 0:
        cautions.append("No published De value backs the model for cations: only trends and orders of magnitude do.")
    if tracer.charge > 2 or tracer.name in ("UO2+2", "NpO2+"):
        cautions.append(
            f"In most pore waters {tracer.name} forms hydroxide or carbonate complexes, with a far lower De."
        )
    if tracer.charge < 0 and clay not in clays_with_anions:
        cautions.append(
            f"The published anion values behind the model are all for {', '.join(clays_with_anions)}, and are ten or "
            "more times what it gives for other clays. For those it rests on Donnan theory, trends and orders of "
            "magnitude."
        )
    if tracer.charge < -1:
        cautions.append("No published value backs the model for anions of charge -2.")
    backed = {
        "dry densities outside 1200 to 2000 kg/m³": 1200 <= conditions.dry_density <= 2000,
        "ionic strengths outside 0.01 to 1 mol/L": 0.01 <= conditions.ionic_strength <= 1 or not tracer.charge,
        "temperatures outside 10 to 60 °C": 10 <= conditions.temperature - ZERO_CELSIUS <= 60,
        "montmorillonite fractions below 0.5": conditions.montmorillonite >= 0.5,
    }
    return cautions + [
        f"No published value backs the model at {span}." for span, inside in backed.items() if not inside
    ]
