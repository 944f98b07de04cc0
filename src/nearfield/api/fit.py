"""The study of each material, under a name of its own."""

from nearfield.api.study import fit_function
from nearfield.materials.clay.settings import ClaySettings
from nearfield.materials.glass.settings import GlassSettings
from nearfield.study.settings import Settings

fit_glass = fit_function("glass", GlassSettings)
fit_clay = fit_function("clay", ClaySettings)
fit_table = fit_function("table", Settings)
