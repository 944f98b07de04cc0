"""The examples."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from nearfield.api.barrier import demo_barrier
from nearfield.api.cell import demo_cell
from nearfield.errors import InputError
from nearfield.materials.interface import Demo
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.notices import command
from nearfield.options import About, NewFolder, Seed
from nearfield.results import Result


def demos() -> dict[str, Demo]:
    of_materials = {name: run for material in MATERIALS for name, run in find_material(material).demos().items()}
    return of_materials | {"cell": demo_cell, "barrier": demo_barrier}


@command
def demo(
    name: Annotated[str, About(f"The example: {', '.join(demos())}.", "NAME", argument=True)] = "glass",
    out: NewFolder = None,
    seed: Seed = 0,
) -> Result:
    """Run an example, write its inputs and outputs to `out`, and return its result."""
    if name not in demos():
        raise InputError(f'There is no demo "{name}". Choose from: {", ".join(demos())}.')
    if out is not None:
        return demos()[name](Path(out), seed)
    with TemporaryDirectory() as scratch:
        return demos()[name](Path(scratch), seed)
