"""A melt's viscosity and conductivity against temperature, from three outputs of a network each."""

from types import ModuleType
from typing import Any

import numpy as np

ZERO_CELSIUS = 273.15


def log_viscosity(outputs: Any, kelvin: Any, arrays: ModuleType = np) -> Any:
    """Return log10 of the viscosity in Pa s, by the MYEGA equation (Mauro et al., PNAS 106, 19780, 2009).

    Training passes `torch` as `arrays`.

    >>> float(log_viscosity(np.array([-2, np.log(800), 0.5]), 800.0).round(6))
    12.0
    """
    limit, transition, curvature = _myega_parameters(outputs, arrays)
    ratio = transition / kelvin
    return limit + (12 - limit) * ratio * arrays.exp((curvature * (ratio - 1)).clip(max=3))


def isokom_kelvin(outputs: np.ndarray, viscosity: float) -> np.ndarray:
    """Return the temperature at which `log_viscosity` is `viscosity`.

    >>> float(isokom_kelvin(np.array([-2, np.log(800), 0.5]), 12.0).round(6))
    800.0
    """
    from scipy.special import wrightomega

    limit, transition, curvature = _myega_parameters(outputs, np)
    share = np.maximum((viscosity - limit) / (12 - limit), 1e-3)
    return transition * curvature / wrightomega(curvature + np.log(curvature * share))


def _myega_parameters(outputs: Any, arrays: ModuleType) -> tuple[Any, Any, Any]:
    """Return log10 of the viscosity at infinite temperature, the kelvins at 10¹² Pa s, and the curvature.

    The fragility is (12 - limit)·(1 + curvature). A positive curvature keeps viscosity falling as the melt warms.
    """
    return outputs[0], arrays.exp(outputs[1]), arrays.exp(outputs[2])


def log_conductivity(outputs: Any, kelvin: Any, arrays: ModuleType = np) -> Any:
    """Return log10 of the conductivity in S/cm: an Arrhenius line about 1400 K that steepens as the melt cools."""
    cooling = 1400 / kelvin - 1
    slope, bend = arrays.exp(outputs[1]), arrays.exp(outputs[2])
    return outputs[0] - slope * (arrays.exp((bend * cooling).clip(max=3)) - 1) / bend


CURVES = {"viscosity": log_viscosity, "conductivity": log_conductivity}
