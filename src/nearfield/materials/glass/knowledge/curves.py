"""A melt's viscosity and conductivity against temperature, from three outputs of a network each."""

from types import ModuleType
from typing import Any

import numpy as np

ZERO_CELSIUS = 273.15


def log_viscosity(outputs: Any, kelvin: Any, arrays: ModuleType = np) -> Any:
    """Return log10 of the viscosity in Pa s, by the MYEGA equation (Mauro et al., PNAS 106, 19780, 2009).

    Outputs of zero stand for a typical glass, which has 10¹² Pa s at 800 K. Training passes `torch` as `arrays`.

    >>> float(log_viscosity(np.zeros(3), 800.0))
    12.0
    """
    limit = -2 + 0.5 * outputs[0]
    ratio = 800 * arrays.exp(0.15 * outputs[1]) / kelvin
    # The fragility is (12 - limit)·(1 + curvature). A positive curvature keeps viscosity falling as the melt warms.
    curvature = 1.7 * arrays.exp(0.3 * outputs[2])
    return limit + (12 - limit) * ratio * arrays.exp((curvature * (ratio - 1)).clip(max=3))


def log_conductivity(outputs: Any, kelvin: Any, arrays: ModuleType = np) -> Any:
    """Return log10 of the conductivity in S/cm: an Arrhenius line about 1400 K that steepens as the melt cools."""
    cooling = 1400 / kelvin - 1
    slope, bend = 3 * arrays.exp(0.5 * outputs[1]), 0.7 * arrays.exp(0.3 * outputs[2])
    return -1 + outputs[0] - slope * (arrays.exp((bend * cooling).clip(max=3)) - 1) / bend


CURVES = {"viscosity": log_viscosity, "conductivity": log_conductivity}
