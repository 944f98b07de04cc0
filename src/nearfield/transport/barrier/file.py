"""The barrier file, for one nuclide or for a whole inventory."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator
from scipy.constants import Avogadro

from nearfield.tables import Quantity
from nearfield.transport.amounts import Amount, Concentration
from nearfield.transport.barrier.ranges import Ranged
from nearfield.transport.clay_body import YEAR, Body, Density, Diffusivity, Duration, Porosity, Surroundings
from nearfield.transport.nuclides import find_element, find_nuclide

Fraction = Annotated[float, Quantity(""), Field(ge=0, le=1)]
Water = Annotated[float, Quantity("m^3"), Field(ge=0)]
Acceptable = Literal["other species", "other conditions", "outside domain"]
Accepted = Annotated[list[Acceptable], BeforeValidator(lambda words: [words] if isinstance(words, str) else words)]
Solubility = Annotated[
    Concentration | None, BeforeValidator(lambda text: None if str(text).casefold() in ("unlimited", "none") else text)
]


class Buffer(Body, Ranged):
    """`montmorillonite` is a mass fraction, and replaces that of the named clay."""

    dry_density: Density
    montmorillonite: Fraction | None = None


class Outer(Ranged):
    """The outer face is at zero concentration, or gives up its nuclides to an equivalent `flow` of clean water."""

    boundary: Literal["zero", "flow"]
    flow: Annotated[float, Quantity("m^3/s"), Field(gt=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _boundary_of_a_flow(cls, given: Any) -> Any:
        return {"boundary": "flow"} | given if isinstance(given, dict) and "flow" in given else given

    @model_validator(mode="after")
    def _flow_given(self) -> Self:
        if (self.boundary == "flow") != bool(self.flow):
            raise ValueError('flow, such as "1 L/yr", goes with boundary = "flow", and only with that.')
        return self


class Transport(Ranged):
    """Where De and sorption come from. `inputs` are further columns for a model."""

    De: Diffusivity | None = None
    cell: str | None = None
    model: str | None = None
    inputs: dict[str, float | str] = Field(default_factory=dict)
    physics: bool = False
    Kd: Annotated[float, Quantity("m^3/kg"), Field(ge=0, le=1e4)] | None = None
    accept: Accepted = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.De, self.cell, self.model, self.physics))) != 1:
            raise ValueError("give exactly one of De, cell, model and physics = true.")
        if self.inputs and not self.model:
            raise ValueError("inputs go with a model. Remove them.")
        if self.Kd is None and not self.cell:
            raise ValueError('Kd is missing. For a nuclide that does not sorb, give Kd = "0 m3/kg".')
        return self


class Site(Surroundings, Ranged):
    """What both kinds of file have."""

    duration: Annotated[Duration, Field(le=1e9 * YEAR)] = 1e6 * YEAR
    buffer: Buffer
    outer: Outer


class NuclideSource(Ranged):
    """A fixed concentration; or an inventory, dissolving up to `solubility` in `volume` of water."""

    concentration: Concentration | None = None
    inventory: Amount | None = None
    solubility: Solubility = None
    volume: Water = 0.0

    @model_validator(mode="before")
    @classmethod
    def _no_canister(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.keys() & {"failure", "glass", "instant_release"}:
            raise ValueError(
                "a canister's failure and its glass need the file for a whole inventory. Put the nuclide under "
                "[inventory], and its De, Kd and solubility under [elements.X]."
            )
        return given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.concentration) == bool(self.inventory) or (
            self.concentration and (self.solubility or self.volume)
        ):
            raise ValueError("give either a concentration alone, or an inventory with its solubility and volume.")
        return self


class Barrier(Site):
    """The file for one nuclide."""

    nuclide: str
    half_life: Duration | None = None
    source: NuclideSource
    transport: Transport

    @model_validator(mode="after")
    def _usable(self) -> Self:
        try:
            _ = self.decay
        except ValueError:
            advice = 'Write it like "I-129", or give half_life.'
            raise ValueError(f'"{self.nuclide}" is not a known nuclide. {advice}') from None
        _ = self.highest_concentration
        return self

    @property
    def decay(self) -> float:
        return math.log(2) / (self.half_life or find_nuclide(self.nuclide).half_life)

    @property
    def in_a_mole(self) -> dict[str, float]:
        return {"mol": 1.0, "Bq": self.decay * Avogadro}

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
        per_mole = self.in_a_mole
        if not (per_mole.get(limit.counted_in) and per_mole.get(self.counted_in)):
            raise ValueError("give the inventory and the solubility in the same kind of unit, or in Bq and mol.")
        return limit.value * per_mole[self.counted_in] / per_mole[limit.counted_in]


class Stage(Ranged):
    """A rate of dissolution per area, stated or from a fitted model, that holds for the time `lasts`."""

    rate: Annotated[float, Quantity("kg/m^2/s"), Field(ge=0)] | None = None
    model: str | None = None
    lasts: Duration | None = None


class WasteGlass(Stage):
    """With a `schedule`, the stages follow each other. The keys after it are what a model of the rate is given."""

    mass: Annotated[float, Quantity("kg"), Field(gt=0)]
    area: Annotated[float, Quantity("m^2"), Field(gt=0)]
    schedule: list[Stage] = Field(default_factory=list)
    composition: dict[str, float] = Field(default_factory=dict)
    basis: Literal["wt", "mol"] | None = None
    pH: Annotated[float, Field(ge=0, le=14)] | None = None
    temperature: Annotated[float, Quantity("K"), Field(gt=250, lt=600)] | None = None
    inputs: dict[str, float | str] = Field(default_factory=dict)
    model_unit: str | None = None
    accept: Accepted = Field(default_factory=list)

    @property
    def stages(self) -> list[Stage]:
        return self.schedule or [self]

    @model_validator(mode="after")
    def _one_rate_at_a_time(self) -> Self:
        if (self.rate is not None) + bool(self.model) + bool(self.schedule) != 1:
            raise ValueError("give exactly one of rate, model and schedule.")
        if any((stage.rate is not None) == bool(stage.model) for stage in self.stages):
            raise ValueError("give each stage of the schedule either a rate or a model.")
        if self.lasts or self.stages[-1].lasts or not all(stage.lasts for stage in self.stages[:-1]):
            raise ValueError(
                'in a schedule each stage says how long it lasts, as in lasts = "100 yr", except the last one, '
                "which goes on until the glass is gone."
            )
        for_model = self.model_fields_set & {"composition", "basis", "pH", "temperature", "inputs", "model_unit"}
        if for_model and not any(stage.model for stage in self.stages):
            raise ValueError(f"a stated rate is not corrected for {', '.join(sorted(for_model))}. Remove that.")
        return self


class Canister(Ranged):
    """Without a glass, the whole inventory is free to dissolve when the canister fails."""

    failure: Annotated[float, Quantity("s"), Field(ge=0)] = 0.0
    volume: Water = 0.0
    glass: WasteGlass | None = None


class Element(Transport):
    species: str | None = None
    accessible_porosity: Porosity | None = None
    solubility: Solubility = None
    instant_release: Fraction = 0.0

    @model_validator(mode="after")
    def _shared(self) -> Self:
        if self.solubility and self.solubility.counted_in not in ("mol", "kg"):
            raise ValueError("a solubility is shared by the element's isotopes, so give it in mol/L or g/L.")
        return self


class Repository(Site):
    """The file for a whole inventory. The sections that are keyed by nuclide are read in inventory.py."""

    description: str = ""
    source: Canister = Field(default_factory=Canister)
    inventory: Any
    half_lives: dict[str, Any] = Field(default_factory=dict)
    dose_factors: dict[str, Any] = Field(default_factory=dict)
    elements: dict[str, Element]

    @field_validator("elements")
    @classmethod
    def _by_symbol(cls, elements: dict[str, Element]) -> dict[str, Element]:
        by_symbol = {find_element(name): element for name, element in elements.items()}
        if len(by_symbol) < len(elements):
            raise ValueError("one element has two sections. Keep one.")
        return by_symbol

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.species:
            raise ValueError("each element has its own species. Move species under [elements.X].")
        if self.source.failure >= self.duration:
            raise ValueError("the canister fails after the period ends, so nothing would leave. Lengthen duration.")
        return self
