"""The properties that have a built-in model."""

from dataclasses import dataclass

PREFIX = "sciglass:"
# The networks were trained on glasses with at least this mass fraction of SiO2 + B2O3.
LEAST_FORMERS = 0.1


@dataclass(frozen=True)
class GlassProperty:
    """With `log`, the networks give log10 of the value. `celsius` is the range of a curve against temperature."""

    title: str
    unit: str
    log: bool = False
    celsius: tuple[float, float] | None = None


PROPERTIES = {
    "viscosity": GlassProperty("viscosity", "Pa s", log=True, celsius=(400, 1800)),
    "conductivity": GlassProperty("conductivity", "S/cm", log=True, celsius=(800, 1400)),
    "liquidus": GlassProperty("liquidus", "°C"),
    "tg": GlassProperty("Tg", "°C"),
    "density": GlassProperty("density", "g/cm³", log=True),
    "expansion": GlassProperty("thermal expansion", "ppm/K", log=True),
    "softening": GlassProperty("softening point", "°C"),
    "refractive-index": GlassProperty("refractive index", ""),
    "youngs-modulus": GlassProperty("Young's modulus", "GPa", log=True),
}
BUILT_IN_NAMES = [PREFIX + quantity for quantity in PROPERTIES]
