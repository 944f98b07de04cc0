"""The TOML files that commands take: those of the materials, and those of no one material."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from nearfield.materials.file_kind import FileKind
from nearfield.materials.limits_schema import FORM_KEYS, LimitsFile
from nearfield.materials.registry import MATERIALS, find_material
from nearfield.tables import read_toml
from nearfield.transport.barrier.file import Barrier, Repository
from nearfield.transport.cell.file import Cell


class _Content(BaseModel):
    model_config = ConfigDict(extra="allow")


_OF_BARRIERS = {"barrier": "settings", "export": "settings"}
FILE_KINDS = {name: kind for material in MATERIALS for name, kind in find_material(material).file_kinds().items()} | {
    "limits": FileKind("limits on properties", LimitsFile, ({"limits"},), {}, FORM_KEYS),
    "cell": FileKind("a diffusion cell", Cell, ({"sample"},), {"cell fit": "cell", "cell plan": "cell"}),
    "nuclide": FileKind("one nuclide", Barrier, ({"buffer"}, {"nuclide"}), _OF_BARRIERS),
    "inventory": FileKind("a whole inventory", Repository, ({"elements"},), _OF_BARRIERS),
}
KINDS_TAKEN = {
    words: (option, [name for name, other in FILE_KINDS.items() if words in other.commands])
    for kind in FILE_KINDS.values()
    for words, option in kind.commands.items()
}
"""By command: the option that names its file, and the kinds that this may be."""


def read_content(path: Path) -> dict[str, Any]:
    """Return what a TOML file holds, whatever its kind."""
    return dict(read_toml(path, _Content).model_extra or {})
