"""The TOML files that commands take, so that a form can be made from the model that checks each."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from nearfield.tables import read_toml
from nearfield.tables.spelling import as_declared


class _Content(BaseModel):
    model_config = ConfigDict(extra="allow")


class FileKind(NamedTuple):
    """`home` names the pydantic model as "module:Class". A file with a key from each set of `marks` is of this kind.

    With `keys`, a form offers only those.
    """

    title: str
    home: str
    marks: tuple[set[str], ...]
    keys: tuple[str, ...] = ()

    @property
    def model(self) -> type[BaseModel]:
        return resolve_name(self.home)

    def describes(self, content: Mapping[str, Any]) -> bool:
        return all(keys & {key.lower() for key in content} for keys in self.marks)

    def respelt(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return as_declared(content, self.model)


_LIMITS = "nearfield.materials.limits_file:LimitsFile"
_JUDGING = ("basis", "bounds", "limits", "confidence", "claim", "count_as_others")
FILE_KINDS = {
    "formulation": FileKind(
        "a waste to formulate", "nearfield.materials.glass.formulation.file:FormulationFile", ({"additives"},)
    ),
    "region": FileKind("a region of glasses", _LIMITS, ({"bounds"},), _JUDGING),
    "limits": FileKind("limits on properties", _LIMITS, ({"limits"},), _JUDGING),
    "cell": FileKind("a diffusion cell", "nearfield.transport.cell.file:Cell", ({"sample"},)),
    "nuclide": FileKind("one nuclide", "nearfield.transport.barrier.file:Barrier", ({"buffer"}, {"nuclide"})),
    "inventory": FileKind("a whole inventory", "nearfield.transport.barrier.file:Repository", ({"elements"},)),
}
KINDS_TAKEN = {
    "formulate": ("problem", ["formulation"]),
    "design": ("region", ["region"]),
    "cell fit": ("cell", ["cell"]),
    "cell plan": ("cell", ["cell"]),
    "barrier": ("settings", ["nuclide", "inventory"]),
    "export": ("settings", ["nuclide", "inventory"]),
}
"""By command: the option that names its file, and the kinds that this may be."""


def read_content(path: Path) -> dict[str, Any]:
    """Return what a TOML file holds, whatever its kind."""
    return dict(read_toml(path, _Content).model_extra or {})
