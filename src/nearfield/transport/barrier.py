"""A repository's buffer: its file, and the release of one nuclide through it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.constants import Avogadro
from scipy.optimize import brentq

from nearfield.tables import Quantity
from nearfield.transport.amounts import Amount, Concentration
from nearfield.transport.clay_body import (
    YEAR,
    Body,
    Density,
    Diffusivity,
    Duration,
    FileSection,
    Surroundings,
    look_up_half_life,
)
from nearfield.transport.solver import ARRIVAL, Diffusion, Reservoir

BUFFER_ELEMENTS = 6
# A buffer this many decay lengths thick lets under 1e-10 through, and a sum over modes can resolve no less.
MOST_DECAY_LENGTHS = 28.0
_Kd = Annotated[float, Quantity("m^3/kg"), Field(ge=0, le=1e4)]


class Buffer(Body):
    """`montmorillonite` is a mass fraction, and replaces that of the named clay."""

    dry_density: Density
    montmorillonite: Annotated[float, Field(ge=0, le=1)] | None = None


class BarrierSource(FileSection):
    """A fixed concentration; or an inventory, dissolving up to `solubility` in `volume` of water."""

    concentration: Concentration | None = None
    inventory: Amount | None = None
    solubility: Concentration | None = None
    volume: Annotated[float, Quantity("m^3"), Field(ge=0)] = 0.0

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.concentration) == bool(self.inventory) or (
            self.concentration and (self.solubility or self.volume)
        ):
            raise ValueError("give either a concentration alone, or an inventory with its solubility and volume.")
        return self


class Outer(FileSection):
    """The outer face is at zero concentration, or gives up its nuclide to an equivalent `flow` of clean water."""

    boundary: Literal["zero", "flow"]
    flow: Annotated[float, Quantity("m^3/s"), Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _flow_given(self) -> Self:
        if (self.boundary == "flow") != bool(self.flow):
            raise ValueError('flow, such as "1 L/yr", goes with boundary = "flow", and only with that.')
        return self


class Transport(FileSection):
    """Where De and sorption come from. A range is a 90% interval; `inputs` are further columns for a model."""

    De: Diffusivity | None = None
    De_range: tuple[Diffusivity, Diffusivity] | None = None
    cell: str | None = None
    model: str | None = None
    inputs: dict[str, float | str] = Field(default_factory=dict)
    physics: bool = False
    Kd: _Kd | None = None
    Kd_range: tuple[_Kd, _Kd] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.De, self.cell, self.model, self.physics))) != 1:
            raise ValueError("give exactly one of De, cell, model and physics = true.")
        if self.inputs and not self.model:
            raise ValueError("inputs go with a model. Remove them.")
        if self.Kd is None and not self.cell:
            raise ValueError('Kd is missing. For a nuclide that does not sorb, give Kd = "0 m3/kg".')
        for name, value, ends in (("De", self.De, self.De_range), ("Kd", self.Kd, self.Kd_range)):
            if ends and not 0 < ends[0] <= (value or 0) <= ends[1]:
                raise ValueError(f"{name}_range must be above zero, lowest first, with {name} inside it.")
        return self


class Barrier(Surroundings):
    """The barrier file."""

    nuclide: str
    half_life: Duration | None = None
    duration: Annotated[Duration, Field(le=1e9 * YEAR)] = 1e6 * YEAR
    buffer: Buffer
    source: BarrierSource
    outer: Outer
    transport: Transport

    @model_validator(mode="after")
    def _usable(self) -> Self:
        _ = self.decay, self.highest_concentration
        return self

    @cached_property
    def decay(self) -> float:
        return math.log(2) / (self.half_life or look_up_half_life(self.nuclide))

    @property
    def counted_in(self) -> str:
        amount = self.source.inventory or self.source.concentration
        assert amount
        return amount.counted_in

    @property
    def highest_concentration(self) -> float:
        """The fixed concentration or the solubility, in the inventory's kind of amount."""
        limit = self.source.concentration or self.source.solubility
        if limit is None or limit.counted_in == self.counted_in:
            return limit.value if limit else math.inf
        per_mole = {"mol": 1.0, "Bq": self.decay * Avogadro}
        if not (per_mole.get(limit.counted_in) and per_mole.get(self.counted_in)):
            raise ValueError("give the inventory and the solubility in the same kind of unit, or in Bq and mol.")
        return limit.value * per_mole[self.counted_in] / per_mole[limit.counted_in]


@dataclass(frozen=True)
class _Stage:
    start: float
    diffusion: Diffusion
    state: np.ndarray


class Release:
    """What leaves the buffer, for one De and α. The source is saturated until `solid_lasts`, and then runs down."""

    def __init__(self, barrier: Barrier, De: float, alpha: float) -> None:
        self.barrier, self.stack = barrier, barrier.buffer.stack(De, alpha, BUFFER_ELEMENTS)
        self.decay_lengths = math.sqrt(barrier.decay * self.stack.crossing_time)
        outer = Reservoir(volume=0.0, flow=barrier.outer.flow) if barrier.outer.flow else Reservoir()
        self._stages: list[_Stage] = []
        self.solid_lasts = 0.0
        if math.isfinite(barrier.highest_concentration):
            saturated = Diffusion(self.stack, Reservoir(barrier.highest_concentration), outer, barrier.decay)
            self._stages.append(_Stage(0.0, saturated, saturated.start()))
            self.solid_lasts = self._when_dissolved(saturated)
        if barrier.source.inventory and math.isfinite(self.solid_lasts):
            draining = Diffusion(self.stack, Reservoir(volume=barrier.source.volume), outer, barrier.decay)
            profile = np.zeros_like(draining.capacity)
            profile[0] = barrier.source.inventory.value / draining.capacity[0]
            if self.solid_lasts:
                profile = saturated.profile(saturated.start(), self.solid_lasts)
            self._stages.append(_Stage(self.solid_lasts, draining, draining.state(profile)))

    @property
    def resolved(self) -> bool:
        return self.decay_lengths <= MOST_DECAY_LENGTHS

    @property
    def settling_time(self) -> float:
        """A time by which the rate has passed its peak, or is as good as steady."""
        return 10 * max(self.stack.crossing_time, 1 / self._stages[0].diffusion.rates.min())

    def rate(self, times: np.ndarray) -> np.ndarray:
        """Return the amount that leaves the outer face per second."""
        rates = np.zeros(len(times))
        for stage in self._stages:
            during = times >= stage.start
            rates[during] = stage.diffusion.value(stage.diffusion.outflow, stage.state, times[during] - stage.start)
        return self._once_arrived(rates, times)

    def released(self, times: np.ndarray) -> np.ndarray:
        """Return the amount that has left, each part counted as it crossed the outer face."""
        amounts = np.zeros(len(times))
        for stage, end in zip(self._stages, [*(later.start for later in self._stages[1:]), math.inf], strict=True):
            spans = np.clip(times, stage.start, end) - stage.start
            amounts += stage.diffusion.integral(stage.diffusion.outflow, stage.state, spans)
        return self._once_arrived(amounts, times)

    def supplied(self, time: float) -> float:
        """Return the inventory; or, from a fixed concentration, all that has entered the buffer."""
        if self.barrier.source.inventory:
            return self.barrier.source.inventory.value
        stage = self._stages[0]
        entered = stage.diffusion.integral(stage.diffusion.inflow, stage.state, np.array([time]))[0]
        return float(entered + stage.diffusion.capacity[0] * self.barrier.highest_concentration)

    def _once_arrived(self, values: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.where(self.resolved & (times >= ARRIVAL * self.stack.crossing_time), np.maximum(values, 0.0), 0.0)

    def _when_dissolved(self, saturated: Diffusion) -> float:
        source, solubility = self.barrier.source, self.barrier.highest_concentration
        if source.inventory is None:
            return math.inf
        stock, state = source.inventory.value - saturated.capacity[0] * solubility, saturated.start()

        def solid(time: float) -> float:
            lost = saturated.integral(saturated.inflow, state, np.array([time]), decayed=True)[0]
            return stock * math.exp(-self.barrier.decay * time) - lost - source.volume * solubility

        horizon = max(self.barrier.duration, self.settling_time)
        if solid(0.0) <= 0 or solid(horizon) > 0:
            return 0.0 if solid(0.0) <= 0 else math.inf
        return brentq(solid, 0.0, horizon, xtol=1e-12 * self.stack.crossing_time, rtol=1e-12, maxiter=300)
