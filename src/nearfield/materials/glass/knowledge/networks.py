"""The networks that were trained on SciGlass, evaluated with NumPy."""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from nearfield.materials.glass.knowledge.curves import CURVES, ZERO_CELSIUS
from nearfield.materials.glass.knowledge.inputs import NetworkInputs
from nearfield.materials.glass.knowledge.shipped import read_arrays
from nearfield.models.precision import working_type

# This many glasses' layers stay in the processor's cache.
GLASSES_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Networks:
    """Several networks of residual SiLU layers beside a linear path. Each array has a first axis over the networks.

    `last` takes the final layer, then the inputs, then a 1. Its result times `scales`, plus `centres`, is the outputs
    that `names` lists. A curve against temperature has three outputs of one name.
    """

    inputs: NetworkInputs
    names: list[str]
    centres: np.ndarray
    scales: np.ndarray
    input_centres: np.ndarray
    first: np.ndarray
    hidden: np.ndarray
    biases: np.ndarray
    last: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Every copy of a candidate shares the weights, which never change."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def outputs(self, weights: np.ndarray, shares: np.ndarray | None = None) -> np.ndarray:
        """Return the outputs for rows of the mass of each known component.

        They are the last network's, unless `shares` gives each network (columns) its part in each row's mean.
        """
        shares = np.eye(len(self))[np.full(len(weights), -1)] if shares is None else shares
        outputs = np.zeros((len(weights), len(self.names)))
        for network, share in enumerate(shares.T):
            used = np.flatnonzero(share)
            for start in range(0, len(used), GLASSES_AT_ONCE):
                rows = used[start : start + GLASSES_AT_ONCE]
                outputs[rows] += share[rows, None] * self._evaluate(network, self.inputs(weights[rows]))
        return self.centres + self.scales * outputs

    def only(self, kept: np.ndarray) -> Self:
        names = ("input_centres", "first", "hidden", "biases", "last")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def value(self, outputs: np.ndarray, quantity: str, celsius: np.ndarray | float = np.nan) -> np.ndarray:
        """Return one quantity, on the scale on which it was learnt."""
        column = self.names.index(quantity)
        if quantity not in CURVES:
            return outputs[:, column]
        return CURVES[quantity](outputs[:, column : column + 3].T, np.maximum(celsius + ZERO_CELSIUS, 1.0))

    def _evaluate(self, network: int, inputs: np.ndarray) -> np.ndarray:
        first, hidden, biases, last = self._arrays(network, working_type())
        inputs = (inputs - self.input_centres[network]).astype(first.dtype, copy=False)
        state = _silu_of_twice(inputs @ first, biases[0])
        for layer, bias in zip(hidden, biases[1:], strict=True):
            state += _silu_of_twice(state @ layer, bias)
        return state @ last[: len(first.T)] + inputs @ last[len(first.T) : -1] + last[-1]

    def _arrays(self, network: int, kind: type) -> list[np.ndarray]:
        """Return a network's arrays in that type of number, halved where they lead into a SiLU."""
        if (network, kind) not in self._converted:
            halved: list[np.ndarray] = [x[network].astype(kind) / 2 for x in (self.first, self.hidden, self.biases)]
            self._converted[network, kind] = [*halved, self.last[network].astype(kind)]
        return self._converted[network, kind]

    @cached_property
    def _converted(self) -> dict[tuple[int, type], list[np.ndarray]]:
        return {}


@cache
def shipped_networks() -> Networks:
    """Return six networks that each missed a sixth of the sources, and then the main one."""
    arrays = dict(read_arrays("networks"))
    constants = dict(zip(arrays.pop("constant_names").tolist(), arrays.pop("constants").tolist(), strict=True))
    inputs = NetworkInputs(arrays.pop("masses"), arrays.pop("sums"), arrays.pop("gains"), constants)
    return Networks(inputs, arrays.pop("names").tolist(), **arrays)


def _silu_of_twice(halves: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Return x / (1 + exp(−x)) at x = 2h, as h·(1 + tanh h), where h is `bias` added into `halves`."""
    halves += bias
    gate = np.tanh(halves)
    gate += 1
    halves *= gate
    return halves
