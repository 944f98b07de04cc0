"""The effective diffusion coefficient De of saturated, compacted bentonite, from theory.

De = Dw × temperature factor × pore geometry × charge factor. docs/methods-clay.md explains each term.
"""

from dataclasses import dataclass

import numpy as np

from nearfield.materials.clay.clays import TYPICAL_GRAIN_DENSITY
from nearfield.materials.clay.species import GAS_CONSTANT, NO_HYDROLYSIS, REFERENCE_TEMPERATURE

Values = float | np.ndarray

ARCHIE_EXPONENT = 2.0


@dataclass(frozen=True)
class Conditions:
    """One experiment, or arrays of them. Units are SI, but for the ionic strength in mol/L.

    `Dw` is at 25 °C. `exchangeable_charge` is that of the clay's main cation, which the water is taken to share.
    `exposure` is the share of the layer charge that anions feel, relative to a well-dispersed bentonite.
    `hydrolysis` is the pK of a cation's first hydrolysis.
    """

    Dw: Values
    charge: Values
    dry_density: Values
    grain_density: Values = TYPICAL_GRAIN_DENSITY
    montmorillonite: Values = 0.8
    ionic_strength: Values = 0.1
    temperature: Values = REFERENCE_TEMPERATURE
    exchangeable_charge: Values = 1
    exposure: Values = 1.0
    hydrolysis: Values = NO_HYDROLYSIS

    @property
    def porosity(self) -> Values:
        return total_porosity(self.dry_density, self.grain_density)


@dataclass(frozen=True)
class Parameters:
    """The model's constants. The defaults are where calibration starts; it leaves the last four alone."""

    porosity_exponent: float = 3.1
    alignment: float = 1.2
    divalent_gain: float = 1.2
    exclusion_exponent: float = 0.65
    closing_charge: float = 2.3  # mol/L
    cation_mobility: float = 0.5
    most_enrichment: float = 100.0
    activation_energy: float = 20e3  # J/mol
    further_exclusion: float = 0.3
    edge_binding: float = 50.0
    exchange_gain: float = 25.0
    highest_charge: int = 3
    alignment_power: int = 3
    # mol per kg of montmorillonite: MX-80's exchange capacity over its montmorillonite fraction.
    layer_charge: float = 0.985
    # Even in distilled water, the clay's own salts keep the ionic strength near this, in mol/L.
    least_ionic_strength: float = 0.005


def total_porosity(dry_density: Values, grain_density: Values) -> Values:
    """Return ε = 1 - ρd/ρs."""
    return 1 - dry_density / grain_density


def archie_diffusivity(Dw: Values, porosity: Values, exponent: float = ARCHIE_EXPONENT) -> Values:
    """Return De = Dw·εⁿ, which knows nothing of charge or temperature.

    >>> archie_diffusivity(2e-9, 0.5)
    5e-10
    """
    return Dw * porosity**exponent


def effective_diffusivity(conditions: Conditions, parameters: Parameters) -> Values:
    """Return De in m²/s."""
    warming = 1 / REFERENCE_TEMPERATURE - 1 / conditions.temperature
    arrhenius = np.exp(parameters.activation_energy / GAS_CONSTANT * warming)
    charge_factor = _anion_factor(conditions, parameters) * _cation_factor(conditions, parameters)
    return conditions.Dw * arrhenius * _geometry(conditions, parameters) * charge_factor


def accessible_porosity(conditions: Conditions, parameters: Parameters) -> Values:
    """Return the porosity that a species can enter, which is its capacity factor α if it does not sorb."""
    return conditions.porosity * _accessible_share(conditions, parameters)


def donnan_ratio(fixed_charge: Values, ionic_strength: Values, exchangeable_charge: Values) -> Values:
    """Return y, by which the pore water enriches a cation of charge +1, and depletes an anion of charge -1.

    With cations of charge v and anions of charge -1 at concentration c, neutrality asks yᵛ - 1/y = Q/c.
    """
    v = exchangeable_charge
    excess = fixed_charge * (v + 1) / (2 * ionic_strength)
    ratio = 1 + excess ** (1 / v)
    # Newton's method: the polynomial is convex and this start lies just above its root, so six steps suffice.
    for _ in range(6):
        power = ratio**v
        ratio = ratio - (power * ratio - excess * ratio - 1) / ((v + 1) * power - excess)
    return ratio


def _geometry(conditions: Conditions, parameters: Parameters) -> Values:
    """Return De/Dw of water. With few other grains to disturb them, the platelets lie across the path."""
    alignment = np.exp(-parameters.alignment * conditions.montmorillonite**parameters.alignment_power)
    stacking = parameters.divalent_gain ** (conditions.exchangeable_charge - 1)
    return archie_diffusivity(1.0, conditions.porosity, parameters.porosity_exponent) * alignment * stacking


def exchangeable_share(charge: Values, hydrolysis: Values, parameters: Parameters) -> Values:
    """Return the share of a sorbed cation that is held by exchange, and can move, and is not bound to the edges.

    Binding to the edges' hydroxyls grows in proportion to the hydrolysis constant, and exchange with the charge.
    """
    bound = parameters.edge_binding * 10.0 ** (10 - hydrolysis) / parameters.exchange_gain ** (charge - 2.0)
    return 1 / (1 + bound)


def _fixed_charge(conditions: Conditions, parameters: Parameters) -> Values:
    """Return the layer charge per volume of pore water, in mol/L."""
    return parameters.layer_charge * conditions.montmorillonite * conditions.dry_density / conditions.porosity / 1000


def _enrichment(fixed_charge: Values, conditions: Conditions, parameters: Parameters) -> Values:
    ionic_strength = np.hypot(conditions.ionic_strength, parameters.least_ionic_strength)
    return donnan_ratio(fixed_charge, ionic_strength, conditions.exchangeable_charge)


def _accessible_share(conditions: Conditions, parameters: Parameters) -> Values:
    """Pores differ in width, so anions are excluded less than from one uniform Donnan space: an exponent below 1.

    The widest pores stay open whatever the charge, so each further unit of it excludes less.
    """
    ratio = _enrichment(conditions.exposure * _fixed_charge(conditions, parameters), conditions, parameters)
    felt = np.maximum(-conditions.charge, 0)
    return ratio ** (-parameters.exclusion_exponent * np.minimum(felt, felt**parameters.further_exclusion))


def _anion_factor(conditions: Conditions, parameters: Parameters) -> Values:
    """Compaction turns open pores into interlayers, which cuts the anions' paths whatever the salinity."""
    closing = conditions.exposure * _fixed_charge(conditions, parameters) / parameters.closing_charge
    return _accessible_share(conditions, parameters) * np.exp(closing * np.clip(conditions.charge, -1, 0))


def _cation_factor(conditions: Conditions, parameters: Parameters) -> Values:
    """Surface diffusion: the cations' excess moves too. It levels off, since the clay releases competing ions."""
    charge = np.clip(conditions.charge, 0, parameters.highest_charge)
    excess = _enrichment(_fixed_charge(conditions, parameters), conditions, parameters) ** charge - 1
    ceiling = parameters.most_enrichment * np.maximum(charge, 1) ** 2
    mobile = exchangeable_share(charge, conditions.hydrolysis, parameters) * parameters.cation_mobility**charge
    return 1 + mobile * excess / (1 + excess / ceiling)
