"""The materials, by the name that `fit` takes and a saved model records."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from nearfield.errors import InputError

if TYPE_CHECKING:
    from nearfield.materials.interface import Material


class Entry(NamedTuple):
    """`home` names a subclass of `Material` as "module:Class". It is imported only when it is needed."""

    home: str
    summary: str


MATERIALS = {
    "glass": Entry("nearfield.materials.glass.material:Glass", "Model glass properties from the oxide columns."),
    "clay": Entry("nearfield.materials.clay.material:Bentonite", "Model diffusion or sorption in bentonite."),
    "table": Entry("nearfield.materials.interface:Material", "Model a column of any table from the others."),
}


def find_material(name: str) -> "Material":
    if name not in MATERIALS:
        raise InputError(f'There is no material "{name}". Choose from: {", ".join(MATERIALS)}.')
    return resolve_name(MATERIALS[name].home)()


def any_material_knows(header: str) -> bool:
    return any(find_material(name).knows(header) for name in MATERIALS)
