"""The bridge from a barrier file to the materials: the clay gives each element's De and α, and the glass its rate."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nearfield.api.settings_files import read_content
from nearfield.materials.clay.buffer import BufferSampler, total_porosity
from nearfield.materials.clay.buffer_species import Tracer
from nearfield.materials.glass.dissolution import modelled_rate
from nearfield.options import TomlSource
from nearfield.tables import read_toml
from nearfield.transport.barrier.assembly import InBuffer, assemble
from nearfield.transport.barrier.case import Case
from nearfield.transport.barrier.file import Barrier, Element, Repository, Site, Stage
from nearfield.transport.barrier.one_nuclide import barrier_samples
from nearfield.transport.barrier.ranges import BarrierInputs
from nearfield.transport.nuclides import Nuclide


@dataclass(frozen=True)
class OneNuclide:
    barriers: list[Barrier]
    in_buffer: InBuffer
    parameters: BarrierInputs
    total_porosity: float


@dataclass(frozen=True)
class WholeInventory:
    file: Repository
    case: Case
    parameters: BarrierInputs
    total_porosity: float


def read_barrier(settings: TomlSource, samples: int, seed: int) -> OneNuclide | WholeInventory:
    """Return a barrier file of either kind, with its stated values and samples of all that is uncertain."""
    parameters = BarrierInputs(samples, seed, Path() if isinstance(settings, Mapping) else Path(settings).parent)
    keys = {key.lower() for key in (settings if isinstance(settings, Mapping) else read_content(Path(settings)))}
    if "nuclide" not in keys and keys & {"inventory", "elements"}:
        return _whole_inventory(read_toml(settings, Repository), parameters)
    barrier = read_toml(settings, Barrier)
    tracer = Tracer(barrier.nuclide, barrier.species, "at the top of the file")
    in_buffer = BufferSampler(barrier, barrier.transport, tracer, parameters, "transport").draw()
    barriers = barrier_samples(barrier, parameters)
    _list_unused_ranges(barrier, parameters)
    return OneNuclide(barriers, in_buffer, parameters, total_porosity(barrier))


def _whole_inventory(file: Repository, parameters: BarrierInputs) -> WholeInventory:
    def in_buffer(nuclide: Nuclide, element: Element) -> InBuffer:
        section = f"elements.{nuclide.element}"
        tracer = Tracer(nuclide.name, element.species, f"under [{section}]")
        return BufferSampler(file, element, tracer, parameters, section, nuclide.element).draw()

    def rate(stage: Stage, name: str) -> np.ndarray:
        assert file.source.glass and stage.model
        return modelled_rate(file, file.source.glass, stage.model, name, parameters)

    case = assemble(file, parameters, in_buffer, rate)
    _list_unused_ranges(file, parameters)
    return WholeInventory(file, case, parameters, total_porosity(file))


def _list_unused_ranges(site: Site, parameters: BarrierInputs) -> None:
    for key in site.ends:
        if key.replace("_", " ") not in parameters.inputs:
            parameters.warn(f"{key}_range is not used: no model in this file depends on {key}.")
