"""A kind of TOML file that commands take, so that a form can be made from the model that checks it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from nearfield.tables.spelling import as_declared


class FileKind(NamedTuple):
    """A file with a key from each set of `marks` is of this kind.

    `commands` has the option by which each command takes the file. With `keys`, a form offers only those.
    """

    title: str
    model: type[BaseModel]
    marks: tuple[set[str], ...]
    commands: Mapping[str, str]
    keys: tuple[str, ...] = ()

    def describes(self, content: Mapping[str, Any]) -> bool:
        return all(keys & {key.lower() for key in content} for keys in self.marks)

    def respelt(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return as_declared(content, self.model)
