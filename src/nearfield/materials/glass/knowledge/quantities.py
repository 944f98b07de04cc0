"""Everything that the networks can say about a glass, in the forms in which a table might have measured it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nearfield.materials.glass.knowledge.curves import ZERO_CELSIUS, isokom_kelvin
from nearfield.materials.glass.knowledge.networks import Networks
from nearfield.materials.glass.knowledge.properties import PROPERTIES
from nearfield.models.features import FeatureSpace
from nearfield.models.start import KnownQuantity

# The slope and offset from °C, and the cost: how much rarer the scale is, as a natural logarithm of odds.
_TEMPERATURE_SCALES = [(1.0, 0.0, 0.0), (1.0, ZERO_CELSIUS, 1.0), (1.8, 32.0, 2.5)]
# Typical errors on new sources, and costs.
_TEMPERATURES = {
    "liquidus": (50, 0),
    "tg": (20, 0),
    "softening": (20, 2),
    "dilatometric softening": (25, 2),
    "crystallisation": (50, 4),
}
_LOGARITHMS = {
    "density": (0.006, 0),
    "expansion": (0.03, 0.5),
    "youngs-modulus": (0.03, 2),
    "hardness": (0.06, 3),
    "permittivity": (0.05, 4),
    "surface tension": (0.04, 4),
    "resistivity at 150 °C": (0.5, 4),
    "resistivity at 300 °C": (0.4, 4),
}
_NUMBERS = {"refractive-index": (0.008, 2), "Abbe number": (1.5, 4)}
_ISOKOMS = [0.3, 0.7, 1, 1.5, 2, 3, 4, 5, 8, 10, 12, 13.5]
_COOLEST_MELT, _HOTTEST_MELT = 300, 2000


@dataclass(frozen=True, kw_only=True)
class NetworkQuantity(KnownQuantity):
    """`slope` times the networks' `output`, plus `offset`.

    A curve is read at `celsius`, to which `per_unit` times the feature at `column` is added. With an `isokom`, the
    output is the temperature in °C at which log10 of the viscosity in Pa s has that value.
    """

    output: str
    slope: float = 1.0
    offset: float = 0.0
    celsius: float = 0.0
    column: int | None = None
    per_unit: float = 0.0
    isokom: float | None = None

    def value(self, networks: Networks, outputs: np.ndarray, X: np.ndarray) -> np.ndarray:
        if self.isokom is not None:
            first = networks.names.index(self.output)
            return self.offset + self.slope * (isokom_kelvin(outputs[:, first:].T, self.isokom) - ZERO_CELSIUS)
        celsius = self.celsius if self.column is None else self.celsius + self.per_unit * X[:, self.column]
        return self.offset + self.slope * networks.value(outputs, self.output, celsius)


def possible_quantities(
    space: FeatureSpace, X: np.ndarray, only: str | None, electrical: bool
) -> list[NetworkQuantity]:
    """Return what a table with the features X might have measured, or `only` the forms of one property.

    `electrical` says that a conductivity is expected.
    """
    quantities = [*_fixed_quantities(), *_at_own_temperatures(space, X)]
    for position, quantity in enumerate(list(quantities)):
        if quantity.output.startswith(("conductivity", "resistivity")):
            # Leaching rises with the alkalis as conductivity does, and has no unit that would tell them apart.
            quantities[position] = quantity = replace(quantity, mimicked=not electrical)
            quantities.append(replace(quantity, slope=-1.0, cost=quantity.cost + 1))
    return [quantity for quantity in quantities if only in (None, quantity.output)]


def _fixed_quantities() -> Iterator[NetworkQuantity]:
    temperatures = [_quantity(output, False, *facts) for output, facts in _TEMPERATURES.items()]
    for isokom in _ISOKOMS:
        temperatures.append(NetworkQuantity("viscosity", False, 25, 3.0, output="viscosity", isokom=isokom))
    for quantity in temperatures:
        for slope, offset, cost in _TEMPERATURE_SCALES:
            error, cost = slope * quantity.typical_error, quantity.cost + cost
            yield replace(quantity, slope=slope, offset=offset, typical_error=error, cost=cost, any_decade=False)
    yield from (_quantity(output, True, *facts) for output, facts in _LOGARITHMS.items())
    yield from (_quantity(output, False, *facts) for output, facts in _NUMBERS.items())
    for celsius in range(500, 1650, 50):
        error, cost = 0.2 * max(1, (1100 / celsius) ** 2), 1.5 if 950 <= celsius <= 1400 else 3.0
        yield NetworkQuantity("viscosity", True, error, cost, output="viscosity", celsius=celsius)
    for celsius in range(800, 1450, 50):
        yield NetworkQuantity("conductivity", True, 0.25, 2.5, output="conductivity", celsius=celsius)


def _at_own_temperatures(space: FeatureSpace, X: np.ndarray) -> Iterator[NetworkQuantity]:
    for column in space.columns("number"):
        measured = X[~np.isnan(X[:, column]), column]
        for slope, offset, cost in _TEMPERATURE_SCALES if len(measured) else []:
            if _COOLEST_MELT <= (np.median(measured) - offset) / slope <= _HOTTEST_MELT:
                for output in ("viscosity", "conductivity"):
                    quantity = NetworkQuantity(output, True, 0.25, cost, output=output)
                    yield replace(quantity, celsius=-offset / slope, column=column, per_unit=1 / slope)


def _quantity(output: str, log: bool, typical_error: float, cost: float) -> NetworkQuantity:
    title = PROPERTIES[output].title if output in PROPERTIES else output
    return NetworkQuantity(title, log, typical_error, cost, output=output)
