"""A whole case in the conventions of PHREEQC, OpenGeoSys and GoldSim. docs/export.md gives the sources."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nearfield.transport.amounts import Concentration
from nearfield.transport.barrier.assembly import InBuffer
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.file import Barrier, NuclideSource, Repository
from nearfield.transport.barrier.ranges import STATED_LEVEL, BarrierInputs
from nearfield.transport.clay_body import YEAR, distribution_coefficient
from nearfield.transport.intervals import quantiles

COLUMNS = ["program", "parameter", "value", "unit", "meaning", "applies to", "5%", "95%"]
WATER_DIFFUSIVITY = 2.3e-9


@dataclass(frozen=True)
class ExportedNuclide:
    """Draws of a nuclide's parameters, stated value first. `alone` is its barrier with a fixed source."""

    name: str
    element: str
    alone: Barrier
    De: np.ndarray
    alpha: np.ndarray
    accessible_porosity: np.ndarray
    decay: np.ndarray
    solubility: np.ndarray
    daughters: dict[str, float]
    molar_mass: float | None = None

    @property
    def porosity(self) -> np.ndarray:
        """A cell's α may fall a little below the porosity by chance, and no program takes a negative Kd."""
        return np.minimum(self.accessible_porosity, self.alpha)

    @property
    def Dp(self) -> np.ndarray:
        return self.De / self.porosity

    @property
    def retardation(self) -> np.ndarray:
        return self.alpha / self.porosity


@dataclass(frozen=True)
class ExportedCase:
    """`Dw` is the diffusivity in free water that GoldSim's others refer to."""

    nuclides: list[ExportedNuclide]
    parameters: BarrierInputs
    total_porosity: float
    Dw: float

    @classmethod
    def of_one_nuclide(
        cls, barriers: list[Barrier], in_buffer: InBuffer, parameters: BarrierInputs, total_porosity: float
    ) -> "ExportedCase":
        barrier, decay = barriers[0], np.array([each.decay for each in barriers])
        limits = np.array([each.highest_concentration if each.source.solubility else math.inf for each in barriers])
        alone = barrier.but(source=_fixed_source(barrier.highest_concentration, barrier.counted_in))
        nuclide = ExportedNuclide(barrier.nuclide, barrier.nuclide, alone, *in_buffer[:3], decay, limits, {})
        return cls([nuclide], parameters, total_porosity, in_buffer.Dw or 0.0)

    @classmethod
    def of_inventory(
        cls, file: Repository, case: Case, parameters: BarrierInputs, total_porosity: float
    ) -> "ExportedCase":
        nuclides = []
        for row, each in enumerate(case.chain.nuclides):
            alone = Barrier.model_construct(
                nuclide=each.name,
                half_life=math.log(2) / case.decay[row, 0] if case.decay[row, 0] else math.inf,
                duration=file.duration,
                buffer=file.buffer,
                outer=file.outer,
                source=_fixed_source(case.solubility[row, 0], "mol"),
            )
            shares = zip(case.chain.names, case.chain.branching[:, row].tolist(), strict=True)
            draws = (
                case.De[row],
                case.alpha[row],
                case.accessible_porosity[row],
                case.decay[row],
                case.solubility[row],
            )
            daughters = {name: share for name, share in shares if share}
            nuclides.append(ExportedNuclide(each.name, each.element, alone, *draws, daughters, each.molar_mass))
        return cls(nuclides, parameters, total_porosity, WATER_DIFFUSIVITY)

    @property
    def medium_porosity(self) -> float:
        """OpenGeoSys has one porosity for all components, so each one's own goes into its other two parameters."""
        return max(float(each.porosity[0]) for each in self.nuclides)

    @property
    def dry_density(self) -> np.ndarray:
        return self.parameters.inputs["buffer dry density"].values

    def Kd(self, nuclide: ExportedNuclide) -> np.ndarray:
        return distribution_coefficient(nuclide.alpha, nuclide.porosity, self.dry_density)

    def stoichiometry(self, parent: ExportedNuclide) -> list[float]:
        """Return a decay for OpenGeoSys, which applies the daughter's retardation to the parent's concentration."""
        return [
            -1 if each is parent else parent.daughters.get(each.name, 0) * parent.alpha[0] / each.alpha[0]
            for each in self.nuclides
        ]

    @cached_property
    def draws(self) -> list[tuple[str, str, Any, str, str, str]]:
        """Each program's parameters under its own names: program, parameter, draws, unit, meaning, and whose it is."""
        elements = list({each.element: each for each in self.nuclides}.values())
        inputs = self.parameters.inputs
        return [
            *(("PHREEQC", *row, each.element) for each in elements for row in _phreeqc(each)),
            *(("OpenGeoSys", *row) for row in self._opengeosys()),
            *(("GoldSim", *row) for row in self._goldsim(elements)),
            *(("all", name, x.values, x.unit, x.distribution, "") for name, x in inputs.items()),
        ]

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for program, parameter, draws, *words in self.draws:
            draws = np.atleast_1d(draws)
            ends = quantiles(draws[1:], STATED_LEVEL)[1:] if _varies(draws) else [np.nan, np.nan]
            if program == "all" and parameter in self.parameters.uncertain:
                interval = self.parameters.inputs[parameter].interval
                ends = [interval.lower, interval.upper]
            rows.append((program, parameter, float(draws[0]), *words, *ends))
        table = pd.DataFrame(rows, columns=COLUMNS)
        return table.assign(note="from simulated data") if self.parameters.simulated else table

    @property
    def samples(self) -> pd.DataFrame:
        """Every uncertain parameter of every program, sample by sample, which keeps what belongs together."""
        columns = {"sample": np.arange(1, self.parameters.count + 1)}
        for program, parameter, draws, unit, _, owner in self.draws:
            if _varies(np.atleast_1d(draws)):
                words = ["" if program == "all" else program, owner, parameter, f"({unit})" if unit else ""]
                columns[" ".join(filter(None, words))] = draws[1:]
        return pd.DataFrame(columns)

    def _opengeosys(self) -> list[tuple[str, Any, str, str, str]]:
        porosity = self.medium_porosity
        rows = [("porosity", porosity, "", "accessible porosity; of several, the largest", "")]
        for each in self.nuclides:
            own: list[tuple[str, Any, str, str]] = [
                ("pore_diffusion", each.De / porosity, "m2/s", "De / porosity"),
                ("retardation_factor", each.alpha / porosity, "", "α / porosity"),
                ("decay_rate", each.decay, "1/s", "ln 2 / half-life"),
            ]
            rows += [(*row, each.name) for row in own]
        return rows

    def _goldsim(self, elements: list[ExportedNuclide]) -> list[tuple[str, Any, str, str, str]]:
        """A solid has one tortuosity, which may not pass 1. Elements differ through their relative diffusivities."""
        fastest, total = max(float(each.Dp[0]) for each in elements), max(self.total_porosity, self.medium_porosity)
        reference = max(self.Dw, fastest)
        rows: list[Any] = [
            ("Reference Diffusivity", reference, "m2/s", "of the fluid: Dw, or the highest Dp if that is higher", ""),
            ("Dry Density", self.dry_density, "kg/m3", "of the solid", ""),
            ("Porosity", total, "", "total porosity", ""),
            ("Tortuosity", fastest / reference, "", "highest Dp / Reference Diffusivity", ""),
        ]
        for each in elements:
            available = np.minimum(each.porosity / total, 1.0)
            own: list[Any] = [
                ("Relative Diffusivity", each.De / (available * total) / fastest, "", "of the fluid: Dp / highest Dp"),
                ("Available Porosity", available, "", "accessible / total"),
                ("Partition Coefficient", self.Kd(each), "m3/kg", "Kd"),
            ]
            if np.isfinite(each.solubility[0]):
                own.append(("Solubility", each.solubility / 1000, f"{each.alone.counted_in}/L", "of the fluid"))
            rows += [(*row, each.element) for row in own]
        for each in self.nuclides:
            own = [("Half-life", math.log(2) / each.decay / YEAR, "yr", "of the species")] if each.decay[0] else []
            own += [("Atomic Weight", 1000 * each.molar_mass, "g/mol", "of the species")] if each.molar_mass else []
            own += [(f"Daughter {name}", share, "", "stoichiometry") for name, share in each.daughters.items()]
            rows += [(*row, each.name) for row in own]
        return rows


def _phreeqc(nuclide: ExportedNuclide) -> list[tuple[str, Any, str, str]]:
    return [
        ("diffusion_coefficient", nuclide.Dp, "m2/s", "Dp = De / accessible porosity"),
        ("porosity", nuclide.porosity, "", "accessible porosity"),
        ("sorbed over dissolved", nuclide.retardation - 1, "", "dry density × Kd / accessible porosity"),
    ]


def _fixed_source(concentration: float, counted_in: str) -> NuclideSource:
    level = float(concentration) if math.isfinite(concentration) else 1.0
    return NuclideSource.model_construct(concentration=Concentration(level, counted_in))


def _varies(draws: np.ndarray) -> bool:
    return not np.allclose(draws, draws[0], rtol=1e-9, atol=0)
